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

    /// An element of this collection, by a key that is unknown.
    pub fn any_element(&self, unknown: Value) -> Value {
        let texts: Option<Vec<&Text>> =
            self.children().take(Hole::MOST_CHOICES + 1).map(Self::as_text).collect();
        let choices = texts.map(|texts| Hole::choices_of(&texts)).unwrap_or_default();
        match &unknown.kind {
            Kind::Unknown(ty, hole) if !choices.is_empty() => unknown
                .with_kind(Kind::Unknown(ty.clone(), Hole { choices, ..Hole::clone(hole) }.into())),
            _ => unknown,
        }
    }

    /// What `merge` is certain to give: the entries that no later, unknown map can replace.
    pub fn known_part_of_merge(maps: &[Value]) -> Value {
        let mut merged = Entries::new();
        for map in maps {
            if (map.entries().is_none() && !map.is_null()) || map.sensitive {
                merged.clear();
            }
            if let (Some(entries), false) =
                (map.known_part().and_then(Self::entries), map.sensitive)
            {
                merged.extend(entries.clone());
            }
        }
        Self::object(merged)
    }

    pub fn known_part_of_concat(lists: &[Value]) -> Value {
        let items = lists.iter().filter_map(|list| list.known_part()?.items());
        Self::tuple(items.flatten().cloned().collect())
    }

    /// The entries that both results of a conditional have alike.
    pub fn known_part_of_either(one: &Value, other: &Value) -> Value {
        let mut shared = one.known_part().and_then(Self::entries).cloned().unwrap_or_default();
        shared.retain(|key, value| {
            other.known_entry(key).is_some_and(|theirs| theirs.equals(value) == Some(true))
        });
        Self::object(shared)
    }
}
