use std::collections::HashSet;

use willjoin_aws::Group;
use willjoin_aws::network::Named;
use willjoin_aws::network::reach::{Destination, Path};
use willjoin_boot::sequence::Phase;
use willjoin_model::resource::Place;
use willjoin_model::{NodeId, Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "route-after-nodes",
    severity: Severity::Warning,
    summary: "A route, a NAT gateway or an endpoint waits for the managed group that needs it",
    explanation: r#"A managed group is complete only once its nodes have joined. If what takes them to the EC2 API, the
cluster or ECR waits for the group, as with `depends_on` on the EKS module, the first apply fails after
15 minutes, and that resource is never made. No order at all is fine, since a cluster takes longer to
make than its network."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let (network, graph) = (&context.aws.network, &context.aws.graph);
    let routes = network.routes.all().iter().map(|route| &route.named);
    let endpoints = network.endpoints.all().iter().map(|endpoint| &endpoint.named);
    let mut ways: Vec<&Named> =
        routes.chain(network.nats.iter().map(|nat| &nat.named)).chain(endpoints).collect();
    ways.retain(|way| !way.place.exists_already);
    let awaited = graph.awaited_by_any(ways.iter().map(|way| way.place.node).collect());
    let groups =
        context.aws.groups.iter().filter(|group| group.is_managed() && !group.place.exists_already);
    groups
        .filter(|group| awaited.contains(&group.place.node))
        .filter_map(|group| draft(context, group, &ways))
        .collect()
}

fn draft(context: &Context<'_>, group: &Group, ways: &[&Named]) -> Option<Draft> {
    let graph = &context.aws.graph;
    let nodes: HashSet<NodeId> = ways.iter().map(|way| way.place.node).collect();
    let late: HashSet<NodeId> = nodes
        .into_iter()
        .filter(|node| graph.awaited_by(*node).contains(&group.place.node))
        .collect();
    let is_late = |place: &Place| late.contains(&place.node) && !place.exists_already;
    let without = context.aws.paths_of(group, &is_late);
    let is_cut = |(now, then): &(&Path, &Path)| {
        now.is_blocked() && !then.is_blocked() && now.destination < Destination::Kubelet
    };
    let (cut, _) = without.iter().zip(group.paths.iter()).find(is_cut)?;
    let way = ways.iter().find(|way| is_late(&way.place))?;
    let reference = graph
        .path(way.place.node, group.place.node)
        .and_then(|path| path.iter().find_map(|edge| edge.span.clone()));
    let message = format!(
        "the nodes never join: their route to {} needs {}, which waits for them",
        cut.destination, way.name
    );
    let span =
        reference.filter(|span| span.is_editable()).unwrap_or_else(|| way.place.span.clone());
    let draft = Draft::warning(Outcome::NeverJoins, span, message)
        .during(Phase::Ec2)
        .related(Some(way.place.span.clone()), "this comes too late")
        .assuming(["it does not exist yet".to_owned()])
        .given(&group.place)
        .for_groups([group.address.clone()]);
    Some(draft.help(message![
        "take the group out of its ",
        Part::Attribute("depends_on"),
        ", and have the group wait for it instead"
    ]))
}
