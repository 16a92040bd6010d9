//! The resources that can put anything into a cluster: a chart, a manifest, a command or an unread module.

use willjoin_model::ResourceType;
use willjoin_model::resource::{Kind, ResourceId, Value};

use crate::inventory::Inventory;
use crate::network::Named;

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

/// What the tool that applies the files has to send to a cluster's API itself.
pub fn read_clients(inventory: &mut Inventory<'_>) -> Vec<Named> {
    let mut clients = Vec::new();
    for kind in [
        ResourceType::HelmRelease,
        ResourceType::KubernetesObject,
        ResourceType::ConfigMap,
        ResourceType::ConfigMapPatch,
    ] {
        for id in inventory.all(kind) {
            let named = inventory.named(id);
            // A model has a patch for what it would map, and an object only if it does write one.
            if kind != ResourceType::ConfigMapPatch || named.place.maker.is_none() {
                clients.push(named);
            }
        }
    }
    clients
}

/// Whether something installs NVIDIA's operator, which brings a driver of its own.
pub fn has_gpu_operator(inventory: &mut Inventory<'_>) -> bool {
    let kinds = INSTALLERS.into_iter().chain([ResourceType::Unread]);
    let ids: Vec<ResourceId> = kinds.flat_map(|kind| inventory.all(kind)).collect();
    ids.into_iter().any(|id| {
        let words = declared_words(inventory, id) + &words_in(&inventory.attribute(id, "chart"));
        mentions(&words, &["gpu-operator"])
    })
}
