use super::{Context, NEVER_JOINS, Rule, Stage};
use crate::finding::Draft;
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

A cluster that already has its CNI keeps it, so this is a warning."#,
    symptoms: &[
        NEVER_JOINS,
        "Unhealthy nodes in the kubernetes cluster",
        "cni plugin not initialized",
        "NetworkPluginNotReady",
    ],
    stage: Stage::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let drafts = wiring
        .managed_groups()
        .filter(|(_, cluster)| cluster.has_default_addons == Some(false))
        .filter_map(|(group, cluster)| {
            let mut cnis = wiring.addons.iter().filter(|addon| addon.name == "vpc-cni");
            let draft = match cnis
                .find(|addon| addon.cluster.is_none() || addon.cluster == group.cluster)
            {
                Some(addon) => {
                    wiring.graph.path(addon.place.node, group.place.node, true)?;
                    let help = if addon.in_module {
                        "set `before_compute = true` on it"
                    } else {
                        "remove its dependency on the group, and have the group depend on it"
                    };
                    Draft::warning(
                        Outcome::Degraded,
                        addon.place.span.clone(),
                        "the nodes never get Ready: they wait for the CNI add-on, which is \
                         created only after them",
                    )
                    .help(help)
                }
                None if wiring.cni_is_provided_for => return None,
                None => Draft::warning(
                    Outcome::Degraded,
                    cluster.place.span.clone(),
                    "the nodes never get Ready: the cluster installs no CNI by itself, and there \
                     is no vpc-cni add-on",
                )
                .help("add the `vpc-cni` add-on, with `before_compute = true` in the EKS module"),
            };
            Some(
                draft
                    .assuming(["the cluster is new, and nothing else installs a CNI".to_owned()])
                    .for_groups([group.address.clone()]),
            )
        });
    drafts.collect()
}
