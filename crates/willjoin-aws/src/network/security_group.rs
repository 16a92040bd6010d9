//! Security groups: those in the files, the default one of each VPC, and the one that EKS makes for each cluster.

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Fact, ResourceType, Text, Unknown, text};

use super::address::{Address, Direction, IpFamily, Ports, Range, goes, with_doubt};
use super::subnet::VpcId;
use super::tags::Tags;
use super::{Named, Network};
use crate::eks::cluster::{Cluster, ClusterId};
use crate::inventory::Inventory;
use crate::link::{Answer, Link, doubt_of_existence};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SecurityGroupId(pub(crate) usize);

pub type SecurityGroups = Vec<Link<SecurityGroupId>>;

pub struct SecurityGroup {
    pub named: Named,
    pub source_name: String,
    pub vpc: Link<VpcId>,
    /// It is declared with no VPC.
    pub is_in_default_vpc: bool,
    /// AWS makes it with rules: its members may reach one another, and anything outside.
    pub has_aws_rules: bool,
    pub tags: Tags,
    pub unread: Option<Unknown>,
}

/// A rule of a security group.
pub struct Permission {
    direction: Fact<Direction>,
    ports: Ports,
    ranges: Vec<Range>,
    groups: SecurityGroups,
    is_for_own_members: Answer,
}

/// The other end of a connection, with the groups that it is in.
pub struct Peer<'a> {
    pub address: Address,
    pub groups: &'a [Link<SecurityGroupId>],
}

impl Peer<'_> {
    fn is_in(&self, group: SecurityGroupId) -> Answer {
        Answer::any(self.groups.iter().map(|own| own.is(group)))
    }

    fn is_in_linked(&self, group: &Link<SecurityGroupId>) -> Answer {
        if group.among().is_some() {
            return group.ask(|id| self.is_in(id));
        }
        // One from elsewhere can only be the same as another that is.
        let may_be_same =
            |own: &Link<SecurityGroupId>| group.doubt.is_some() || own.among().is_none();
        if self.groups.iter().any(may_be_same) {
            Answer::Unknown(group.why_unsure())
        } else {
            Answer::No
        }
    }
}

impl Network {
    /// Whether some rule of these groups lets a connection pass. Replies need none.
    pub fn groups_allow(
        &self,
        groups: &[Link<SecurityGroupId>],
        direction: Direction,
        port: i64,
        peer: &Peer<'_>,
    ) -> Answer {
        let allows = |id: SecurityGroupId| {
            let by_aws = match direction {
                _ if !self[id].has_aws_rules => Answer::No,
                Direction::Out => Answer::Yes,
                Direction::In => peer.is_in(id),
            };
            let by_rule = self.permissions.of(id).map(|(rule, doubt)| {
                let by_range =
                    Answer::any(rule.ranges.iter().map(|range| range.holds(&peer.address)));
                let by_group =
                    Answer::any(rule.groups.iter().map(|group| peer.is_in_linked(group)));
                let as_member = rule.is_for_own_members.clone().and(peer.is_in(id));
                let is_for_port =
                    goes(&rule.direction, direction).and(rule.ports.hold(&(port..=port)));
                is_for_port.and(by_range.or(by_group).or(as_member)).unless(doubt)
            });
            let by_unread = self[id].unread.clone().map_or(Answer::No, Answer::Unknown);
            by_aws.or(Answer::any(by_rule)).or(by_unread)
        };
        Answer::any(groups.iter().map(|group| match group.among() {
            Some(_) => group.ask(allows),
            None => Answer::Unknown(group.why_unsure().hiding("a security group")),
        }))
    }
}

/// A cluster stands for the group that EKS makes for it, and a VPC for its default group.
const KINDS: [ResourceType; 4] = [
    ResourceType::SecurityGroup,
    ResourceType::DefaultSecurityGroup,
    ResourceType::Cluster,
    ResourceType::Vpc,
];

