use willjoin_boot::sequence::Phase;
use willjoin_model::Text;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "firewall-default-deny",
    severity: Severity::Warning,
    summary: "A host firewall drops the cluster's traffic",
    explanation: r#"With a default of DROP on INPUT and no rule for port 10250, `kubectl logs` and `exec` time out and
NodePorts break. With DROP on OUTPUT and no rule that accepts, the node cannot reach its cluster
at all. A rule that drops everything in FORWARD, and firewalld, conflict with kube-proxy.

A DROP policy on FORWARD alone is harmless before kubelet starts, which resets it."#,
    symptoms: &[":10250: i/o timeout"],
    layer: Layer::Content,
    check: |context| during(Phase::Registration, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let rules = || document.steps().filter(|step| step.program() == "iptables");
        let accepts = |chain: &str| {
            rules().any(|rule| {
                rule.has_argument(&[chain])
                    && rule.has_argument(&["ACCEPT"])
                    && !rule.has_argument(&["lo"])
                    && (chain != "INPUT" || !rule.written.shape().contains("ESTABLISHED"))
            })
        };
        document.steps().find_map(|step| {
            let (outcome, message) = match (
                step.program(),
                &step
                    .arguments()
                    .iter()
                    .map(Text::shape)
                    .filter(|word| *word != "-w")
                    .collect::<Vec<_>>()[..],
            ) {
                ("iptables", ["-P", "OUTPUT", "DROP"]) if !accepts("OUTPUT") => (
                    Outcome::NeverJoins,
                    "the node cannot reach its cluster: all outgoing traffic is dropped",
                ),
                ("iptables", ["-P", "INPUT", "DROP"]) if !accepts("INPUT") => (
                    Outcome::Degraded,
                    "logs, exec and NodePorts fail: incoming traffic is dropped, port 10250 \
                     included",
                ),
                ("iptables", ["-A", "FORWARD", "-j", "DROP"]) if !accepts("FORWARD") => {
                    (Outcome::Degraded, "pod traffic is dropped")
                }
                ("systemctl", words)
                    if words.contains(&"firewalld")
                        && matches!(words.first(), Some(&"enable" | &"start"))
                        && !document.text.shape().contains("firewall-cmd") =>
                {
                    (Outcome::Degraded, "firewalld's defaults conflict with kube-proxy")
                }
                _ => return None,
            };
            Some(
                node.warning(outcome, &step.written, message).help(
                    "accept the cluster's traffic first, or leave filtering to security groups",
                ),
            )
        })
    })
}
