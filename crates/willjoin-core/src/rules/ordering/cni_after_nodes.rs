use std::collections::HashSet;
use willjoin_aws::{Cluster, Group};
use willjoin_boot::sequence::Phase;
use willjoin_model::resource::{Maker, Place};
use willjoin_model::{NodeId, Part, Unknown};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, NEVER_JOINS, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "cni-after-nodes",
    severity: Severity::Warning,
    summary: "The CNI comes after the managed nodes that need it, or never",
    explanation: r#"A managed group is finished only once its nodes are Ready, and that takes a CNI. With
`bootstrap_self_managed_addons = false`, which terraform-aws-modules/eks sets from v21, a new
cluster has none. If the `vpc-cni` add-on then waits for the group, each waits for the other, and
the group fails with `NodeCreationFailure`.

```hcl
addons = { vpc-cni = { before_compute = true }, kube-proxy = {}, coredns = {} }
```

A Helm release, a manifest or a command that installs a CNI serves as well, unless it waits for the
group. A cluster that already has its CNI keeps it, so this is a warning."#,
    symptoms: &[
        NEVER_JOINS,
        "Unhealthy nodes in the kubernetes cluster",
        "cni plugin not initialized",
        "NetworkPluginNotReady",
    ],
    layer: Layer::Configuration,
    check,
};

const ADD_THE_ADDON: Part = Part::Either {
    terraform: "unless the cluster already runs a CNI, add the `vpc-cni` add-on, with \
                `before_compute = true` in the EKS module",
    pulumi: "unless the cluster already runs a CNI, add the `vpc-cni` add-on",
};
const MOVE_THE_ADDON: &str = "set `before_compute = true` on it; on a live cluster, first move it \
                              in the state from `aws_eks_addon.this` to \
                              `aws_eks_addon.before_compute`, or it is deleted and made again";
const TURN_THE_ORDER: &str = "remove its dependency on the group";

fn check(context: &Context<'_>) -> Vec<Draft> {
    let aws = context.aws;
    let awaited: Vec<HashSet<NodeId>> =
        aws.cni.installers.iter().map(|it| aws.graph.awaited_by(it.node)).collect();
    let mut drafts = Vec::new();
    for (group, cluster) in aws.managed_groups() {
        let is_installed_in_time =
            awaited.iter().any(|awaited| !awaited.contains(&group.place.node));
        let has_cni = cluster.has_default_addons.is(true)
            || cluster.auto_mode.is_on.is(true)
            || cluster.place.exists_already;
        if has_cni || is_installed_in_time {
            continue;
        }
        let Some(draft) = draft(context, group, cluster) else { continue };
        match cluster.has_default_addons.unknown().or(cluster.auto_mode.is_on.unknown()) {
            Some(unknown) => {
                let unknown = unknown.hiding("whether EKS installs the CNI");
                context.skip(Stage::Network, Some(&group.address), unknown);
            }
            None => drafts.push(
                draft
                    .assuming(["the cluster is new, and nothing else installs a CNI".to_owned()])
                    .for_groups([group.address.clone()]),
            ),
        }
    }
    drafts
}

fn never_ready(place: &Place, cause: &str) -> Draft {
    Draft::warning(
        Outcome::Degraded,
        place.span.clone(),
        format!("the nodes never get Ready: {cause}"),
    )
    .during(Phase::Cni)
}

/// What is wrong if EKS does not install the CNI by itself.
fn draft(context: &Context<'_>, group: &Group, cluster: &Cluster) -> Option<Draft> {
    let aws = context.aws;
    let addon = aws.addons.iter().find(|addon| {
        addon.name.is("vpc-cni") && addon.cluster.known().is_none_or(|id| group.cluster.is(*id))
    });
    if let Some(addon) = addon {
        aws.graph.path(addon.place.node, group.place.node)?;
        let is_in_module = matches!(addon.place.maker, Some(Maker::EksModule(_)));
        let cause = "they wait for the CNI add-on, which is created only after them";
        return Some(never_ready(&addon.place, cause).help(if is_in_module {
            MOVE_THE_ADDON
        } else {
            TURN_THE_ORDER
        }));
    }
    if aws.cni.is_replaced {
        return None;
    }
    let by_role = aws.cni.has_own_role.then(|| {
        Unknown::beyond_files("the CNI has a role, so something that is not seen may install it")
    });
    if let Some(unknown) = aws.cni.unread.clone().or(by_role) {
        context.skip(Stage::Network, Some(&group.address), unknown);
        return None;
    }
    let Some(installer) = aws.cni.installers.first() else {
        let cause = "the cluster installs no CNI by itself, and there is no vpc-cni add-on";
        return Some(never_ready(&cluster.place, cause).help(ADD_THE_ADDON));
    };
    let cause = "the cluster installs no CNI by itself, and what installs one waits for the nodes";
    let draft = never_ready(&cluster.place, cause)
        .related(Some(installer.span.clone()), "this installs the CNI")
        .help("have what installs the CNI wait for the cluster alone");
    Some(draft)
}