impl Inventory<'_> {
    pub(crate) fn group_of_cluster(&mut self, cluster: ClusterId) -> SecurityGroupId {
        SecurityGroupId(self.count(ResourceType::SecurityGroup) + cluster.0)
    }

    pub(crate) fn default_group_of(&mut self, vpc: VpcId) -> SecurityGroupId {
        SecurityGroupId(
            self.count(ResourceType::SecurityGroup) + self.count(ResourceType::Cluster) + vpc.0,
        )
    }

    pub(super) fn security_group_id(&mut self, id: ResourceId) -> Option<SecurityGroupId> {
        let kind = self.type_of(id)?;
        let position = self.position(kind, id)?;
        match kind {
            ResourceType::SecurityGroup => Some(SecurityGroupId(position)),
            ResourceType::Cluster => Some(self.group_of_cluster(ClusterId(position))),
            ResourceType::Vpc => Some(self.default_group_of(VpcId(position))),
            ResourceType::DefaultSecurityGroup => {
                self.vpc_of(id).only().map(|vpc| self.default_group_of(vpc))
            }
            _ => None,
        }
    }

    pub(crate) fn security_groups_in(&mut self, list: &Value) -> SecurityGroups {
        let mut links = Vec::new();
        for mut link in self.links(list, &KINDS) {
            // In a plan, one unknown list has the sources of all its items, of whatever kind.
            if list.gap().is_some() && link.doubt.is_none() {
                let of_clusters = self.sources(list, ResourceType::Cluster);
                let others = of_clusters.into_iter().filter(|id| !link.candidates.contains(id));
                links.extend(others.map(Link::to).collect::<Vec<_>>());
            }
            if link.candidates.iter().any(|id| self.security_group_id(*id).is_none()) {
                link = Link::unknown(Unknown::beyond_files(
                    "it is the default group of an unknown VPC",
                ));
            }
            links.push(link);
        }
        let as_view = |link: Link<ResourceId>| {
            link.map(|id| self.security_group_id(id).unwrap_or(SecurityGroupId(0)))
        };
        links.into_iter().map(as_view).collect()
    }

    /// The group that an attribute names. Several sources make it one of them.
    pub(super) fn security_group_at(
        &mut self,
        owner: ResourceId,
        name: &str,
    ) -> Link<SecurityGroupId> {
        let value = self.attribute(owner, name);
        let links = self.security_groups_in(&Value::list(vec![value]));
        links.into_iter().next().unwrap_or_else(Link::elsewhere)
    }
}

