//! What a resource is given, as plain data that remembers where it comes from.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Fact, ResourceId, Unknown};
use crate::{Hole, HoleKind, Span, Text};

#[derive(Clone, Default)]
pub struct Value {
    pub kind: Kind,
    pub span: Option<Span>,
    /// The resources whose attributes went into it, be they known or not.
    pub from: Vec<ResourceId>,
    pub wrapper: Option<Wrapper>,
}

/// What a program holds a value in until it is ready.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Output,
    Promise,
}

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Absent,
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    /// With a hole if it may have other items, or lack some of these.
    List(Rc<[Value]>, Option<Arc<Hole>>),
    /// With a hole if it may have other keys.
    Map(Rc<[(Text, Value)]>, Option<Arc<Hole>>),
    Resource(ResourceId),
    /// Something that is not data, by what to call it: "a function".
    Opaque(Rc<str>),
    Unknown(Arc<Hole>),
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Kind::String(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::new(text).into()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Kind::Bool(flag).into()
    }
}

impl From<u16> for Value {
    fn from(number: u16) -> Self {
        Kind::Number(number.into()).into()
    }
}

impl Value {
    pub fn unknown(hole: Hole) -> Self {
        Kind::Unknown(Arc::new(hole)).into()
    }

    pub fn list(items: Vec<Value>) -> Self {
        Kind::List(items.into(), None).into()
    }

