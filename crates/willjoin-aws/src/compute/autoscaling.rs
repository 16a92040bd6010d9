//! `aws_autoscaling_group`.

use willjoin_model::resource::{ResourceId, Value};

use super::launch::references_in;
use crate::inventory::Inventory;

/// The ids and names by which a group points at its launch template or configuration.
pub fn launch_references(inventory: &mut Inventory<'_>, id: ResourceId) -> Vec<Value> {
    let mixed = inventory.attribute(id, "mixed_instances_policy");
    let specifications = mixed.all_at("launch_template.launch_template_specification");
    let specifications: Vec<Value> = specifications.iter().flat_map(Value::items).collect();
    let templates = inventory.attribute(id, "launch_template").items();
    let mut references = references_in(&templates, ["id", "name"]);
    references.extend(inventory.attribute(id, "launch_configuration").items());
    references
        .extend(references_in(&specifications, ["launch_template_id", "launch_template_name"]));
    references
}

fn tags(inventory: &mut Inventory<'_>, id: ResourceId) -> Vec<Value> {
    ["tag", "tags"].map(|name| inventory.attribute(id, name).items()).concat()
}

pub fn has_unknown_tags(inventory: &mut Inventory<'_>, id: ResourceId) -> bool {
    tags(inventory, id).iter().any(|tag| tag.gap().is_some())
}

/// The name of the cluster that a group is tagged for.
pub fn cluster_tag(inventory: &mut Inventory<'_>, id: ResourceId) -> Option<Value> {
    tags(inventory, id).iter().find_map(|tag| {
        let key = tag.entry("key");
        let text = key.text()?;
        match text.shape().strip_prefix("kubernetes.io/cluster/") {
            Some(name) => Some(Value { from: key.from, ..text.narrow(name).into() }),
            None if text.shape() == "eks:cluster-name" => Some(tag.entry("value")),
            None => None,
        }
    })
}
