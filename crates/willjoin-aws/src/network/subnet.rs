//! `aws_vpc` and `aws_subnet`.

use ipnet::IpNet;
use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Fact, ResourceType, Span, Text, Unknown};

use super::acl::AclId;
use super::address::{net_of, with_doubt};
use super::routes::TableId;
use super::security_group::SecurityGroupId;
use super::tags::Tags;
use super::{Named, Network};
use crate::inventory::Inventory;
use crate::link::Link;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VpcId(pub(crate) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubnetId(pub(crate) usize);

/// A setting, and where the user makes it.
#[derive(Clone, Default)]
pub struct Switch {
    pub is_on: Fact<bool>,
    pub site: Option<Span>,
}

impl Switch {
    pub fn of(value: &Value, default: bool) -> Self {
        Self { is_on: with_doubt(value, value.flag()).or(default), site: value.span.clone() }
    }
}

pub struct Vpc {
    pub named: Named,
    /// Its IPv4 ranges, the secondary ones too, each with where it is set.
    pub ranges: Vec<(Fact<IpNet>, Option<Span>)>,
    pub default_group: SecurityGroupId,
    pub dns_support: Switch,
    pub dns_hostnames: Switch,
    /// Set if a zone, a resolver rule or DHCP options may answer for AWS's names.
    pub own_dns: Option<Unknown>,
    /// Set if something that is not read is given it, and so may add to it.
    pub unread: Option<Unknown>,
}

pub struct Subnet {
    pub named: Named,
    /// How a hole names it.
    pub source_name: String,
    pub vpc: Link<VpcId>,
    pub range: Fact<IpNet>,
    /// The name or the id of its zone.
    pub zone: Option<Text>,
    pub zone_site: Option<Span>,
    pub public_addresses: Switch,
    pub ipv6_addresses: Switch,
    pub tags: Tags,
    pub table: Link<TableId>,
    pub acl: Link<AclId>,
    pub unread: Option<Unknown>,
}

impl Network {
    /// The one VPC that those of the subnets which the files show are in.
    pub fn vpc_of(&self, subnets: &[Link<SubnetId>]) -> Option<VpcId> {
        let shown = subnets.iter().filter_map(Link::among).flatten();
        let mut vpcs = shown.map(|id| self[*id].vpc.only());
        let first = vpcs.next()??;
        vpcs.all(|other| other == Some(first)).then_some(first)
    }
}

impl Inventory<'_> {
    pub(crate) fn named(&mut self, id: ResourceId) -> Named {
        Named { name: self.name(id), place: self.place(id) }
    }

    pub(crate) fn vpc_of(&mut self, id: ResourceId) -> Link<VpcId> {
        self.linked(id, "vpc_id", ResourceType::Vpc, VpcId)
    }

    pub(crate) fn subnets_in(&mut self, list: &Value) -> Vec<Link<SubnetId>> {
        self.view_links(list, ResourceType::Subnet, SubnetId)
    }
}

/// A range that a pool hands out is not in the files.
fn range_of(inventory: &mut Inventory<'_>, id: ResourceId) -> (Fact<IpNet>, Option<Span>) {
    let given = inventory.attribute(id, "cidr_block");
    let range = match net_of(&given) {
        Fact::Absent => Fact::Unknown(Unknown::beyond_files("AWS picks the range")),
        range => range,
    };
    (range, given.span)
}

pub fn read_vpcs(inventory: &mut Inventory<'_>) -> Vec<Vpc> {
    let mut vpcs = Vec::new();
    for id in inventory.all(ResourceType::Vpc) {
        vpcs.push(Vpc {
            default_group: inventory.default_group_of(VpcId(vpcs.len())),
            named: inventory.named(id),
            ranges: vec![range_of(inventory, id)],
            dns_support: Switch::of(&inventory.attribute(id, "enable_dns_support"), true),
            dns_hostnames: Switch::of(&inventory.attribute(id, "enable_dns_hostnames"), false),
            own_dns: None,
            unread: None,
        });
    }
    if vpcs.is_empty() {
        return vpcs;
    }
    for id in inventory.all(ResourceType::SecondaryRange) {
        if let Some(vpc) = inventory.vpc_of(id).only() {
            vpcs[vpc.0].ranges.push(range_of(inventory, id));
        }
    }
    for id in inventory.all(ResourceType::NameResolution) {
        let mut given = inventory.attribute(id, "vpc").all_at("vpc_id");
        given.extend(["vpc_id", "resource_id"].map(|name| inventory.attribute(id, name)));
        let reason = format!("{} may answer for its name", inventory.name(id));
        for link in inventory.view_links(&Value::list(given), ResourceType::Vpc, VpcId) {
            for (position, vpc) in vpcs.iter_mut().enumerate() {
                if !link.is(VpcId(position)).is_no() {
                    vpc.own_dns.get_or_insert(Unknown::beyond_files(&reason));
                }
            }
        }
    }
    vpcs
}

pub fn read_subnets(inventory: &mut Inventory<'_>) -> Vec<Subnet> {
    let mut subnets = Vec::new();
    for id in inventory.all(ResourceType::Subnet) {
        let zone = inventory.attribute(id, "availability_zone");
        let zone =
            if zone.is_off() { inventory.attribute(id, "availability_zone_id") } else { zone };
        subnets.push(Subnet {
            named: inventory.named(id),
            source_name: inventory.source_name(id),
            vpc: inventory.vpc_of(id),
            range: range_of(inventory, id).0,
            zone: zone.text(),
            zone_site: zone.span,
            public_addresses: Switch::of(
                &inventory.attribute(id, "map_public_ip_on_launch"),
                false,
            ),
            ipv6_addresses: Switch::of(
                &inventory.attribute(id, "assign_ipv6_address_on_creation"),
                false,
            ),
            tags: inventory.tags_of(id),
            table: Link::elsewhere(),
            acl: Link::elsewhere(),
            unread: None,
        });
    }
    subnets
}

/// Gives each subnet the table or the ACL that associations name for it, or else `default`.
pub(super) fn associate<Id: Copy + PartialEq>(
    subnets: &[Subnet],
    associations: &[(Link<SubnetId>, Link<Id>)],
    default: impl Fn(&Subnet) -> Link<Id>,
) -> Vec<Link<Id>> {
    let mut links: Vec<Option<Link<Id>>> = vec![None; subnets.len()];
    let mut for_any_subnet = None;
    for (subnet, target) in associations {
        if let Some(only) = subnet.only() {
            links[only.0] = Some(target.clone());
            continue;
        }
        let unknown = Link::unknown(subnet.why_unsure().hiding("the subnet of an association"));
        for id in &subnet.candidates {
            links[id.0].get_or_insert(unknown.clone());
        }
        if subnet.doubt.is_some() {
            for_any_subnet = Some(unknown);
        }
    }
    let settle = |(subnet, link): (&Subnet, Option<Link<Id>>)| {
        link.or(for_any_subnet.clone()).unwrap_or_else(|| default(subnet))
    };
    subnets.iter().zip(links).map(settle).collect()
}
