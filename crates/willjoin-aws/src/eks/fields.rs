//! The fields of a managed group and of its launch template that the EKS API has rules about.

use willjoin_model::resource::{Kind, ResourceId, Value};
use willjoin_model::{Fact, Field, NodeGroup, Setting, Taint, Topic};

use crate::inventory::Inventory;

const GROUP_FIELDS: [&str; 6] =
    ["ami_type", "version", "release_version", "disk_size", "remote_access", "instance_types"];

/// Each with the attribute that holds it, and its path in there if that is a block.
const TEMPLATE_FIELDS: [(&str, &str, Option<&str>); 9] = [
    ("iam_instance_profile", "iam_instance_profile", None),
    ("subnet_id", "network_interfaces", Some("subnet_id")),
    ("market_type", "instance_market_options", Some("market_type")),
    ("hibernation_options", "hibernation_options", Some("configured")),
    ("instance_initiated_shutdown_behavior", "instance_initiated_shutdown_behavior", None),
    ("instance_type", "instance_type", None),
    ("vpc_security_group_ids", "vpc_security_group_ids", None),
    ("security_groups", "network_interfaces", Some("security_groups")),
    ("image_id", "image_id", None),
];

/// The part of a value that reaches AWS. The provider sends no zero, and no empty string, list or block.
pub fn sent(value: &Value) -> Fact<Value> {
    let inner: Vec<Value> = match &value.kind {
        Kind::Unknown(hole) if hole.likely_filled => return Fact::Known(value.clone()),
        Kind::List(_, None) => value.items(),
        Kind::Map(entries, _) => entries.iter().map(|(key, _)| value.entry(key.shape())).collect(),
        Kind::List(_, Some(_)) => Vec::new(),
        _ if value.is_on() => return Fact::Known(value.clone()),
        _ => Vec::new(),
    };
    if inner.iter().any(|part| sent(part).known().is_some()) {
        return Fact::Known(value.clone());
    }
    value.why_unknown().map_or(Fact::Absent, Fact::Unknown)
}

fn add_field(group: &mut NodeGroup, field: Field, values: &[Value]) {
    let facts: Vec<Fact<Value>> = values.iter().map(sent).collect();
    match facts.iter().find_map(Fact::known) {
        Some(value) => group.settings.push(Setting {
            field,
            span: value.span.clone().unwrap_or_else(|| group.declared.clone()),
            text: value.text().unwrap_or_default(),
        }),
        None => {
            group.note_unknown(Topic::Field(field), facts.iter().find_map(Fact::unknown).cloned())
        }
    }
}

pub fn add_group_fields(inventory: &mut Inventory<'_>, group: &mut NodeGroup, id: ResourceId) {
    for name in GROUP_FIELDS {
        add_field(group, Field::Group(name), &[inventory.attribute(id, name)]);
    }
}

pub fn add_template_fields(inventory: &mut Inventory<'_>, group: &mut NodeGroup, id: ResourceId) {
    for (name, attribute, path) in TEMPLATE_FIELDS {
        let value = inventory.attribute(id, attribute);
        let values = match path {
            Some(path) => value.all_at(path),
            // A finding points at the profile's name or ARN, and not at its block.
            None if name == "iam_instance_profile" => {
                [value.all_at("name"), value.all_at("arn")].concat()
            }
            None => vec![value],
        };
        add_field(group, Field::Template(name), &values);
    }
}

pub fn add_labels_and_taints(inventory: &mut Inventory<'_>, group: &mut NodeGroup, id: ResourceId) {
    let labels = inventory.attribute(id, "labels");
    for (key, value) in labels.entries() {
        group.labels.extend(value.text().map(|value| (key.clone(), value)));
    }
    group.note_unknown(Topic::Labels, labels.why_incomplete());

    let taints = inventory.attribute(id, "taint");
    for taint in taints.items().iter().filter(|taint| !taint.entries().is_empty()) {
        let [key, value, effect] = ["key", "value", "effect"].map(|name| taint.entry(name).text());
        if let (Some(key), Some(effect)) = (key, effect) {
            group.taints.push(Taint { key, value: value.unwrap_or_default(), effect });
        }
    }
    group.note_unknown(Topic::Taints, taints.items().iter().find_map(Value::why_incomplete));
}
