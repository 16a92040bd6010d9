//! The tags of subnets and security groups, by which Karpenter finds them.

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Hole, ResourceType, Span, Text, Unknown};

use super::Network;
use super::security_group::SecurityGroupId;
use super::subnet::SubnetId;
use crate::inventory::Inventory;
use crate::link::Answer;

#[derive(Clone, Default)]
pub struct Tags {
    pub pairs: Vec<(Text, Text)>,
    /// Set if it may have any others.
    pub more: Option<Unknown>,
}

/// Whether a text of a tag is what a selector asks for, in which `*` and `?` stand for any text.
fn fits(own: &Text, wanted: &Text) -> Answer {
    if wanted.known() == Some("*") || own.is_same_as(wanted) {
        return Answer::Yes;
    }
    // Only what comes before the first hole or wildcard can rule a match out.
    let start = |text: &Text| {
        let known = text.shape().split(['*', '?', willjoin_model::HOLE]).next().unwrap_or_default();
        (known.to_owned(), known.len() < text.shape().len())
    };
    let ((own_start, own_is_open), (wanted_start, wanted_is_open)) = (start(own), start(wanted));
    let may_fit = (own_is_open && wanted_start.starts_with(&own_start))
        || (wanted_is_open && own_start.starts_with(&wanted_start));
    if !may_fit {
        return Answer::No;
    }
    let hole = own.holes().into_iter().chain(wanted.holes()).next();
    let reason =
        hole.map_or("a selector has a wildcard".to_owned(), |hole| hole.reason.to_string());
    Answer::Unknown(Unknown::beyond_files(reason))
}

impl Inventory<'_> {
    pub(super) fn tags_of(&mut self, id: ResourceId) -> Tags {
        // Only a plan has those of the provider too.
        let tags = self.attribute(id, "tags_all");
        let tags = if tags.entries().is_empty() { self.attribute(id, "tags") } else { tags };
        let pair = |(key, value): &(Text, Value)| Some((key.clone(), value.text()?));
        let more = tags.gap().and_then(|_| tags.doubt());
        Tags { pairs: tags.entries().iter().filter_map(pair).collect(), more }
    }
}

impl Tags {
    pub fn add_any_value_for(&mut self, key: &str) {
        let value = Text::hole(Hole::input(key, format!("AWS makes up the tag `{key}`")));
        self.pairs.push((Text::new(key), value));
    }

    pub fn have(&self, key: &Text, value: &Text) -> Answer {
        let by_pair =
            self.pairs.iter().map(|(own_key, own)| fits(own_key, key).and(fits(own, value)));
        Answer::any(by_pair).or(self.more.clone().map_or(Answer::No, Answer::Unknown))
    }

    /// Where it is given this key, whatever the value.
    pub fn site_of(&self, key: &Text) -> Option<Span> {
        let (key, value) = self.pairs.iter().find(|(own, _)| own.is_same_as(key))?;
        key.span().or_else(|| value.span())
    }
}

/// Adds the tags that a resource of their own gives. One that names no resource is a provider's, for all.
pub fn add_separate(inventory: &mut Inventory<'_>, network: &mut Network) {
    for id in inventory.all(ResourceType::Tag) {
        let [owner, key, value] =
            ["resource_id", "key", "value"].map(|name| inventory.attribute(id, name));
        let (Some(key), Some(value)) = (key.text(), value.text()) else { continue };
        let subnet = inventory.view_link(&owner, ResourceType::Subnet, SubnetId);
        let group = inventory.security_group_at(id, "resource_id");
        let is_for_any = owner.is_absent() || (subnet.doubt.is_some() && group.doubt.is_some());
        let (mut subnets, mut groups) = (subnet.candidates, group.candidates);
        if is_for_any {
            subnets = (0..network.subnets.len()).map(SubnetId).collect();
            groups = (0..network.security_groups.len()).map(SecurityGroupId).collect();
        }
        // Where its owner is in doubt, a hole after the value keeps a match from being certain.
        let is_certain = !is_for_any && subnets.len() + groups.len() == 1;
        let doubt = Text::hole(Hole::input("tag", "a tag may be for another resource"));
        let pair = (key, if is_certain { value } else { willjoin_model::text![value, doubt] });
        subnets.iter().for_each(|id| network.subnets[id.0].tags.pairs.push(pair.clone()));
        groups.iter().for_each(|id| network.security_groups[id.0].tags.pairs.push(pair.clone()));
    }
}
