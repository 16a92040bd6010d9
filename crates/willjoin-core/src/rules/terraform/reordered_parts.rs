use willjoin_model::FaultKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "reordered-parts",
    severity: Severity::Warning,
    summary: "The EKS module puts more than ten MIME parts out of order",
    explanation: r#"terraform-aws-modules/eks keys the parts by their index as a string, so they come out as 0, 1, 10,
11, 2, and so on. Its own NodeConfig counts as one. Scripts then run, and NodeConfigs override one
another, in that order. Join some parts, or give scripts file names, which cloud-init sorts by."#,
    symptoms: &[],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::ReorderedParts(count) = fault.kind else { return None };
        let message =
            format!("the module writes these {count} parts in the order 0, 1, 10, 2, ...");
        Some(
            Draft::of_fault(fault, Outcome::Race, message)
                .at_most(Severity::Warning)
                .help("keep to ten parts"),
        )
    })
}
