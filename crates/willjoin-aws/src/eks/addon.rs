//! `aws_eks_addon`.

use willjoin_model::resource::Place;
use willjoin_model::{Fact, ResourceType};

use super::cluster::{self, ClusterId};
use crate::inventory::Inventory;

pub struct Addon {
    pub place: Place,
    pub name: Fact<String>,
    pub cluster: Fact<ClusterId>,
    /// Its pods get a role of their own, through IRSA or Pod Identity.
    pub has_own_role: bool,
    /// How long its creation may take, as Go writes a duration.
    pub create_timeout: Fact<String>,
}

pub fn read(inventory: &mut Inventory<'_>) -> Vec<Addon> {
    let mut addons = Vec::new();
    for id in inventory.all(ResourceType::Addon) {
        let role = inventory.attribute(id, "service_account_role_arn");
        let associations = inventory.attribute(id, "pod_identity_association");
        addons.push(Addon {
            place: inventory.place(id),
            name: inventory.attribute(id, "addon_name").string(),
            cluster: cluster::of_resource(inventory, id),
            has_own_role: !role.is_off() || !associations.items().is_empty(),
            create_timeout: inventory.attribute(id, "timeouts").first_at("create").string(),
        });
    }
    addons
}
