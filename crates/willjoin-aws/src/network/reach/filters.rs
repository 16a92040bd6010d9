//! The hops at which security groups and ACLs look at a connection.

use std::ops::RangeInclusive;

use super::{Hop, Obstacle, Passage, Subject, Tracer};
use crate::link::{Answer, Link};
use crate::network::address::{Address, Direction, IpFamily};
use crate::network::security_group::{Peer, SecurityGroupId};
use crate::network::subnet::SubnetId;

/// The ports to which replies come.
pub const LINUX_PORTS: RangeInclusive<i64> = 32768..=60999;
pub const NAT_PORTS: RangeInclusive<i64> = 1024..=65535;

/// What a filter does not let pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    pub direction: Direction,
    /// The port that is connected to. `None` for the replies.
    pub port: Option<i64>,
}

fn passage(answer: Answer, obstacle: Obstacle) -> Passage {
    match answer {
        Answer::Yes => Passage::Open,
        Answer::No => Passage::Blocked(obstacle),
        Answer::Unknown(unknown) => Passage::Unknown(unknown),
    }
}

/// What holds for the first of some peers, or else may hold for another that stands in for it.
fn for_first(mut answers: impl Iterator<Item = Answer>) -> Answer {
    let first = answers.next().unwrap_or(Answer::No);
    if first.is_no() && answers.any(|answer| !answer.is_no()) {
        let reason = "its traffic may go to a private address that the files do not show";
        return Answer::Unknown(willjoin_model::Unknown::beyond_files(reason));
    }
    first
}

impl Tracer<'_> {
    pub(super) fn through_groups(
        &self,
        groups: &[Link<SecurityGroupId>],
        direction: Direction,
        port: i64,
        peers: &[Peer<'_>],
    ) -> Hop {
        let answer = for_first(
            peers.iter().map(|peer| self.network.groups_allow(groups, direction, port, peer)),
        );
        let passage =
            passage(answer, Obstacle::SecurityGroup(Traffic { direction, port: Some(port) }));
        let shown: Vec<_> =
            groups.iter().filter_map(Link::among).flatten().map(|id| &self.network[*id]).collect();
        // A group that the user writes is the better place to add a rule.
        let Some(first) = shown.iter().min_by_key(|group| group.has_aws_rules) else {
            return Hop::named("security groups from elsewhere", passage)
                .about(Subject::SecurityGroups);
        };
        let names: Vec<&str> = shown.iter().map(|group| &*group.named.name).collect();
        Hop {
            name: names.join(" and "),
            ..Hop::at(&first.named, passage).about(Subject::SecurityGroups)
        }
    }

    /// A subnet's ACL, for a connection that goes in `direction` and for its replies. AWS's default one is left out.
    pub(super) fn through_acl(
        &self,
        subnet: SubnetId,
        direction: Direction,
        (port, reply_ports): (i64, RangeInclusive<i64>),
        peers: &[Address],
    ) -> Option<Hop> {
        let link = &self.network[subnet].acl;
        let Some(id) = link.only() else {
            return Some(
                Hop::named("its network ACL", Passage::Unknown(link.why_unsure()))
                    .about(Subject::Acl),
            );
        };
        let back = if direction == Direction::Out { Direction::In } else { Direction::Out };
        let ask = |direction, ports: &RangeInclusive<i64>| {
            for_first(peers.iter().map(|peer| self.network.acl_allows(id, direction, ports, peer)))
        };
        let (request, replies) = (ask(direction, &(port..=port)), ask(back, &reply_ports));
        let traffic = if request.is_no() {
            Traffic { direction, port: Some(port) }
        } else {
            Traffic { direction: back, port: None }
        };
        let (acl, answer) = (&self.network[id], request.and(replies));
        if acl.allows_the_rest && answer.is_yes() {
            return None;
        }
        let site = &acl.sites[usize::from(traffic.direction == Direction::Out)];
        Some(
            Hop::at(&acl.named, passage(answer, Obstacle::Acl(traffic)))
                .about(Subject::Acl)
                .decided_at(site.as_ref()),
        )
    }

    /// The ACLs between two subnets of a VPC. There is none within one.
    pub(super) fn across(
        &self,
        from: SubnetId,
        to: SubnetId,
        ports: (i64, RangeInclusive<i64>),
        family: IpFamily,
    ) -> Vec<Hop> {
        if from == to {
            return Vec::new();
        }
        let [source, target] = [from, to].map(|id| self.network.address_of([id], family));
        let leaving = self.through_acl(from, Direction::Out, ports.clone(), &[target]);
        leaving.into_iter().chain(self.through_acl(to, Direction::In, ports, &[source])).collect()
    }

    /// From the node to whatever has interfaces in some subnets, and is in some groups.
    pub(super) fn within_vpc(
        &self,
        subnets: &[Link<SubnetId>],
        groups: &[Link<SecurityGroupId>],
        family: IpFamily,
    ) -> Vec<Hop> {
        let shown = shown(subnets);
        let target =
            Peer { address: self.network.address_of(shown.iter().copied(), family), groups };
        let mut hops =
            vec![self.through_groups(&self.groups, Direction::Out, super::HTTPS, &[target])];
        if let Some(own) = self.subnet {
            let ways =
                shown.iter().map(|to| self.across(own, *to, (super::HTTPS, LINUX_PORTS), family));
            hops.extend(super::best(ways).unwrap_or_default());
        }
        hops.push(self.through_groups(groups, Direction::In, super::HTTPS, &[self.node(family)]));
        hops
    }
}

/// The subnets that some links may stand for. It is empty unless the files show them all.
pub fn shown(subnets: &[Link<SubnetId>]) -> Vec<SubnetId> {
    let all: Option<Vec<&[SubnetId]>> = subnets.iter().map(Link::among).collect();
    all.unwrap_or_default().concat()
}
