//! `aws_launch_template` and `aws_launch_configuration`: the image, the user data and the role.

use willjoin_model::resource::{Kind, ResourceId, Value};
use willjoin_model::{Encoding, Fact, NodeGroup, ResourceType, Text, UserData};

use super::image;
use crate::inventory::Inventory;

pub const TYPES: [ResourceType; 2] =
    [ResourceType::LaunchTemplate, ResourceType::LaunchConfiguration];

/// The ids or names in some blocks. What is no block, such as an unknown value, stands for itself.
pub fn references_in(blocks: &[Value], keys: [&str; 2]) -> Vec<Value> {
    let mut references = Vec::new();
    for block in blocks {
        match block.kind {
            Kind::Map(..) => references.extend(keys.map(|key| block.entry(key))),
            _ => references.push(block.clone()),
        }
    }
    references.retain(|reference| !reference.is_absent());
    references
}

/// As EC2 gets it, so normally in base64.
pub fn user_data(inventory: &mut Inventory<'_>, id: ResourceId) -> Value {
    let given = inventory.attribute(id, "user_data");
    match &given.kind {
        _ if inventory.type_of(id) == Some(ResourceType::LaunchTemplate) => given,
        Kind::Absent | Kind::Null => inventory.attribute(id, "user_data_base64"),
        // For a launch configuration the provider does the encoding, unless the text looks encoded already.
        Kind::String(text) if text.decode().is_err() => {
            Value { kind: Kind::String(text.encode(Encoding::Base64)), ..given }
        }
        _ => given,
    }
}

/// Gives a group the image and the user data of the settings that `references` were found to point at.
pub fn attach(
    inventory: &mut Inventory<'_>,
    group: &mut NodeGroup,
    found: &Fact<ResourceId>,
    references: &[Value],
) {
    let Some(&id) = found.known() else {
        let cause = references.iter().find_map(Value::why_unknown).or(found.unknown().cloned());
        let cause = cause.map(|cause| format!(" ({})", cause.reason)).unwrap_or_default();
        let reason = format!("its launch template cannot be told from these files{cause}");
        group.user_data = UserData::Unknown(reason);
        return;
    };
    let image = inventory.attribute(id, "image_id");
    image::set_image(inventory, group, &image);
    let given = user_data(inventory, id);
    group.user_data = match &given.kind {
        Kind::Absent | Kind::Null => UserData::None,
        Kind::String(text) if text.is_empty() => UserData::None,
        Kind::String(text) => UserData::Given(text.clone()),
        Kind::Unknown(hole) => UserData::Unknown(hole.reason.to_string()),
        _ => UserData::Unknown("it is not a string".to_owned()),
    };
    group.user_data_site = group.user_data_site.take().or(given.span);
    for assumption in inventory.place(id).assumes {
        if !group.assumes.contains(&assumption) {
            group.assumes.push(assumption);
        }
    }
}

/// The role of the instance profile, placed where the profile is named.
pub fn role(inventory: &mut Inventory<'_>, id: ResourceId) -> Value {
    let given = inventory.attribute(id, "iam_instance_profile");
    let references = references_in(&given.items(), ["name", "arn"]);
    match inventory.find(&references, &[ResourceType::InstanceProfile]) {
        Fact::Known(profile) => {
            // Stored fingerprints hold this place, which in a program is the whole property.
            let named =
                if inventory.dialect().is_pulumi() { Some(&given) } else { references.first() };
            let span = named.and_then(|named| named.span.clone());
            Value { span, ..inventory.attribute(profile, "role") }
        }
        Fact::Unknown(_) => references.into_iter().next().unwrap_or_default(),
        Fact::Absent => Value::default(),
    }
}

/// What the image and the user data say about whose nodes these are. `None` if they do not tell.
pub fn is_for_eks(inventory: &mut Inventory<'_>, id: ResourceId) -> Option<bool> {
    const EKS_MARKS: [&str; 5] =
        ["/etc/eks/", "node.eks.aws", "nodeadm", "settings.kubernetes", "EKSBootstrap"];
    /// Other distributions use the same cluster tag.
    const OTHER_MARKS: [&str; 7] = ["k3s", "rke2", "kubeadm", "nodeup", "microk8s", "talos", "k0s"];

    let image = inventory.attribute(id, "image_id");
    if image::Lookup::of(inventory, &image).facts().for_eks {
        return Some(true);
    }
    let given = user_data(inventory, id);
    let mut texts = inventory.unrendered_user_data(id);
    texts.extend(given.text().map(|text| text.decode().map_or(text, |(_, inner)| inner)));
    let words: String = texts.iter().map(Text::shape).collect();
    let has = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
    if has(&EKS_MARKS) {
        return Some(true);
    }
    if has(&OTHER_MARKS) {
        return Some(false);
    }
    // A script of the user's own that is handed a cluster's endpoint or certificate.
    let reads_cluster = given.why_unknown().is_some()
        && !inventory.sources(&given, ResourceType::Cluster).is_empty();
    (reads_cluster && words.contains("bootstrap")).then_some(true)
}
