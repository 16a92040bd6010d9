//! Views: what AWS resources mean for a node, written once for every front end.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

mod compute;
mod eks;
mod iam;
mod inventory;
mod network;

use std::ops::Index;

use willjoin_model::resource::{Extent, Resources};
use willjoin_model::{Fact, Graph, Unknown};

pub use eks::access::{AccessEntry, AwsAuth, PolicyAssociation};
pub use eks::addon::Addon;
pub use eks::cluster::{Authentication, Cluster, ClusterId, ClusterLookup};
pub use eks::cni::Cni;
pub use eks::group::Group;
pub use iam::principal::Principals;
pub use iam::role::{NODE_POLICIES, NodePolicy, Policy, Role, RoleId};
use inventory::Inventory;

/// The views of one project.
#[derive(Default)]
pub struct Aws {
    pub graph: Graph,
    pub clusters: Vec<Cluster>,
    pub cluster_lookups: Vec<ClusterLookup>,
    pub groups: Vec<Group>,
    pub roles: Vec<Role>,
    pub access_entries: Vec<AccessEntry>,
    pub policy_associations: Vec<PolicyAssociation>,
    pub aws_auth: Vec<AwsAuth>,
    pub addons: Vec<Addon>,
    pub cni: Cni,
    /// Fargate or Auto Mode can run pods without a node group.
    pub has_other_compute: bool,
}

impl Aws {
    /// Also hands each node group back to the front end.
    pub fn read(resources: &mut dyn Resources) -> Self {
        let inventory = &mut Inventory::new(resources);
        let mut aws = Self { clusters: eks::cluster::read(inventory), ..Self::default() };
        aws.groups = eks::group::read(inventory, &aws.clusters);
        if inventory.extent() != Extent::Whole {
            return Self::of_part(aws.groups);
        }
        // A stack may only let people into a cluster that another stack makes.
        aws.policy_associations = eks::access::read_associations(inventory);
        if aws.groups.is_empty() && aws.clusters.is_empty() && aws.policy_associations.is_empty() {
            return aws;
        }
        aws.cluster_lookups = eks::cluster::read_lookups(inventory);
        aws.roles = iam::role::read(inventory, &aws.groups);
        aws.access_entries = eks::access::read_entries(inventory);
        aws.aws_auth = eks::access::read_aws_auth(inventory, &aws.groups);
        aws.addons = eks::addon::read(inventory);
        aws.cni = eks::cni::read(inventory, &aws);
        aws.has_other_compute = eks::cluster::has_other_compute(inventory, &aws.clusters);
        aws.graph = inventory.graph();
        aws
    }

    /// What is missing from part of a project means nothing, so nothing around its groups can be judged.
    fn of_part(mut groups: Vec<Group>) -> Self {
        for group in &mut groups {
            let unknown = Unknown::beyond_files("the input shows only some of the resources");
            group.cluster = Fact::Absent;
            group.role = Fact::Unknown(unknown);
        }
        Self { groups, ..Self::default() }
    }

    /// Each managed group whose cluster is created here, with that cluster.
    pub fn managed_groups(&self) -> impl Iterator<Item = (&Group, &Cluster)> {
        let managed = self.groups.iter().filter(|group| group.is_managed);
        managed.filter_map(|group| Some((group, &self[*group.cluster.known()?])))
    }
}

impl Index<ClusterId> for Aws {
    type Output = Cluster;

    fn index(&self, id: ClusterId) -> &Cluster {
        &self.clusters[id.0]
    }
}

impl Index<RoleId> for Aws {
    type Output = Role;

    fn index(&self, id: RoleId) -> &Role {
        &self.roles[id.0]
    }
}
