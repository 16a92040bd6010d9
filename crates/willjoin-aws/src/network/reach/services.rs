//! The way to one of AWS's services: through a VPC endpoint, or else out of the VPC.

use willjoin_model::{Fact, Unknown};

use super::{Destination, Hop, Obstacle, Passage, Subject, Tracer, best, doubted, is_blocked};
use crate::link::Answer;
use crate::network::address::IpFamily;
use crate::network::endpoint::Endpoint;
use crate::network::subnet::Vpc;

/// What an endpoint does for a node.
enum Offer {
    /// The node's traffic takes it, whatever other way there is.
    Taken(Vec<Hop>),
    /// It is there for the service, and something keeps the node from using it.
    Unused(Hop),
    Unknown(Unknown),
}

impl Tracer<'_> {
    pub(super) fn to_service(&self, destination: Destination) -> Vec<Hop> {
        let mut outward = self.to_internet(IpFamily::V4).hops;
        let (Some((id, vpc)), Some(service)) = (self.vpc(), destination.service()) else {
            let doubt = self.subnet.map(|id| self.network[id].vpc.why_unsure().hiding("its VPC"));
            return doubt.iter().fold(outward, doubted);
        };
        let mut doubt = vpc.unread.clone().or(vpc.own_dns.clone());
        let (mut taken, mut unused) = (Vec::new(), None);
        for (endpoint, may_be_absent) in self.network.endpoints.of(id) {
            if (self.is_missing)(&endpoint.named.place) {
                continue;
            }
            let offer = match endpoint.is_for(service).unless(may_be_absent) {
                Answer::Yes => self.offer(endpoint, vpc),
                Answer::Unknown(unknown) => Offer::Unknown(unknown),
                Answer::No => continue,
            };
            match offer {
                Offer::Taken(hops) => taken.push(hops),
                Offer::Unused(hop) => unused = unused.or(Some(hop)),
                Offer::Unknown(unknown) => doubt = Some(unknown),
            }
        }
        if let Some(hops) = best(taken) {
            // Only another endpoint could take its place.
            let other =
                doubt.filter(|_| self.network.endpoints.of(id).any(|(_, doubt)| doubt.is_some()));
            return other.iter().fold(hops, doubted);
        }
        let ends_at_table = |hop: &Hop| matches!(hop.obstacle(), Some(Obstacle::NoRoute { .. }));
        if let (Some(hop), true) = (unused, outward.iter().any(ends_at_table)) {
            outward = vec![hop];
        }
        if let (Some(doubt), true) = (doubt, is_blocked(&outward)) {
            outward = self.with_unseen_endpoint(outward, &doubt);
        }
        outward.extend(self.at_resolver(vpc));
        outward
    }

    /// An endpoint that the files do not show would not get past a node that lets nothing out.
    fn with_unseen_endpoint(&self, hops: Vec<Hop>, doubt: &Unknown) -> Vec<Hop> {
        let filters = self.filters_to_outside(IpFamily::V4, true);
        if is_blocked(&filters) { filters } else { doubted(hops, doubt) }
    }

    /// With DNS support off, no name resolves at all.
    fn at_resolver(&self, vpc: &Vpc) -> Option<Hop> {
        let passage = match (&vpc.dns_support.is_on, vpc.own_dns.clone().or(vpc.unread.clone())) {
            (Fact::Known(false), None) => Passage::Blocked(Obstacle::DnsOff),
            (Fact::Known(false), Some(unknown)) => Passage::Unknown(unknown),
            (Fact::Unknown(unknown), _) => Passage::Unknown(unknown.hiding("its VPC's DNS")),
            _ => return None,
        };
        Some(resolver(vpc, passage).decided_at(vpc.dns_support.site.as_ref()))
    }

    fn offer(&self, endpoint: &Endpoint, vpc: &Vpc) -> Offer {
        let unused = |obstacle| Hop::at(&endpoint.named, Passage::Blocked(obstacle));
        match (&endpoint.is_gateway, &endpoint.private_dns.is_on) {
            (Fact::Unknown(unknown), _) => Offer::Unknown(unknown.clone()),
            (Fact::Known(true), _) => self.offer_of_gateway(endpoint),
            (_, Fact::Unknown(unknown)) => {
                Offer::Unknown(unknown.hiding("an endpoint's private DNS"))
            }
            (_, Fact::Known(true)) if endpoint.subnets.is_empty() => {
                Offer::Unused(unused(Obstacle::EndpointWithoutSubnet))
            }
            (_, Fact::Known(true)) => match resolves_private_zones(vpc) {
                Answer::Yes => {
                    let mut hops =
                        self.within_vpc(&endpoint.subnets, &endpoint.security_groups, IpFamily::V4);
                    hops.push(Hop::at(&endpoint.named, Passage::Open));
                    Offer::Taken(hops)
                }
                Answer::No => Offer::Unused(dns_off(vpc)),
                Answer::Unknown(unknown) => Offer::Unknown(unknown),
            },
            _ => Offer::Unused(
                unused(Obstacle::EndpointWithoutDns).decided_at(endpoint.private_dns.site.as_ref()),
            ),
        }
    }

    fn offer_of_gateway(&self, endpoint: &Endpoint) -> Offer {
        let Some(table) = self.subnet.map(|id| &self.network[id].table) else {
            return Offer::Unknown(Unknown::beyond_files(
                "its subnets are not created in these files",
            ));
        };
        let is_in_table = table.ask(|id| {
            let by_unread = self.network[id].unread.clone().map_or(Answer::No, Answer::Unknown);
            Answer::any(endpoint.tables.iter().map(|link| link.is(id))).or(by_unread)
        });
        match is_in_table {
            Answer::Yes => {
                let mut hops = self.filters_to_outside(IpFamily::V4, false);
                hops.push(Hop::at(&endpoint.named, Passage::Open));
                Offer::Taken(hops)
            }
            Answer::No => Offer::Unused(Hop::at(
                &endpoint.named,
                Passage::Blocked(Obstacle::GatewayNotInTable),
            )),
            Answer::Unknown(unknown) => Offer::Unknown(unknown),
        }
    }
}

fn resolver(vpc: &Vpc, passage: Passage) -> Hop {
    Hop::at(&vpc.named.part("the resolver"), passage).about(Subject::Dns)
}

/// A private zone answers only where both of the VPC's DNS attributes are on.
pub fn resolves_private_zones(vpc: &Vpc) -> Answer {
    let is_on = |fact: &Fact<bool>| match fact {
        Fact::Unknown(unknown) => Answer::Unknown(unknown.hiding("its VPC's DNS")),
        fact => fact.is(true).into(),
    };
    is_on(&vpc.dns_support.is_on).and(is_on(&vpc.dns_hostnames.is_on))
}

pub fn dns_off(vpc: &Vpc) -> Hop {
    let switch =
        if vpc.dns_support.is_on.is(false) { &vpc.dns_support } else { &vpc.dns_hostnames };
    resolver(vpc, Passage::Blocked(Obstacle::DnsOff)).decided_at(switch.site.as_ref())
}
