//! What lets a role into a cluster: access entries, and the aws-auth ConfigMap.

use std::collections::BTreeSet;
use std::sync::Arc;

use willjoin_model::resource::{Place, ResourceId, Value};
use willjoin_model::{Fact, Hole, HoleKind, ResourceType, Span, Text, Unknown};

use super::cluster::{self, ClusterId};
use super::installer::{INSTALLERS, declared_words, mentions, words_in};
use crate::Aws;
use crate::iam::principal::Principals;
use crate::iam::role::{Role, RoleId};
use crate::inventory::Inventory;

pub struct AccessEntry {
    pub place: Place,
    pub cluster: Fact<ClusterId>,
    pub cluster_name: Option<Text>,
    pub principals: Principals,
    pub principal_arn: Option<Text>,
    pub principal_site: Option<Span>,
    /// `STANDARD`, `EC2_LINUX` and so on.
    pub kind: Fact<String>,
    pub kind_site: Option<Span>,
}

pub struct PolicyAssociation {
    pub place: Place,
    pub cluster_name: Option<Text>,
    pub principal_arn: Option<Text>,
}

/// Something that writes aws-auth, or may let roles in by means that are not read.
pub struct AwsAuth {
    pub place: Place,
    /// It creates the ConfigMap, as opposed to changing one that exists.
    pub creates: bool,
    /// It may make access entries too, which count whatever the cluster's mode.
    pub may_make_entries: bool,
    pub mapped: Principals,
    /// All of its text, in which a role's ARN may be spelt out or be a hole.
    pub texts: Vec<Text>,
}

impl AwsAuth {
    /// Whether it names the role with its path, as its ARN has it.
    pub fn has_path_of(&self, role: &Role, path: &str) -> bool {
        let is_its_arn = |hole: &Arc<Hole>| {
            hole.kind == HoleKind::Computed
                && hole.name.to_lowercase().ends_with("arn")
                && hole.sources.iter().any(|source| **source == role.source_name)
        };
        let spelt = format!(":role{path}");
        let is_spelt = |text: &Text| {
            let mut after_paths = text.shape().split(&spelt).skip(1);
            after_paths
                .any(|rest| role.identifiers.iter().any(|name| rest.starts_with(name.shape())))
        };
        let without_path = |text: &Text| {
            role.identifiers
                .iter()
                .any(|name| text.shape().contains(&format!(":role/{}", name.shape())))
        };
        self.texts.iter().any(|text| text.holes().iter().any(is_its_arn) || is_spelt(text))
            && !self.texts.iter().any(without_path)
    }
}

const AWS_AUTH_WORDS: [&str; 2] = ["aws-auth", "iamidentitymapping"];
const ENTRY_WORDS: [&str; 1] = ["access-entr"];

/// An ARN that can be compared with another. Two holes that may hide any text only look alike.
fn comparable(arn: &Value) -> Option<Text> {
    if arn.gap().is_some_and(|hole| hole.swallows_text) { None } else { arn.text() }
}

pub fn read_entries(inventory: &mut Inventory<'_>) -> Vec<AccessEntry> {
    let mut entries = Vec::new();
    for id in inventory.all(ResourceType::AccessEntry) {
        let arn = inventory.attribute(id, "principal_arn");
        let kind = inventory.attribute(id, "type");
        entries.push(AccessEntry {
            place: inventory.place(id),
            cluster: cluster::of_resource(inventory, id),
            cluster_name: inventory.attribute(id, "cluster_name").text(),
            principals: Principals::of(inventory, &arn),
            principal_arn: comparable(&arn),
            principal_site: arn.span,
            kind: kind.string().or("STANDARD".to_owned()),
            kind_site: kind.span,
        });
    }
    entries
}

pub fn read_associations(inventory: &mut Inventory<'_>) -> Vec<PolicyAssociation> {
    let ids = inventory.all(ResourceType::AccessPolicyAssociation);
    let read = |id| PolicyAssociation {
        cluster_name: inventory.attribute(id, "cluster_name").text(),
        principal_arn: comparable(&inventory.attribute(id, "principal_arn")),
        place: inventory.place(id),
    };
    ids.into_iter().map(read).collect()
}

pub fn read_aws_auth(inventory: &mut Inventory<'_>, aws: &Aws) -> Vec<AwsAuth> {
    let mut writers = Vec::new();
    for kind in [ResourceType::ConfigMap, ResourceType::ConfigMapPatch] {
        for id in inventory.all(kind) {
            writers.extend(config_map(inventory, id, kind));
        }
    }
    // EKS maps the role of a managed group, and the rest is costly to evaluate.
    let managed = aws.groups.iter().filter(|group| group.is_managed());
    let mapped: BTreeSet<RoleId> =
        managed.filter_map(|group| group.role.known().copied()).collect();
    if mapped.len() < aws.roles.len() {
        for kind in INSTALLERS.into_iter().chain([ResourceType::Unread]) {
            for id in inventory.all(kind) {
                writers.extend(other_writer(inventory, id, kind));
            }
        }
    }
    writers
}

fn config_map(
    inventory: &mut Inventory<'_>,
    id: ResourceId,
    kind: ResourceType,
) -> Option<AwsAuth> {
    let name = inventory.attribute(id, "metadata").first_at("name");
    let is_aws_auth = name.as_str() == Some("aws-auth");
    if !is_aws_auth && name.gap().is_none() {
        return None;
    }
    let data = inventory.attribute(id, "data");
    let mut mapped = Principals::of(inventory, &data);
    // A value that is not given could be all of `mapRoles`.
    mapped.unknown = mapped.unknown.or(data.find_unknown(|hole| hole.kind != HoleKind::Computed));
    let mut texts = Vec::new();
    data.visit(&mut |part| texts.extend(part.text()));
    Some(AwsAuth {
        texts,
        place: inventory.place(id),
        creates: is_aws_auth && kind == ResourceType::ConfigMap,
        may_make_entries: false,
        mapped,
    })
}

fn other_writer(
    inventory: &mut Inventory<'_>,
    id: ResourceId,
    kind: ResourceType,
) -> Option<AwsAuth> {
    let arguments = inventory.arguments(id);
    let words = declared_words(inventory, id) + &words_in(&arguments);
    let handed = Principals::of(inventory, &arguments).roles;
    let place = inventory.place(id);
    let reason = format!("{} may let it in, and is not read", inventory.name(id));
    let unknown = Unknown::new(reason, place.span.clone());
    let names_entries = mentions(&words, &ENTRY_WORDS);
    let is_unread = kind == ResourceType::Unread;
    let mapped = if names_entries || mentions(&words, &AWS_AUTH_WORDS) {
        Principals { unknown: Some(unknown), ..Principals::default() }
    } else if is_unread && !handed.is_empty() {
        Principals { roles: Vec::new(), unknown: Some(unknown), only_among: Some(handed) }
    } else {
        return None;
    };
    let may_make_entries = is_unread || names_entries;
    Some(AwsAuth { place, creates: false, may_make_entries, mapped, texts: Vec::new() })
}
