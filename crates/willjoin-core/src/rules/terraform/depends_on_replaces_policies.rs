use willjoin_model::FaultKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "depends-on-replaces-policies",
    severity: Severity::Warning,
    summary: "`depends_on` on a module has Terraform replace the policies of a node's role",
    explanation: r#"Whenever what `depends_on` names has a pending change, Terraform puts off every data source in the
module until apply. The ARN of a policy is built from one of them, the AWS partition, so it turns
unknown and each attachment is replaced. Running nodes are without ECR and the CNI's permissions
meanwhile, and for good if the apply stops there. The karpenter submodule of
terraform-aws-modules/eks builds its ARNs so."#,
    symptoms: &[
        "policy_arn … (known after apply) # forces replacement",
        "no basic auth credentials",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::ReplacedPolicies { module } = &fault.kind else { return None };
        let message = format!(
            "running nodes lose their policies during an apply: `depends_on` puts the data \
             sources of {module} off, so its attachments are replaced"
        );
        let draft = Draft::of_fault(fault, Outcome::Degraded, message)
            .assuming(["what it names has a pending change".to_owned()]);
        Some(
            draft
                .help("remove `depends_on`: the outputs that the module is given order it already"),
        )
    })
}
