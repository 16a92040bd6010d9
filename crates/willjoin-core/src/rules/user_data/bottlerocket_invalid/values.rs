//! Compares the values in Bottlerocket's settings with their types.

use willjoin_boot::tree::{Node, Value};
use willjoin_model::Text;

use super::model::{CLOSED_TABLES, Form, Row, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A string for a number, a table for a string, and the like.
    WrongType,
    WrongForm,
    /// A word that is none of those allowed so far.
    UnknownWord,
}

pub struct Mismatch<'a> {
    pub key: &'a Text,
    /// The key of `settings.kubernetes` that it is, or lies under.
    pub kubernetes_key: Option<&'a str>,
    pub kind: Kind,
    pub why: String,
    pub help: String,
}

pub fn mismatches<'a>(settings: &'a Node, rows: &[Row]) -> Vec<Mismatch<'a>> {
    let mut found = Vec::new();
    for (path, keys, wanted) in rows {
        let mut way: Vec<&str> = path.split('.').collect();
        way.push(keys);
        let allowed_keys =
            CLOSED_TABLES.iter().find(|(table, _)| table == path).map(|(_, keys)| *keys);
        let search = Search { way, wanted: *wanted, allowed_keys };
        search.descend(settings, 0, None, &mut found);
    }
    found
}

struct Search<'r> {
    /// For each level, `*` or the keys to follow.
    way: Vec<&'r str>,
    wanted: Type,
    allowed_keys: Option<&'static [&'static str]>,
}

impl Search<'_> {
    fn descend<'a>(
        &self,
        table: &'a Node,
        depth: usize,
        kubernetes_key: Option<&'a str>,
        found: &mut Vec<Mismatch<'a>>,
    ) {
        for (key, node) in table.entries() {
            if !self.way[depth].split(' ').any(|name| name == "*" || name == key.shape()) {
                continue;
            }
            let is_kubernetes_key = depth == 1 && self.way[0] == "kubernetes";
            let kubernetes_key = if is_kubernetes_key { Some(key.shape()) } else { kubernetes_key };
            let fault = match &node.value {
                _ if depth + 1 == self.way.len() => {
                    value_fault(key, node, self.wanted).or_else(|| self.key_fault(key))
                }
                Value::Map(_) | Value::Unknown(_) => {
                    self.descend(node, depth + 1, kubernetes_key, found);
                    None
                }
                _ => Some(wrong_type(key, node, "make it a table")),
            };
            if let Some((kind, why, help)) = fault {
                found.push(Mismatch { key, kubernetes_key, kind, why, help });
            }
        }
    }

    fn key_fault(&self, key: &Text) -> Option<Fault> {
        let form = Form::OneOf(self.allowed_keys?);
        if form.accepts(key) {
            return None;
        }
        let why = format!("that table has no key `{}`", key.quote());
        Some((Kind::UnknownWord, why, format!("write {}", form.describe())))
    }
}

/// Its kind, the reason as a clause, and what to do.
type Fault = (Kind, String, String);

fn wrong_type(key: &Text, node: &Node, help: &str) -> Fault {
    (Kind::WrongType, format!("`{}` is {}", key.quote(), node.describe()), help.to_owned())
}

fn wrong_form(kind: Kind, key: &Text, wanted: &str) -> Fault {
    (kind, format!("`{}` is not {wanted}", key.quote()), format!("make it {wanted}"))
}

fn value_fault(key: &Text, node: &Node, wanted: Type) -> Option<Fault> {
    let mistyped = |help| Some(wrong_type(key, node, help));
    match (wanted, &node.value) {
        (Type::Other, _) | (_, Value::Unknown(_)) | (Type::Boolean, Value::Bool(_)) => None,
        (Type::Boolean, _) => mistyped("write `true` or `false` without quotes"),
        (Type::Integer(least), Value::Number) => {
            if is_integer_within(node.written.shape(), least, i64::MAX) {
                return None;
            }
            let wanted = if least == 0 { "a whole number from 0" } else { "a whole number" };
            Some(wrong_form(Kind::WrongForm, key, wanted))
        }
        (Type::Percent, Value::Number | Value::String(_)) => {
            if is_integer_within(node.text()?.known()?, 0, 100) {
                return None;
            }
            Some(wrong_form(Kind::WrongForm, key, "a whole number from 0 to 100"))
        }
        (Type::Integer(_) | Type::Percent, _) => mistyped("write the number without quotes"),
        (Type::String(form) | Type::OneOrList(form), Value::String(text)) => {
            if form.accepts(text) {
                return None;
            }
            let kind = if let Form::OneOf(_) = form { Kind::UnknownWord } else { Kind::WrongForm };
            Some(wrong_form(kind, key, &form.describe()))
        }
        (Type::List(form) | Type::OneOrList(form), Value::List(items)) => {
            let fault = items.iter().find_map(|item| value_fault(key, item, Type::String(form)));
            fault.map(|(kind, why, help)| (kind, format!("an item of {why}"), help))
        }
        (Type::Taints, Value::List(items)) if items.is_empty() => {
            let why = format!("`{}` is an empty list", key.quote());
            Some((Kind::WrongForm, why, "give it a `value:Effect`, or remove it".to_owned()))
        }
        (_, Value::Map(_)) => {
            mistyped("put the whole key in quotes: a dot outside them makes a table")
        }
        (Type::Taints, _) => None,
        (Type::List(_), _) => mistyped("make it a list of strings"),
        (Type::String(_) | Type::OneOrList(_), _) => mistyped("make it a string, in quotes"),
    }
}

/// A number with a prefix such as `0x` is taken to be within bounds.
fn is_integer_within(written: &str, least: i64, most: i64) -> bool {
    let has_base = ["0x", "0o", "0b"].iter().any(|prefix| written.starts_with(prefix));
    has_base
        || written.replace('_', "").parse().is_ok_and(|number| (least..=most).contains(&number))
}
