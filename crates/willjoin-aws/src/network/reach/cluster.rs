//! The way to the cluster's endpoint, and from the control plane back to kubelet.

use ipnet::IpNet;
use willjoin_model::{Fact, Unknown};

use super::filters::{LINUX_PORTS, shown};
use super::outward::{Source, WayOut};
use super::services::{dns_off, resolves_private_zones};
use super::{Hop, Obstacle, Passage, Subject, Tracer, best, doubted, is_blocked};
use crate::eks::cluster::Cluster;
use crate::link::Answer;
use crate::network::address::{Address, Direction, IpFamily};
use crate::network::security_group::Peer;

const KUBELET_PORT: i64 = 10250;

fn at_endpoint(cluster: &Cluster, which: &str, passage: Passage) -> Hop {
    let (name, span) = (format!("the {which} endpoint"), Some(cluster.place.span.clone()));
    Hop {
        name,
        place: Some(cluster.place.clone()),
        span,
        subject: Subject::ClusterEndpoint,
        passage,
    }
}

impl Tracer<'_> {
    pub(super) fn to_cluster(&self) -> Vec<Hop> {
        let Some(cluster) = self.cluster else {
            let unknown = Unknown::beyond_files("its cluster is not created in these files");
            return vec![
                Hop::named("the cluster", Passage::Unknown(unknown))
                    .about(Subject::ClusterEndpoint),
            ];
        };
        let resolves_privately = self.vpc().map_or_else(
            || match self.subnet {
                Some(id) => Answer::Unknown(self.network[id].vpc.why_unsure().hiding("its VPC")),
                None => Answer::Yes,
            },
            |(_, vpc)| resolves_private_zones(vpc),
        );
        let private = || self.to_control_plane(cluster, IpFamily::V4);
        let either = |unknown: &Unknown| {
            let ways = [private(), self.to_public_endpoint(cluster)];
            match ways.iter().position(|hops| is_blocked(hops)) {
                Some(blocked) => doubted(ways[blocked].clone(), unknown),
                None => ways[0].clone(),
            }
        };
        match (&cluster.private_access.is_on, &cluster.public_access.is_on, resolves_privately) {
            (Fact::Unknown(unknown), ..) => {
                either(&unknown.hiding("whether the private endpoint is on"))
            }
            (Fact::Known(false), ..) => self.without_private_endpoint(cluster),
            // With no public endpoint, public DNS gives the private addresses.
            (_, Fact::Known(false), _) | (_, _, Answer::Yes) => private(),
            (_, Fact::Known(true), Answer::No) => self.without_private_zone(cluster),
            (_, Fact::Unknown(unknown), _) => either(unknown),
            (_, _, Answer::Unknown(unknown)) => either(&unknown),
            (_, Fact::Absent, Answer::No) => private(),
        }
    }

    pub(super) fn to_control_plane(&self, cluster: &Cluster, family: IpFamily) -> Vec<Hop> {
        let mut hops = self.within_vpc(&cluster.subnets, &cluster.security_groups, family);
        hops.push(at_endpoint(cluster, "private", Passage::Open));
        hops
    }

    fn without_private_endpoint(&self, cluster: &Cluster) -> Vec<Hop> {
        let mut hops = self.to_public_endpoint(cluster);
        // Where endpoints serve in place of a route, the lack of a route is by design.
        let ends_at_table =
            hops.iter().any(|hop| matches!(hop.obstacle(), Some(Obstacle::NoRoute { .. })));
        if ends_at_table && !is_blocked(&self.to_service(super::Destination::Ec2)) {
            let passage =
                match self.to_service(super::Destination::Ec2).iter().find_map(Hop::unknown) {
                    Some(unknown) => Passage::Unknown(unknown.clone()),
                    None => Passage::Blocked(Obstacle::PrivateEndpointOff),
                };
            hops = vec![
                at_endpoint(cluster, "private", passage)
                    .decided_at(cluster.private_access.site.as_ref()),
            ];
        }
        hops
    }

    /// The node is given the public address, although the private endpoint is on.
    fn without_private_zone(&self, cluster: &Cluster) -> Vec<Hop> {
        let hops = self.to_public_endpoint(cluster);
        let is_shut_out =
            hops.iter().any(|hop| hop.obstacle() == Some(Obstacle::NotInPublicRanges));
        match self.vpc() {
            Some((_, vpc)) if is_shut_out => vec![dns_off(vpc)],
            _ => hops,
        }
    }

    fn to_public_endpoint(&self, cluster: &Cluster) -> Vec<Hop> {
        let WayOut { mut hops, source } = self.to_internet(IpFamily::V4);
        let passage = match self.is_admitted(cluster, source) {
            Answer::Yes => Passage::Open,
            Answer::No => Passage::Blocked(Obstacle::NotInPublicRanges),
            Answer::Unknown(unknown) => Passage::Unknown(unknown),
        };
        hops.push(
            at_endpoint(cluster, "public", passage).decided_at(cluster.public_ranges.site.as_ref()),
        );
        hops
    }

    /// Whether the public endpoint's ranges hold the address that the node is seen to come from.
    fn is_admitted(&self, cluster: &Cluster, source: Source) -> Answer {
        let allowed = &cluster.public_ranges;
        if allowed.ranges.is_empty() || allowed.ranges.iter().any(|range| range.is_everything()) {
            return Answer::Yes;
        }
        let unseen = || {
            Answer::Unknown(Unknown::beyond_files(
                "the files do not show the address that it sends from",
            ))
        };
        let by_unknown_range = allowed.ranges.iter().find_map(|range| range.net.clone().err());
        let by_unknown_range = by_unknown_range.map_or(Answer::No, Answer::Unknown);
        let address = match source {
            Source::Node => return by_unknown_range,
            Source::Nat(id) => self.network[id].address.as_ref(),
            Source::Unknown => None,
        };
        let Some(address) = address else { return unseen() };
        if allowed.sources.contains(&address.source_name) {
            return Answer::Yes;
        }
        match address.public_ip.known().and_then(|ip| format!("{ip}/32").parse::<IpNet>().ok()) {
            Some(ip) => {
                let sender = Address::Within(IpFamily::V4, vec![ip]);
                Answer::any(allowed.ranges.iter().map(|range| range.holds(&sender)))
            }
            None => by_unknown_range,
        }
    }

    pub(super) fn back_to_kubelet(&self, cluster: &Cluster) -> Vec<Hop> {
        let family = cluster.ip_family.known().copied().unwrap_or(IpFamily::V4);
        let subnets = shown(&cluster.subnets);
        let address = self.network.address_of(subnets.iter().copied(), family);
        let control_plane = Peer { address, groups: &cluster.security_groups };
        let mut hops = Vec::new();
        if let Some(own) = self.subnet {
            let ways = subnets
                .iter()
                .map(|from| self.across(*from, own, (KUBELET_PORT, LINUX_PORTS), family));
            hops.extend(best(ways).unwrap_or_default());
        }
        hops.push(self.through_groups(&self.groups, Direction::In, KUBELET_PORT, &[control_plane]));
        cluster.ip_family.unknown().into_iter().fold(hops, doubted)
    }
}
