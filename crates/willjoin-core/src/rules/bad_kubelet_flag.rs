use willjoin_boot::arguments::OPTIONS;
use willjoin_boot::kubelet::Flag;
use willjoin_boot::sequence::Phase;
use willjoin_boot::tree;
use willjoin_boot::tree::Value;
use willjoin_model::{HOLE, KubernetesVersion, Text, spelling};

use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-kubelet-flag",
    severity: Severity::Error,
    summary: "kubelet refuses a flag or a value, and never starts",
    explanation: r#"kubelet exits on any flag that it does not know, on a stray word, and on a value of the wrong
type. systemd restarts it for ever, while `bootstrap.sh` and nodeadm report success.

| Unknown from | Flags |
|---|---|
| 1.24 | `--network-plugin`, `--cni-bin-dir`, `--cni-conf-dir`, `--image-pull-progress-deadline` and the other dockershim flags |
| 1.26 | `--logtostderr`, `--log-dir` and the other klog flags |
| 1.27 | `--container-runtime`, `--master-service-namespace` |
| 1.31 | `--keep-terminated-pod-volumes`, `--iptables-drop-bit` |
| 1.34 | `--cloud-config`, `--register-schedulable` |
| 1.35 | `--pod-infra-container-image` |

Options of `bootstrap.sh`, such as `--use-max-pods`, are not kubelet's. nodeadm does not check
`kubelet.config`, so `maxPods: "58"` gets as far as kubelet."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "failed to parse kubelet flag",
        "unknown flag: --",
        "unknown command",
        "failed to load kubelet config file",
        "unrecognized feature gate",
    ],
    stage: Stage::Content,
    check: |context| during(Phase::Kubelet, check(context)),
};

const REMOVED: [(u32, &str); 7] = [
    (
        24,
        "network-plugin network-plugin-mtu cni-bin-dir cni-conf-dir docker-endpoint \
         image-pull-progress-deadline dynamic-config-dir non-masquerade-cidr allow-privileged",
    ),
    (25, "experimental-kernel-memcg-notification"),
    (
        26,
        "logtostderr alsologtostderr log-dir log-file log-file-max-size log-backtrace-at \
         add-dir-header one-output skip-headers skip-log-headers stderrthreshold",
    ),
    (27, "master-service-namespace container-runtime"),
    (31, "keep-terminated-pod-volumes iptables-drop-bit"),
    (34, "cloud-config register-schedulable"),
    (35, "pod-infra-container-image"),
];
/// No other flag of kubelet is within a slip of these.
const COMMON: [&str; 7] = [
    "--node-labels",
    "--register-with-taints",
    "--max-pods",
    "--kube-reserved",
    "--system-reserved",
    "--eviction-hard",
    "--cluster-dns",
];
const NUMBERS: [&str; 7] = [
    "maxPods",
    "podPidsLimit",
    "registryPullQPS",
    "registryBurst",
    "imageGCHighThresholdPercent",
    "imageGCLowThresholdPercent",
    "containerLogMaxFiles",
];
const LISTS: [&str; 3] = ["clusterDNS", "registerWithTaints", "allowedUnsafeSysctls"];
const STRING_MAPS: [&str; 4] = ["kubeReserved", "systemReserved", "evictionHard", "evictionSoft"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let stray = node.kubelet.stray.iter().take(1).map(|word| {
            (
                word.clone(),
                format!("`{}` is neither a flag nor a flag's value", word.quote()),
                "join values with commas, and write a switch as `--flag=false`".to_owned(),
            )
        });
        let faults = node
            .kubelet
            .flags
            .iter()
            .filter_map(|flag| refusal(flag, node.group.kubernetes_version))
            .chain(stray);
        let faults = faults.chain(
            document
                .node_configs
                .iter()
                .filter_map(|config| config.get("spec.kubelet.config"))
                .flat_map(wrong_types),
        );
        faults.map(|(text, why, help)| {
            node.error(
                Outcome::NeverJoins,
                &text,
                format!("the node never joins: kubelet exits, as {why}"),
            )
            .help(help)
        })
    })
}

fn refusal(flag: &Flag, version: Option<KubernetesVersion>) -> Option<(Text, String, String)> {
    let (name, value) = (flag.name.known()?, flag.value.as_ref().map_or(Some(""), Text::known));
    let is_at_least =
        |minor: u32| version.is_some_and(|version| version >= KubernetesVersion(minor));
    let removed = REMOVED
        .iter()
        .find(|(_, names)| names.split(' ').any(|other| name.strip_prefix("--") == Some(other)));
    let (why, help) = match (name, value, removed) {
        (_, _, Some((minor, _))) => (
            format!("`{name}` is unknown to it from Kubernetes 1.{minor}"),
            is_at_least(*minor).then(|| "remove it".to_owned())?,
        ),
        _ if OPTIONS.iter().any(|(option, _)| *option == name) => (
            format!("`{name}` is an option of bootstrap.sh, and no flag of kubelet"),
            "move it out of kubelet's flags".to_owned(),
        ),
        ("--max-pods", Some(count), _) if count.parse::<u32>().is_err() => (
            "`--max-pods` needs a whole number".to_owned(),
            "give a number, or leave the flag out".to_owned(),
        ),
        ("--eviction-hard" | "--eviction-soft", Some(limits), _) if limits.contains('=') => (
            format!("`{name}` takes `signal<amount`, not `=`"),
            "write `memory.available<200Mi`".to_owned(),
        ),
        ("--feature-gates", Some(gates), _)
            if gates.contains("KubeletCredentialProviders") && is_at_least(29) =>
        {
            (
                "the feature gate `KubeletCredentialProviders` is gone".to_owned(),
                "remove it".to_owned(),
            )
        }
        _ => (
            format!("it has no flag `{}`", flag.name.quote()),
            format!(
                "write `{}`",
                spelling::nearest(name, COMMON).filter(|_| !COMMON.contains(&name))?
            ),
        ),
    };
    Some((flag.name.clone(), why, help)).filter(|_| !flag.name.is_sensitive())
}

fn wrong_types(config: &tree::Node) -> Vec<(Text, String, String)> {
    let wrong = |(key, node): &(Text, tree::Node)| {
        let wanted = match (key.shape(), &node.value) {
            (_, Value::Null | Value::Unknown(_)) => return None,
            (_, Value::String(text))
                if text.shape().contains(HOLE)
                    && !node.written.shape().starts_with(['"', '\'']) =>
            {
                return None;
            }
            (name, value) if NUMBERS.contains(&name) && !matches!(value, Value::Number) => {
                "a number, without quotes"
            }
            (name, value) if LISTS.contains(&name) && !matches!(value, Value::List(_)) => "a list",
            (name, value)
                if STRING_MAPS.contains(&name)
                    && (!matches!(value, Value::Map(_))
                        || node
                            .entries()
                            .iter()
                            .any(|(_, amount)| matches!(amount.value, Value::Number))) =>
            {
                "a map of strings, with numbers in quotes"
            }
            _ => return None,
        };
        Some((
            key.clone(),
            format!("`{}` in its config has the wrong type", key.quote()),
            format!("make it {wanted}"),
        ))
    };
    config.entries().iter().filter_map(wrong).collect()
}
