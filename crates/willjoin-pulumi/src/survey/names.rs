//! Pulumi's AWS provider is a bridge of Terraform's, so its names follow from that one's.

use willjoin_model::resource::{Kind, Value};
use willjoin_model::spelling::{camel_case, snake_case};
use willjoin_model::{Hole, HoleKind, ResourceType, Text};

use crate::kinds;

/// The attributes that are maps with the user's own keys.
const FREE_MAPS: [&str; 5] = ["labels", "tags", "tagsAll", "data", "annotations"];

/// The type of a resource, or with `is_read` of a lookup, that has this token.
pub fn resource_type(token: &str, is_read: bool) -> Option<ResourceType> {
    let mut parts = token.split([':', '/']);
    let (package, service, class) = (parts.next()?, parts.next()?, parts.next_back()?);
    let name = snake_case(class.strip_prefix("get").unwrap_or(class));
    match (package, token) {
        ("aws", _) => {
            let start = if is_read { "data.aws" } else { "aws" };
            let service = if service == "ec2" { String::new() } else { format!("_{service}") };
            ResourceType::named(&format!("{start}{service}_{name}"))
        }
        _ if is_read => None,
        (_, kinds::CONFIG_MAP) => Some(ResourceType::ConfigMap),
        (_, kinds::CONFIG_MAP_PATCH) => Some(ResourceType::ConfigMapPatch),
        ("kubernetes", _) if service == "helm.sh" => Some(ResourceType::HelmRelease),
        ("kubernetes", _) => Some(ResourceType::KubernetesObject),
        ("command", _) => Some(ResourceType::Command),
        _ => None,
    }
}

/// The input that Terraform calls `name`, with the keys in it spelt as Terraform's are.
pub fn input(inputs: &Value, name: &str) -> Value {
    // The name of a repeated block is plural.
    let own = camel_case(name);
    let plural =
        own.strip_suffix('y').map_or_else(|| format!("{own}s"), |stem| format!("{stem}ies"));
    let is_written = |key: &str| inputs.entries().iter().any(|(written, _)| written.shape() == key);
    match [own.as_str(), &plural].into_iter().find(|key| is_written(key)) {
        Some(key) => respelt(key, inputs.entry(key)),
        None => inputs.entry(&own),
    }
}

fn respelt(name: &str, value: Value) -> Value {
    let kind = match &value.kind {
        Kind::List(items, gap) => {
            Kind::List(items.iter().map(|item| respelt("", item.clone())).collect(), gap.clone())
        }
        Kind::Map(entries, gap) if !FREE_MAPS.contains(&name) => {
            let entry = |(key, value): &(Text, Value)| {
                (key.rewritten(&snake_case(key.shape())), respelt(key.shape(), value.clone()))
            };
            Kind::Map(entries.iter().map(entry).collect(), gap.clone())
        }
        // What a provider reports, such as the id of an image that it looked up, is not empty.
        Kind::Unknown(hole) if hole.kind == HoleKind::Computed && !value.from.is_empty() => {
            Kind::Unknown(Hole { likely_filled: true, ..Hole::clone(hole) }.into())
        }
        _ => return value,
    };
    Value { kind, ..value }
}
