use std::collections::HashSet;

use willjoin_aws::{Group, NODE_POLICIES, Policy, Role};
use willjoin_boot::sequence::Phase;
use willjoin_model::resource::Place;

use willjoin_model::{Graph, Message, NodeId, Order, Part, message};

use crate::findings::draft::Draft;
use crate::fixes::ordering::wait_for;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::stages::Stage;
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
    layer: Layer::Configuration,
    check: |context| during(Phase::Registration, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let aws = context.aws;
    let clusters = aws.clusters.iter().map(|cluster| &cluster.place);
    let groups = aws.groups.iter().filter(|group| group.is_managed());
    let addons = aws.addons.iter().map(|addon| &addon.place);
    let slow = clusters.chain(groups.clone().map(|group| &group.place)).chain(addons);
    let slow: HashSet<NodeId> = slow.map(|place| place.node).collect();
    groups.filter_map(|group| draft(context, group, &slow)).collect()
}

/// The attachments of the policies that nodes need, and that no attachment gives them in time.
fn late_attachments<'a>(context: &Context<'a>, group: &Group, role: &'a Role) -> Vec<&'a Place> {
    // A module orders what it makes itself.
    let is_in_time = |policy: &Policy| {
        (group.place.maker.is_some() && policy.place.maker.is_some() && role.place.maker.is_some())
            || matches!(context.aws.graph.order(&group.place, &policy.place), Order::After)
    };
    let is_wanted = |policy: &&Policy| {
        let Some(needed) = NODE_POLICIES.iter().find(|it| it.is_met_by(&policy.name)) else {
            return false;
        };
        !role.policies.iter().any(|other| needed.is_met_by(&other.name) && is_in_time(other))
    };
    let places = role.policies.iter().filter(is_wanted).map(|policy| &policy.place);
    places
        .filter(|place| {
            context.is_unordered(&group.place, place, Stage::Access, Some(&group.address))
        })
        .collect()
}

/// `slow` has the resources that take minutes to make.
fn draft(context: &Context<'_>, group: &Group, slow: &HashSet<NodeId>) -> Option<Draft> {
    let graph = &context.aws.graph;
    let late = late_attachments(context, group, &context.aws[*group.role.known()?]);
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
            "the nodes are likely to start without their role's policies: this group does not \
             wait for the attachments, which wait for another cluster, group or add-on",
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
            .remedy(wait_for(graph, &group.place, &late)),
    )
}

fn add_dependency(graph: &Graph, group: &Place, policies: &[&Place]) -> Message {
    let mut names: Vec<&str> =
        policies.iter().map(|policy| graph.name_seen_from(group.node, policy.node)).collect();
    names.dedup();
    let is_in_module = |place: &Place| graph.name(place.node).starts_with("module.");
    let elsewhere = if is_in_module(group) || policies.iter().any(|policy| is_in_module(policy)) {
        ", or hand the role over through an output that depends on the attachments"
    } else {
        ""
    };
    message!["add ", Part::Assignment("depends_on", format!("[{}]", names.join(", "))), elsewhere]
}