    pub fn map(entries: Vec<(&str, Value)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (Text::new(key), value));
        Kind::Map(entries.collect(), None).into()
    }

    pub fn at(self, span: Option<Span>) -> Self {
        Self { span: span.or(self.span), ..self }
    }

    /// What lies at a dotted path.
    pub fn get(&self, path: &str) -> Value {
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        let found = self.entry(key);
        if rest.is_empty() { found } else { found.get(rest) }
    }

    /// Every value at a dotted path that may lead through lists, as nested blocks are.
    pub fn all_at(&self, path: &str) -> Vec<Value> {
        let mut found = vec![self.clone()];
        for key in path.split('.') {
            found = found.iter().flat_map(Self::items).map(|owner| owner.entry(key)).collect();
        }
        found.retain(|value| !value.is_absent());
        found
    }

    pub fn first_at(&self, path: &str) -> Value {
        self.all_at(path).into_iter().next().unwrap_or_default()
    }

    pub fn entry(&self, key: &str) -> Value {
        let written = self.entries().iter().rfind(|(name, _)| name.shape() == key);
        self.part(match (written, self.gap()) {
            (Some((_, value)), _) => value.clone(),
            (None, Some(hole)) => Self::unknown(hole.part()),
            (None, None) => return Self::default(),
        })
    }

    fn part(&self, mut part: Value) -> Value {
        part.from.extend(&self.from);
        part.span = part.span.or_else(|| self.span.clone());
        part
    }

    /// The hole that stands for this value, or for more of it.
    pub fn gap(&self) -> Option<&Arc<Hole>> {
        match &self.kind {
            Kind::Unknown(hole) | Kind::List(_, Some(hole)) | Kind::Map(_, Some(hole)) => {
                Some(hole)
            }
            _ => None,
        }
    }

    pub fn entries(&self) -> &[(Text, Value)] {
        if let Kind::Map(entries, _) = &self.kind { entries } else { &[] }
    }

    /// The items of a list, with an unknown one for any gap. Any other value is its own only item.
    pub fn items(&self) -> Vec<Value> {
        match &self.kind {
            Kind::Absent | Kind::Null => Vec::new(),
            Kind::List(items, gap) => {
                let more = gap.iter().map(|hole| Kind::Unknown(hole.clone()).into());
                items.iter().cloned().chain(more).map(|item| self.part(item)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// The same map, with these entries in place of its own.
    pub fn with(&self, changes: Vec<(&str, Value)>) -> Value {
        let is_kept = |key: &Text| changes.iter().all(|(name, _)| key.shape() != *name);
        let mut entries: Vec<_> =
            self.entries().iter().filter(|(key, _)| is_kept(key)).cloned().collect();
        entries.extend(changes.into_iter().map(|(key, value)| (Text::new(key), value)));
        Self { kind: Kind::Map(entries.into(), self.gap().cloned()), ..self.clone() }
    }

    /// Whether it is other than null, false, zero or an empty string. `None` if that is unknown.
    pub fn truth(&self) -> Option<bool> {
        match &self.kind {
            Kind::Absent | Kind::Null => Some(false),
            Kind::Bool(flag) => Some(*flag),
            Kind::Number(number) => Some(*number != 0.0 && !number.is_nan()),
            Kind::String(text) if text.is_empty() => Some(false),
            Kind::String(text) => text.is_filled().then_some(true),
            Kind::Unknown(hole) => hole.filled.then_some(true),
            _ => Some(true),
        }
    }

    pub fn is_on(&self) -> bool {
        self.truth() == Some(true)
    }

    pub fn is_off(&self) -> bool {
        self.truth() == Some(false)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.kind, Kind::Absent | Kind::Null)
    }

    /// Certain to be there, be it only as `false`.
    pub fn is_defined(&self) -> bool {
        !self.is_absent() && (self.is_on() || !matches!(self.kind, Kind::Unknown(_)))
    }

    pub fn or(self, other: Value) -> Value {
        if self.is_absent() { other } else { self }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { text.known() } else { None }
    }

    /// A scalar as text, and anything unknown as a hole.
    pub fn text(&self) -> Option<Text> {
        let text = match &self.kind {
            Kind::String(text) => text.clone(),
            Kind::Bool(flag) => Text::new(&flag.to_string()),
            Kind::Number(number) => Text::new(&number.to_string()),
            Kind::Unknown(hole) => Text::hole(hole.clone()),
            _ => return None,
        };
        Some(self.span.as_ref().map_or(text.clone(), |span| text.or_origin(span)))
    }

    /// Calls `visit` on this value and on each one inside it.
    pub fn visit(&self, visit: &mut dyn FnMut(&Value)) {
        visit(self);
        match &self.kind {
            Kind::List(items, _) => items.iter().for_each(|item| item.visit(visit)),
            Kind::Map(entries, _) => entries.iter().for_each(|(_, value)| value.visit(visit)),
            _ => {}
        }
    }

    /// Every resource that it holds or is made from.
    pub fn sources(&self) -> Vec<ResourceId> {
        let mut found = Vec::new();
        self.visit(&mut |value| {
            found.extend(&value.from);
            if let Kind::Resource(id) = value.kind {
                found.push(id);
            }
        });
        let mut seen = HashSet::default();
        found.retain(|id| seen.insert(*id));
        found
    }

    /// The first hole in it, at any depth, that `is_wanted` takes.
    pub fn find_unknown(&self, is_wanted: fn(&Hole) -> bool) -> Option<Unknown> {
        let mut found = None;
        self.visit(&mut |value| {
            let mut holes: Vec<Arc<Hole>> = value.gap().cloned().into_iter().collect();
            if let Kind::String(text) = &value.kind {
                holes = text.holes();
            }
            if let (None, Some(hole)) = (&found, holes.iter().find(|hole| is_wanted(hole))) {
                found = Some(Unknown::of_hole(hole, value.span.clone().or(self.span.clone())));
            }
        });
        found
    }

    pub fn why_unknown(&self) -> Option<Unknown> {
        self.find_unknown(|_| true)
    }

    /// As `why_unknown`. What only an apply or a lookup can tell is beyond the files.
    pub fn doubt(&self) -> Option<Unknown> {
        let is_left_open = |hole: &Hole| !hole.is_picked_from_sources && hole.sources.is_empty();
        let is_beyond_files = self.find_unknown(is_left_open).is_none();
        self.why_unknown().map(|unknown| Unknown { is_beyond_files, ..unknown })
    }

    /// Set if code that could not be followed had a hand in it, so that it could be anything.
    pub fn why_opaque(&self) -> Option<Unknown> {
        self.find_unknown(|hole| hole.kind == HoleKind::Derived)
    }

    /// Set if it may have more items or keys than it shows.
    pub fn why_incomplete(&self) -> Option<Unknown> {
        self.gap().map(|hole| Unknown::new(&*hole.reason, self.span.clone()))
    }

    /// Only the sources that are its own, and not those of what it holds.
    pub fn without_contents(&self) -> Self {
        let kind =
            if let Kind::Resource(id) = self.kind { Kind::Resource(id) } else { Kind::Absent };
        Self { from: self.from.clone(), ..kind.into() }
    }

    pub fn string(&self) -> Fact<String> {
        match (self.why_unknown(), self.text()) {
            (Some(unknown), _) => Fact::Unknown(unknown),
            (None, Some(text)) => Fact::Known(text.shape().to_owned()),
            (None, None) => Fact::Absent,
        }
    }

    pub fn flag(&self) -> Fact<bool> {
        self.string().map(|text| text != "false")
    }

    pub fn integer(&self) -> Fact<i64> {
        self.string().and_then(|text| text.parse().map_or(Fact::Absent, Fact::Known))
    }

    /// The strings of which it is certain to be one. Empty if it could be any.
    pub fn choices(&self) -> Vec<Text> {
        let Some(text) = self.text() else { return Vec::new() };
        match &text.holes()[..] {
            [] => vec![text],
            [hole] if text.pieces().count() == 1 => {
                hole.choices.iter().map(|choice| Text::new(choice)).collect()
            }
            _ => Vec::new(),
        }
    }
}
