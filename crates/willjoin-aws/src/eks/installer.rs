//! The resources that can put anything into a cluster: a chart, a manifest, a command or an unread module.

use willjoin_model::ResourceType;
use willjoin_model::resource::{Kind, ResourceId, Value};

use crate::inventory::Inventory;

pub const INSTALLERS: [ResourceType; 3] =
    [ResourceType::HelmRelease, ResourceType::KubernetesObject, ResourceType::Command];

/// Every string in a value, in the form that `mentions` compares.
pub fn words_in(value: &Value) -> String {
    let mut words = String::new();
    value.visit(&mut |part| {
        if let Kind::String(text) = &part.kind {
            words.push_str(text.shape());
            words.push(' ');
        }
    });
    folded(&words)
}

/// What a resource's declaration says, in the form that `mentions` compares.
pub fn declared_words(inventory: &mut Inventory<'_>, id: ResourceId) -> String {
    folded(&inventory.written_words(id))
}

fn folded(words: &str) -> String {
    words.to_lowercase().replace('_', "-")
}

pub fn mentions(words: &str, any_of: &[&str]) -> bool {
    any_of.iter().any(|word| words.contains(word))
}
