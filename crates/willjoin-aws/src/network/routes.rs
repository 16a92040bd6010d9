//! Route tables, their routes, and NAT gateways.

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Fact, ResourceType, Span, Unknown};

use super::address::{IpFamily, Range};
use super::subnet::{self, Subnet, SubnetId};
use super::{Named, Network};
use crate::inventory::Inventory;
use crate::link::{Link, doubt_of_existence};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub(crate) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NatId(pub(crate) usize);

pub struct Table {
    pub named: Named,
    /// A subnet has it for want of an association.
    pub is_main: bool,
    /// Set if it may have routes that the files do not show.
    pub unread: Option<Unknown>,
}

pub struct Route {
    /// The route, or the table that lists it.
    pub named: Named,
    pub span: Option<Span>,
    pub destination: Range,
    pub target: Target,
}

#[derive(Clone)]
pub enum Target {
    InternetGateway,
    EgressOnlyGateway,
    Nat(Link<NatId>),
    /// A transit gateway, a firewall, a peer or a host, or something unknown.
    Unseen(Unknown),
}

pub struct Nat {
    pub named: Named,
    /// A regional gateway has none.
    pub subnet: Link<SubnetId>,
    pub is_private: Fact<bool>,
    /// The Elastic IP that it sends from, if these files allocate it.
    pub address: Option<ElasticIp>,
}

pub struct ElasticIp {
    pub source_name: String,
    /// Known only once it exists.
    pub public_ip: Fact<String>,
}

/// The attributes that name a target which is not followed, each with what to call it.
const UNSEEN_TARGETS: [(&str, &str); 8] = [
    ("transit_gateway_id", "a transit gateway"),
    ("vpc_peering_connection_id", "a peer"),
    ("vpc_endpoint_id", "a firewall's endpoint"),
    ("network_interface_id", "a host"),
    ("instance_id", "a host"),
    ("core_network_arn", "a core network"),
    ("carrier_gateway_id", "a carrier's gateway"),
    ("local_gateway_id", "an Outpost's gateway"),
];

