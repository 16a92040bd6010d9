//! `aws_eks_cluster`, and the data source that reads one.

use willjoin_model::resource::{Place, ResourceId, Value};
use willjoin_model::{Fact, KubernetesVersion, ResourceType, Span, Text, Unknown};

use crate::inventory::Inventory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The IPv4 service range, if the configuration chooses one.
    pub service_cidr: Option<Text>,
    pub authentication: Fact<Authentication>,
    /// Where the mode is set, unless it is the default.
    pub authentication_site: Option<Span>,
    /// Whether EKS installs the CNI by itself.
    pub has_default_addons: Fact<bool>,
    pub is_in_auto_mode: Fact<bool>,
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

fn read_cluster(inventory: &mut Inventory<'_>, id: ResourceId) -> Cluster {
    let mode = inventory.attribute(id, "access_config").first_at("authentication_mode");
    let network = inventory.attribute(id, "kubernetes_network_config");
    let compute = inventory.attribute(id, "compute_config");
    Cluster {
        place: inventory.place(id),
        name: inventory.attribute(id, "name").text(),
        version: kubernetes_version(&inventory.attribute(id, "version")),
        service_cidr: network.first_at("service_ipv4_cidr").text(),
        authentication: authentication(&mode),
        authentication_site: mode.span,
        has_default_addons: inventory
            .attribute(id, "bootstrap_self_managed_addons")
            .flag()
            .or(true),
        is_in_auto_mode: compute.first_at("enabled").flag().or(false),
    }
}

pub fn read(inventory: &mut Inventory<'_>) -> Vec<Cluster> {
    let ids = inventory.all(ResourceType::Cluster);
    ids.into_iter().map(|id| read_cluster(inventory, id)).collect()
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
    clusters.iter().any(|cluster| !cluster.is_in_auto_mode.is(false))
        || !inventory.all(ResourceType::FargateProfile).is_empty()
}
