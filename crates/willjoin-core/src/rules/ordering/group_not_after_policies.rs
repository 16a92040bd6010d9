use std::collections::HashSet;

use willjoin_boot::sequence::Phase;
use willjoin_model::wiring::{GroupWiring, Placed, Policy, Wiring};
use willjoin_model::{Graph, NodeId};

use crate::findings::draft::Draft;
use crate::fixes::ordering::wait_for;
use crate::rules::access::node_role_missing_policy::NEEDED;
use crate::rules::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "group-not-after-policies",
    severity: Severity::Warning,
    summary: "A managed group does not wait for its role's policies",
    explanation: r#"A reference to the role does not wait for the policies that are attached to it. The group can be
created before them, and its nodes fail to join or to pull images. On destroy the policies can go
first, and EKS then cannot delete the nodes' network interfaces. List the attachments in the
group's `depends_on`.

An attachment takes a second and a node a minute or more, so this is a note. It is a warning if an
attachment waits for the group itself, or for a cluster, group or add-on that the group does not
wait for."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN],
    stage: Stage::Configuration,
    check: |context| during(Phase::Registration, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let clusters = wiring.clusters.iter().map(|cluster| &cluster.place);
    let groups = wiring.groups.iter().filter(|group| group.is_managed);
    let addons = wiring.addons.iter().map(|addon| &addon.place);
    let slow = clusters.chain(groups.clone().map(|group| &group.place)).chain(addons);
    let slow: HashSet<NodeId> = slow.map(|place| place.node).collect();
    groups.filter_map(|group| draft(wiring, group, &slow)).collect()
}

fn is_needed(policy: &Policy) -> bool {
    policy.managed_name.as_ref().is_some_and(|name| {
        NEEDED.iter().any(|(_, names)| names.iter().any(|needed| name.starts_with(needed)))
    })
}

/// `slow` has the resources that take minutes to make.
fn draft(wiring: &Wiring, group: &GroupWiring, slow: &HashSet<NodeId>) -> Option<Draft> {
    let graph = &wiring.graph;
    let late: Vec<&Placed> = wiring.roles[group.role?]
        .policies
        .iter()
        .filter(|policy| is_needed(policy) && wiring.is_unordered(&group.place, &policy.place))
        .map(|policy| &policy.place)
        .collect();
    let first = late.first()?;
    let before_group = graph.awaited_by(group.place.node);
    let delays: HashSet<NodeId> = late
        .iter()
        .flat_map(|policy| graph.awaited_by(policy.node))
        .filter(|node| slow.contains(node) && !before_group.contains(node))
        .collect();

    let span = group.role_site.clone().unwrap_or_else(|| group.place.span.clone());
    let race = |message: &str| Draft::warning(Outcome::Race, span.clone(), message);
    let draft = if delays.contains(&group.place.node) {
        race("the nodes start without their role's policies, whose attachments wait for this group")
            .help("remove that dependency, and have the group wait for the attachments")
    } else if delays.is_empty() {
        race(
            "this group does not wait for its role's policy attachments, so its nodes can start \
             without them",
        )
        .at_most(Severity::Note)
        .help(add_dependency(graph, &group.place, &late))
    } else {
        race(
            "the nodes are likely to start without their role's policies: this group does not wait \
             for the attachments, which wait for another cluster, group or add-on",
        )
        .help(add_dependency(graph, &group.place, &late))
    };
    let draft = late.iter().fold(draft, |draft, policy| {
        draft.related(Some(policy.span.clone()), "this may come later")
    });
    Some(
        draft
            .given(first)
            .given(&group.place)
            .for_groups([group.address.clone()])
            .remedy(wait_for(wiring, &group.place, &late)),
    )
}

fn add_dependency(graph: &Graph, group: &Placed, policies: &[&Placed]) -> String {
    let mut names: Vec<&str> =
        policies.iter().map(|policy| graph.name_seen_from(group.node, policy.node)).collect();
    names.dedup();
    let is_in_module = |place: &Placed| graph.name(place.node).starts_with("module.");
    let elsewhere = if is_in_module(group) || policies.iter().any(|policy| is_in_module(policy)) {
        ", or hand the role over through an output that depends on the attachments"
    } else {
        ""
    };
    format!("add `depends_on = [{}]`{elsewhere}", names.join(", "))
}
