use willjoin_model::wiring::Placed;

use crate::findings::draft::Draft;
use crate::rules::{Context, NEVER_JOINS, Rule, Stage};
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
    stage: Stage::Configuration,
    check,
};

const ADD_THE_ADDON: &str = "unless the cluster already runs a CNI, add the `vpc-cni` add-on, with \
                             `before_compute = true` in the EKS module";
const MOVE_THE_ADDON: &str = "set `before_compute = true` on it; on a live cluster, first move it \
                              in the state from `aws_eks_addon.this` to \
                              `aws_eks_addon.before_compute`, or it is deleted and made again";
const TURN_THE_ORDER: &str = "remove its dependency on the group";

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let installers: Vec<_> = wiring
        .cni_installers
        .iter()
        .map(|installer| (installer, wiring.graph.awaited_by(installer.node)))
        .collect();
    let mut drafts = Vec::new();
    for (group, cluster) in wiring.managed_groups() {
        let is_installed_in_time =
            installers.iter().any(|(_, awaited)| !awaited.contains(&group.place.node));
        if cluster.has_default_addons != Some(false) || is_installed_in_time {
            continue;
        }
        let addon = wiring.addons.iter().find(|addon| {
            addon.name == "vpc-cni" && (addon.cluster.is_none() || addon.cluster == group.cluster)
        });
        let never_ready = |place: &Placed, cause: &str| {
            let message = format!("the nodes never get Ready: {cause}");
            Draft::warning(Outcome::Degraded, place.span.clone(), message)
        };
        let draft = match (addon, installers.first()) {
            (Some(addon), _) => {
                if wiring.graph.path(addon.place.node, group.place.node, true).is_none() {
                    continue;
                }
                let cause = "they wait for the CNI add-on, which is created only after them";
                let help = if addon.in_module { MOVE_THE_ADDON } else { TURN_THE_ORDER };
                never_ready(&addon.place, cause).help(help)
            }
            (None, _) if wiring.cni_is_provided_for => continue,
            (None, Some((installer, _))) => {
                let cause = "the cluster installs no CNI by itself, and what installs one waits \
                             for the nodes";
                never_ready(&cluster.place, cause)
                    .related(Some(installer.span.clone()), "this installs the CNI")
                    .help("have what installs the CNI wait for the cluster alone")
            }
            (None, None) => {
                let cause = "the cluster installs no CNI by itself, and there is no vpc-cni add-on";
                never_ready(&cluster.place, cause).help(ADD_THE_ADDON)
            }
        };
        drafts.push(
            draft
                .assuming(["the cluster is new, and nothing else installs a CNI".to_owned()])
                .for_groups([group.address.clone()]),
        );
    }
    drafts
}
