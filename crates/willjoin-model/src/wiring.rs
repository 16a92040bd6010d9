//! The resources around node groups, in terms that no front end owns.
//!
//! A `usize` called `cluster` or `role` is a position in [`Wiring::clusters`] or [`Wiring::roles`]. It is
//! there only if that cluster or role is created in this project.

use crate::{Graph, NodeId, Span, Text};

/// A resource's place in the graph and in the source.
#[derive(Clone, Debug)]
pub struct Placed {
    pub node: NodeId,
    pub span: Span,
    /// What its existence rests on.
    pub assumes: Vec<String>,
    /// Where it can be made to wait for more.
    pub depends_on: Option<DependsOn>,
}

#[derive(Clone, Debug)]
pub enum DependsOn {
    /// The `[` that opens the list.
    Listed(Span),
    /// The `}` that closes the block, on a line of its own.
    Absent(Span),
}

#[derive(Debug, Default)]
pub struct Wiring {
    pub graph: Graph,
    /// False for input that shows only some of the edges, so that a missing one means nothing.
    pub has_all_edges: bool,
    pub clusters: Vec<Cluster>,
    pub groups: Vec<GroupWiring>,
    pub roles: Vec<Role>,
    pub access_entries: Vec<AccessEntry>,
    pub policy_associations: Vec<PolicyAssociation>,
    pub aws_auth: Vec<AwsAuth>,
    pub addons: Vec<Addon>,
    pub cluster_lookups: Vec<ClusterLookup>,
    /// What installs the VPC CNI, other than an EKS add-on.
    pub cni_installers: Vec<Placed>,
    /// Something other than a node's role may give the CNI its permissions, or another CNI is used.
    pub cni_is_provided_for: bool,
    /// Something that could not be read may let any role into a cluster.
    pub may_map_any_role: bool,
    /// Fargate or Auto Mode can run pods without a node group.
    pub has_other_compute: bool,
}

impl Wiring {
    /// Gives policies to roles. A role that may or may not be meant gets one that could allow anything.
    pub fn attach(&mut self, place: &Placed, principals: &[Principal], names: &[Option<String>]) {
        let is_for_cni = names.iter().flatten().any(|name| name.contains("CNI"));
        let certain = principals.iter().filter_map(|principal| match principal {
            Principal::Role(role) => Some(*role),
            _ => None,
        });
        let meant: Vec<usize> = match principals.contains(&Principal::Unknown) {
            true => (0..self.roles.len()).collect(),
            false => certain.collect(),
        };
        for index in meant {
            let is_certain = principals.contains(&Principal::Role(index));
            self.roles[index].policies.extend(names.iter().map(|name| Policy {
                place: place.clone(),
                managed_name: name.clone().filter(|_| is_certain),
            }));
        }
        let is_for_others = |principal: &Principal| match principal {
            Principal::Role(role) => self.groups.iter().all(|group| group.role != Some(*role)),
            other => *other == Principal::Other,
        };
        self.cni_is_provided_for |= is_for_cni && principals.iter().all(is_for_others);
    }

    /// Notes something that installs a CNI.
    pub fn install(&mut self, cni: Cni, place: Placed) {
        match cni {
            Cni::Vpc => self.cni_installers.push(place),
            Cni::Other => self.cni_is_provided_for = true,
        }
    }

    /// Each managed group whose cluster is created here, with that cluster.
    pub fn managed_groups(&self) -> impl Iterator<Item = (&GroupWiring, &Cluster)> {
        let managed = self.groups.iter().filter(|group| group.is_managed);
        managed.filter_map(|group| Some((group, self.clusters.get(group.cluster?)?)))
    }

