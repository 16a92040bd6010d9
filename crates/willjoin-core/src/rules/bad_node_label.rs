use willjoin_boot::sequence::Phase;
use willjoin_model::{HOLE, KubernetesVersion, Text};

use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-node-label",
    severity: Severity::Error,
    summary: "kubelet refuses a node label, and never starts",
    explanation: r#"A node may not give itself a label under `kubernetes.io` or `k8s.io`, such as
`node-role.kubernetes.io/worker`, with few exceptions. `node.kubernetes.io` is free to use. The
`labels` of a managed group go through kubelet too.

A value has at most 63 letters, digits, `-`, `_` and `.`, and starts and ends with a letter or a
digit. A `$VAR` inside single quotes, or in a NodeConfig, is not expanded, and so is refused as
well."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "unknown 'kubernetes.io' or 'k8s.io' labels specified",
        "invalid node labels",
        "Label cannot start with reserved prefixes",
    ],
    stage: Stage::Content,
    check: |context| during(Phase::Kubelet, check(context)),
};

const ALLOWED: &str = "kubernetes.io/hostname kubernetes.io/os kubernetes.io/arch \
                       beta.kubernetes.io/os beta.kubernetes.io/arch \
                       beta.kubernetes.io/instance-type topology.kubernetes.io/zone \
                       topology.kubernetes.io/region failure-domain.beta.kubernetes.io/zone \
                       failure-domain.beta.kubernetes.io/region";
/// Older kubelets were seen to let some bad values through.
const CHECKS_VALUES: KubernetesVersion = KubernetesVersion(29);

fn is_reserved(key: &str) -> bool {
    let is_under = |domain: &str| {
        key.split_once('/')
            .is_some_and(|(prefix, _)| prefix == domain || prefix.ends_with(&format!(".{domain}")))
    };
    let is_allowed = is_under("node.kubernetes.io")
        || is_under("kubelet.kubernetes.io")
        || ALLOWED.split(' ').any(|allowed| allowed == key);
    (is_under("kubernetes.io") || is_under("k8s.io")) && !is_allowed
}

/// The syntax of a label's value, which a taint's shares.
pub fn is_valid_value(value: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric() || c == HOLE;
    let has_edges = value.is_empty() || (value.starts_with(is_edge) && value.ends_with(is_edge));
    has_edges
        && value.chars().all(|c| is_edge(c) || "-_.".contains(c))
        && value.chars().count() <= 63
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        node.kubelet.labels.iter().filter_map(|(key, value)| {
            let refuses = |text: &Text, why: String| {
                node.error(
                    Outcome::NeverJoins,
                    text,
                    format!("the node never joins: kubelet refuses the label {why}"),
                )
            };
            if is_reserved(key.shape()) {
                let draft = refuses(
                    key,
                    format!(
                        "`{}`, as a node may not set one under kubernetes.io or k8s.io",
                        key.quote()
                    ),
                );
                return Some(draft.help(
                    "use a domain of your own or `node.kubernetes.io`, or have a controller add \
                     the label",
                ));
            }
            // Where a hole holds the `=`, the key and the value cannot be told apart.
            if is_valid_value(value.shape())
                || (key.known().is_none() && value.shape().contains('='))
            {
                return None;
            }
            let (why, help) = match value.shape().contains(['$', '`']) {
                true => (
                    ", which is not expanded inside single quotes or in a NodeConfig",
                    "use double quotes in a script; on AL2023, have a script write a file in \
                     /etc/eks/nodeadm.d",
                ),
                false => ("", "use at most 63 letters, digits, `-`, `_` and `.`"),
            };
            let is_certain =
                node.group.kubernetes_version.is_some_and(|version| version >= CHECKS_VALUES);
            let assumption = (!is_certain)
                .then(|| format!("this kubelet checks values as those from {CHECKS_VALUES} do"));
            Some(
                refuses(value, format!("value `{}`{why}", value.quote()))
                    .assuming(assumption)
                    .help(help),
            )
        })
    })
}
