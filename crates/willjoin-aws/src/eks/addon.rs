//! `aws_eks_addon`.

use willjoin_model::resource::Place;
use willjoin_model::{Fact, ResourceType};

use super::cluster::{self, ClusterId};
use crate::iam::principal::Principals;
use crate::iam::role::RoleId;
use crate::inventory::Inventory;

pub struct Addon {
    pub place: Place,
    pub name: Fact<String>,
    /// For a report, which must not show a secret.
    pub shown_name: Option<String>,
    pub cluster: Fact<ClusterId>,
    /// Its pods get a role of their own, through IRSA or Pod Identity.
    pub has_own_role: bool,
    pub role: Fact<RoleId>,
    /// How long its creation may take, as Go writes a duration.
    pub create_timeout: Fact<String>,
}

pub fn read(inventory: &mut Inventory<'_>) -> Vec<Addon> {
    let mut addons = Vec::new();
    for id in inventory.all(ResourceType::Addon) {
        let name = inventory.attribute(id, "addon_name");
        let role = inventory.attribute(id, "service_account_role_arn");
        let associations = inventory.attribute(id, "pod_identity_association");
        addons.push(Addon {
            place: inventory.place(id),
            name: name.string(),
            shown_name: name.text().map(|name| name.to_string()),
            cluster: cluster::of_resource(inventory, id),
            has_own_role: !role.is_off() || !associations.items().is_empty(),
            role: Principals::of(inventory, &role.or(associations.first_at("role_arn"))).only(),
            create_timeout: inventory.attribute(id, "timeouts").first_at("create").string(),
        });
    }
    addons
}
