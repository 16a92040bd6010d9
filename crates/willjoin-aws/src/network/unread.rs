//! What a module or a component that is not read may add to the network.

use willjoin_model::{ResourceType, Unknown};

use super::Network;
use crate::inventory::Inventory;

/// Marks each resource whose id is handed to something that is not read.
pub fn note(inventory: &mut Inventory<'_>, network: &mut Network) {
    if network.subnets.is_empty() && inventory.is_without(ResourceType::SecurityGroup) {
        return;
    }
    let declared_tables = inventory.count(ResourceType::RouteTable);
    for id in inventory.all(ResourceType::Unread) {
        let reason = format!("{} may add to it, and is not read", inventory.name(id));
        let unknown =
            Unknown { span: Some(inventory.place(id).span), ..Unknown::beyond_files(reason) };
        let mark = |unread: Option<&mut Option<Unknown>>| {
            if let Some(unread) = unread {
                unread.get_or_insert(unknown.clone());
            }
        };
        let mut handed = Vec::new();
        inventory.arguments(id).visit(&mut |value| handed.push(value.clone()));
        for value in handed {
            let words = value
                .text()
                .iter()
                .flat_map(|text| text.holes())
                .map(|hole| hole.name.to_lowercase())
                .collect::<String>();
            for source in value.without_contents().sources() {
                let Some(kind) = inventory.type_of(source) else { continue };
                let Some(at) = inventory.position(kind, source) else { continue };
                // A cluster or a VPC stands for a group or a table only if that attribute of it is read.
                let is_part = !matches!(kind, ResourceType::Cluster | ResourceType::Vpc)
                    || words.contains("security");
                if let (Some(group), true) = (inventory.security_group_id(source), is_part) {
                    mark(network.security_groups.get_mut(group.0).map(|it| &mut it.unread));
                }
                match kind {
                    ResourceType::Vpc if words.contains("route") => {
                        mark(network.tables.get_mut(declared_tables + at).map(|it| &mut it.unread));
                    }
                    ResourceType::Vpc => mark(network.vpcs.get_mut(at).map(|it| &mut it.unread)),
                    ResourceType::Subnet => {
                        mark(network.subnets.get_mut(at).map(|it| &mut it.unread))
                    }
                    ResourceType::RouteTable => {
                        mark(network.tables.get_mut(at).map(|it| &mut it.unread))
                    }
                    ResourceType::NetworkAcl => {
                        mark(network.acls.get_mut(at).map(|it| &mut it.unread))
                    }
                    _ => {}
                }
            }
        }
    }
}
