use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "plugin-loses-vpc-cni",
    severity: Severity::Error,
    summary: "Before 0.32.0, pulumi-eks cannot make an `eks.NodeGroup` for a language other than \
              Node.js",
    explanation: r#"The program fails with `'dependsOn' was passed a value that was not a Resource`, although it may have
no `dependsOn` at all. The cause is in the eks plugin. The cluster's `core` reaches it from Python,
Go or .NET with its VpcCni as a reference, which these releases turn into a string, and the plugin
then lists that string in a `dependsOn` of its own.

Upgrade pulumi-eks to 0.32.0 or later. Until then, `useDefaultVpcCni` on the cluster avoids it.

The trace tells this from a mistake of your own, which is `not-a-resource`: it has frames in
`cmd/provider`, and the resource that fails is the group's `aws:cloudformation/stack:Stack`."#,
    symptoms: &[
        "was passed a value that was not a Resource … cmd/provider",
        "was passed a value that was not a Resource … aws:cloudformation/stack:Stack",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::LostVpcCni { language, version } = &fault.kind else { return None };
        let message = format!(
            "pulumi-eks {version} cannot make an eks.NodeGroup from {language}: its plugin turns \
             the cluster's VpcCni into a string, and fails on its own `dependsOn` with \"not a \
             Resource\""
        );
        Some(
            Draft::rejection(fault, message)
                .help("upgrade pulumi-eks to 0.32.0 or later; no `dependsOn` of yours is at fault"),
        )
    })
}
