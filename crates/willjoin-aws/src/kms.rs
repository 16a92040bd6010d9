//! `aws_kms_key`, and whether Auto Scaling may use it for a node's volumes.

use std::collections::BTreeSet;

use willjoin_model::resource::ResourceId;
use willjoin_model::{Fact, HOLE, ResourceType, Span, Unknown};

use crate::eks::group::Group;
use crate::iam::document::{Statement, statements};
use crate::inventory::Inventory;
use crate::link::Answer;
use crate::network::Named;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyId(pub(crate) usize);

pub struct Key {
    pub id: KeyId,
    pub named: Named,
    pub policy_site: Option<Span>,
    pub serves_autoscaling: Answer,
}

/// Only those that a group's volumes use.
pub fn read(inventory: &mut Inventory<'_>, groups: &[Group]) -> Vec<Key> {
    let volumes = groups.iter().flat_map(|group| &group.instances.volumes);
    let used: BTreeSet<KeyId> = volumes.filter_map(|volume| volume.key.only()).collect();
    let ids = if used.is_empty() { Vec::new() } else { inventory.all(ResourceType::Key) };
    used.into_iter().map(|id| read_key(inventory, ids[id.0], id)).collect()
}

fn read_key(inventory: &mut Inventory<'_>, resource: ResourceId, id: KeyId) -> Key {
    let mut policy = inventory.attribute(resource, "policy");
    let mut by_others = Answer::No;
    for separate in inventory.all(ResourceType::KeyPolicy) {
        match inventory.linked(separate, "key_id", ResourceType::Key, KeyId).is(id) {
            Answer::Yes => policy = inventory.attribute(separate, "policy"),
            other => by_others = by_others.or(other),
        }
    }
    for grant in inventory.all(ResourceType::KeyGrant) {
        let grantee = inventory.attribute(grant, "grantee_principal");
        let may_be_autoscaling = grantee.text().is_some_and(|text| {
            let name = text.shape().to_lowercase();
            name.contains("autoscaling") || name.ends_with(HOLE)
        });
        let is_for_key = inventory.linked(grant, "key_id", ResourceType::Key, KeyId).is(id);
        by_others = by_others.or(is_for_key.and(may_be_autoscaling.into()));
    }
    for unread in inventory.all(ResourceType::Unread) {
        if inventory.arguments(unread).sources().contains(&resource) {
            let reason = format!("{} is given the key, and is not read", inventory.name(unread));
            by_others = by_others.or(Answer::Unknown(Unknown::beyond_files(reason)));
        }
    }
    let by_policy = match statements(inventory, &policy) {
        Fact::Known(all) => Answer::any(all.iter().map(lets_autoscaling_grant)),
        // The default policy names only the account, which gives a service-linked role nothing.
        Fact::Absent => Answer::No,
        Fact::Unknown(unknown) => Answer::Unknown(unknown),
    };
    let named = inventory.named(resource);
    Key { id, named, policy_site: policy.span, serves_autoscaling: by_policy.or(by_others) }
}

/// EC2 attaches a volume through a grant, which Auto Scaling makes.
fn lets_autoscaling_grant(statement: &Statement) -> Answer {
    let is_named = statement
        .principals
        .iter()
        .any(|it| it == "*" || it.contains("awsserviceroleforautoscaling"));
    let by_hole = statement.doubt.clone().map_or(Answer::No, Answer::Unknown);
    Answer::from(is_named).or(by_hole).and(statement.may_allow("kms:creategrant").into())
}
