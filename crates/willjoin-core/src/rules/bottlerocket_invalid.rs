use willjoin_boot::Format;
use willjoin_boot::sequence::Phase;
use willjoin_boot::tree::{self, Value};
use willjoin_model::{GroupKind, Os, Text, spelling};

use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::node::Node;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bottlerocket-invalid",
    severity: Severity::Error,
    summary: "Bottlerocket cannot take its settings",
    explanation: r#"All settings go to Bottlerocket's API in one request, so one fault loses them all, and the node
never joins. Faults are a TOML syntax error; a table or key that is defined twice; no `settings`
table; a key in snake_case; and a value of the wrong type.

terraform-aws-modules/eks opens `[settings.kubernetes]` itself when it writes the bootstrap. Bare
keys in `bootstrap_extra_args` continue that table, and repeating its header defines it twice. A
label's key needs quotes if it has a `/` or a `.`.

A key that willjoin does not know is only a warning, and only if it is close to a known one, since
releases add keys."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "early-boot-config",
        "Error parsing TOML user data",
        "duplicate key",
        "unknown field",
    ],
    stage: Stage::Syntax,
    check: |context| during(Phase::Reading, check(context)),
};

const TABLES: &str = "motd kubernetes updates host-containers bootstrap-containers \
                      bootstrap-commands ntp network kernel boot aws metrics pki \
                      container-registry oci-defaults oci-hooks cloudformation dns \
                      container-runtime autoscaling";
const KUBERNETES_KEYS: &str = "cluster-name cluster-certificate cluster-dns-ip cluster-domain api-server node-labels \
     node-taints node-ip max-pods static-pods authentication-mode bootstrap-token standalone-mode \
     eviction-hard eviction-soft eviction-soft-grace-period eviction-max-pod-grace-period \
     kube-reserved system-reserved allowed-unsafe-sysctls server-tls-bootstrap server-certificate \
     server-key cloud-provider registry-qps registry-burst event-qps event-burst kube-api-qps \
     kube-api-burst container-log-max-size container-log-max-files cpu-cfs-quota-enforced \
     cpu-manager-policy cpu-manager-policy-options cpu-manager-reconcile-period \
     topology-manager-scope topology-manager-policy pod-pids-limit \
     image-gc-high-threshold-percent image-gc-low-threshold-percent provider-id log-level \
     credential-providers shutdown-grace-period shutdown-grace-period-for-critical-pods \
     memory-manager-policy memory-manager-reserved-memory pod-infra-container-image \
     hostname-override seccomp-default";
const NUMBERS: [&str; 5] =
    ["max-pods", "pod-pids-limit", "registry-qps", "registry-burst", "container-log-max-files"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let is_parsed_first = node.group.is_merged() || node.group.completed_by.is_some();
        let fails = |text: &Text, why: String| match is_parsed_first {
            true => node.error(
                Outcome::Rejected,
                text,
                format!("the Bottlerocket settings are refused, as {why}"),
            ),
            false => node.error(
                Outcome::NeverJoins,
                text,
                format!("the node never joins: Bottlerocket refuses its settings, as {why}"),
            ),
        };
        match document.toml.as_ref().filter(|_| node.os == Os::Bottlerocket)? {
            Err(error) if error.line.known().is_none() || document.wide_hole().is_some() => None,
            Err(error) if error.message.contains("duplicate") => {
                Some(fails(&error.line, format!("`{}` is defined twice", error.line.quote())).help(
                    "keep one; the EKS module opens `[settings.kubernetes]` itself, and bare keys \
                     continue it",
                ))
            }
            Err(error) => Some(
                fails(&error.line, format!("they are not valid TOML: {}", error.message))
                    .help("correct the TOML; a key with `/` or `.` in it needs quotes"),
            ),
            Ok(root) => match (root.get("settings"), root.entries()) {
                (None, [(first, _), ..]) if !is_parsed_first => Some(
                    fails(first, "there is no `settings` table".to_owned())
                        .help("put each key under a table such as `[settings.kubernetes]`"),
                ),
                (None, [(first, _), ..]) => Some(
                    node.warning(
                        Outcome::Ignored,
                        first,
                        "Bottlerocket ignores what is outside the `settings` table",
                    )
                    .help("put each key under a table such as `[settings.kubernetes]`"),
                ),
                (settings, _) => wrong_type(settings?)
                    .map(|(key, why, help)| fails(key, why).help(help))
                    .or_else(|| unknown_key(node, settings?, fails)),
            },
        }
        .map(|draft| {
            draft.assuming(node.os_assumption().filter(|_| document.format != Format::Toml))
        })
    })
}

fn wrong_type(settings: &tree::Node) -> Option<(&Text, String, &'static str)> {
    let entries = |path: &str| settings.get(path).into_iter().flat_map(tree::Node::entries);
    let number = entries("kubernetes").find(|(key, value)| {
        NUMBERS.contains(&key.shape()) && !matches!(value.value, Value::Number | Value::Unknown(_))
    });
    let string = entries("kubernetes.node-labels")
        .chain(entries("kernel.sysctl"))
        .find(|(_, value)| !matches!(value.value, Value::String(_) | Value::Unknown(_)));
    let found =
        number
            .map(|entry| (entry, "write the number without quotes"))
            .or(string
                .map(|entry| (entry, "put the value in quotes, and the key too if it has a dot")));
    found.map(|((key, value), help)| {
        (key, format!("`{}` is {}", key.quote(), value.describe()), help)
    })
}

fn unknown_key(
    node: &Node<'_>,
    settings: &tree::Node,
    fails: impl Fn(&Text, String) -> Draft,
) -> Option<Draft> {
    let tables = settings.entries().iter().map(|(key, _)| (key, TABLES));
    let keys = settings
        .get("kubernetes")
        .into_iter()
        .flat_map(tree::Node::entries)
        .map(|(key, _)| (key, KUBERNETES_KEYS));
    tables
        .chain(keys)
        .filter(|(key, known)| !known.split(' ').any(|name| name == key.shape()))
        .find_map(|(key, known)| {
            let near = spelling::nearest(key.shape(), known.split(' '))?;
            let draft = match (
                node.group.kind == GroupKind::Karpenter && known == KUBERNETES_KEYS,
                key.shape().contains(|c: char| c == '_' || c.is_uppercase()),
            ) {
                (true, _) => node.warning(
                    Outcome::Ignored,
                    key,
                    format!("Karpenter drops the unknown key `{}`", key.quote()),
                ),
                (false, true) => fails(key, format!("there is no key `{}`", key.quote())),
                (false, false) => fails(key, format!("there is no key `{}`", key.quote()))
                    .assuming(["no newer release has added it".to_owned()]),
            };
            Some(draft.help(format!("write `{near}`")))
        })
}