/// Reads an attribute of a route, be it a resource or a block of a table.
type Attributes<'a> = &'a dyn Fn(&mut Inventory<'_>, &str) -> Value;

/// `None` for the route within the VPC.
fn target(inventory: &mut Inventory<'_>, get: Attributes<'_>) -> Option<Target> {
    let unseen =
        |what: &str| Target::Unseen(Unknown::beyond_files(format!("its route leads to {what}")));
    let (gateway, nat) = (get(inventory, "gateway_id"), get(inventory, "nat_gateway_id"));
    // AWS also takes a NAT gateway's id as `gateway_id`.
    for given in [&nat, &gateway] {
        let link = inventory.view_link(given, ResourceType::NatGateway, NatId);
        if !given.is_off() && link.among().is_some() && (gateway.is_off() || nat.is_off()) {
            let is_also_gateway =
                inventory.link(given, &[ResourceType::InternetGateway]).among().is_some();
            if gateway.is_off() || !is_also_gateway {
                return Some(Target::Nat(link));
            }
        }
    }
    if !nat.is_off() {
        return Some(
            nat.doubt().map_or_else(|| unseen("a NAT gateway from elsewhere"), Target::Unseen),
        );
    }
    if !gateway.is_off() {
        let is_internet = gateway.as_str().is_some_and(|id| id.starts_with("igw-"))
            || inventory.link(&gateway, &[ResourceType::InternetGateway]).among().is_some();
        return match gateway.as_str() {
            Some("local") => None,
            _ if is_internet => Some(Target::InternetGateway),
            _ => Some(
                gateway.doubt().map_or_else(|| unseen("a gateway from elsewhere"), Target::Unseen),
            ),
        };
    }
    if !get(inventory, "egress_only_gateway_id").is_off() {
        return Some(Target::EgressOnlyGateway);
    }
    let other = UNSEEN_TARGETS.iter().find(|(name, _)| !get(inventory, name).is_off());
    Some(unseen(other.map_or("something that willjoin does not know", |(_, what)| what)))
}

/// `ranges` names the attributes that hold the IPv4 and the IPv6 destination.
fn routes_of(
    inventory: &mut Inventory<'_>,
    named: &Named,
    span: Option<Span>,
    ranges: [&str; 2],
    get: Attributes<'_>,
) -> Vec<Route> {
    let Some(target) = target(inventory, get) else { return Vec::new() };
    let mut destinations = Vec::new();
    for (name, family) in ranges.into_iter().zip([IpFamily::V4, IpFamily::V6]) {
        let given = get(inventory, name);
        destinations.extend(Range::all_in(inventory, &given, family));
        if !get(inventory, "destination_prefix_list_id").is_off() {
            destinations.push(Range::unseen(family, "a route is for a prefix list"));
        }
    }
    let route = |destination| Route {
        named: named.clone(),
        span: span.clone(),
        destination,
        target: target.clone(),
    };
    destinations.into_iter().map(route).collect()
}

/// The table that a value names. Whatever a VPC gives is its main table.
pub(super) fn table_link(inventory: &mut Inventory<'_>, link: Link<ResourceId>) -> Link<TableId> {
    let declared = inventory.count(ResourceType::RouteTable);
    let mut doubt = None;
    let link = link.map(|id| {
        if let Some(position) = inventory.position(ResourceType::RouteTable, id) {
            return TableId(position);
        }
        let mut vpc = inventory.position(ResourceType::Vpc, id);
        if vpc.is_none() {
            let adopted =
                inventory.linked(id, "default_route_table_id", ResourceType::Vpc, |at| at);
            doubt = adopted.only().is_none().then(|| adopted.why_unsure());
            vpc = adopted.only();
        }
        TableId(declared + vpc.unwrap_or_default())
    });
    match doubt {
        Some(doubt) => Link::unknown(doubt),
        None => link,
    }
}

pub(super) const TABLE_KINDS: [ResourceType; 3] =
    [ResourceType::RouteTable, ResourceType::DefaultRouteTable, ResourceType::Vpc];

pub(super) fn table_at(
    inventory: &mut Inventory<'_>,
    owner: ResourceId,
    name: &str,
) -> Link<TableId> {
    let value = inventory.attribute(owner, name);
    let link = inventory.link(&value, &TABLE_KINDS);
    table_link(inventory, link)
}

pub fn read(inventory: &mut Inventory<'_>, network: &mut Network) {
    for id in inventory.all(ResourceType::RouteTable) {
        network.tables.push(Table { named: inventory.named(id), is_main: false, unread: None });
    }
    for vpc in &network.vpcs {
        let named = vpc.named.part("the main route table");
        network.tables.push(Table { named, is_main: true, unread: None });
    }
    for kind in [ResourceType::RouteTable, ResourceType::DefaultRouteTable] {
        for id in inventory.all(kind) {
            add_listed_routes(inventory, network, id);
        }
    }
    for id in inventory.all(ResourceType::Route) {
        let (named, table) = (inventory.named(id), table_at(inventory, id, "route_table_id"));
        let ranges = ["destination_cidr_block", "destination_ipv6_cidr_block"];
        let get = |inventory: &mut Inventory<'_>, name: &str| inventory.attribute(id, name);
        for route in routes_of(inventory, &named, None, ranges, &get) {
            network.routes.add(&table, route, doubt_of_existence(&named.place));
        }
    }
    for id in inventory.all(ResourceType::RoutePropagation) {
        let table = table_at(inventory, id, "route_table_id");
        add_propagated_routes(network, &table, &inventory.named(id));
    }
    network.nats =
        inventory.all(ResourceType::NatGateway).into_iter().map(|id| nat(inventory, id)).collect();
    associate(inventory, network);
}

fn add_listed_routes(inventory: &mut Inventory<'_>, network: &mut Network, id: ResourceId) {
    let (named, table) = (inventory.named(id), table_link(inventory, Link::to(id)));
    for block in inventory.attribute(id, "route").items() {
        let get = |_: &mut Inventory<'_>, name: &str| block.entry(name);
        for route in routes_of(
            inventory,
            &named,
            block.span.clone(),
            ["cidr_block", "ipv6_cidr_block"],
            &get,
        ) {
            network.routes.add(&table, route, None);
        }
    }
    if !inventory.attribute(id, "propagating_vgws").items().is_empty() {
        add_propagated_routes(network, &table, &named);
    }
}

fn add_propagated_routes(network: &mut Network, table: &Link<TableId>, named: &Named) {
    const REASON: &str = "a VPN gateway propagates routes to its table";
    for family in [IpFamily::V4, IpFamily::V6] {
        let (destination, target) =
            (Range::unseen(family, REASON), Target::Unseen(Unknown::beyond_files(REASON)));
        network.routes.add(
            table,
            Route { named: named.clone(), span: None, destination, target },
            None,
        );
    }
}

fn nat(inventory: &mut Inventory<'_>, id: ResourceId) -> Nat {
    let allocation = inventory.attribute(id, "allocation_id");
    let allocated = inventory.link(&allocation, &[ResourceType::ElasticIp]).only();
    let connectivity = inventory.attribute(id, "connectivity_type").string();
    Nat {
        named: inventory.named(id),
        subnet: inventory.linked(id, "subnet_id", ResourceType::Subnet, SubnetId),
        is_private: connectivity.map(|kind| kind == "private").or(false),
        address: allocated.map(|address| ElasticIp {
            source_name: inventory.source_name(address),
            public_ip: inventory.attribute(address, "public_ip").string(),
        }),
    }
}

fn associate(inventory: &mut Inventory<'_>, network: &mut Network) {
    let declared = inventory.count(ResourceType::RouteTable);
    let mut main: Vec<Link<TableId>> =
        (0..network.vpcs.len()).map(|vpc| Link::to(TableId(declared + vpc))).collect();
    for id in inventory.all(ResourceType::MainRouteTableAssociation) {
        let (vpc, table) = (inventory.vpc_of(id), table_at(inventory, id, "route_table_id"));
        match vpc.only() {
            Some(only) => main[only.0] = table,
            None => main.fill(Link::unknown(vpc.why_unsure())),
        }
    }
    let mut associations = Vec::new();
    for id in inventory.all(ResourceType::RouteTableAssociation) {
        let subnet = inventory.linked(id, "subnet_id", ResourceType::Subnet, SubnetId);
        let mut table = table_at(inventory, id, "route_table_id");
        // One that is repeated as often as a subnet of unknown number goes with that subnet.
        let goes_with_subnet =
            subnet.only().is_some_and(|it| !network[it].named.place.assumes.is_empty());
        if !goes_with_subnet {
            table.doubt = table.doubt.or(doubt_of_existence(&inventory.place(id)));
        }
        associations.push((subnet, table));
    }
    let default = |subnet: &Subnet| match subnet.vpc.only() {
        Some(vpc) => main[vpc.0].clone(),
        None => Link::unknown(subnet.vpc.why_unsure().hiding("its VPC")),
    };
    let tables = subnet::associate(&network.subnets, &associations, default);
    network.subnets.iter_mut().zip(tables).for_each(|(subnet, table)| subnet.table = table);
}
