use willjoin_model::Span;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "dependency-cycle",
    severity: Severity::Error,
    summary: "Resources wait for one another in a circle",
    explanation: r#"Terraform orders whole blocks, not attributes, so any reference counts, also through locals and
modules. The classic case is a subnet that is tagged with the cluster's name, while the cluster is
given that subnet. Put the name in a variable or a local that both use."#,
    symptoms: &["Error: Cycle:"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let graph = &context.aws.graph;
    let drafts = graph.cycles().into_iter().filter_map(|cycle| {
        let names: Vec<&str> =
            cycle.iter().rev().take(1).chain(&cycle).map(|edge| graph.name(edge.to)).collect();
        let mut steps = cycle.iter().zip(&names).filter_map(|(edge, from)| {
            Some((
                edge.span.clone().filter(Span::is_editable)?,
                format!("{from} waits for {}", graph.name(edge.to)),
            ))
        });
        let (span, label) = steps.next()?;
        let draft = Draft::error(
            Outcome::Rejected,
            span,
            format!("the plan fails on a cycle: {}", names.join(" -> ")),
        )
        .label(label);
        Some(
            steps
                .fold(draft, |draft, (span, label)| draft.related(Some(span), label))
                .help("take one of these values from a variable or a local that refers to neither"),
        )
    });
    drafts.collect()
}
