//! Network ACLs, which keep no state, and in which the lowest number that matches decides.

use std::ops::RangeInclusive;

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Fact, ResourceType, Span, Unknown};

use super::address::{Address, Direction, IpFamily, Ports, Range, goes, with_doubt};
use super::subnet::{self, Subnet, SubnetId};
use super::{Named, Network};
use crate::inventory::Inventory;
use crate::link::{Answer, Link, doubt_of_existence};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AclId(pub(crate) usize);

pub struct Acl {
    pub named: Named,
    /// AWS's default one, as long as the files do not take it over.
    pub allows_the_rest: bool,
    /// Where its rules are listed, inbound and outbound.
    pub sites: [Option<Span>; 2],
    pub unread: Option<Unknown>,
}

pub struct AclRule {
    direction: Fact<Direction>,
    number: Fact<i64>,
    allows: Fact<bool>,
    ports: Ports,
    ranges: Vec<Range>,
}

impl AclRule {
    /// `names` are those of its number and its action, which differ between a block and a resource.
    fn read(
        inventory: &mut Inventory<'_>,
        direction: Fact<Direction>,
        names: [&str; 2],
        get: &dyn Fn(&mut Inventory<'_>, &str) -> Value,
    ) -> Self {
        let [number, action, protocol, from, to, v4, v6] = [
            names[0],
            names[1],
            "protocol",
            "from_port",
            "to_port",
            "cidr_block",
            "ipv6_cidr_block",
        ]
        .map(|name| get(inventory, name));
        let mut ranges = Range::all_in(inventory, &v4, IpFamily::V4);
        ranges.extend(Range::all_in(inventory, &v6, IpFamily::V6));
        Self {
            direction,
            number: with_doubt(&number, number.integer()),
            allows: with_doubt(&action, action.string()).map(|it| it.eq_ignore_ascii_case("allow")),
            ports: Ports::of(&protocol, &from, &to),
            ranges,
        }
    }

    fn matches(&self, direction: Direction, ports: &RangeInclusive<i64>, peer: &Address) -> Answer {
        // A denial of some hosts on the internet is not meant for AWS's services.
        let is_block_list = self.allows.is(false) && matches!(peer, Address::Public(_));
        let counts = |range: &&Range| !is_block_list || range.is_everything() || range.net.is_err();
        let holds_peer =
            Answer::any(self.ranges.iter().filter(counts).map(|range| range.holds(peer)));
        goes(&self.direction, direction).and(self.ports.hold(ports)).and(holds_peer)
    }
}

impl Network {
    pub fn acl_allows(
        &self,
        acl: AclId,
        direction: Direction,
        ports: &RangeInclusive<i64>,
        peer: &Address,
    ) -> Answer {
        let mut rules: Vec<_> = self.acl_rules.of(acl).collect();
        // One whose number is unknown may come first.
        rules.sort_by_key(|(rule, _)| rule.number.known().copied());
        let mut decision = self[acl].allows_the_rest;
        // The rules that may decide before the one that is sure to.
        let mut earlier = Vec::new();
        for (rule, doubt) in rules {
            let matches = rule.matches(direction, ports, peer).unless(doubt);
            match (
                matches.unless(rule.number.unknown()).unless(rule.allows.unknown()),
                rule.allows.known(),
            ) {
                (Answer::Yes, allows) => {
                    decision = allows == Some(&true);
                    break;
                }
                (Answer::Unknown(unknown), allows) => earlier.push((allows, unknown)),
                (Answer::No, _) => {}
            }
        }
        match earlier.into_iter().find(|(allows, _)| *allows != Some(&decision)) {
            Some((_, unknown)) => Answer::Unknown(unknown),
            None if decision => Answer::Yes,
            None => self[acl].unread.clone().map_or(Answer::No, Answer::Unknown),
        }
    }
}

/// Whatever a VPC gives is its default ACL.
fn acl_link(inventory: &mut Inventory<'_>, link: Link<ResourceId>) -> Link<AclId> {
    let declared = inventory.count(ResourceType::NetworkAcl);
    let mut doubt = None;
    let link = link.map(|id| {
        if let Some(position) = inventory.position(ResourceType::NetworkAcl, id) {
            return AclId(position);
        }
        let mut vpc = inventory.position(ResourceType::Vpc, id);
        if vpc.is_none() {
            let adopted =
                inventory.linked(id, "default_network_acl_id", ResourceType::Vpc, |at| at);
            doubt = adopted.only().is_none().then(|| adopted.why_unsure());
            vpc = adopted.only();
        }
        AclId(declared + vpc.unwrap_or_default())
    });
    doubt.map_or(link, Link::unknown)
}

fn acl_of(inventory: &mut Inventory<'_>, owner: ResourceId) -> Link<AclId> {
    let value = inventory.attribute(owner, "network_acl_id");
    let link = inventory.link(
        &value,
        &[ResourceType::NetworkAcl, ResourceType::DefaultNetworkAcl, ResourceType::Vpc],
    );
    acl_link(inventory, link)
}

pub fn read(inventory: &mut Inventory<'_>, network: &mut Network) {
    let new =
        |named, allows_the_rest| Acl { named, allows_the_rest, sites: [None, None], unread: None };
    for id in inventory.all(ResourceType::NetworkAcl) {
        network.acls.push(new(inventory.named(id), false));
    }
    let declared = network.acls.len();
    network
        .acls
        .extend(network.vpcs.iter().map(|vpc| new(vpc.named.part("the default ACL"), true)));

    let mut associations = Vec::new();
    for kind in [ResourceType::NetworkAcl, ResourceType::DefaultNetworkAcl] {
        for id in inventory.all(kind) {
            let mut acl = acl_link(inventory, Link::to(id));
            add_listed_rules(inventory, network, id, &acl);
            acl.doubt = acl.doubt.or(doubt_of_existence(&inventory.place(id)));
            let subnets = inventory.attribute(id, "subnet_ids");
            associations
                .extend(inventory.subnets_in(&subnets).into_iter().map(|it| (it, acl.clone())));
        }
    }
    for id in inventory.all(ResourceType::NetworkAclRule) {
        let egress = inventory.attribute(id, "egress");
        let direction = with_doubt(&egress, egress.flag()).or(false);
        let direction = direction.map(|is_out| if is_out { Direction::Out } else { Direction::In });
        let get = |inventory: &mut Inventory<'_>, name: &str| inventory.attribute(id, name);
        let rule = AclRule::read(inventory, direction, ["rule_number", "rule_action"], &get);
        let acl = acl_of(inventory, id);
        // The first rule that is written for a direction shows where another one belongs.
        if let (Some(only), Some(direction)) = (acl.only(), rule.direction.known()) {
            let number = inventory.attribute(id, "rule_number").span.filter(Span::is_editable);
            let site = &mut network.acls[only.0].sites[usize::from(*direction == Direction::Out)];
            *site = site.take().or(number);
        }
        network.acl_rules.add(&acl, rule, doubt_of_existence(&inventory.place(id)));
    }
    for id in inventory.all(ResourceType::NetworkAclAssociation) {
        let mut acl = acl_of(inventory, id);
        acl.doubt = acl.doubt.or(doubt_of_existence(&inventory.place(id)));
        associations.push((inventory.linked(id, "subnet_id", ResourceType::Subnet, SubnetId), acl));
    }
    let default = |subnet: &Subnet| match subnet.vpc.only() {
        Some(vpc) => Link::to(AclId(declared + vpc.0)),
        None => Link::unknown(subnet.vpc.why_unsure().hiding("its VPC")),
    };
    let acls = subnet::associate(&network.subnets, &associations, default);
    network.subnets.iter_mut().zip(acls).for_each(|(subnet, acl)| subnet.acl = acl);
}

fn add_listed_rules(
    inventory: &mut Inventory<'_>,
    network: &mut Network,
    id: ResourceId,
    acl: &Link<AclId>,
) {
    let named = inventory.named(id);
    let doubt = doubt_of_existence(&named.place);
    let lists = ["ingress", "egress"].map(|name| inventory.attribute(id, name));
    for (list, direction) in lists.iter().zip([Direction::In, Direction::Out]) {
        for block in list.items() {
            let get = |_: &mut Inventory<'_>, name: &str| block.entry(name);
            let rule =
                AclRule::read(inventory, Fact::Known(direction), ["rule_no", "action"], &get);
            network.acl_rules.add(acl, rule, doubt.clone());
        }
    }
    // The provider strips a default ACL of every rule that is not listed.
    if let (Some(only), None) = (acl.only(), doubt) {
        let sites = lists.map(|list| list.span);
        network.acls[only.0] = Acl { named, allows_the_rest: false, sites, unread: None };
    }
}
