//! Typed access to a function's arguments. Asking for what a hole hides stops the function.

use std::cell::Cell;

use willjoin_model::{Text, limits};

use crate::error::Error;
use crate::value::{Entries, Kind, Number, Type, Value};

pub type Outcome<T = Value> = Result<T, Stop>;

pub enum Stop {
    Unknown,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub fn invalid<T>(message: &str) -> Outcome<T> {
    Err(Error::invalid(message).into())
}

/// Refuses, before it is built, a result that would be past the size limit.
pub fn reserve(bytes: usize) -> Outcome<()> {
    if bytes > limits::VALUE_BYTES { Err(Error::too_large().into()) } else { Ok(()) }
}

pub struct Args<'a> {
    values: &'a [Value],
    read_a_secret: Cell<bool>,
}

impl<'a> Args<'a> {
    pub fn new(values: &'a [Value]) -> Self {
        Self { values, read_a_secret: Cell::new(false) }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether a secret has shaped the result, other than by being copied into it.
    pub fn read_a_secret(&self) -> bool {
        self.read_a_secret.get()
    }

    pub fn note_secret(&self, secret: bool) {
        self.read_a_secret.set(self.read_a_secret.get() || secret);
    }

    /// An argument that is only passed on.
    pub fn unread(&self, index: usize) -> &'a Value {
        &self.values[index]
    }

    pub fn value(&self, index: usize) -> &'a Value {
        let value = &self.values[index];
        self.note_secret(value.is_sensitive() && value.as_text().is_none());
        value
    }

    pub fn converted(&self, index: usize, to: &Type) -> Outcome {
        Ok(self.unread(index).convert(to)?)
    }

    /// A string that may have holes.
    pub fn text(&self, index: usize) -> Outcome<Text> {
        Ok(self.value(index).to_text()?)
    }

    /// A string with no holes.
    pub fn str(&self, index: usize) -> Outcome<Text> {
        self.known_text(self.value(index))
    }

    pub fn known_text(&self, value: &Value) -> Outcome<Text> {
        let text = value.to_text()?;
        self.note_secret(text.is_sensitive());
        if text.known().is_some() { Ok(text) } else { Err(Stop::Unknown) }
    }

    /// A new string made from a known one, which keeps that one's origin.
    pub fn rewrite(&self, index: usize, change: impl FnOnce(&str) -> Outcome<String>) -> Outcome {
        let text = self.str(index)?;
        Ok(text.rewritten(&change(text.shape())?).into())
    }

    pub fn number(&self, index: usize) -> Outcome<Number> {
        self.note_secret(self.values[index].is_sensitive());
        self.values[index].to_number()?.ok_or(Stop::Unknown)
    }

    pub fn whole(&self, index: usize) -> Outcome<i128> {
        self.number(index)?.whole().map_or_else(|| invalid("a whole number is required"), Ok)
    }

    /// The elements of a list, a tuple or a set.
    pub fn items(&self, index: usize) -> Outcome<&'a [Value]> {
        let value = self.value(index);
        value.items().ok_or_else(|| stop(value, "a list"))
    }

    /// The elements of a list or a tuple.
    pub fn sequence(&self, index: usize) -> Outcome<&'a [Value]> {
        match self.value(index).kind {
            Kind::Set(..) => invalid("a list or a tuple is required, and a set has no order"),
            _ => self.items(index),
        }
    }

    /// The argument as a list: its element type, and its converted elements.
    pub fn list_of(&self, index: usize, element: Type) -> Outcome<(Type, Vec<Value>)> {
        self.items(index)?;
        match self.converted(index, &Type::List(element.into()))?.kind {
            Kind::List(element, items) => Ok((element, items.to_vec())),
            _ => Err(Stop::Unknown),
        }
    }

    pub fn entries(&self, index: usize) -> Outcome<&'a Entries> {
        let value = self.value(index);
        value.entries().ok_or_else(|| stop(value, "a map"))
    }
}

fn stop(value: &Value, wanted: &str) -> Stop {
    match value.kind {
        Kind::Unknown(..) | Kind::Handle(..) => Stop::Unknown,
        _ => value.mismatch(wanted).into(),
    }
}
