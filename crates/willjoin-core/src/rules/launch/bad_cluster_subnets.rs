use willjoin_aws::Cluster;
use willjoin_aws::network::subnet::Subnet;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-cluster-subnets",
    severity: Severity::Error,
    summary: "A cluster's subnets are all in one zone, or in one that EKS does not serve",
    explanation: r#"EKS wants the subnets of a control plane in at least two availability zones, and none of them in
`use1-az3`, `usw1-az2` or `cac1-az3`. Those are ids: a name such as `us-east-1e` stands for another zone
in each account, and is not judged. A node group may well be in one zone."#,
    symptoms: &[
        "Subnets specified must be in at least two different AZs",
        "UnsupportedAvailabilityZoneException",
    ],
    layer: Layer::Configuration,
    check,
};

const UNSERVED_ZONES: [&str; 3] = ["use1-az3", "usw1-az2", "cac1-az3"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    let clusters =
        context.aws.clusters.iter().filter(|it| !it.is_on_outpost && !it.place.exists_already);
    let refusal = |cluster: &Cluster| {
        let draft = draft(context, cluster)?.given(&cluster.place);
        Some(draft.for_groups(context.aws.addresses_in(cluster)))
    };
    clusters.filter_map(refusal).collect()
}

fn draft(context: &Context<'_>, cluster: &Cluster) -> Option<Draft> {
    let network = &context.aws.network;
    let refusal = |subnet: &Subnet, why: String| {
        let span = subnet.zone_site.clone().unwrap_or_else(|| subnet.named.place.span.clone());
        let draft =
            Draft::error(Outcome::Rejected, span, format!("EKS refuses the cluster: {why}"));
        draft.related(cluster.subnets_site.clone(), "the cluster gets its subnets here")
    };
    for subnet in cluster.subnets.iter().filter_map(|link| link.only()).map(|id| &network[id]) {
        if let Some(zone) =
            subnet.zone.as_ref().filter(|zone| UNSERVED_ZONES.contains(&zone.shape()))
        {
            let draft = refusal(
                subnet,
                format!("it puts no control plane in the availability zone {}", zone.quote()),
            );
            return Some(
                draft.help("leave that zone's subnet out of the cluster's; nodes may still use it"),
            );
        }
    }
    let shown: Vec<_> = cluster.subnets.iter().map(|link| link.among()).collect::<Option<_>>()?;
    let subnets: Vec<&Subnet> = shown.concat().into_iter().map(|id| &network[id]).collect();
    let zone = subnets.first()?.zone.as_ref()?;
    // One of an unknown number stands for several, and two holes are the same only if both are one attribute.
    let is_in_it = |subnet: &&Subnet| {
        subnet.named.place.assumes.is_empty()
            && subnet.zone.as_ref().is_some_and(|own| own.is_same_as(zone))
    };
    let is_one_zone = zone.holes().iter().all(|hole| {
        hole.kind == willjoin_model::HoleKind::Computed
            && !hole.name.contains("count.")
            && !hole.name.contains("each.")
    });
    let draft = refusal(subnets[0], "its subnets are all in one availability zone".to_owned());
    (is_one_zone && subnets.iter().all(is_in_it))
        .then(|| draft.help("give it subnets in two zones or more"))
}
