use std::collections::HashMap;

use willjoin_boot::sequence::Phase;
use willjoin_model::Os;
use willjoin_model::wiring::{Authentication, GroupWiring, Principal, Wiring};

use crate::findings::draft::Draft;
use crate::rules::{Context, Rule, Stage, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "node-role-not-mapped",
    severity: Severity::Error,
    summary: "Nothing lets a self-managed node's role into the cluster as a node",
    explanation: r#"EKS maps the role of a managed group by itself. A self-managed group needs an access entry of type
`EC2_LINUX` or `EC2_WINDOWS`, or a `mapRoles` entry in `aws-auth`, whichever the cluster's
`authentication_mode` reads. Otherwise kubelet gets `Unauthorized`. An entry with no `type` is
`STANDARD`, which gives no node identity.

terraform-aws-modules/eks v18 and v19 map nothing unless `manage_aws_auth_configmap` is set. A
missing mapping is a warning, since another stack may supply it."#,
    symptoms: &["Unable to register node with API server", "Unauthorized"],
    stage: Stage::Configuration,
    check: |context| during(Phase::Registration, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let systems: HashMap<&str, Os> =
        context.nodes.iter().map(|node| (&*node.group.address, node.os)).collect();
    let drafts = wiring
        .groups
        .iter()
        .filter(|group| !group.is_managed && !wiring.may_map_any_role)
        .filter_map(|group| {
            let os = systems.get(&*group.address).copied().unwrap_or(Os::Unknown);
            Some(draft(wiring, group, os)?.given(&group.place).for_groups([group.address.clone()]))
        });
    drafts.collect()
}

fn draft(wiring: &Wiring, group: &GroupWiring, os: Os) -> Option<Draft> {
    let (role, mode) = (group.role?, wiring.clusters[group.cluster?].authentication);
    let may_be_role = |principal: &Principal| {
        matches!(principal, Principal::Unknown) || *principal == Principal::Role(role)
    };
    let is_in_aws_auth = mode != Authentication::Api
        && wiring.aws_auth.iter().any(|map| map.mapped.iter().any(may_be_role));
    let entries: Vec<_> =
        wiring.access_entries.iter().filter(|entry| may_be_role(&entry.principal)).collect();
    let wanted = if os == Os::Windows { "EC2_WINDOWS" } else { "EC2_LINUX" };
    let is_wrong = |kind: &str| {
        kind != wanted && kind != "EC2" && (os != Os::Unknown || !kind.starts_with("EC2"))
    };
    // An access entry wins over aws-auth.
    if let Some(entry) = entries.iter().find(|entry| {
        entry.principal == Principal::Role(role) && entry.kind.as_deref().is_some_and(is_wrong)
    }) {
        let message = format!(
            "the node never joins: its role's access entry is of type {}, not {wanted}",
            entry.kind.as_deref()?
        );
        let draft = Draft::error(
            Outcome::NeverJoins,
            entry.kind_site.clone().unwrap_or_else(|| entry.place.span.clone()),
            message,
        );
        let help = format!(
            "set `type = \"{wanted}\"`; if other nodes or people use this role, give the group a \
             role of its own instead"
        );
        return Some(draft.given(&entry.place).help(help));
    }
    let is_shared = wiring.groups.iter().any(|other| other.is_managed && other.role == Some(role));
    let help = wiring.roles[role].mapping_advice.map_or_else(
        || match mode {
            Authentication::ConfigMap => "add the role to `mapRoles` in aws-auth".to_owned(),
            _ => format!("add an `aws_eks_access_entry` for the role, with `type = \"{wanted}\"`"),
        },
        str::to_owned,
    );
    let draft = Draft::warning(
        Outcome::NeverJoins,
        group.role_site.clone().unwrap_or_else(|| group.place.span.clone()),
        "the node never joins: its role has no access entry and no aws-auth mapping that the \
         cluster reads",
    );
    (entries.is_empty() && !is_in_aws_auth && !is_shared)
        .then(|| draft.assuming(["no other stack maps the role".to_owned()]).help(help))
}
