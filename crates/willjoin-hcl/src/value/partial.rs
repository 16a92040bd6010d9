//! What is known of a collection that is unknown as a whole.

use std::sync::Arc;

use willjoin_model::{Hole, Text};

use super::{Entries, Kind, Type, Value};

impl Value {
    pub fn with_known_part(self, part: Value) -> Self {
        if !self.is_unknown()
            || self.sensitive
            || part.sensitive
            || part.children().next().is_none()
        {
            return self;
        }
        Self { known_part: Some(Arc::new(part)), ..self }
    }

    /// The value itself, unless it is unknown.
    pub fn known_part(&self) -> Option<&Value> {
        if self.is_unknown() { self.known_part.as_deref() } else { Some(self) }
    }

    pub fn known_entry(&self, key: &str) -> Option<&Value> {
        self.known_part()?.entries()?.get(key)
    }

    /// As [`pairs`](Self::pairs), of the known part. An item's position is unknown.
    pub fn known_pairs(&self) -> Vec<(Value, Value)> {
        let Some(part) = self.known_part() else { return Vec::new() };
        let Some(items) = part.items() else { return part.pairs().unwrap_or_default() };
        let position = Self::derived(Type::Any, "index", [self]);
        items.iter().map(|item| (position.clone(), item.clone())).collect()
    }

    /// The known part, as the elements of a collection of type `to`. It is empty if they are
    /// objects, whose optional attributes only their declaration can fill in.
    pub(super) fn known_part_as(&self, to: &Type) -> Value {
        let converted = match (self.known_part(), to) {
            (Some(part), Type::Map(element) | Type::List(element))
                if element.is_primitive() || **element == Type::Any =>
            {
                part.convert(to).ok()
            }
            (Some(part), Type::List(element)) if matches!(**element, Type::Map(_)) => {
                part.convert(to).ok()
            }
            _ => None,
        };
        converted.unwrap_or_else(Self::null)
    }

    /// `self`, an unknown value, as one of some others.
    pub fn among<'v>(self, options: impl Iterator<Item = &'v Value>) -> Value {
        let texts: Option<Vec<&Text>> =
            options.take(Hole::MOST_CHOICES + 1).map(Self::as_text).collect();
        let choices = texts.map(|texts| Hole::choices_of(&texts)).unwrap_or_default();
        match &self.kind {
            Kind::Unknown(ty, hole) if !choices.is_empty() => {
                let hole = Hole { choices, ..Hole::clone(hole) };
                self.with_kind(Kind::Unknown(ty.clone(), hole.into()))
            }
            _ => self,
        }
    }

    /// An entry whose key is certain, and whose value `others` may replace.
    fn replaceable_by(&self, others: &Value) -> Value {
        self.with_kind(Self::derived(Type::Any, "merge", [others, self]).kind)
    }

    /// What `merge` is certain to give. An unknown map may replace the values before it, but not their keys.
    pub fn known_part_of_merge(maps: &[Value]) -> Value {
        let mut merged = Entries::new();
        for map in maps {
            if map.sensitive {
                return Self::null();
            }
            if map.entries().is_none() && !map.is_null() {
                merged.values_mut().for_each(|value| *value = value.replaceable_by(map));
            }
            merged.extend(map.known_part().and_then(Self::entries).cloned().unwrap_or_default());
        }
        Self::object(merged)
    }

    pub fn known_part_of_concat(lists: &[Value]) -> Value {
        let items = lists.iter().filter_map(|list| list.known_part()?.items());
        Self::tuple(items.flatten().cloned().collect())
    }

    /// The keys that both results of a conditional have.
    pub fn known_part_of_either(decider: &Value, one: &Value, other: &Value) -> Value {
        let mut shared = Entries::new();
        for (key, value) in one.known_part().and_then(Self::entries).into_iter().flatten() {
            let Some(theirs) =
                other.known_entry(key).filter(|_| !one.sensitive && !other.sensitive)
            else {
                continue;
            };
            let entry = if theirs.equals(value) == Some(true) {
                value.clone()
            } else {
                let unknown = Self::derived(Type::Any, "if", [decider, value, theirs]);
                value.with_kind(unknown.kind).among([value, theirs].into_iter())
            };
            shared.insert(key.clone(), entry);
        }
        Self::object(shared)
    }
}
