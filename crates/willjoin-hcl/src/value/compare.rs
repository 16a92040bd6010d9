//! Equality in the face of holes, and the order of a set's elements.

use std::cmp::Ordering;
use std::fmt::Write;

use willjoin_model::{Fill, HOLE, Piece, Text};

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

    /// Whether one can stand for the other, with the same holes, origins and secrecy.
    /// It never takes long, since large values count only if they share their content.
    pub fn is_identical_to(&self, other: &Value) -> bool {
        const SMALL_BYTES: usize = 1024;
        let is_small = self.measure().weight <= SMALL_BYTES;
        let same_children = || {
            is_small
                && self.ty() == other.ty()
                && self.children().count() == other.children().count()
                && self.children().zip(other.children()).all(|(a, b)| a.is_identical_to(b))
        };
        let same_content = match (&self.kind, &other.kind) {
            (Kind::Null(a), Kind::Null(b)) => a == b,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) => a == b && a.decimal() == b.decimal(),
            (Kind::String(a), Kind::String(b)) => {
                a.is_shared_with(b) || (is_small && texts_identical(a, b))
            }
            (Kind::Handle(a, _), Kind::Handle(b, _)) => a == b,
            (Kind::Unknown(x, a), Kind::Unknown(y, b)) => x == y && a == b,
            (Kind::Tuple(a), Kind::Tuple(b))
            | (Kind::List(_, a), Kind::List(_, b))
            | (Kind::Set(_, a), Kind::Set(_, b)) => a.is_shared_with(b) || same_children(),
            (Kind::Object(a), Kind::Object(b)) | (Kind::Map(_, a), Kind::Map(_, b)) => {
                a.is_shared_with(b) || (same_children() && a.keys().eq(b.keys()))
            }
            _ => false,
        };
        same_content && self.sensitive == other.sensitive && self.site == other.site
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

fn texts_identical(a: &Text, b: &Text) -> bool {
    let same_piece = |(a, b): (Piece<'_>, Piece<'_>)| {
        let same_fill = match (a.fill, b.fill) {
            (Fill::Known, Fill::Known) => true,
            (Fill::Hole(a), Fill::Hole(b)) => a == b,
            _ => false,
        };
        same_fill && (a.shape, a.origin, a.sensitive) == (b.shape, b.origin, b.sensitive)
    };
    a.len() == b.len() && a.pieces().zip(b.pieces()).all(same_piece)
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
