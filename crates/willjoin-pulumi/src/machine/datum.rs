//! A value of a running program. Unlike a [`Value`](willjoin_model::resource::Value), what it holds can change.

use std::rc::Rc;
use std::sync::Arc;

use willjoin_model::resource::ResourceId;
use willjoin_model::{Hole, Recipe, Span, Text};

use super::ObjectId;

#[derive(Clone, Default)]
pub struct Datum {
    pub is: Is,
    /// The expression or the property that last gave it.
    pub site: Option<Span>,
}

#[derive(Clone, Default)]
pub enum Is {
    /// In Python, a name or a key that is not there.
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// In Python, one that is written with a point although it has no fraction.
    WholeFloat(f64),
    /// A `pathlib.Path`.
    Path(Text),
    String(Text),
    Buffer {
        text: Text,
        is_gzipped: bool,
    },
    /// The pattern and the flags.
    Regex(Rc<(String, String)>),
    Object(ObjectId),
    Resource(ResourceId),
    /// Its value, which holds no Output or promise, and the resources that it waits for.
    Output(Rc<(Datum, Vec<ResourceId>)>),
    Promise(Rc<Datum>),
    /// A `pulumi.Config`, by its namespace.
    Config(Rc<str>),
    /// Something of a package or of the runtime, by the way to it: `fs.readFileSync`.
    External(Rc<str>),
    Unknown(Arc<Hole>),
}

/// A hole names its sources by their positions in the stack.
pub fn source_names(sources: &[ResourceId]) -> Vec<Arc<str>> {
    sources.iter().map(|id| id.0.to_string().into()).collect()
}

pub fn sources_of(hole: &Hole) -> impl Iterator<Item = ResourceId> {
    hole.sources.iter().filter_map(|name| name.parse().ok().map(ResourceId))
}

impl From<Is> for Datum {
    fn from(is: Is) -> Self {
        Self { is, site: None }
    }
}

impl From<Text> for Datum {
    fn from(text: Text) -> Self {
        Is::String(text).into()
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Text::new(text).into()
    }
}

impl From<bool> for Datum {
    fn from(flag: bool) -> Self {
        Is::Bool(flag).into()
    }
}

impl From<usize> for Datum {
    fn from(count: usize) -> Self {
        Is::Number(count as f64).into()
    }
}

impl From<Hole> for Datum {
    fn from(hole: Hole) -> Self {
        Is::Unknown(Arc::new(hole)).into()
    }
}

impl Datum {
    pub fn unfollowed(what: &str) -> Self {
        Hole::derived(what, format!("willjoin does not follow {what} here")).into()
    }

    pub fn external(path: impl Into<Rc<str>>) -> Self {
        Is::External(path.into()).into()
    }

    pub fn bytes(text: Text) -> Self {
        Is::Buffer { text, is_gzipped: false }.into()
    }

    pub fn promise(value: Datum) -> Self {
        if matches!(value.is, Is::Promise(_)) { value } else { Is::Promise(Rc::new(value)).into() }
    }

    pub fn at(self, site: Span) -> Self {
        Self { site: Some(site), ..self }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Is::String(text) = &self.is { text.known() } else { None }
    }

    pub fn as_object(&self) -> Option<ObjectId> {
        if let Is::Object(id) = self.is { Some(id) } else { None }
    }

