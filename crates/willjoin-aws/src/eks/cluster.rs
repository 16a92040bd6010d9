//! `aws_eks_cluster`, and the data source that reads one.

use ipnet::IpNet;
use willjoin_model::resource::{Place, ResourceId, Value};
use willjoin_model::{Fact, KubernetesVersion, ResourceType, Span, Text, Unknown};

use super::auto_mode::AutoMode;
use crate::inventory::Inventory;
use crate::link::Link;
use crate::network::address::{IpFamily, Range, net_of, with_doubt};
use crate::network::security_group::{SecurityGroupId, SecurityGroups};
use crate::network::subnet::{SubnetId, Switch};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClusterId(pub(crate) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authentication {
    ConfigMap,
    Api,
    Both,
}

pub struct Cluster {
    pub place: Place,
    pub name: Option<Text>,
    pub version: Fact<KubernetesVersion>,
    pub version_site: Option<Span>,
    /// The IPv4 service range, if the configuration chooses one.
    pub service_cidr: Option<Text>,
    pub authentication: Fact<Authentication>,
    /// Where the mode is set, unless it is the default.
    pub authentication_site: Option<Span>,
    /// Whether EKS installs the CNI by itself.
    pub has_default_addons: Fact<bool>,
    pub auto_mode: AutoMode,
    pub subnets: Vec<Link<SubnetId>>,
    pub subnets_site: Option<Span>,
    /// The security group that EKS makes for it.
    pub own_group: SecurityGroupId,
    /// Those of its control plane, with its own.
    pub security_groups: SecurityGroups,
    pub private_access: Switch,
    pub public_access: Switch,
    pub public_ranges: PublicRanges,
    pub ip_family: Fact<IpFamily>,
    pub ip_family_site: Option<Span>,
    pub service_range: Fact<IpNet>,
    pub service_range_site: Option<Span>,
    pub is_on_outpost: bool,
}

/// Who may reach the public endpoint. With no range, anyone may.
pub struct PublicRanges {
    pub ranges: Vec<Range>,
    /// The resources that they are made from, such as the address of a NAT gateway.
    pub sources: Vec<String>,
    pub site: Option<Span>,
}

pub struct ClusterLookup {
    pub place: Place,
    pub cluster: Fact<ClusterId>,
}

pub fn kubernetes_version(value: &Value) -> Fact<KubernetesVersion> {
    value
        .string()
        .and_then(|text| KubernetesVersion::parse(&text).map_or(Fact::Absent, Fact::Known))
}

fn authentication(mode: &Value) -> Fact<Authentication> {
    mode.string().or("CONFIG_MAP".to_owned()).and_then(|name| match name.as_str() {
        "CONFIG_MAP" => Fact::Known(Authentication::ConfigMap),
        "API" => Fact::Known(Authentication::Api),
        "API_AND_CONFIG_MAP" => Fact::Known(Authentication::Both),
        _ => Fact::Unknown(Unknown::new("EKS has no such mode", mode.span.clone())),
    })
}

fn public_ranges(inventory: &mut Inventory<'_>, given: &Value) -> PublicRanges {
    let sources = inventory.sources(given, ResourceType::ElasticIp);
    PublicRanges {
        ranges: Range::all_in(inventory, given, IpFamily::V4),
        sources: sources.into_iter().map(|id| inventory.source_name(id)).collect(),
        site: given.span.clone(),
    }
}

fn read_cluster(inventory: &mut Inventory<'_>, id: ResourceId, view: ClusterId) -> Cluster {
    let mode = inventory.attribute(id, "access_config").first_at("authentication_mode");
    let version = inventory.attribute(id, "version");
    let network = inventory.attribute(id, "kubernetes_network_config");
    let [service_range, family] =
        ["service_ipv4_cidr", "ip_family"].map(|name| network.first_at(name));
    let vpc = inventory.attribute(id, "vpc_config");
    let subnets = vpc.first_at("subnet_ids");
    let own_group = inventory.group_of_cluster(view);
    let mut security_groups = inventory.security_groups_in(&vpc.first_at("security_group_ids"));
    security_groups.push(Link::to(own_group));
    let of_name =
        |name: String| if name.eq_ignore_ascii_case("ipv6") { IpFamily::V6 } else { IpFamily::V4 };
    Cluster {
        place: inventory.place(id),
        name: inventory.attribute(id, "name").text(),
        version: kubernetes_version(&version),
        version_site: version.span,
        service_cidr: service_range.text(),
        authentication: authentication(&mode),
        authentication_site: mode.span,
        has_default_addons: inventory
            .attribute(id, "bootstrap_self_managed_addons")
            .flag()
            .or(true),
        auto_mode: AutoMode::of(inventory, id),
        subnets: inventory.subnets_in(&subnets),
        subnets_site: subnets.span,
        own_group,
        security_groups,
        private_access: Switch::of(&vpc.first_at("endpoint_private_access"), false),
        public_access: Switch::of(&vpc.first_at("endpoint_public_access"), true),
        public_ranges: public_ranges(inventory, &vpc.first_at("public_access_cidrs")),
        ip_family: with_doubt(&family, family.string()).map(of_name).or(IpFamily::V4),
        ip_family_site: family.span,
        service_range: net_of(&service_range),
        service_range_site: service_range.span,
        is_on_outpost: !inventory.attribute(id, "outpost_config").items().is_empty(),
    }
}

pub fn read(inventory: &mut Inventory<'_>) -> Vec<Cluster> {
    let ids = inventory.all(ResourceType::Cluster).into_iter().enumerate();
    ids.map(|(position, id)| read_cluster(inventory, id, ClusterId(position))).collect()
}

pub fn read_lookups(inventory: &mut Inventory<'_>) -> Vec<ClusterLookup> {
    let mut lookups = Vec::new();
    for id in inventory.all(ResourceType::ClusterLookup) {
        let name = inventory.attribute(id, "name");
        lookups.push(ClusterLookup { cluster: named(inventory, name), place: inventory.place(id) });
    }
    lookups
}

/// The cluster, of those created here, that a name stands for.
pub fn named(inventory: &mut Inventory<'_>, name: Value) -> Fact<ClusterId> {
    inventory.find(&[name], &[ResourceType::Cluster]).and_then(|id| view_of(inventory, id))
}

/// The cluster that a resource's `cluster_name` stands for.
pub fn of_resource(inventory: &mut Inventory<'_>, id: ResourceId) -> Fact<ClusterId> {
    let name = inventory.attribute(id, "cluster_name");
    named(inventory, name)
}

/// The one cluster whose attributes went into a value, such as user data.
pub fn read_by(inventory: &mut Inventory<'_>, value: &Value) -> Fact<ClusterId> {
    match inventory.sources(value, ResourceType::Cluster)[..] {
        [only] => view_of(inventory, only),
        _ => Fact::Absent,
    }
}

fn view_of(inventory: &mut Inventory<'_>, id: ResourceId) -> Fact<ClusterId> {
    inventory
        .position(ResourceType::Cluster, id)
        .map_or(Fact::Absent, |at| Fact::Known(ClusterId(at)))
}

pub fn has_other_compute(inventory: &mut Inventory<'_>, clusters: &[Cluster]) -> bool {
    clusters.iter().any(|cluster| !cluster.auto_mode.is_on.is(false))
        || !inventory.all(ResourceType::FargateProfile).is_empty()
}