/// The names under which a rule gives its protocol, its ranges, its prefix lists and its groups.
struct Spelling {
    protocol: &'static str,
    ranges: [&'static str; 2],
    prefix_lists: &'static str,
    groups: &'static str,
}

const BLOCK: Spelling = Spelling {
    protocol: "protocol",
    ranges: ["cidr_blocks", "ipv6_cidr_blocks"],
    prefix_lists: "prefix_list_ids",
    groups: "security_groups",
};
const OLDER_RESOURCE: Spelling = Spelling { groups: "source_security_group_id", ..BLOCK };
const NEWER_RESOURCE: Spelling = Spelling {
    protocol: "ip_protocol",
    ranges: ["cidr_ipv4", "cidr_ipv6"],
    prefix_lists: "prefix_list_id",
    groups: "referenced_security_group_id",
};

fn permission(
    inventory: &mut Inventory<'_>,
    direction: Fact<Direction>,
    spelling: &Spelling,
    get: &dyn Fn(&mut Inventory<'_>, &str) -> Value,
) -> Permission {
    let mut ranges = Vec::new();
    for (name, family) in spelling.ranges.into_iter().zip([IpFamily::V4, IpFamily::V6]) {
        let given = get(inventory, name);
        ranges.extend(Range::all_in(inventory, &given, family));
        if get(inventory, spelling.prefix_lists).items().iter().any(|list| !list.is_off()) {
            ranges.push(Range::unseen(family, "a rule is for a prefix list"));
        }
    }
    let [protocol, from, to, groups, own] =
        [spelling.protocol, "from_port", "to_port", spelling.groups, "self"]
            .map(|name| get(inventory, name));
    Permission {
        direction,
        ports: Ports::of(&protocol, &from, &to),
        ranges,
        groups: inventory.security_groups_in(&Value::list(groups.items())),
        is_for_own_members: own.doubt().map_or(own.flag().is(true).into(), Answer::Unknown),
    }
}

/// Those that EKS puts on the group that it makes.
fn tags_of_cluster(name: Text) -> Tags {
    let owned = (text!["kubernetes.io/cluster/", &name], Text::new("owned"));
    let pairs = vec![owned, (Text::new("aws:eks:cluster-name"), name)];
    let mut tags = Tags { pairs, ..Tags::default() };
    tags.add_any_value_for("Name");
    tags
}

pub fn read(inventory: &mut Inventory<'_>, network: &mut Network, clusters: &[Cluster]) {
    let of_aws = |named, vpc, tags| SecurityGroup {
        named,
        source_name: String::new(),
        vpc,
        is_in_default_vpc: false,
        has_aws_rules: true,
        tags,
        unread: None,
    };
    for id in inventory.all(ResourceType::SecurityGroup) {
        let tags = inventory.tags_of(id);
        let group = of_aws(inventory.named(id), inventory.vpc_of(id), tags);
        let source_name = inventory.source_name(id);
        // A model leaves out what it has no need of.
        let is_in_default_vpc =
            inventory.attribute(id, "vpc_id").is_absent() && group.named.place.maker.is_none();
        network.security_groups.push(SecurityGroup {
            has_aws_rules: false,
            source_name,
            is_in_default_vpc,
            ..group
        });
    }
    for (id, cluster) in inventory.all(ResourceType::Cluster).into_iter().zip(clusters) {
        let vpc = network.vpc_of(&cluster.subnets).map_or_else(Link::elsewhere, Link::to);
        let named = inventory.named(id).part("the cluster security group");
        let group = of_aws(named, vpc, tags_of_cluster(cluster.name.clone().unwrap_or_default()));
        network
            .security_groups
            .push(SecurityGroup { source_name: inventory.source_name(id), ..group });
    }
    for (position, vpc) in network.vpcs.iter().enumerate() {
        let named = vpc.named.part("the default security group");
        network.security_groups.push(of_aws(named, Link::to(VpcId(position)), Tags::default()));
    }
    for kind in [ResourceType::SecurityGroup, ResourceType::DefaultSecurityGroup] {
        for id in inventory.all(kind) {
            add_listed_rules(inventory, network, id);
        }
    }
    add_separate_rules(inventory, network);
    for id in inventory.all(ResourceType::SecurityGroupAssociation) {
        let reason = format!("{} lets a group into another VPC", inventory.name(id));
        let shared = inventory.security_group_at(id, "security_group_id");
        for (position, group) in network.security_groups.iter_mut().enumerate() {
            if !shared.is(SecurityGroupId(position)).is_no() {
                (group.vpc.doubt, group.is_in_default_vpc) =
                    (Some(Unknown::beyond_files(&reason)), false);
            }
        }
    }
}

fn add_listed_rules(inventory: &mut Inventory<'_>, network: &mut Network, id: ResourceId) {
    let Some(group) = inventory.security_group_id(id) else { return };
    // The provider strips a default group of every rule that is not listed.
    if inventory.type_of(id) == Some(ResourceType::DefaultSecurityGroup) {
        let adopted = &mut network.security_groups[group.0];
        adopted.named = inventory.named(id);
        adopted.has_aws_rules = false;
        adopted.unread = doubt_of_existence(&adopted.named.place);
        adopted.tags = inventory.tags_of(id);
    }
    for (name, direction) in [("ingress", Direction::In), ("egress", Direction::Out)] {
        for block in inventory.attribute(id, name).items() {
            let get = |_: &mut Inventory<'_>, name: &str| block.entry(name);
            let rule = permission(inventory, Fact::Known(direction), &BLOCK, &get);
            network.permissions.add(&Link::to(group), rule, None);
        }
    }
}

fn add_separate_rules(inventory: &mut Inventory<'_>, network: &mut Network) {
    for kind in
        [ResourceType::SecurityGroupRule, ResourceType::IngressRule, ResourceType::EgressRule]
    {
        for id in inventory.all(kind) {
            let (direction, spelling) = match kind {
                ResourceType::IngressRule => (Fact::Known(Direction::In), &NEWER_RESOURCE),
                ResourceType::EgressRule => (Fact::Known(Direction::Out), &NEWER_RESOURCE),
                _ => {
                    let given = inventory.attribute(id, "type");
                    let of_name = |name: String| {
                        if name == "egress" { Direction::Out } else { Direction::In }
                    };
                    (with_doubt(&given, given.string()).map(of_name), &OLDER_RESOURCE)
                }
            };
            let get = |inventory: &mut Inventory<'_>, name: &str| inventory.attribute(id, name);
            let rule = permission(inventory, direction, spelling, &get);
            let (group, place) =
                (inventory.security_group_at(id, "security_group_id"), inventory.place(id));
            // One that rests on no more than its group does is there whenever that is.
            let goes_with_group =
                group.only().is_some_and(|it| network[it].named.place.assumes == place.assumes);
            network.permissions.add(
                &group,
                rule,
                doubt_of_existence(&place).filter(|_| !goes_with_group),
            );
        }
    }
}
