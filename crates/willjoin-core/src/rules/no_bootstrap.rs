use willjoin_boot::Boot;
use willjoin_boot::sequence::Phase;
use willjoin_model::{GroupKind, Image, NodeGroup, Os};

use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "no-bootstrap",
    severity: Severity::Error,
    summary: "A group has its own image, and nothing in its user data joins the cluster",
    explanation: r#"EKS adds its bootstrap only to a managed group whose launch template names no image. With any
image id, even that of a stock EKS image, and on every self-managed group, the user data must do
it: by calling `/etc/eks/bootstrap.sh` on AL2, with a NodeConfig on AL2023, with
`settings.kubernetes` on Bottlerocket, or by `Start-EKSBootstrap.ps1` on Windows. Otherwise the
instance runs and never joins, and a managed group fails with `NodeCreationFailure` after 15
minutes.

```hcl
eks_managed_node_groups = {
  golden = {
    ami_id                     = var.golden_image
    enable_bootstrap_user_data = true # without this, the user data is empty
  }
}
```

It is an error if the image is known to be one of AWS's, and a warning otherwise, since your own
image may start by itself. `joins-by-itself` in willjoin.toml settles that."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "could not find NodeConfig within UserData",
        "no config in chain",
    ],
    stage: Stage::Content,
    check: |context| during(Phase::Bootstrap, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        let could_start = node.boot.document().is_some_and(|document| document.could_start_node());
        (node.is_on_its_own()
            && node.group.image_joins_by_itself != Some(true)
            && !could_start
            && node.boot.blind_spot().is_none())
        .then(|| draft(node.group, &node.boot))
    })
}

fn draft(group: &NodeGroup, boot: &Boot) -> Draft {
    let (site, stock) = match &group.image {
        Image::Own { site, stock } => (site.clone(), *stock),
        _ => (None, false),
    };
    let cause = match group.kind {
        GroupKind::Managed => "EKS adds no bootstrap to a custom AMI",
        GroupKind::Karpenter => "Karpenter adds nothing for the Custom family",
        _ => "a self-managed node must bootstrap itself",
    };
    let lack =
        if boot.document().is_some() { "its user data has none" } else { "it has no user data" };
    let needed = match group.os {
        Os::Al2 => "a call of `/etc/eks/bootstrap.sh` with the cluster's name",
        Os::Al2023 => {
            "a NodeConfig with the cluster's name, endpoint, certificate authority and service CIDR"
        }
        Os::Bottlerocket => {
            "`cluster-name`, `api-server` and `cluster-certificate` under `[settings.kubernetes]`"
        }
        Os::Windows => "a call of `Start-EKSBootstrap.ps1` inside `<powershell>` tags",
        _ => "a call of `/etc/eks/bootstrap.sh` (AL2) or a NodeConfig (AL2023)",
    };
    let span =
        site.or_else(|| group.user_data_site.clone()).unwrap_or_else(|| group.declared.clone());
    Draft::error(Outcome::NeverJoins, span, format!("the node never joins: {cause}, and {lack}"))
        .related(group.user_data_site.clone(), "nothing in this starts kubelet")
        .assuming(
            (!stock && group.image_joins_by_itself.is_none())
                .then(|| "the image does not join a cluster by itself".to_owned()),
        )
        .help(
            group
                .bootstrap_advice
                .clone()
                .unwrap_or_else(|| format!("add to the user data {needed}")),
        )
}
