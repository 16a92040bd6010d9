//! A front end's resources, with the means to find the one that a value names.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use foldhash::HashMap;
use willjoin_model::resource::{ResourceId, Resources, Value};
use willjoin_model::{Fact, ResourceType, Text, Unknown};

pub struct Inventory<'r> {
    resources: &'r mut (dyn Resources + 'r),
    listings: HashMap<ResourceType, Rc<Listing>>,
    names: HashMap<ResourceType, Rc<Names>>,
    arguments: HashMap<ResourceId, Value>,
    /// Whether each group gets its arguments.
    pub is_for_diff: bool,
}

/// The resources of one type. A view's id is its resource's position here.
struct Listing {
    ids: Vec<ResourceId>,
    positions: HashMap<ResourceId, usize>,
}

/// The identifiers of the resources of one type.
#[derive(Default)]
struct Names {
    /// By the first word of the identifier's last part, so that a role's name and its ARN lie together.
    by_word: HashMap<String, Vec<(ResourceId, Text)>>,
    of_resource: HashMap<ResourceId, Vec<Text>>,
}

fn is_in_name(letter: char) -> bool {
    matches!(letter, '-' | '_') || letter.is_alphanumeric()
}

fn first_word(text: &str) -> &str {
    text.split(|letter| !is_in_name(letter)).next().unwrap_or(text)
}

/// Whether `text` holds an ARN that ends with `name`.
fn holds_arn_of(text: &str, name: &str) -> bool {
    let mut ends = text.match_indices(name).filter(|(at, _)| text[..*at].ends_with('/'));
    ends.any(|(at, _)| !text[at + name.len()..].starts_with(is_in_name))
}

impl<'r> Inventory<'r> {
    pub fn new(resources: &'r mut dyn Resources) -> Self {
        Self {
            resources,
            listings: HashMap::default(),
            names: HashMap::default(),
            arguments: HashMap::default(),
            is_for_diff: false,
        }
    }

    fn listing(&mut self, kind: ResourceType) -> Rc<Listing> {
        let list = || {
            let ids = self.resources.of_type(kind);
            let positions = ids.iter().copied().zip(0..).collect();
            Rc::new(Listing { ids, positions })
        };
        self.listings.entry(kind).or_insert_with(list).clone()
    }

    pub fn all(&mut self, kind: ResourceType) -> Vec<ResourceId> {
        self.listing(kind).ids.clone()
    }

    pub fn count(&mut self, kind: ResourceType) -> usize {
        self.listing(kind).ids.len()
    }

    pub fn is_without(&mut self, kind: ResourceType) -> bool {
        self.listing(kind).ids.is_empty()
    }

    pub fn position(&mut self, kind: ResourceType, id: ResourceId) -> Option<usize> {
        self.listing(kind).positions.get(&id).copied()
    }

    /// All that a resource is given. Several views ask it of each module that is not read.
    pub fn arguments(&mut self, id: ResourceId) -> Value {
        self.arguments.entry(id).or_insert_with(|| self.resources.arguments(id)).clone()
    }

    /// The resources of a type that went into a value.
    pub fn sources(&mut self, value: &Value, kind: ResourceType) -> Vec<ResourceId> {
        let listing = self.listing(kind);
        value.sources().into_iter().filter(|id| listing.positions.contains_key(id)).collect()
    }

    fn names(&mut self, kind: ResourceType) -> Rc<Names> {
        if let Some(names) = self.names.get(&kind) {
            return names.clone();
        }
        let mut names = Names::default();
        for id in self.all(kind) {
            let mut identifiers = self.resources.identifiers(id);
            identifiers.retain(|identifier| !identifier.is_empty());
            for identifier in &identifiers {
                let last_part = identifier.shape().rsplit('/').next().unwrap_or_default();
                let alike = names.by_word.entry(first_word(last_part).to_owned()).or_default();
                alike.push((id, identifier.clone()));
            }
            names.of_resource.insert(id, identifiers);
        }
        self.names.entry(kind).or_insert(Rc::new(names)).clone()
    }

    /// The resources of a type that a value comes from, or spells the name, id or ARN of.
    pub fn named_by(&mut self, value: &Value, kind: ResourceType) -> Vec<ResourceId> {
        let mut found = self.sources(value, kind);
        let Some(text) = value.text() else { return found };
        if !found.is_empty() && value.gap().is_some() {
            return found;
        }
        let names = self.names(kind);
        let is_spelt = |identifier: &Text| {
            identifier.is_same_as(&text) || holds_arn_of(text.shape(), identifier.shape())
        };
        // A known name that is only made from another resource's is not that resource.
        if text.known().is_some() {
            found.retain(|id| {
                let identifiers = &names.of_resource[id];
                identifiers.is_empty() || identifiers.iter().any(is_spelt)
            });
        }
        // Of several with one name, the one that the value comes from is meant.
        let taken: Vec<&Text> = found.iter().flat_map(|id| &names.of_resource[id]).collect();
        let alike = text.shape().split('/').filter_map(|part| names.by_word.get(first_word(part)));
        for (id, identifier) in alike.flatten() {
            if is_spelt(identifier) && !taken.iter().any(|own| own.is_same_as(identifier)) {
                found.push(*id);
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// The one resource that `references` all point at. It is absent if it is none of those created here.
    pub fn find(&mut self, references: &[Value], kinds: &[ResourceType]) -> Fact<ResourceId> {
        let mut found = Vec::new();
        for kind in kinds {
            for reference in references {
                found.extend(self.named_by(reference, *kind));
            }
        }
        found.sort();
        found.dedup();
        let has_candidates = kinds.iter().any(|kind| !self.is_without(*kind));
        match (&found[..], references.iter().find_map(Value::why_opaque)) {
            ([only], _) => Fact::Known(*only),
            ([], Some(unknown)) if has_candidates => Fact::Unknown(unknown),
            ([], _) => Fact::Absent,
            _ => {
                let span = references.first().and_then(|reference| reference.span.clone());
                Fact::Unknown(Unknown::new("several resources could be meant", span))
            }
        }
    }
}

impl<'r> Deref for Inventory<'r> {
    type Target = dyn Resources + 'r;

    fn deref(&self) -> &Self::Target {
        self.resources
    }
}

impl DerefMut for Inventory<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.resources
    }
}
