use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "node-role-missing-policy",
    severity: Severity::Warning,
    summary: "A node's role lacks a policy that nodes need",
    explanation: r#"| Policy | Without it |
|---|---|
| `AmazonEKSWorkerNodePolicy` | The node cannot describe itself or its cluster, and may never join |
| `AmazonEC2ContainerRegistryPullOnly` or `ReadOnly` | It cannot pull the CNI's and kube-proxy's images, and stays NotReady |
| `AmazonEKS_CNI_Policy` | The CNI cannot assign addresses, and the node stays NotReady |

Nothing is reported if the role has a policy of your own, which may stand in for these. The CNI's
is not asked for if the CNI seems to have a role of its own, or another CNI is used."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "NetworkPluginNotReady",
        "cni plugin not initialized",
        "no basic auth credentials",
    ],
    stage: Stage::Configuration,
    check,
};

/// Each need, with how the names of the policies that meet it start.
pub const NEEDED: [(&str, &[&str]); 3] = [
    ("AmazonEKSWorkerNodePolicy", &["AmazonEKSWorkerNode"]),
    ("AmazonEC2ContainerRegistryPullOnly", &["AmazonEC2ContainerRegistry"]),
    ("AmazonEKS_CNI_Policy", &["AmazonEKS_CNI"]),
];
const BROAD: [&str; 3] = ["AdministratorAccess", "PowerUserAccess", "AmazonEC2FullAccess"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let drafts = wiring.groups.iter().filter_map(|group| {
        let role = &wiring.roles[group.role?];
        let names: Vec<&str> = role
            .policies
            .iter()
            .map(|policy| policy.managed_name.as_deref().filter(|name| !BROAD.contains(name)))
            .collect::<Option<_>>()?;
        let is_met = |need: &str, starts: &[&str]| {
            names.iter().any(|name| starts.iter().any(|start| name.starts_with(start)))
                || (need.contains("CNI") && wiring.cni_is_provided_for)
        };
        let missing: Vec<&str> = NEEDED
            .iter()
            .filter(|(need, starts)| !is_met(need, starts))
            .map(|(need, _)| *need)
            .collect();
        let draft = Draft::warning(
            Outcome::Degraded,
            role.place.span.clone(),
            format!(
                "the nodes fail to join or stay NotReady: their role lacks {}",
                missing.join(" and ")
            ),
        );
        let draft = draft
            .related(group.role_site.clone(), "nodes get the role here")
            .assuming(["no other stack attaches it".to_owned()])
            .given(&group.place);
        (!missing.is_empty()).then(|| {
            draft
                .for_groups([group.address.clone()])
                .help("attach it with an `aws_iam_role_policy_attachment`")
        })
    });
    drafts.collect()
}
