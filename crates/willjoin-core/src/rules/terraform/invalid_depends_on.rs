use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "invalid-depends-on",
    severity: Severity::Error,
    summary: "`depends_on` holds something other than whole references",
    explanation: r#"Terraform reads `depends_on` before it evaluates anything, so it must be a literal list of
references to whole objects: no function, conditional, splat or computed index, and no attribute
such as `.id`. A resource's name alone covers all its instances, even if there are none, so
`concat` is never needed."#,
    symptoms: &[
        "A static list expression is required",
        "Invalid depends_on reference",
        "A single static variable reference is required",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::InvalidDependency(why) = &fault.kind else { return None };
        Some(
            Draft::rejection(fault, format!("Terraform refuses this `depends_on`: {}", why.reason))
                .help(&why.cure),
        )
    })
}
