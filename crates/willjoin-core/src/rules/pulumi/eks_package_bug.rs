use willjoin_model::{BugEffect, FaultKind};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "eks-package-bug",
    severity: Severity::Error,
    summary: "This release of @pulumi/eks gets this group wrong",
    explanation: r#"The version is that of the lock file, or else the newest that `package.json` allows.

| With | It | From | Fixed in |
|---|---|---|---|
| `kubeletExtraArgs` or `bootstrapExtraArgs` | Pins no image, so EKS adds a second bootstrap | 2.5.0 | 2.5.2 |
| `launchTemplate` | Ignores it | 2.5.0 | 2.7.1 |
| `enableIMDSv2` alone | Pins an image, and writes no user data | 2.5.2 | 2.7.7 |
| Extra arguments and `version` | Sends the version beside an image | 2.5.2 | 2.7.7 |
| Extra arguments and `diskSize` | Sends the size beside a template | 2.5.0 | 2.7.9 |
| Extra arguments and Graviton instances | Pins the x86_64 image | 2.5.2 | 2.7.10 |
| Extra arguments and `amiType` | Pastes the type into an SSM path | 2.5.2 | 3.0.0 |
| Extra arguments and `releaseVersion` | Sends it beside an image | 2.5.2 | 3.0.0 |
| `amiId` alone | Ignores it | 3.0.0 | 3.7.0 |
| A default group or a `NodeGroup`, and @pulumi/aws pinned to 6.51.0 | Makes nodes that never register | | 3.0.0 |

An option that is ignored gives a warning."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "reading SSM Parameter (/aws/service/eks/optimized-ami/",
        "does not match the architecture",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::PackageBug { effect, why } = &fault.kind else { return None };
        let draft = match effect {
            BugEffect::Rejected => {
                Draft::rejection(fault, format!("the group cannot be made: {}", why.reason))
            }
            BugEffect::NeverJoins => Draft::of_fault(
                fault,
                Outcome::NeverJoins,
                format!("the node never joins: {}", why.reason),
            ),
            BugEffect::Ignored => {
                Draft::of_fault(fault, Outcome::Ignored, &why.reason).at_most(Severity::Warning)
            }
        };
        Some(draft.help(&why.cure))
    })
}