    pub fn as_index(&self) -> Option<i64> {
        if let Is::Number(number) = self.is {
            (number.fract() == 0.0).then_some(number as i64)
        } else {
            None
        }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.is, Is::Undefined)
    }

    /// What stands for it, if nothing about it is known.
    pub fn hole(&self) -> Option<Arc<Hole>> {
        match &self.is {
            Is::Unknown(hole) => Some(hole.clone()),
            Is::External(path) => {
                let name = path.trim_start_matches("global.").trim_start_matches("@pulumi/");
                Some(Arc::new(match path.starts_with("process.env.") {
                    true => {
                        Hole::input(name, format!("`{name}` is set only when the program runs"))
                    }
                    false => {
                        Hole::derived(name, format!("`{name}` is not in the project's own files"))
                            .made_by(Recipe::Plain)
                    }
                }))
            }
            _ => None,
        }
    }

    /// The hole that keeps it from being known in full, for a value that is unknown or a string.
    pub fn cause(&self) -> Arc<Hole> {
        let in_text =
            || if let Is::String(text) = &self.is { text.holes().into_iter().next() } else { None };
        self.hole().or_else(in_text).unwrap_or_else(|| {
            Arc::new(Hole::derived("condition", "willjoin cannot decide a condition"))
        })
    }

    /// `None` if it is unknown.
    pub fn truth(&self) -> Option<bool> {
        match &self.is {
            Is::Undefined | Is::Null => Some(false),
            Is::Bool(flag) => Some(*flag),
            Is::Number(number) | Is::WholeFloat(number) => Some(*number != 0.0 && !number.is_nan()),
            Is::String(text) if text.is_empty() => Some(false),
            Is::String(text) => text.is_filled().then_some(true),
            Is::Unknown(hole) => hole.filled.then_some(true),
            Is::External(_) => None,
            _ => Some(true),
        }
    }

    /// Whether it is null or undefined. `None` if that is unknown.
    pub fn is_nullish(&self) -> Option<bool> {
        match self.hole() {
            Some(hole) => hole.filled.then_some(false),
            None => Some(matches!(self.is, Is::Undefined | Is::Null)),
        }
    }
}

/// As JavaScript's `===`. `None` if that is unknown.
pub fn is_same(a: &Datum, b: &Datum) -> Option<bool> {
    match (&a.is, &b.is) {
        (Is::External(one), Is::External(other)) if one == other => Some(true),
        (Is::Undefined | Is::Null, Is::Unknown(_)) => b.is_nullish(),
        (Is::Unknown(_), Is::Undefined | Is::Null) => a.is_nullish(),
        (Is::Unknown(_) | Is::External(_), _) | (_, Is::Unknown(_) | Is::External(_)) => None,
        (Is::Undefined, Is::Undefined) | (Is::Null, Is::Null) => Some(true),
        (Is::Bool(one), Is::Bool(other)) => Some(one == other),
        (Is::Number(one), Is::Number(other)) | (Is::WholeFloat(one), Is::WholeFloat(other)) => {
            Some(one == other)
        }
        (Is::String(one), Is::String(other)) => match (one.known(), other.known()) {
            (Some(one), Some(other)) => Some(one == other),
            (Some(""), _) => other.is_filled().then_some(false),
            (_, Some("")) => one.is_filled().then_some(false),
            _ => None,
        },
        (Is::Object(one), Is::Object(other)) => Some(one == other),
        (Is::Resource(one), Is::Resource(other)) => Some(one == other),
        _ => (std::mem::discriminant(&a.is) != std::mem::discriminant(&b.is)).then_some(false),
    }
}

pub fn to_number(value: &Datum) -> Option<f64> {
    match &value.is {
        Is::Number(number) | Is::WholeFloat(number) => Some(*number),
        Is::Bool(flag) => Some(f64::from(*flag)),
        Is::String(text) if !text.is_sensitive() => {
            text.known()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
        }
        _ => None,
    }
}

/// The argument at `index`, which is undefined if it is left out.
pub fn nth(arguments: &[Datum], index: usize) -> Datum {
    arguments.get(index).cloned().unwrap_or_default()
}

/// The positions that a slice means by its start and its end, which may count from the end.
pub fn slice_range(arguments: &[Datum], length: usize) -> Option<std::ops::Range<usize>> {
    let position = |value: Datum, default: usize| {
        let index = if value.is_undefined() { default as i64 } else { value.as_index()? };
        Some(if index < 0 {
            (length as i64 + index).max(0) as usize
        } else {
            (index as usize).min(length)
        })
    };
    let (start, end) = (position(nth(arguments, 0), 0)?, position(nth(arguments, 1), length)?);
    Some(start..end.max(start))
}
