use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "depends-on-eks-module",
    severity: Severity::Warning,
    summary: "`depends_on` on the EKS module puts its data sources off until apply",
    explanation: r#"Whenever what it names has a pending change, as on a first apply, Terraform postpones every data
source in the module, the lookup of the AWS partition included.

| Releases | Effect |
|---|---|
| v18 to v20.8.2 | The plan fails with `Invalid for_each argument` |
| v20.8.3 to v20.37.2 | It plans, but policies and MIME user data are unknown, and so look changed |
| v21 | The plan fails with `Invalid count argument` |

Remove it, and refer to the outputs of what the module needs."#,
    symptoms: &["Invalid for_each argument", "Invalid count argument"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::DeferredModule { module, plan_error } = &fault.kind else { return None };
        let cause = format!("`depends_on` puts the data sources of {module} off until apply");
        let draft = match plan_error {
            Some(error) => {
                Draft::rejection(fault, format!("the plan fails with \"{error}\": {cause}"))
                    .assuming(
                        ["what it names has a pending change, as on a first apply".to_owned()],
                    )
            }
            None => Draft::note(
                fault.span.clone(),
                format!("{cause}, so its policies and user data can look changed"),
            ),
        };
        Some(draft.help("remove `depends_on`, and pass the module outputs of what it needs"))
    })
}
