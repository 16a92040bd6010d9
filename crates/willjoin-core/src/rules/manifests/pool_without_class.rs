use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "pool-without-class",
    severity: Severity::Warning,
    summary: "A NodePool misspells the name of its EC2NodeClass",
    explanation: r#"Karpenter ignores a pool until the class that its `nodeClassRef` names exists. A class may be kept
anywhere, so this is reported only where none of that name is applied by the same program, or lies in
the same folder, and one with nearly that name does."#,
    symptoms: &["NodeClassNotFound", "NodeClass not found on cluster", "no nodepools found"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for pool in &context.project.karpenter.pools {
        let (Some(given), Some(meant)) = (&pool.class, &pool.meant_class) else { continue };
        let message = format!(
            "Karpenter launches no node for the pool: there is no EC2NodeClass `{}`",
            given.quote()
        );
        let draft = Draft::warning(
            Outcome::Rejected,
            given.span().unwrap_or_else(|| pool.span.clone()),
            message,
        )
        .related(meant.span(), "this one's name is close")
        .assuming(["no class of that name is applied from elsewhere".to_owned()])
        .assuming(pool.assumes.clone());
        drafts.push(draft.help(format!("write `{}`", meant.quote())));
    }
    drafts
}
