//! Reading, writing and listing what a value holds.

use std::sync::Arc;

use willjoin_model::{Hole, HoleKind, Text};

use super::{Cell, Datum, Is, Language, Machine, Shape, unsure};

/// Set if a collection may have other members, or lack some of those that it shows.
pub type Gap = Option<Arc<Hole>>;

/// What the key of an entry starts with, if it stands for one of Python's keys that are no strings.
pub const ODD_KEY: char = '\0';

/// Names past this length say no more about where a value comes from.
const LONGEST_NAME: usize = 120;

/// A part of something unknown.
pub fn part_of(whole: &Hole, key: &str) -> Hole {
    let name = if whole.name.len() > LONGEST_NAME {
        whole.name.clone()
    } else {
        format!("{}.{key}", whole.name)
    };
    let filled = whole.kind == HoleKind::Computed
        && ["id", "arn", "name", "endpoint", "urn", "value", "imageId", "image_id"].contains(&key);
    // A name that stays the same cannot tell one part from another.
    let recipe = if name == whole.name { whole.recipe.with(key) } else { whole.recipe };
    Hole { name, filled, recipe, ..whole.part() }
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    /// What an unknown key picks. If the object holds only strings, it is one of them.
    pub fn any_entry(&mut self, owner: &Datum, key: &Datum) -> Datum {
        let unknown = self.derived("[]", &[key.clone(), owner.clone()]);
        let object = owner.as_object().map(|id| &self.objects[id.0]);
        let Some(object) = object.filter(|it| matches!(it.shape, Shape::Plain) && it.gap.is_none())
        else {
            return unknown;
        };
        let values = object.entries.iter().take(Hole::MOST_CHOICES + 1);
        let texts: Option<Vec<&Text>> = values
            .map(|(_, value)| if let Is::String(text) = &value.is { Some(text) } else { None })
            .collect();
        match (&unknown.is, texts) {
            (Is::Unknown(hole), Some(texts)) => {
                Hole { choices: Hole::choices_of(&texts), ..Hole::clone(hole) }.into()
            }
            _ => unknown,
        }
    }

    pub fn set(&mut self, owner: &Datum, key: &Datum, value: Datum) {
        let Some(id) = owner.as_object() else { return };
        let (name, count) = (self.text(key), self.objects[id.0].items.len());
        match (self.is_array(owner), key.as_index().and_then(|index| usize::try_from(index).ok())) {
            (true, Some(index)) if index == count => self.write(Cell::Items(id), value),
            (true, Some(index)) if index < count => {
                self.note_change(&Cell::Items(id), Datum::default());
                self.objects[id.0].items[index] = value;
            }
            (true, _) => {
                self.write(Cell::Items(id), value);
                self.objects[id.0].gap = Some(unsure(&key.cause()));
            }
            (false, _) => {
                // A key that is wholly unknown could be any other.
                if name.pieces().next().is_some_and(|piece| !piece.is_known())
                    && name.pieces().count() == 1
                {
                    self.forget(owner, &key.cause());
                }
                self.write(Cell::Entry(id, name), value);
            }
        }
    }

    pub fn delete(&mut self, owner: &Datum, key: &Datum) {
        match (owner.as_object(), key.as_str()) {
            (Some(id), Some(name)) => {
                self.write(Cell::Entry(id, Text::new(name)), Datum::default());
                self.objects[id.0].entries.retain(|(other, _)| other.shape() != name);
            }
            _ => self.forget(owner, &key.cause()),
        }
    }

    /// `None` if that is unknown.
    pub fn has_key(&mut self, owner: &Datum, key: &Datum) -> Option<bool> {
        let (id, name) = (owner.as_object()?, Text::new(key.as_str()?));
        let found = self.own_entry(id, &name);
        let object = &self.objects[id.0];
        let is_exact = matches!(object.shape, Shape::Plain | Shape::Map)
            && object.gap.is_none()
            && object.entries.iter().all(|(key, _)| key.known().is_some());
        found.map_or(is_exact.then_some(false), |value| value.is_nullish().map(|_| true))
    }

    /// What iterating gives. With a hole, the items may not all be there, or may each stand for several.
    pub fn items_of(&mut self, value: &Datum) -> (Vec<Datum>, Option<Arc<Hole>>) {
        let Some(object) = self.object(value).filter(|object| {
            matches!(object.shape, Shape::Array | Shape::Tuple | Shape::Set | Shape::Map)
        }) else {
            let cause = value
                .hole()
                .unwrap_or_else(|| self.derived("iteration", std::slice::from_ref(value)).cause());
            return (
                vec![Datum { site: value.site.clone(), ..part_of(&cause, "*").into() }],
                Some(unsure(&cause)),
            );
        };
        let (mut items, entries, gap) =
            (object.items.clone(), object.entries.clone(), object.gap.clone());
        items.extend(
            entries.into_iter().map(|(key, value)| self.array(vec![key.into(), value], None)),
        );
        self.spend(items.len());
        (items, gap)
    }

    /// As `Object.entries`. With a hole, the last entry stands for any number of them.
    pub fn entries_of(&mut self, value: &Datum) -> (Vec<(Text, Datum)>, Option<Arc<Hole>>) {
        let is_data = self.resource_of(value).is_none();
        let (mut entries, gap) = match self.object(value).filter(|_| is_data) {
            Some(object) => {
                let items = object
                    .items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| (Text::new(&index.to_string()), item.clone()));
                (items.chain(object.entries.iter().cloned()).collect(), object.gap.clone())
            }
            None if matches!(value.is, Is::Undefined | Is::Null | Is::Bool(_) | Is::Number(_))
                || value.as_str() == Some("") =>
            {
                (Vec::new(), None)
            }
            None => (
                Vec::new(),
                Some(value.hole().unwrap_or_else(|| {
                    self.derived("entries", std::slice::from_ref(value)).cause()
                })),
            ),
        };
        // JavaScript lists the keys that are whole numbers first.
        let index = |key: &Text| {
            key.shape().parse::<u32>().ok().filter(|index| index.to_string() == key.shape())
        };
        if !L::DIALECT.is_python() && entries.iter().any(|(key, _)| index(key).is_some()) {
            entries.sort_by_key(|(key, _)| index(key).map_or(u64::MAX, u64::from));
        }
        if let Some(gap) =
            gap.as_ref().filter(|_| entries.iter().all(|(key, _)| key.known().is_some()))
        {
            entries.push((Text::hole(part_of(gap, "key")), part_of(gap, "*").into()));
        }
        self.spend(entries.len());
        (entries, gap.map(|gap| unsure(&gap)))
    }

    /// One list of the items of those values that are lists, and of the other values.
    pub fn flattened(&mut self, values: Vec<Datum>, mut gap: Gap) -> Datum {
        let mut items = Vec::new();
        for value in values {
            let (inner, more) = match self.is_array(&value) {
                true => self.items_of(&value),
                false => (vec![value.clone()], value.hole().map(|hole| unsure(&hole))),
            };
            self.affords(items.len().min(1) * inner.len() * 16).then(|| items.extend(inner));
            gap = gap.or(more);
        }
        self.array(items, gap)
    }

    pub fn copy_entries(&mut self, into: &Datum, from: &Datum) {
        let (entries, gap) = self.entries_of(from);
        gap.iter().for_each(|cause| self.forget(into, cause));
        if let (Some(id), Some(cause)) =
            (into.as_object(), self.object(from).and_then(|it| it.unsure_keys.clone()))
        {
            self.objects[id.0].unsure_keys = Some(cause);
        }
        for (key, value) in
            entries.into_iter().filter(|(key, _)| gap.is_none() || key.known().is_some())
        {
            self.set(into, &key.into(), value);
        }
    }
}
