//! YAML as a tree, with aliases shared and merge keys applied.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use willjoin_model::yaml::{self, CORE_TAG, Dialect, Error, Event, Events, Kind, Style};
use willjoin_model::{HOLE, Text, limits};

use super::{Node, SyntaxError, Value, scalar};

/// Anchors can chain collections into a tree of any depth, which must be dropped without overflow.
const MOST_ANCHORS: usize = 1000;
/// Bytes of its line that a collection keeps, to either side of its start.
const LINE_REACH: usize = 256;

/// Every document in the text, as Kubernetes' tools read it.
pub fn parse_yaml(text: &Text) -> Result<Vec<Node>, SyntaxError> {
    Documents::for_kubernetes(text).collect()
}

/// The documents of a text, each parsed only when it is asked for.
pub struct Documents<'t> {
    text: &'t Text,
    dialect: Dialect,
    events: Events<'t>,
    /// `None` while the node is still being read. Aliases share their node, so a walk along fixed
    /// paths stays cheap however they nest.
    anchors: HashMap<String, Option<Node>>,
    anchored_collections: usize,
    /// What merge keys have copied so far.
    merged_bytes: usize,
}

/// A map or a list that is still being read.
struct Open {
    anchor: Option<String>,
    is_map: bool,
    written: Text,
    children: Vec<Child>,
}

struct Child {
    node: Node,
    at: usize,
    /// As a key, this would be `<<`.
    merges: bool,
    is_alias: bool,
}

/// A map's entry, before merge keys have been weighed against the map's own keys.
struct Entry {
    key: Text,
    value: Node,
    is_merged: bool,
}

impl<'t> Documents<'t> {
    pub fn new(text: &'t Text, dialect: Dialect) -> Self {
        let events = Events::new(text.shape(), dialect);
        let anchors = HashMap::new();
        Self { text, dialect, events, anchors, anchored_collections: 0, merged_bytes: 0 }
    }

    /// Kubernetes' tools read JSON as JSON, and all else with Go's YAML parser.
    pub fn for_kubernetes(text: &'t Text) -> Self {
        let is_json = starts_as_json(text) && json_error(text).is_none();
        Self::new(text, if is_json { Dialect::Lenient } else { Dialect::Go })
    }

    fn document(&mut self) -> Result<Option<Node>, Error> {
        self.anchors.clear();
        self.anchored_collections = 0;
        let mut open: Vec<Open> = Vec::new();
        let mut root = None;
        while let Some(event) = self.events.next().transpose()? {
            let (at, merges) = (event.written.start, is_merge_key(&event));
            let is_alias = matches!(event.kind, Kind::Alias(_));
            let (anchor, node) = match &event.kind {
                Kind::DocumentEnd => break,
                Kind::Scalar { content, style } => {
                    let node = self.scalar(&event, content, *style)?;
                    (event.anchor, node)
                }
                Kind::Alias(name) => match self.anchors.get(name) {
                    Some(Some(node)) => (None, node.clone()),
                    Some(None) => return Err(Error::new(at, "an alias is inside its own anchor")),
                    None => return Err(Error::new(at, "an alias has no anchor before it")),
                },
                &Kind::Open { is_map, .. } => {
                    open.push(self.open(event, is_map)?);
                    continue;
                }
                Kind::Close => {
                    let Some(closed) = open.pop() else { continue };
                    let value = self.collection(closed.is_map, closed.children)?;
                    // A node inside this one may have taken its anchor over.
                    let anchor = closed.anchor.filter(|name| self.anchors[name].is_none());
                    (anchor, Node { value, written: closed.written })
                }
            };
            if let Some(name) = anchor {
                self.anchors.insert(name, Some(node.clone()));
            }
            match open.last_mut() {
                Some(parent) => parent.children.push(Child { node, at, merges, is_alias }),
                None => root = Some(node),
            }
        }
        Ok(root)
    }

