//! Equality in the face of holes, and the order of a set's elements.

use std::cmp::Ordering;
use std::fmt::Write;

use willjoin_model::{HOLE, Text};

use super::{Kind, Type, Value};

impl Value {
    /// `None` if a hole decides.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        match (&self.kind, &other.kind) {
            (Kind::Unknown(_, hole), Kind::Null(_)) | (Kind::Null(_), Kind::Unknown(_, hole)) => {
                hole.filled.then_some(false)
            }
            (Kind::Unknown(_, hole), Kind::String(text))
            | (Kind::String(text), Kind::Unknown(_, hole)) => {
                (hole.filled && text.is_empty()).then_some(false)
            }
            (Kind::Unknown(..), _) | (_, Kind::Unknown(..)) => None,
            (Kind::Null(_), Kind::Null(_)) => Some(true),
            (Kind::Null(_), _) | (_, Kind::Null(_)) => Some(false),
            (Kind::Handle(a, _), Kind::Handle(b, _)) if a == b => Some(true),
            (Kind::Handle(..), _) | (_, Kind::Handle(..)) => None,
            (Kind::Bool(a), Kind::Bool(b)) => Some(a == b),
            (Kind::Number(a), Kind::Number(b)) => Some(a == b),
            (Kind::String(a), Kind::String(b)) => texts_equal(a, b),
            (Kind::Tuple(a), Kind::Tuple(b)) if a.len() == b.len() => self.children_equal(other),
            (Kind::List(x, a), Kind::List(y, b)) | (Kind::Set(x, a), Kind::Set(y, b))
                if a.len() == b.len() && self.fits(x, other, y) =>
            {
                self.children_equal(other)
            }
            (Kind::Object(a), Kind::Object(b)) if a.keys().eq(b.keys()) => {
                self.children_equal(other)
            }
            (Kind::Map(x, a), Kind::Map(y, b))
                if a.keys().eq(b.keys()) && self.fits(x, other, y) =>
            {
                self.children_equal(other)
            }
            _ => Some(false),
        }
    }

    /// A string that two known values of one type share only if they are equal.
    pub fn fingerprint(&self) -> String {
        sort_key(self)
    }

    /// A hole may yet change a collection's element type.
    fn fits(&self, element: &Type, other: &Value, other_element: &Type) -> bool {
        element == other_element || !self.is_known() || !other.is_known()
    }

    fn children_equal(&self, other: &Value) -> Option<bool> {
        let mut verdict = Some(true);
        for (a, b) in self.children().zip(other.children()) {
            match a.equals(b) {
                Some(false) => return Some(false),
                Some(true) if a.is_null() && a.ty() != b.ty() => return Some(false),
                Some(true) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}

fn texts_equal(a: &Text, b: &Text) -> Option<bool> {
    if let (Some(a), Some(b)) = (a.known(), b.known()) {
        return Some(a == b);
    }
    let conflict =
        |(x, y): (char, char)| (x == HOLE || y == HOLE || x != y).then_some(x != HOLE && y != HOLE);
    let (x, y) = (a.shape(), b.shape());
    let differs = x.chars().zip(y.chars()).find_map(conflict) == Some(true)
        || x.chars().rev().zip(y.chars().rev()).find_map(conflict) == Some(true)
        || (a.is_empty() && b.is_filled())
        || (b.is_empty() && a.is_filled());
    differs.then_some(false)
}

pub fn set_order(a: &Value, b: &Value) -> Ordering {
    match (&a.kind, &b.kind) {
        (Kind::Null(_), _) | (_, Kind::Null(_)) => a.is_null().cmp(&b.is_null()),
        (Kind::String(a), Kind::String(b)) => a.shape().cmp(b.shape()),
        (Kind::Number(a), Kind::Number(b)) => a.cmp(b),
        _ => sort_key(a).cmp(&sort_key(b)),
    }
}

/// Terraform orders other elements by a serial form of them, which this follows.
fn sort_key(value: &Value) -> String {
    let mut key = String::new();
    let (open, close) = match &value.kind {
        Kind::Null(_) => return "~".to_owned(),
        Kind::Bool(value) => return if *value { "T" } else { "F" }.to_owned(),
        Kind::Number(number) => return number.decimal().unwrap_or_else(|| format!("{number:?}")),
        Kind::String(text) => return format!("{:?}", text.shape()),
        Kind::Handle(_, hole) | Kind::Unknown(_, hole) => return format!("?{}", hole.name),
        Kind::Map(..) => ('{', '}'),
        Kind::List(..) | Kind::Set(..) => ('[', ']'),
        Kind::Tuple(_) | Kind::Object(_) => ('<', '>'),
    };
    key.push(open);
    let mut names =
        value.entries().filter(|_| open == '{').into_iter().flat_map(|entries| entries.keys());
    for child in value.children() {
        let name = names.next().map(|name| format!("{name:?}:")).unwrap_or_default();
        _ = write!(key, "{name}{};", sort_key(child));
    }
    key.push(close);
    key
}
