use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "rejected-eks-option",
    severity: Severity::Error,
    summary: "This release of @pulumi/eks throws on these options",
    explanation: r#"Some of these throw only in the update, once the cluster exists. From version 3 the components run
in a plugin, so tests under mocks show none of them.

| Component | Throws on |
|---|---|
| Cluster | `nodeGroupOptions` beside an option such as `instanceType`; `instanceRole` beside `instanceRoles`; `subnetIds` beside the public or private ones; before version 3, an explicit provider without `providerCredentialOpts` |
| Cluster | Role or user mappings in the mode API; `accessEntries` or `autoMode` in the mode CONFIG_MAP |
| Self-managed group | No instance profile, on the group or from the cluster. From version 3 `skipDefaultNodeGroup` drops the cluster's |
| Self-managed group | `nodeUserDataOverride` beside what it replaces; two ways to give one thing; a security group without its ingress rule; IOPS or throughput on the wrong volume type |
| Managed group | No role, or one that is not among the cluster's `instanceRoles` in the mode CONFIG_MAP |
| Managed group | `launchTemplate` or `userData` beside an option for which the component would write them; `amiId` beside `amiType` or `gpu`; a taint effect in kubelet's spelling |
| Any group | An option that its OS has no place for, such as `bootstrapExtraArgs` on AL2023; an AMI type that is unknown or contradicts `operatingSystem`; mixed architectures |

On a release that is newer than willjoin's model, a refusal for want of a feature is a warning."#,
    symptoms: &[
        "is mutually exclusive",
        "are mutually exclusive",
        "instanceProfileName is required",
        "an instanceProfile is required",
        "without first setting its role in the cluster's instanceRoles",
        "If you provide a custom launch template",
        "argument is not supported",
        "Please specify this provider in providerCredentialOpts",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::RejectedOption(why) = &fault.kind else { return None };
        Some(Draft::rejection(fault, &why.reason).help(&why.cure))
    })
}