    fn scalar(&self, event: &Event, content: &str, style: Style) -> Result<Node, Error> {
        let written = self.text.slice(event.written.clone());
        let content = yaml::traced(&written, content, style);
        let refusal = |message| Err(Error::new(event.written.start, message));
        let tag = event.tag.as_deref();
        if self.dialect == Dialect::Python
            && tag.is_some_and(|tag| tag != "!" && !tag.starts_with(CORE_TAG))
        {
            return refusal("unquoted text starts with `!`, which makes it an unknown tag");
        }
        match scalar::resolve(content.clone(), style, tag) {
            Some(Value::Number)
                if self.dialect == Dialect::Go && scalar::is_not_finite(content.shape()) =>
            {
                refusal("a number is not finite")
            }
            // A number's text is what it says, without the quotes that a tag allows.
            Some(value @ (Value::Number | Value::Bool(_))) => Ok(Node { value, written: content }),
            Some(value) => Ok(Node { value, written }),
            None if self.dialect == Dialect::Go => refusal("a value does not fit its tag"),
            None => Ok(Node { value: Value::String(content), written }),
        }
    }

    fn open(&mut self, event: Event, is_map: bool) -> Result<Open, Error> {
        let start = event.written.start;
        if let Some(name) = &event.anchor {
            self.anchors.insert(name.clone(), None);
            self.anchored_collections += 1;
        }
        if self.anchored_collections > MOST_ANCHORS {
            let message = format!("anchors are past the limit of {MOST_ANCHORS}");
            return Err(Error::limit(start, message));
        }
        // All of minified JSON is one line, which every collection would keep a copy of.
        let from = self.text.shape().floor_char_boundary(start.saturating_sub(LINE_REACH));
        let line = self.text.slice(from..start + LINE_REACH).line_at(start - from);
        let written = line.narrow(line.shape().trim_start_matches('\u{feff}').trim());
        Ok(Open { anchor: event.anchor, is_map, written, children: Vec::new() })
    }

    fn collection(&mut self, is_map: bool, children: Vec<Child>) -> Result<Value, Error> {
        if !is_map {
            return Ok(Value::List(children.into_iter().map(|child| child.node).collect()));
        }
        let mut entries = Vec::new();
        for [key, value] in children.as_chunks::<2>().0 {
            if key.merges {
                self.merge(value, &mut entries)?;
            } else {
                entries.push(Entry {
                    key: self.key(key)?,
                    value: value.node.clone(),
                    is_merged: false,
                });
            }
        }
        if entries.iter().any(|entry| entry.is_merged) {
            self.spend(
                entries.iter().map(|entry| entry.key.len()).fold(0, usize::saturating_add),
                children[0].at,
            )?;
            entries = self.without_replaced(entries);
        }
        Ok(Value::Map(entries.into_iter().map(|entry| (entry.key, entry.value)).collect()))
    }

    /// Kubernetes turns YAML into JSON, whose keys are strings.
    fn key(&self, Child { node, at, .. }: &Child) -> Result<Text, Error> {
        let as_written = node.text().unwrap_or(&node.written);
        let is_collection = matches!(node.value, Value::Map(_) | Value::List(_));
        if self.dialect == Dialect::Lenient || (self.dialect == Dialect::Python && !is_collection) {
            return Ok(as_written.clone());
        }
        let name = match node.value {
            Value::String(_) | Value::Unknown(_) => None,
            Value::Bool(flag) => Some(flag.to_string()),
            Value::Number => scalar::integer(as_written.shape()).map(|whole| whole.to_string()),
            _ => return Err(Error::new(*at, format!("a key is {}", node.describe()))),
        };
        Ok(name.map_or_else(|| as_written.clone(), |name| as_written.rewritten(&name)))
    }

