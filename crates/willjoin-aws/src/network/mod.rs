//! The network that nodes are launched into, and the paths through it.

pub mod acl;
pub mod address;
pub mod endpoint;
pub mod reach;
pub mod routes;
pub mod security_group;
pub mod subnet;
pub mod tags;
mod unread;

use std::ops::Index;

use willjoin_model::resource::Place;
use willjoin_model::{ResourceType, Unknown};

use crate::eks::cluster::Cluster;
use crate::inventory::Inventory;
use crate::link::Link;
use acl::{Acl, AclId, AclRule};
use endpoint::Endpoint;
use routes::{Nat, NatId, Route, Table, TableId};
use security_group::{Permission, SecurityGroup, SecurityGroupId};
use subnet::{Subnet, SubnetId, Vpc, VpcId};

#[derive(Default)]
pub struct Network {
    pub vpcs: Vec<Vpc>,
    pub subnets: Vec<Subnet>,
    pub tables: Vec<Table>,
    pub nats: Vec<Nat>,
    pub acls: Vec<Acl>,
    pub security_groups: Vec<SecurityGroup>,
    pub routes: Owned<Route>,
    pub acl_rules: Owned<AclRule>,
    pub permissions: Owned<Permission>,
    /// By their VPC.
    pub endpoints: Owned<Endpoint>,
    /// Something in the files can let a tool into a VPC from outside.
    pub has_way_in: bool,
}

impl Network {
    pub(crate) fn read(inventory: &mut Inventory<'_>, clusters: &[Cluster]) -> Self {
        let mut network = Self { vpcs: subnet::read_vpcs(inventory), ..Self::default() };
        network.subnets = subnet::read_subnets(inventory);
        security_group::read(inventory, &mut network, clusters);
        if !network.subnets.is_empty() {
            routes::read(inventory, &mut network);
            acl::read(inventory, &mut network);
            endpoint::read(inventory, &mut network);
            network.has_way_in = !inventory.is_without(ResourceType::WayIn);
        }
        tags::add_separate(inventory, &mut network);
        unread::note(inventory, &mut network);
        network
    }
}

/// A resource, as a finding names it and points at it.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub place: Place,
}

impl Named {
    /// What AWS makes along with this resource.
    fn part(&self, what: &str) -> Self {
        Self { name: format!("{what} of {}", self.name), place: self.place.clone() }
    }
}

/// The routes, rules or endpoints of all owners of one kind.
pub struct Owned<T> {
    items: Vec<T>,
    /// For each owner, the positions of its items, each with why it may belong to another.
    by_owner: Vec<Vec<(usize, Option<Unknown>)>>,
    /// Those whose owner is unknown.
    of_any: Vec<(usize, Option<Unknown>)>,
}

impl<T> Default for Owned<T> {
    fn default() -> Self {
        Self { items: Vec::new(), by_owner: Vec::new(), of_any: Vec::new() }
    }
}

impl<T> Owned<T> {
    /// `doubt` is why the item may not be there at all.
    fn add<Id: Copy + PartialEq + Into<usize>>(
        &mut self,
        owner: &Link<Id>,
        item: T,
        doubt: Option<Unknown>,
    ) {
        let position = self.items.len();
        self.items.push(item);
        if owner.doubt.is_some() {
            self.of_any.push((position, owner.doubt.clone()));
            return;
        }
        let doubt = doubt.or_else(|| owner.only().is_none().then(|| owner.why_unsure()));
        for candidate in &owner.candidates {
            let at: usize = (*candidate).into();
            if self.by_owner.len() <= at {
                self.by_owner.resize_with(at + 1, Vec::new);
            }
            self.by_owner[at].push((position, doubt.clone()));
        }
    }

    /// Each with why it may not be this owner's.
    pub fn of(&self, owner: impl Into<usize>) -> impl Iterator<Item = (&T, Option<&Unknown>)> {
        let own = self.by_owner.get(owner.into()).into_iter().flatten();
        own.chain(&self.of_any).map(|(position, doubt)| (&self.items[*position], doubt.as_ref()))
    }

    pub fn all(&self) -> &[T] {
        &self.items
    }
}

/// Lets an id index the list of its views.
macro_rules! index_by {
    ($($id:ty => $list:ident: $view:ty),* $(,)?) => {$(
        impl Index<$id> for Network {
            type Output = $view;

            fn index(&self, id: $id) -> &$view {
                &self.$list[id.0]
            }
        }

        impl From<$id> for usize {
            fn from(id: $id) -> usize {
                id.0
            }
        }
    )*};
}

index_by! {
    VpcId => vpcs: Vpc,
    SubnetId => subnets: Subnet,
    TableId => tables: Table,
    NatId => nats: Nat,
    AclId => acls: Acl,
    SecurityGroupId => security_groups: SecurityGroup,
}
