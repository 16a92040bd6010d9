//! The network that nodes are launched into.

use willjoin_model::ResourceType;
use willjoin_model::resource::Value;

use crate::inventory::Inventory;

/// Whether these files create one of the subnets, by themselves or through a module.
pub fn creates_subnets(inventory: &Inventory<'_>, subnets: &Value) -> bool {
    let mut types = subnets.sources().into_iter().filter_map(|id| inventory.type_of(id));
    types.any(|kind| matches!(kind, ResourceType::Subnet | ResourceType::Unread))
}
