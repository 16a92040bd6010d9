use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "rejected-module-input",
    severity: Severity::Error,
    summary: "This release of the EKS module fails on this input",
    explanation: r#"Terraform's own message for these points into the module, at a line that you did not write.

| Input | Fails |
|---|---|
| An argument that the release does not have, such as `cluster_name` in v21 | Always |
| A value of the wrong type, such as a list of `taints` in v21 | Always |
| An `ami_type` that the release does not list | Self-managed groups from v20.9.0; all groups from v21 |
| An unknown `platform` | From v20.5.0 |
| Any `platform` on a self-managed group | v20.14.0 to v20.37.2 |
| `ami_type = "CUSTOM"` without `user_data_template_path` | From v21 |
| A node-group submodule called without `cluster_service_cidr` | From v20.8.3 |
| A null script or switch | Before v21 |
| `create_launch_template = false` with no `launch_template_id`, unless `use_custom_launch_template` is off | From v19, at apply |

On a release that is newer than willjoin's model and not installed, what that release could have
added is a warning: an input, a type of image, or a default for a required attribute."#,
    symptoms: &[
        "`cluster_service_cidr` is required",
        "is not expected here",
        "The given value is not suitable for",
        "no non-null, non-empty-string arguments",
        "`platform` is no longer valid",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| match &fault.kind {
        FaultKind::RejectedInput(why) => {
            Some(Draft::rejection(fault, format!("the plan fails: {}", why.reason)).help(&why.cure))
        }
        FaultKind::EmptyTemplateId(why) => Some(
            Draft::rejection(fault, format!("the apply fails: {}", why.reason)).help(&why.cure),
        ),
        _ => None,
    })
}