    /// Whether it is certain that nothing makes `later` wait for `earlier`.
    pub fn is_unordered(&self, later: &Placed, earlier: &Placed) -> bool {
        self.has_all_edges
            && later.node != earlier.node
            && !self.graph.may_be_after(later.node, earlier.node)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authentication {
    ConfigMap,
    Api,
    Both,
    Unknown,
}

impl Authentication {
    pub fn named(mode: Option<&str>) -> Self {
        match mode {
            Some("CONFIG_MAP") => Self::ConfigMap,
            Some("API") => Self::Api,
            Some("API_AND_CONFIG_MAP") => Self::Both,
            _ => Self::Unknown,
        }
    }
}

#[derive(Debug)]
pub struct Cluster {
    pub place: Placed,
    pub name: Option<Text>,
    pub authentication: Authentication,
    /// Where the mode is set, unless it is the default.
    pub authentication_site: Option<Span>,
    /// Whether EKS installs the CNI by itself. `None` if that is unknown.
    pub has_default_addons: Option<bool>,
}

#[derive(Debug)]
pub struct GroupWiring {
    pub place: Placed,
    /// That of its [`NodeGroup`](crate::NodeGroup).
    pub address: String,
    pub is_managed: bool,
    pub cluster: Option<usize>,
    pub cluster_site: Option<Span>,
    pub role: Option<usize>,
    pub role_site: Option<Span>,
}

#[derive(Debug)]
pub struct Role {
    pub place: Placed,
    pub policies: Vec<Policy>,
    /// How a module would map this role, which it makes itself and does not map.
    pub mapping_advice: Option<&'static str>,
}

#[derive(Debug)]
pub struct Policy {
    pub place: Placed,
    /// The name of one of AWS's own policies. `None` for any other, which could allow anything.
    pub managed_name: Option<String>,
}

impl Policy {
    pub fn name_in(arn: &Text) -> Option<String> {
        let (_, name) = arn.shape().split_once(":iam::aws:policy/")?;
        name.is_ascii().then(|| name.rsplit('/').next().unwrap_or(name).to_owned())
    }
}

/// Whether an ARN of the role with this name is in `text`.
pub fn names_role(text: &str, name: &str) -> bool {
    text.match_indices(&format!("/{name}")).any(|(at, found)| {
        !text[at + found.len()..].starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
    })
}

/// Who a grant is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Principal {
    Role(usize),
    /// Certain to be none of the roles here.
    Other,
    Unknown,
}

#[derive(Debug)]
pub struct AccessEntry {
    pub place: Placed,
    pub cluster: Option<usize>,
    pub principal: Principal,
    pub principal_arn: Option<Text>,
    /// `STANDARD`, `EC2_LINUX` and so on. `None` if it is unknown.
    pub kind: Option<String>,
    pub kind_site: Option<Span>,
}

#[derive(Debug)]
pub struct PolicyAssociation {
    pub place: Placed,
    pub principal_arn: Option<Text>,
}

#[derive(Debug)]
pub struct AwsAuth {
    pub place: Placed,
    /// It creates the ConfigMap, as opposed to changing one that exists.
    pub creates: bool,
    pub mapped: Vec<Principal>,
}

#[derive(Debug)]
pub struct Addon {
    pub place: Placed,
    pub name: String,
    pub cluster: Option<usize>,
    /// A module creates it, and orders it by `before_compute`.
    pub in_module: bool,
    /// How long its creation may take, as Go writes a duration, if that is set.
    pub create_timeout: Option<String>,
}

/// A network plugin that makes nodes Ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cni {
    Vpc,
    Other,
}

impl Cni {
    /// The one that a chart's name, a manifest or a command mentions.
    pub fn named_in(text: &str) -> Option<Self> {
        const VPC: [&str; 2] = ["vpc-cni", "k8s-cni"];
        const OTHERS: [&str; 8] = [
            "cilium",
            "calico",
            "tigera",
            "flannel",
            "weave-net",
            "antrea",
            "kube-router",
            "kube-ovn",
        ];
        let text = text.to_lowercase().replace('_', "-");
        if OTHERS.iter().any(|name| text.contains(name)) {
            return Some(Self::Other);
        }
        VPC.iter().any(|name| text.contains(name)).then_some(Self::Vpc)
    }
}

/// A data source that reads a cluster.
#[derive(Debug)]
pub struct ClusterLookup {
    pub place: Placed,
    pub cluster: Option<usize>,
    /// It is read at plan time even though it refers to the cluster.
    pub never_waits: bool,
}
