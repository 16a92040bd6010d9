//! The way out of the VPC.

use willjoin_model::{Fact, Unknown};

use super::filters::{LINUX_PORTS, NAT_PORTS};
use super::{HTTPS, Hop, Obstacle, Passage, Subject, Tracer, best, doubted};
use crate::link::{Answer, Link};
use crate::network::address::{Address, Direction, IpFamily};
use crate::network::routes::{NatId, Route, Target};
use crate::network::security_group::Peer;
use crate::network::subnet::SubnetId;

pub struct WayOut {
    pub hops: Vec<Hop>,
    /// The address that the internet sees.
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    Node,
    Nat(NatId),
    Unknown,
}

/// What a subnet's table does with a packet for the internet.
enum Routing<'a> {
    Along(&'a Route, Hop),
    /// Nothing, or something that the files do not show.
    Ends(Hop),
}

fn unknown_hop(name: &str, unknown: Unknown) -> Hop {
    Hop::named(name, Passage::Unknown(unknown))
}

impl Tracer<'_> {
    pub(super) fn to_internet(&self, family: IpFamily) -> WayOut {
        let (onward, source) = match self.subnet {
            Some(subnet) => self.leaving(subnet, family),
            None => {
                let unknown = Unknown::beyond_files("its subnets are not created in these files");
                (vec![unknown_hop("its route table", unknown)], Source::Unknown)
            }
        };
        let mut hops =
            self.filters_to_outside(family, onward.iter().any(|hop| hop.unknown().is_some()));
        hops.extend(onward);
        WayOut { hops, source }
    }

    /// The node's groups and its subnet's ACL. Past an unknown hop, a hub's endpoints may answer for AWS.
    pub(super) fn filters_to_outside(&self, family: IpFamily, may_stay_private: bool) -> Vec<Hop> {
        let mut addresses = vec![Address::Public(family)];
        if may_stay_private {
            addresses.push(Address::Within(family, Vec::new()));
        }
        let any_group =
            [Link::unknown(Unknown::beyond_files("the other end is not in these files"))];
        let peer = |address: &Address| Peer {
            address: address.clone(),
            groups: if matches!(address, Address::Public(_)) { &[] } else { &any_group },
        };
        let peers: Vec<Peer<'_>> = addresses.iter().map(peer).collect();
        let mut hops = vec![self.through_groups(&self.groups, Direction::Out, HTTPS, &peers)];
        if let Some(subnet) = self.subnet {
            hops.extend(self.through_acl(subnet, Direction::Out, (HTTPS, LINUX_PORTS), &addresses));
        }
        hops
    }

    fn routing(
        &self,
        subnet: SubnetId,
        family: IpFamily,
        if_none: fn(bool) -> Obstacle,
    ) -> Routing<'_> {
        let own = &self.network[subnet];
        let Some(id) = own.table.only() else {
            return Routing::Ends(unknown_hop("its route table", own.table.why_unsure()));
        };
        let table = &self.network[id];
        let mut doubt = table.unread.clone().or(own.unread.clone().filter(|_| table.is_main));
        let mut defaults = Vec::new();
        for (route, may_be_absent) in self.network.routes.of(id) {
            if (self.is_missing)(&route.named.place) {
                continue;
            }
            match (
                route.destination.holds(&Address::Public(family)).unless(may_be_absent),
                &route.target,
            ) {
                (Answer::Yes, _) => defaults.push(route),
                (Answer::Unknown(unknown), _) => doubt = doubt.or(Some(unknown)),
                // A proxy or a hub's endpoints may lie that way.
                (Answer::No, Target::Unseen(unknown)) if route.destination.family == family => {
                    doubt = doubt.or(Some(unknown.clone()));
                }
                (Answer::No, _) => {}
            }
        }
        let hop = |passage| Hop::at(&table.named, passage);
        match (&defaults[..], doubt) {
            ([only], _) => Routing::Along(only, hop(Passage::Open)),
            ([], None) => Routing::Ends(hop(Passage::Blocked(if_none(table.is_main)))),
            ([], Some(doubt)) => Routing::Ends(hop(Passage::Unknown(doubt))),
            _ => Routing::Ends(hop(Passage::Unknown(Unknown::beyond_files(
                "it has several default routes",
            )))),
        }
    }

    /// Why the default route of a subnet may not be the one that AWS's services are reached by.
    fn other_route(&self, subnet: SubnetId, family: IpFamily) -> Option<Unknown> {
        let routes = self.network.routes.of(self.network[subnet].table.only()?);
        routes.into_iter().find_map(|(route, may_be_absent)| {
            match route.destination.holds(&Address::Public(family)).unless(may_be_absent) {
                Answer::Unknown(unknown) => Some(unknown),
                _ => None,
            }
        })
    }

    fn leaving(&self, subnet: SubnetId, family: IpFamily) -> (Vec<Hop>, Source) {
        let (route, table) = match self
            .routing(subnet, family, |is_main| Obstacle::NoRoute { is_main })
        {
            Routing::Along(route, table) => (route, table),
            // The main table is only where the subnet ends up, so the subnet is the place to mend it.
            Routing::Ends(hop) if hop.obstacle() == Some(Obstacle::NoRoute { is_main: true }) => {
                return (
                    vec![hop.decided_at(Some(&self.network[subnet].named.place.span))],
                    Source::Unknown,
                );
            }
            Routing::Ends(hop) => return (vec![hop], Source::Unknown),
        };
        let (onward, source) = match &route.target {
            Target::InternetGateway if family == IpFamily::V4 => {
                (vec![self.at_gateway(subnet)], Source::Node)
            }
            Target::InternetGateway | Target::EgressOnlyGateway => {
                (vec![Hop::named("the internet gateway", Passage::Open)], Source::Node)
            }
            Target::Nat(link) => {
                let ways = link.candidates.iter().map(|nat| self.through_nat(subnet, *nat));
                (best(ways).unwrap_or_default(), link.only().map_or(Source::Unknown, Source::Nat))
            }
            Target::Unseen(unknown) => {
                let hop = Hop::at(&route.named, Passage::Unknown(unknown.clone()))
                    .decided_at(route.span.as_ref());
                (vec![Hop { name: "its default route".to_owned(), ..hop }], Source::Unknown)
            }
        };
        let onward = self.other_route(subnet, family).iter().fold(onward, doubted);
        ([vec![table], onward].concat(), source)
    }

    /// An internet gateway serves only what has a public address.
    fn at_gateway(&self, subnet: SubnetId) -> Hop {
        let (subnet, of_template) = (&self.network[subnet], &self.placement.public_address);
        let is_by_template = !matches!(of_template.is_on, Fact::Absent);
        let switch = if is_by_template { of_template } else { &subnet.public_addresses };
        let passage = match &switch.is_on {
            Fact::Known(true) => Passage::Open,
            Fact::Unknown(unknown) => {
                Passage::Unknown(unknown.hiding("whether it gets a public address"))
            }
            _ => Passage::Blocked(Obstacle::NoPublicAddress { is_by_template }),
        };
        let hop = Hop::at(&subnet.named, passage)
            .about(Subject::PublicAddress)
            .decided_at(switch.site.as_ref());
        Hop { name: "the internet gateway".to_owned(), ..hop }
    }

    fn through_nat(&self, from: SubnetId, id: NatId) -> Vec<Hop> {
        let nat = &self.network[id];
        if (self.is_missing)(&nat.named.place) {
            return vec![Hop::at(&nat.named, Passage::Blocked(Obstacle::NoRouteFromNat))];
        }
        let Some(subnets) = nat.subnet.among() else {
            return vec![Hop::at(
                &nat.named,
                Passage::Unknown(nat.subnet.why_unsure().hiding("its subnet")),
            )];
        };
        let node = [self.network.address_of([from], IpFamily::V4)];
        let way = |subnet: &SubnetId| {
            let mut hops = Vec::new();
            if *subnet != from {
                hops.extend(self.through_acl(*subnet, Direction::In, (HTTPS, LINUX_PORTS), &node));
            }
            let onward = self.past_nat(id, *subnet);
            let mut beyond = vec![Address::Public(IpFamily::V4)];
            if onward.iter().any(|hop| hop.unknown().is_some()) {
                beyond.push(Address::Within(IpFamily::V4, Vec::new()));
            }
            hops.push(Hop::at(&nat.named, Passage::Open));
            hops.extend(self.through_acl(*subnet, Direction::Out, (HTTPS, NAT_PORTS), &beyond));
            hops.extend(self.other_route(*subnet, IpFamily::V4).iter().fold(onward, doubted));
            hops
        };
        best(subnets.iter().map(way)).unwrap_or_default()
    }

    /// From the subnet that a NAT gateway is in.
    fn past_nat(&self, id: NatId, subnet: SubnetId) -> Vec<Hop> {
        let nat = &self.network[id];
        let (route, table) = match self.routing(subnet, IpFamily::V4, |_| Obstacle::NoRouteFromNat)
        {
            Routing::Along(route, table) => (route, table),
            Routing::Ends(hop) if hop.obstacle().is_some() => {
                return vec![hop.decided_at(nat.subnet.span.as_ref())];
            }
            Routing::Ends(hop) => return vec![hop],
        };
        let passage = match (&route.target, &nat.is_private) {
            // It sends its own traffic to itself.
            (Target::Nat(next), _) if next.only() == Some(id) => {
                let blocked = Hop { passage: Passage::Blocked(Obstacle::NoRouteFromNat), ..table };
                return vec![blocked.decided_at(nat.subnet.span.as_ref())];
            }
            (Target::InternetGateway, Fact::Known(true)) => Passage::Blocked(Obstacle::PrivateNat),
            (Target::InternetGateway, Fact::Unknown(unknown)) | (Target::Unseen(unknown), _) => {
                Passage::Unknown(unknown.clone())
            }
            (Target::InternetGateway, _) => Passage::Open,
            _ => {
                Passage::Unknown(Unknown::beyond_files("its NAT gateway leads to another gateway"))
            }
        };
        let name = if matches!(route.target, Target::InternetGateway) {
            "the internet gateway"
        } else {
            "its default route"
        };
        vec![table, Hop { name: name.to_owned(), ..Hop::at(&nat.named, passage) }]
    }
}
