use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "refused-manifest",
    severity: Severity::Error,
    summary: "eksctl or Karpenter refuses the manifest",
    explanation: r#"| Tool | Refuses |
|---|---|
| eksctl, AL2023 | An `overrideBootstrapCommand` that is not a NodeConfig |
| eksctl, AL2 | A custom `ami` without `overrideBootstrapCommand`, and on a managed group the reverse |
| eksctl, Bottlerocket | `preBootstrapCommands` and `overrideBootstrapCommand` |
| eksctl, managed Windows | `overrideBootstrapCommand` |
| Karpenter | `userData` that starts like MIME and is malformed, indented or never closed |"#,
    symptoms: &[
        "overrideBootstrapCommand is required when using a custom AMI",
        "overrideBootstrapCommand can only be set when a custom AMI",
        "unmarshalling \"overrideBootstrapCommand\"",
        "parsing custom user data input",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::RefusedManifest(why) = &fault.kind else { return None };
        Some(Draft::rejection(fault, &why.reason).help(&why.cure))
    })
}
