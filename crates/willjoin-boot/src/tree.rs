//! YAML and TOML as one tree, whose every key and string still knows where it was written.

use std::collections::HashMap;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle};
use willjoin_model::{HOLE, Text, limits};

const MOST_ANCHORS: usize = 1000;
/// Bytes of its line that a collection keeps, to either side of its start.
const LINE_REACH: usize = 256;

#[derive(Clone)]
pub struct Node {
    pub value: Value,
    /// Its first token, or all of a scalar.
    pub written: Text,
}

#[derive(Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Number,
    String(Text),
    /// Unquoted text with a hole, which could turn out to be of any type.
    Unknown(Text),
    List(Rc<[Node]>),
    /// In the order written, repeats included.
    Map(Rc<[(Text, Node)]>),
}

pub struct SyntaxError {
    pub message: String,
    pub line: Text,
}

impl Node {
    pub fn entries(&self) -> &[(Text, Node)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// The last entry with this key, since that is the one that counts.
    pub fn entry(&self, key: &str) -> Option<&(Text, Node)> {
        self.entries().iter().rfind(|(name, _)| name.shape() == key)
    }

    /// What lies at a dotted path, unless it is null.
    pub fn get(&self, path: &str) -> Option<&Node> {
        let found = path.split('.').try_fold(self, |node, key| Some(&node.entry(key)?.1));
        found.filter(|node| !matches!(node.value, Value::Null))
    }

    /// Whether a hole lies at the path or on the way to it.
    pub fn may_hide(&self, path: &str) -> bool {
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        matches!(self.value, Value::Unknown(_))
            || self.entries().iter().any(|(name, node)| {
                name.known().is_none() || (name.shape() == key && node.may_hide(rest))
            })
    }

    /// The text of any scalar but null.
    pub fn text(&self) -> Option<&Text> {
        match &self.value {
            Value::String(text) | Value::Unknown(text) => Some(text),
            Value::Bool(_) | Value::Number => Some(&self.written),
            _ => None,
        }
    }

    pub fn text_at(&self, path: &str) -> Option<&Text> {
        self.get(path)?.text()
    }

    pub fn describe(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Bool(_) => "a boolean",
            Value::Number => "a number",
            Value::String(_) | Value::Unknown(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }
}

/// Every document in the text.
pub fn parse_yaml(text: &Text) -> Result<Vec<Node>, SyntaxError> {
    let text = &text.narrow(text.shape().trim_start_matches('\u{feff}'));
    let offsets: Vec<usize> = text.shape().char_indices().map(|(at, _)| at).collect();
    let offset = |characters: usize| offsets.get(characters).copied().unwrap_or(text.len());
    let error = |at: usize, message: &str| SyntaxError {
        message: message.to_owned(),
        line: text.line_at(at.min(text.shape().trim_end().len())),
    };
    let mut open: Vec<(usize, Text, Vec<Node>)> = vec![(0, Text::default(), Vec::new())];
    // Aliases share their node, so a walk along fixed paths stays cheap however they nest.
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    for event in Parser::new_from_str(text.shape()) {
        let (event, place) =
            event.map_err(|failure| error(offset(failure.marker().index()), failure.info()))?;
        let start = offset(place.start.index());
        let (anchor, node) = match event {
            Event::Scalar(content, style, anchor, tag) => {
                let written = text.slice(start..offset(place.end.index()));
                let string = written.realigned(&content, style == ScalarStyle::DoubleQuoted);
                let value = if style == ScalarStyle::Plain && tag.is_none() {
                    plain(&content, string)
                } else {
                    Value::String(string)
                };
                (anchor, Node { value, written })
            }
            Event::Alias(anchor) => (
                0,
                anchors
                    .get(&anchor)
                    .cloned()
                    .ok_or_else(|| error(start, "an alias is inside its own anchor"))?,
            ),
            Event::SequenceStart(..) | Event::MappingStart(..)
                if open.len() > limits::NESTING || anchors.len() > MOST_ANCHORS =>
            {
                return Err(error(
                    start,
                    &format!(
                        "nesting is past the limit of {} levels, or there are over {MOST_ANCHORS} \
                         anchors",
                        limits::NESTING
                    ),
                ));
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                // All of minified JSON is one line, which every collection would keep a copy of.
                let from = text.shape().floor_char_boundary(start.saturating_sub(LINE_REACH));
                let line = text.slice(from..start + LINE_REACH).line_at(start - from);
                open.push((anchor, line.trim(), Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some((anchor, written, nodes)) = open.pop() else { continue };
                (
                    anchor,
                    Node {
                        value: if event == Event::MappingEnd {
                            mapping(&nodes)
                        } else {
                            Value::List(nodes.into())
                        },
                        written,
                    },
                )
            }
            _ => continue,
        };
        anchors.extend((anchor > 0).then(|| (anchor, node.clone())));
        open.last_mut().into_iter().for_each(|(_, _, nodes)| nodes.push(node.clone()));
    }
    Ok(open.pop().map(|(_, _, documents)| documents).unwrap_or_default())
}

fn mapping(nodes: &[Node]) -> Value {
    let own = nodes
        .as_chunks::<2>()
        .0
        .iter()
        .map(|[key, value]| (key.text().unwrap_or(&key.written).clone(), value.clone()));
    let (merges, mut entries): (Vec<_>, Vec<_>) = own.partition(|(key, _)| key.shape() == "<<");
    for (_, merged) in &merges {
        for (key, value) in merged.items().iter().chain([merged]).flat_map(Node::entries) {
            if entries.iter().all(|(other, _)| other.shape() != key.shape()) {
                entries.push((key.clone(), value.clone()));
            }
        }
    }
    Value::Map(entries.into())
}

/// Kubernetes reads YAML 1.1, where `yes` and `off` are booleans.
fn plain(content: &str, text: Text) -> Value {
    match content.to_lowercase().as_str() {
        _ if text.holes().iter().any(|hole| !hole.filled)
            && content.chars().all(|c| c == HOLE || c.is_ascii_digit() || c.is_whitespace()) =>
        {
            Value::Unknown(text)
        }
        "" | "~" | "null" => Value::Null,
        "true" | "yes" | "on" | "y" => Value::Bool(true),
        "false" | "no" | "off" | "n" => Value::Bool(false),
        digits if digits.parse::<f64>().is_ok_and(f64::is_finite) => Value::Number,
        _ => Value::String(text),
    }
}

pub fn parse_toml(text: &Text) -> Result<Node, SyntaxError> {
    // A hole that is a whole value is given a number's place, byte for byte, so that the rest can be read.
    let source = text
        .shape()
        .replace(&format!("= {HOLE}\n"), "= 100\n")
        .replace(&format!("={HOLE}\n"), "=100\n");
    match toml_edit::Document::parse(source) {
        Ok(document) => Ok(table(text, document.as_table(), text.line_at(0))),
        Err(error) => Err(SyntaxError {
            message: error.message().replace('\n', "; "),
            line: text.line_at(error.span().unwrap_or_default().start),
        }),
    }
}

fn table(text: &Text, table: &dyn toml_edit::TableLike, written: Text) -> Node {
    let entry = |(name, item): (&str, &toml_edit::Item)| {
        let key = text
            .slice(table.key(name).and_then(toml_edit::Key::span).unwrap_or_default())
            .realigned(name, false);
        let node = match (item.as_table_like(), item.as_value(), item.as_array_of_tables()) {
            (Some(inner), ..) => self::table(text, inner, key.clone()),
            (_, Some(value), _) => toml_value(text, value),
            (.., tables) => {
                let items =
                    tables.into_iter().flatten().map(|inner| self::table(text, inner, key.clone()));
                Node { value: Value::List(items.collect()), written: key.clone() }
            }
        };
        (key, node)
    };
    Node { value: Value::Map(table.iter().map(entry).collect()), written }
}

fn toml_value(text: &Text, value: &toml_edit::Value) -> Node {
    let written = text.slice(value.span().unwrap_or_default());
    let value = match value {
        toml_edit::Value::String(string) => {
            Value::String(written.realigned(string.value(), written.shape().starts_with('"')))
        }
        toml_edit::Value::Boolean(boolean) => Value::Bool(*boolean.value()),
        toml_edit::Value::Array(items) => {
            Value::List(items.iter().map(|item| toml_value(text, item)).collect())
        }
        toml_edit::Value::InlineTable(inner) => return table(text, inner, written),
        _ if written.known().is_none() => Value::Unknown(written.clone()),
        _ => Value::Number,
    };
    Node { value, written }
}
