use willjoin_boot::sequence::Phase;
use willjoin_boot::shell::Step;
use willjoin_boot::tree;
use willjoin_model::Text;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "harmful-sysctl",
    severity: Severity::Warning,
    summary: "A kernel setting breaks pod networking or stops kubelet",
    explanation: r#"Hardening guides for servers set values that a Kubernetes node cannot have.

| Setting | Must be | Otherwise |
|---|---|---|
| `net.ipv4.ip_forward` | 1 | The node joins, and its pods have no network. containerd does not switch it back on, as Docker did |
| `vm.overcommit_memory` | 1 | kubelet exits, since EKS images set `protectKernelDefaults` |
| `kernel.panic` | 10 | The same |
| `kernel.panic_on_oops` | 1 | The same |"#,
    symptoms: &["invalid kernel flag", "Failed to start ContainerManager"],
    layer: Layer::Content,
    check: |context| during(Phase::Kubelet, check(context)),
};

const REQUIRED: [(&str, &str); 4] = [
    ("net.ipv4.ip_forward", "1"),
    ("vm.overcommit_memory", "1"),
    ("kernel.panic", "10"),
    ("kernel.panic_on_oops", "1"),
];

/// Each `name=value` that a step sets or writes to a file of settings.
fn assignments(step: &Step) -> Vec<(String, Text)> {
    let mut files =
        step.outputs.iter().chain(step.arguments().iter().filter(|_| step.program() == "tee"));
    if let Some((name, value)) = step
        .outputs
        .iter()
        .find_map(|file| file.shape().strip_prefix("/proc/sys/"))
        .zip(step.arguments().last())
    {
        return vec![(name.replace('/', "."), value.clone())];
    }
    let applies =
        step.program() == "sysctl" || files.any(|file| file.shape().contains("/etc/sysctl"));
    let lines =
        step.arguments().iter().chain(&step.input).filter(|_| applies).flat_map(Text::lines);
    lines
        .filter_map(|line| line.split_once('='))
        .map(|(name, value)| (name.shape().trim().to_owned(), value.trim()))
        .collect()
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let table = document
            .settings()
            .and_then(|settings| settings.get("kernel.sysctl"))
            .into_iter()
            .flat_map(tree::Node::entries);
        let table =
            table.filter_map(|(key, value)| Some((key.shape().to_owned(), value.text()?.clone())));
        let set: Vec<(String, Text)> =
            document.steps().flat_map(assignments).chain(table).collect();
        let is_protected = !document.text.shape().contains("protectKernelDefaults")
            && !document.text.shape().contains("protect-kernel-defaults");
        REQUIRED.into_iter().filter_map(move |(name, required)| {
            let (_, value) = set
                .iter()
                .rfind(|(other, _)| other == name)
                .filter(|(_, value)| value.known().is_some_and(|value| value != required))?;
            let draft = match name.starts_with("net.") {
                true => node.warning(
                    Outcome::Degraded,
                    value,
                    format!("with `{name}` off, the node joins but its pods have no network"),
                ),
                false => Some(node.warning(
                    Outcome::NeverJoins,
                    value,
                    format!("kubelet exits unless `{name}` is {required}"),
                ))
                .filter(|_| is_protected)?,
            };
            Some(draft.help(format!("leave `{name}` at {required}")))
        })
    })
}
