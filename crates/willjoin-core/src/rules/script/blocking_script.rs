use willjoin_boot::shell::{Script, Step, Wait};
use willjoin_model::Os;

use crate::findings::draft::Draft;
use crate::rules::node::Node;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "blocking-script",
    severity: Severity::Warning,
    summary: "A script never ends, and kubelet starts only after it",
    explanation: r#"cloud-init's last stage has no time limit. On AL2023, `nodeadm-run` starts kubelet only once every
script has ended, wherever its MIME part stands, so even a "post-nodeadm" script that waits for
kubelet or for the node waits for ever. On AL2 the same holds for what comes before the bootstrap.

Put such work in a systemd unit with `After=kubelet.service`, or in the background."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN],
    layer: Layer::Content,
    check,
};

fn is_endless(step: &Step) -> bool {
    match step.program() {
        "sleep" => step.has_argument(&["infinity", "inf"]),
        "tail" | "journalctl" => step.has_argument(&["-f", "-F", "--follow"]),
        "cloud-init" => step.has_argument(&["--wait"]),
        _ => false,
    }
}

/// Why a loop never ends, if it does not.
fn endless_wait(node: &Node<'_>, script: &Script, wait: &Wait) -> Option<&'static str> {
    let condition = &script.steps[wait.condition.clone()];
    let starts_kubelet = |step: &Step| {
        step.has_argument(&["start", "restart", "--now"])
            && step.written.shape().contains("kubelet")
    };
    let asks_kubelet = |step: &Step| {
        step.program() == "kubectl"
            || ["kubelet", ":10248", ":10250"].iter().any(|mark| {
                step.written.shape().contains(mark) && !step.written.shape().contains("/etc/")
            })
    };
    match condition {
        [only] if !wait.is_until && matches!(only.program(), "true" | ":") => {
            Some("this loop has no way out")
        }
        _ if wait.is_until
            && condition.iter().any(asks_kubelet)
            && !node.runs_nodeadm()
            && !node.steps().any(starts_kubelet) =>
        {
            Some("this waits for kubelet")
        }
        _ => None,
    }
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let mut has_started =
            matches!(node.os, Os::Bottlerocket | Os::Windows) || node.runs_nodeadm();
        document.scripts().find_map(|script| {
            let call = script.bootstrap_call().filter(|_| node.os != Os::Al2023);
            // How many of its steps come before kubelet starts.
            let before = if has_started { 0 } else { call.unwrap_or(script.steps.len()) };
            has_started |= call.is_some();
            let is_timed = |step: &Step| step.words.iter().any(|word| word.shape() == "timeout");
            let step = script.steps[..before].iter().find(|step| {
                is_endless(step) && !step.detached && !is_timed(step) && step.processes == [0]
            });
            let waits = script
                .waits
                .iter()
                .filter(|wait| wait.condition.start < before && !wait.is_conditional);
            let (line, why) =
                step.map(|step| (&step.written, "this command never ends")).or_else(|| {
                    waits
                        .filter_map(|wait| Some((&wait.written, endless_wait(node, script, wait)?)))
                        .next()
                })?;
            let draft = node.warning(
                Outcome::NeverJoins,
                line,
                format!(
                    "the node never joins: {why}, and kubelet starts only after this script has \
                     ended"
                ),
            );
            Some(draft.help(
                "move it to a systemd unit with `After=kubelet.service`, or run it in the \
                 background",
            ))
        })
    })
}
