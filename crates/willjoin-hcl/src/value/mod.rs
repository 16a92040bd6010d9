//! Terraform's values, with holes, origins and sensitivity.

mod compare;
mod convert;
mod measured;
pub mod misfit;
mod number;
mod partial;
mod types;

use std::collections::BTreeMap;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};
use willjoin_model::{Hole, HoleKind, Span, Text};

pub use convert::unify_values;
pub use measured::{Measure, Measured};
pub use number::Number;
pub use types::Type;

use crate::syntax::Site;

pub type Entries = BTreeMap<String, Value>;

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    /// The last place in the user's own files that bound this value to a name.
    pub site: Option<Arc<Site>>,
    /// The whole value is secret. A string can also be secret piece by piece.
    sensitive: bool,
    /// For an unknown collection: an object of the entries, or a tuple of the items, that it is certain to hold.
    known_part: Option<Arc<Value>>,
}

/// Collections carry their element type, which an empty one could not show otherwise.
#[derive(Clone, Debug)]
pub enum Kind {
    Null(Type),
    Bool(bool),
    Number(Number),
    String(Text),
    Tuple(Measured<Vec<Value>>),
    List(Type, Measured<Vec<Value>>),
    /// Sorted and without repeats. Only a lone element, or a handle, can be unknown.
    Set(Type, Measured<Vec<Value>>),
    Object(Measured<Entries>),
    Map(Type, Measured<Entries>),
    /// A resource, a nested block or a module, whose attributes are evaluated when they are read.
    Handle(Handle, Arc<Hole>),
    /// Possibly null, unless the hole is filled.
    Unknown(Type, Arc<Hole>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Block(BlockId),
    Module(ModuleId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(pub usize);

impl Value {
    pub fn null() -> Self {
        Kind::Null(Type::Any).into()
    }

    pub fn unknown(hole: impl Into<Arc<Hole>>) -> Self {
        Kind::Unknown(Type::Any, hole.into()).into()
    }

    /// A number as it is written, or a hole if it is too large or too fine to hold exactly.
    pub fn numeral(text: &str) -> Self {
        match Number::parse(text) {
            Some(Some(number)) => number.into(),
            _ => Kind::Unknown(Type::Number, Arc::new(Number::inexact())).into(),
        }
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        Kind::Tuple(items.into()).into()
    }

    pub fn list(element: Type, items: Vec<Value>) -> Self {
        Kind::List(element, items.into()).into()
    }

    pub fn strings(items: impl IntoIterator<Item = Text>) -> Self {
        Self::list(Type::String, items.into_iter().map(Self::from).collect())
    }

    /// Unknown if an element is, since that one could equal any other.
    pub fn set(element: Type, mut items: Vec<Value>) -> Self {
        if items.len() > 1 && items.iter().any(|item| !item.is_known() && item.handle().is_none()) {
            let hole = Self::hole_of("toset", &items);
            return Kind::Unknown(Type::Set(element.into()), hole).into();
        }
        let secret = items.iter().any(Self::has_secrets);
        items.sort_by(compare::set_order);
        items.dedup_by(|a, b| a.equals(b) == Some(true));
        Self::from(Kind::Set(element, items.into())).sensitive_if(secret)
    }

    pub fn object(entries: Entries) -> Self {
        Kind::Object(entries.into()).into()
    }

    pub fn map(element: Type, entries: Entries) -> Self {
        Kind::Map(element, entries.into()).into()
    }

    /// The same binding and secrecy, with other content.
    pub fn with_kind(&self, kind: Kind) -> Self {
        Self { kind, site: self.site.clone(), sensitive: self.sensitive, known_part: None }
    }

    pub fn into_items_or_self(self) -> Vec<Self> {
        self.items().map(<[_]>::to_vec).unwrap_or_else(|| vec![self])
    }

    /// Its text, in which what no file holds is blamed on where the value is written.
    pub fn placed_text(&self) -> crate::error::Result<Text> {
        let text = self.to_text()?;
        Ok(self.span().map_or(text.clone(), |span| text.or_origin(&span)))
    }

    /// Records a binding, unless it is in a downloaded module.
    pub fn bound_at(mut self, site: &Arc<Site>) -> Self {
        if site.key.is_editable() {
            self.site = Some(site.clone());
        }
        self
    }

    pub fn span(&self) -> Option<Span> {
        self.site.as_ref().map(|site| site.span())
    }

    /// The text of `key`, under which this value is held, pointing at where the key was written.
    pub fn key_text(&self, key: &str) -> Text {
        let origin = self.site.as_ref().map(|site| match site.key.source().strip_prefix('"') {
            Some(inside) if inside.strip_suffix('"') == Some(key) => {
                site.key.narrow(1..1 + key.len())
            }
            _ => site.key.clone(),
        });
        Text::written(key, origin)
    }

    pub fn measure(&self) -> Measure {
        let measure = match &self.kind {
            Kind::Tuple(items) | Kind::List(_, items) | Kind::Set(_, items) => items.measure(),
            Kind::Object(entries) | Kind::Map(_, entries) => entries.measure(),
            Kind::String(text) => Measure {
                weight: text.weight(),
                depth: text.layers(),
                has_holes: text.known().is_none(),
                has_secrets: text.is_sensitive(),
            },
            Kind::Handle(..) | Kind::Unknown(..) => {
                let known = self.known_part.as_deref().map(Self::measure).unwrap_or_default();
                Measure { has_holes: true, has_secrets: false, ..known }
            }
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => Measure::default(),
        };
        Measure { has_secrets: measure.has_secrets || self.sensitive, ..measure }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// Known in every part.
    pub fn is_known(&self) -> bool {
        !self.measure().has_holes
    }

    /// Unknown as a whole, as opposed to a string or a collection with holes in it.
    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown(..))
    }

    /// Whether it could still turn out to be null.
    pub fn may_be_null(&self) -> bool {
        matches!(&self.kind, Kind::Unknown(_, hole) if !hole.filled)
    }

    /// A root variable that has no default. Nobody is asked for one in order to give nothing.
    pub fn is_whole_variable(&self) -> bool {
        let is_whole =
            |name: &str| name.strip_prefix("var.").is_some_and(|rest| !rest.contains(['.', '[']));
        matches!(&self.kind, Kind::Unknown(_, hole) if hole.kind == HoleKind::Input && is_whole(&hole.name))
    }

    pub fn has_secrets(&self) -> bool {
        self.measure().has_secrets
    }

    /// Secret as a whole, keys and length included.
    pub fn is_sensitive(&self) -> bool {
        self.sensitive || self.as_text().is_some_and(Text::is_sensitive)
    }

    pub fn sensitive_if(self, secret: bool) -> Self {
        if secret && !self.sensitive { self.with_sensitivity(true) } else { self }
    }

    pub fn with_sensitivity(&self, sensitive: bool) -> Self {
        let kind = match &self.kind {
            Kind::String(text) => Kind::String(text.with_sensitivity(sensitive)),
            _ => self.map_children(|child| child.with_sensitivity(sensitive)),
        };
        Self { kind, site: self.site.clone(), sensitive, known_part: None }
    }

    /// The same kind of collection, with each element replaced.
    pub fn map_children(&self, mut change: impl FnMut(&Value) -> Value) -> Kind {
        let mut items = |items: &[Value]| items.iter().map(&mut change).collect::<Vec<_>>().into();
        match &self.kind {
            Kind::Tuple(old) => Kind::Tuple(items(old)),
            Kind::List(element, old) => Kind::List(element.clone(), items(old)),
            Kind::Set(element, old) => Kind::Set(element.clone(), items(old)),
            Kind::Object(old) | Kind::Map(_, old) => {
                let entries: Entries =
                    old.iter().map(|(key, value)| (key.clone(), change(value))).collect();
                match &self.kind {
                    Kind::Map(element, _) => Kind::Map(element.clone(), entries.into()),
                    _ => Kind::Object(entries.into()),
                }
            }
            other => other.clone(),
        }
    }

    pub fn as_text(&self) -> Option<&Text> {
        match &self.kind {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text()?.known()
    }

    pub fn handle(&self) -> Option<Handle> {
        match self.kind {
            Kind::Handle(handle, _) => Some(handle),
            _ => None,
        }
    }

    /// The elements of a tuple, a list or a set.
    pub fn items(&self) -> Option<&[Value]> {
        match &self.kind {
            Kind::Tuple(items) | Kind::List(_, items) | Kind::Set(_, items) => Some(items),
            _ => None,
        }
    }

    /// The entries of an object or a map.
    pub fn entries(&self) -> Option<&Entries> {
        match &self.kind {
            Kind::Object(entries) | Kind::Map(_, entries) => Some(entries),
            _ => None,
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Value> {
        self.items()
            .into_iter()
            .flatten()
            .chain(self.entries().into_iter().flat_map(Entries::values))
    }

    /// The keys and values that `for` and `dynamic` go through.
    pub fn pairs(&self) -> Option<Vec<(Value, Value)>> {
        let pairs: Vec<(Value, &Value)> = match &self.kind {
            Kind::Set(_, items) => items.iter().map(|item| (item.clone(), item)).collect(),
            Kind::Tuple(items) | Kind::List(_, items) => {
                (0usize..).map(Value::from).zip(items.iter()).collect()
            }
            _ => self
                .entries()?
                .iter()
                .map(|(key, value)| (value.key_text(key).into(), value))
                .collect(),
        };
        Some(
            pairs
                .into_iter()
                .map(|(key, value)| (key.sensitive_if(self.sensitive), value.clone()))
                .collect(),
        )
    }

    /// Every string in this value.
    pub fn texts(&self) -> Vec<&Text> {
        self.as_text().into_iter().chain(self.children().flat_map(Self::texts)).collect()
    }

    /// Where each key in this value is written.
    pub fn key_places(&self) -> Vec<Span> {
        let entries = self.entries().into_iter().flat_map(Entries::values);
        let own = entries.filter_map(|entry| Some(entry.site.as_ref()?.key.clone()));
        own.chain(self.children().flat_map(Self::key_places)).collect()
    }

    pub fn holes(&self) -> Vec<Arc<Hole>> {
        match &self.kind {
            _ if self.is_known() => Vec::new(),
            Kind::String(text) => text.holes(),
            Kind::Handle(_, hole) | Kind::Unknown(_, hole) => vec![hole.clone()],
            _ => self.children().flat_map(Self::holes).collect(),
        }
    }

    /// The unknown result of `operation` on `operands`.
    pub fn derived<'a>(
        result: Type,
        operation: &str,
        operands: impl IntoIterator<Item = &'a Value>,
    ) -> Self {
        Kind::Unknown(result, Self::hole_of(operation, operands)).into()
    }

    /// What to call this kind of value in a message.
    pub fn describe(&self) -> &'static str {
        // The type of a tuple or an object takes as long to make as they are large.
        match &self.kind {
            Kind::Null(_) => "null",
            Kind::Tuple(_) => "a tuple",
            Kind::Object(_) => "an object",
            _ => self.ty().describe(),
        }
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind, site: None, sensitive: false, known_part: None }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Kind::Bool(value).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Kind::Number(number).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Number::from(count as i128).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::new(text).into()
    }
}

/// Terraform keeps every string in Unicode's composed form.
impl From<Text> for Value {
    fn from(text: Text) -> Self {
        if text.shape().is_ascii() || is_nfc(text.shape()) {
            return Kind::String(text).into();
        }
        let composed = text.map_pieces(|piece| piece.nfc().collect(), Hole::clone);
        match composed.known() {
            Some(known) if !is_nfc(known) => {
                Kind::String(composed.rewritten(&known.nfc().collect::<String>())).into()
            }
            _ => Kind::String(composed).into(),
        }
    }
}
