//! A resource's inputs and options as plain data, wherever they were learnt from.

use std::rc::Rc;
use std::sync::Arc;

use willjoin_boot::tree;
use willjoin_model::yaml::Dialect;
use willjoin_model::{Hole, HoleKind, Span, Text};

use crate::stack::ResourceId;

#[derive(Clone, Default)]
pub struct Value {
    pub kind: Kind,
    pub span: Option<Span>,
    /// The resources whose outputs went into it.
    pub from: Vec<ResourceId>,
    pub wrapper: Option<Wrapper>,
}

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

    /// The first document of YAML or JSON. Text that is neither gives a hole.
    pub fn parse(text: &Text) -> Self {
        Self::try_parse(text).unwrap_or_else(|_| {
            Self::unknown(Hole::derived("parse(…)", "the text is neither JSON nor YAML"))
        })
    }

    pub fn try_parse(text: &Text) -> Result<Self, tree::SyntaxError> {
        // Aliases can make a small text stand for a huge tree.
        let mut nodes_left = text.len() * 4 + 1000;
        let text = with_whole_characters(text);
        let first = tree::Documents::new(&text, Dialect::Lenient).next().transpose()?;
        Ok(first.map(|node| Self::of_node(&node, &mut nodes_left, 0)).unwrap_or_default())
    }

    fn of_node(node: &tree::Node, nodes_left: &mut usize, depth: usize) -> Self {
        *nodes_left = nodes_left.saturating_sub(1);
        let kind = match &node.value {
            _ if *nodes_left == 0 || depth > willjoin_model::limits::NESTING => {
                Kind::Unknown(Hole::derived("alias", "YAML aliases repeat too much").into())
            }
            tree::Value::Null => Kind::Null,
            tree::Value::Bool(flag) => Kind::Bool(*flag),
            tree::Value::Number => node
                .written
                .shape()
                .parse()
                .map_or_else(|_| Kind::String(node.written.clone()), Kind::Number),
            tree::Value::String(text) | tree::Value::Unknown(text) => Kind::String(text.clone()),
            tree::Value::List(items) => Kind::List(
                items.iter().map(|item| Self::of_node(item, nodes_left, depth + 1)).collect(),
                None,
            ),
            tree::Value::Map(entries) => Kind::Map(
                entries
                    .iter()
                    .map(|(key, value)| (key.clone(), Self::of_node(value, nodes_left, depth + 1)))
                    .collect(),
                None,
            ),
        };
        Self { span: node.written.span(), ..kind.into() }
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

    pub fn entry(&self, key: &str) -> Value {
        let written = self.entries().iter().rfind(|(name, _)| name.shape() == key);
        self.part(match (written, self.gap()) {
            (Some((_, value)), _) => value.clone(),
            (None, Some(hole)) => Self::unknown(Hole { filled: false, ..Hole::clone(hole) }),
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

    /// Whether JavaScript takes it for true. `None` if that is unknown.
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
            let own = if let Kind::Resource(id) = value.kind { Some(id) } else { None };
            for id in own.iter().chain(&value.from) {
                found.extend((!found.contains(id)).then_some(*id));
            }
        });
        found
    }

    /// Whether code that could not be followed had a hand in it, so that it could be anything.
    pub fn is_opaque(&self) -> bool {
        let mut is_opaque = false;
        self.visit(&mut |value| {
            let holes =
                if let Kind::String(text) = &value.kind { text.holes() } else { Vec::new() };
            is_opaque |= holes.iter().chain(value.gap()).any(|hole| hole.kind == HoleKind::Derived);
        });
        is_opaque
    }
}

/// JSON may write a character as two escaped surrogates, which is the one thing in it that YAML does not take.
fn with_whole_characters(text: &Text) -> Text {
    let (shape, mut parts, mut done) = (text.shape(), Vec::new(), 0);
    let unit =
        |at: usize| u16::from_str_radix(shape.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    for (at, _) in shape
        .match_indices("\\u")
        .filter(|_| shape.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']))
    {
        let pair = unit(at)
            .zip(unit(at + 6))
            .and_then(|pair| String::from_utf16(&<[u16; 2]>::from(pair)).ok());
        if let Some(character) =
            pair.filter(|pair| pair.chars().count() == 1 && !shape[..at].ends_with('\\'))
        {
            parts.extend([text.slice(done..at), text.slice(at..at + 12).rewritten(&character)]);
            done = at + 12;
        }
    }
    parts.into_iter().chain([text.slice(done..text.len())]).collect()
}
