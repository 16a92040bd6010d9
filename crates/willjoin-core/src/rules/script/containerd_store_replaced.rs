use willjoin_boot::shell::Step;
use willjoin_model::Os;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "containerd-store-replaced",
    severity: Severity::Warning,
    summary: "A script empties or mounts over containerd's store on AL2023",
    explanation: r#"AL2023 images hold the pause image in `/var/lib/containerd` under a local name, and cannot pull it
again. After a new disk is mounted there, or the folder is emptied, the node joins and no pod
starts. Copy the old contents to the new disk first, or use `spec.instance.localStorage`."#,
    symptoms: &["localhost/kubernetes/pause", "failed to get sandbox image"],
    layer: Layer::Content,
    check,
};

const STORE: &str = "/var/lib/containerd";

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let is_store = |word: &str| word.trim_end_matches(['/', '*']) == STORE;
        let replaces = |step: &&Step| match step.program() {
            "rm" => step.operands().any(is_store),
            "mount" => step.operands().last().is_some_and(is_store),
            _ => false,
        };
        let keeps = |step: &Step| {
            (matches!(step.program(), "cp" | "rsync" | "mv" | "tar")
                && step.written.shape().contains("containerd"))
                || step.has_argument(&["import"])
        };
        let step = document.steps().find(replaces).filter(|_| {
            node.group.os == Os::Al2023
                && !document.steps().any(keeps)
                && !document.text.shape().contains("sandbox")
        })?;
        let draft = node.warning(
            Outcome::Degraded,
            &step.written,
            format!("no pod starts: this loses the pause image that AL2023 keeps in {STORE}"),
        );
        Some(
            draft
                .assuming(node.os_assumption())
                .help("copy the folder's contents to the new place first"),
        )
    })
}