    fn merge(&mut self, merged: &Child, entries: &mut Vec<Entry>) -> Result<(), Error> {
        let sources = match &merged.node.value {
            // Go takes a list only if it is written in place.
            Value::List(items) if !merged.is_alias || self.dialect != Dialect::Go => &items[..],
            _ => std::slice::from_ref(&merged.node),
        };
        // Of several maps, the first wins, and so is added last.
        for source in sources.iter().rev() {
            self.spend((source.entries().len() + 1) * limits::ELEMENT_BYTES, merged.at)?;
            let entry = |key: &Text, value: &Node| Entry {
                key: key.clone(),
                value: value.clone(),
                is_merged: true,
            };
            match (&source.value, source.text()) {
                (Value::Map(own), _) => {
                    entries.extend(own.iter().map(|(key, value)| entry(key, value)))
                }
                // As a key, the hole says that any entry may be here.
                (_, Some(text)) if text.known().is_none() => entries.push(entry(text, source)),
                _ => return Err(Error::new(merged.at, "`<<` takes a map or a list of maps")),
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize, at: usize) -> Result<(), Error> {
        self.merged_bytes = self.merged_bytes.saturating_add(bytes);
        if self.merged_bytes > limits::VALUE_BYTES {
            let message =
                format!("merge keys are past the limit of {} MiB", limits::VALUE_BYTES >> 20);
            return Err(Error::limit(at, message));
        }
        Ok(())
    }

    /// Drops the entries that lose to a merge, and the merged ones that lose to any entry.
    fn without_replaced(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        // Go applies a merge where it stands. For the others, a map's own keys always win.
        if self.dialect != Dialect::Go {
            entries.sort_by_key(|entry| !entry.is_merged);
        }
        let mut later_is_merged: HashMap<String, bool> = HashMap::new();
        let mut kept = Vec::new();
        for entry in entries.into_iter().rev() {
            let is_replaced = match later_is_merged.get(entry.key.shape()) {
                Some(&is_merged) => is_merged || entry.is_merged,
                None => false,
            };
            if !is_replaced {
                later_is_merged.insert(entry.key.shape().to_owned(), entry.is_merged);
                kept.push(entry);
            }
        }
        kept.reverse();
        kept
    }
}

impl Iterator for Documents<'_> {
    type Item = Result<Node, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.document().map_err(|error| syntax_error(self.text, error)).transpose()
    }
}

fn is_merge_key(event: &Event) -> bool {
    let Kind::Scalar { content, style } = &event.kind else { return false };
    let is_special = match &event.tag {
        Some(tag) => tag == "!" || tag.strip_prefix(CORE_TAG) == Some("merge"),
        None => *style == Style::Plain,
    };
    content == "<<" && is_special
}

fn syntax_error(text: &Text, error: Error) -> SyntaxError {
    let line = text.line_at(error.at.min(text.shape().trim_end().len()));
    let line = line.narrow(line.shape().trim_start_matches('\u{feff}'));
    // It looks like a space, and the parser may stumble only on the next line.
    let (before, after) = text.shape().split_at(text.shape().floor_char_boundary(error.at));
    let mut nearby = before.rsplit('\n').take(2).chain(after.lines().next());
    let mut message = error.message;
    if nearby.any(|line| line.contains('\u{a0}')) {
        message.push_str("; a no-break space is on this line or the one above");
    }
    SyntaxError { message, line, is_limit: error.is_limit }
}

pub fn starts_as_json(text: &Text) -> bool {
    text.shape().trim_start().starts_with('{')
}

pub fn json_error(text: &Text) -> Option<SyntaxError> {
    // A number is valid both as a value and inside a string.
    let error = serde_json::from_str::<IgnoredAny>(&text.shape().replace(HOLE, "1")).err()?;
    let lines_before = text.shape().split_inclusive('\n').take(error.line().saturating_sub(1));
    let message = "it starts with `{`, and is not JSON";
    Some(syntax_error(text, Error::new(lines_before.map(str::len).sum(), message)))
}
