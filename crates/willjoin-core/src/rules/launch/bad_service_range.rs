use willjoin_aws::Cluster;
use willjoin_aws::network::address::{PRIVATE_RANGES, lies_in, overlap};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-service-range",
    severity: Severity::Error,
    summary: "EKS refuses the cluster's service range",
    explanation: r#"`service_ipv4_cidr` must lie within `10.0.0.0/8`, `172.16.0.0/12` or `192.168.0.0/16`, be between /12
and /24, and overlap no range of the cluster's VPC, secondary ones included. Left unset, EKS picks one
that fits. It cannot be changed without replacing the cluster."#,
    symptoms: &["serviceIpv4Cidr"],
    layer: Layer::Configuration,
    check,
};

const PREFIX_LENGTHS: std::ops::RangeInclusive<u8> = 12..=24;

fn check(context: &Context<'_>) -> Vec<Draft> {
    let clusters = context.aws.clusters.iter().filter(|cluster| !cluster.place.exists_already);
    let refusal = |cluster: &Cluster| {
        let draft = draft(context, cluster)?.given(&cluster.place);
        Some(draft.for_groups(context.aws.addresses_in(cluster)))
    };
    clusters.filter_map(refusal).collect()
}

fn draft(context: &Context<'_>, cluster: &Cluster) -> Option<Draft> {
    let (range, network) = (cluster.service_range.known()?, &context.aws.network);
    let span = cluster.service_range_site.clone().unwrap_or_else(|| cluster.place.span.clone());
    let refusal = |why: &str| {
        let draft = Draft::error(
            Outcome::Rejected,
            span.clone(),
            format!("EKS refuses the cluster: its service range {why}"),
        );
        draft.help(
            "pick a private range of /12 to /24 that the VPC does not use, or leave it to EKS",
        )
    };
    let of_vpc = network.vpc_of(&cluster.subnets).map_or(&[][..], |vpc| &network[vpc].ranges);
    if let Some((_, site)) =
        of_vpc.iter().find(|(own, _)| own.known().is_some_and(|own| overlap(own, range)))
    {
        return Some(
            refusal("overlaps a range of its VPC").related(site.clone(), "it overlaps this"),
        );
    }
    if !PREFIX_LENGTHS.contains(&range.prefix_len()) {
        return Some(refusal("is not between /12 and /24"));
    }
    let assumption = "the API holds to its published limits".to_owned();
    (!lies_in(range, &PRIVATE_RANGES))
        .then(|| refusal("is not within one of RFC 1918's").assuming([assumption]))
}
