//! NodeConfig documents, as nodeadm decodes and merges them.

use std::collections::HashSet;

use willjoin_model::yaml::Dialect;
use willjoin_model::{Text, spelling};

use crate::mime;
use crate::multipart::Multipart;
use crate::tree::{self, Documents, Node, SyntaxError, Value};

pub const API_VERSION: &str = "node.eks.aws/v1alpha1";
pub const MEDIA_TYPE: &str = "application/node.eks.aws";

/// The maps in which a later part's value replaces an earlier part's.
const REPLACED_IN: [&str; 3] =
    ["spec.cluster", "spec.instance.localStorage", "spec.kubelet.config"];

/// Entries that are looked at in a map with any keys, since aliases can make every value a large map.
const MOST_ENTRIES: usize = 256;

pub struct NodeConfig {
    pub text: Text,
    /// nodeadm reads only the first.
    pub documents: Result<Vec<Node>, SyntaxError>,
    /// The first document, without the values that later parts replace.
    surviving: Option<Node>,
}

#[derive(Clone, Copy)]
enum Shape {
    String,
    Bool,
    Strings,
    /// A map with any keys.
    Map(Option<&'static Shape>),
    Fields(&'static [(&'static str, Shape)]),
    Anything,
}

const SPEC: Shape = Shape::Fields(&[
    (
        "cluster",
        Shape::Fields(&[
            ("name", Shape::String),
            ("apiServerEndpoint", Shape::String),
            ("certificateAuthority", Shape::String),
            ("cidr", Shape::String),
            ("id", Shape::String),
            ("enableOutpost", Shape::Bool),
        ]),
    ),
    (
        "kubelet",
        Shape::Fields(&[
            ("config", Shape::Map(None)),
            ("flags", Shape::Strings),
            ("maxPodsExpression", Shape::String),
        ]),
    ),
    (
        "containerd",
        Shape::Fields(&[("config", Shape::String), ("baseRuntimeSpec", Shape::Map(None))]),
    ),
    (
        "instance",
        Shape::Fields(&[
            (
                "localStorage",
                Shape::Fields(&[
                    ("strategy", Shape::String),
                    ("mountPath", Shape::String),
                    ("disabledMounts", Shape::Strings),
                ]),
            ),
            ("environment", Shape::Map(Some(&Shape::Map(Some(&Shape::String))))),
            (
                "network",
                Shape::Fields(&[("nameservers", Shape::Strings), ("domains", Shape::Strings)]),
            ),
        ]),
    ),
    ("featureGates", Shape::Map(Some(&Shape::Bool))),
]);
const DOCUMENT: Shape = Shape::Fields(&[
    ("apiVersion", Shape::String),
    ("kind", Shape::String),
    ("metadata", Shape::Anything),
    ("spec", SPEC),
]);

pub enum Deviation {
    /// nodeadm fails on it.
    WrongType { path: String, wanted: &'static str, found: Node },
    /// nodeadm skips it. `home` is the path of the key that was probably meant.
    UnknownKey { key: Text, home: Option<String> },
    /// It replaces the earlier one whole.
    RepeatedKey(Text),
}

/// Whether text that is not labelled as a NodeConfig is one.
pub fn looks_like_one(text: &Text) -> bool {
    let first = text
        .shape()
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && (!line.starts_with('#') || line.starts_with("#!")));
    let starts_as_yaml = first.is_some_and(|line| {
        ["---", "{", "\"", "apiVersion", "kind", "spec", "\u{feff}"]
            .iter()
            .any(|start| line.starts_with(start))
    });
    starts_as_yaml
        && (text.shape().contains("node.eks.aws/") || text.shape().contains("NodeConfig"))
}

/// The NodeConfigs that nodeadm finds: its top-level parts of that type, or else the whole text.
pub(crate) fn find(
    text: &Text,
    multipart: Option<&Multipart>,
    is_from_eksctl: bool,
) -> Vec<NodeConfig> {
    let bodies: Vec<&Text> = match multipart {
        Some(multipart) => {
            let is_typed = |value: &Text| mime::media_type(value) == MEDIA_TYPE;
            multipart
                .sections
                .iter()
                .filter(|section| section.content_type.as_ref().is_some_and(is_typed))
                .map(|section| &section.body)
                .collect()
        }
        None => Some(text).filter(|text| looks_like_one(text)).into_iter().collect(),
    };
    let read = if is_from_eksctl { NodeConfig::through_eksctl } else { NodeConfig::read };
    let mut configs: Vec<NodeConfig> = bodies.into_iter().map(read).collect();
    drop_replaced(&mut configs);
    configs
}

fn drop_replaced(configs: &mut [NodeConfig]) {
    for path in REPLACED_IN {
        let mut set_later: HashSet<String> = HashSet::new();
        for root in configs.iter_mut().rev().filter_map(|config| config.surviving.as_mut()) {
            *root = root.retaining(path, &|key| !set_later.contains(key));
            for (key, node) in root.get(path).map_or(&[][..], Node::entries) {
                // Maps are merged, and an empty value replaces nothing.
                let replaces = !matches!(node.value, Value::Map(_) | Value::Null)
                    && !node.text().is_some_and(Text::is_empty);
                if replaces {
                    set_later.insert(key.shape().to_owned());
                }
            }
        }
    }
}

impl NodeConfig {
    fn new(text: &Text, documents: Result<Vec<Node>, SyntaxError>) -> Self {
        let surviving = documents.as_ref().ok().and_then(|documents| documents.first().cloned());
        Self { text: text.clone(), documents, surviving }
    }

    /// As nodeadm reads a part, which may be in base64.
    fn read(body: &Text) -> Self {
        let text = match body.trim().decode() {
            Ok((_, decoded)) if !body.trim().is_empty() => decoded,
            _ => body.clone(),
        };
        // It takes text that starts with a brace for JSON, and does not fall back on YAML.
        if tree::starts_as_json(&text)
            && let Some(error) = tree::json_error(&text)
        {
            return Self::new(&text, Err(error));
        }
        Self::new(&text, documents(Documents::for_kubernetes(&text)))
    }

    /// As nodeadm gets it, once eksctl has decoded it and written it anew.
    pub fn through_eksctl(text: &Text) -> Self {
        let mut documents = documents(Documents::new(text, Dialect::Go));
        if let Ok([first, ..]) = documents.as_deref_mut() {
            *first = normalised(first, DOCUMENT);
        }
        Self::new(text, documents)
    }

    /// The document as it is written.
    pub fn root(&self) -> Option<&Node> {
        self.documents.as_ref().ok()?.first()
    }

    /// What lies at a dotted path, unless a later part replaces it.
    pub fn get(&self, path: &str) -> Option<&Node> {
        self.surviving.as_ref()?.get(path)
    }

    pub fn deviations(&self) -> Vec<Deviation> {
        let mut found = Vec::new();
        self.root().into_iter().for_each(|root| compare(root, DOCUMENT, "", &mut found));
        found
    }
}

/// nodeadm parses only the first document, so a fault in a later one is no fault.
fn documents(mut parsed: Documents<'_>) -> Result<Vec<Node>, SyntaxError> {
    let first = parsed.next().transpose()?;
    Ok(first.into_iter().chain(parsed.map_while(Result::ok)).collect())
}

/// eksctl takes a field's name in any case, and a number or a boolean where a string is wanted.
fn normalised(node: &Node, shape: Shape) -> Node {
    let value = match (shape, &node.value) {
        (Shape::String, Value::Number | Value::Bool(_)) => Value::String(node.written.clone()),
        (Shape::Strings, Value::List(items)) => {
            Value::List(items.iter().map(|item| normalised(item, Shape::String)).collect())
        }
        (Shape::Map(Some(inner)), Value::Map(entries)) => Value::Map(
            entries
                .iter()
                .take(MOST_ENTRIES)
                .map(|(key, value)| (key.clone(), normalised(value, *inner)))
                .collect(),
        ),
        (Shape::Fields(fields), Value::Map(entries)) => {
            let mut entries = entries.to_vec();
            for (name, inner) in fields {
                let is_field =
                    |(key, _): &&mut (Text, Node)| key.shape().eq_ignore_ascii_case(name);
                if let Some((key, value)) = entries.iter_mut().rfind(is_field) {
                    (*key, *value) = (key.rewritten(name), normalised(value, *inner));
                }
            }
            Value::Map(entries.into())
        }
        _ => return node.clone(),
    };
    Node { value, written: node.written.clone() }
}

/// The value of a field once all parts are merged: the last one that is not empty.
pub fn merged<'c>(configs: &'c [NodeConfig], path: &str) -> Option<&'c Text> {
    configs.iter().rev().filter_map(|config| config.get(path)?.text()).find(|text| !text.is_empty())
}

fn compare(node: &Node, shape: Shape, path: &str, found: &mut Vec<Deviation>) {
    let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let wanted = match (shape, &node.value) {
        (Shape::Anything, _)
        | (_, Value::Null | Value::Unknown(_))
        | (Shape::String, Value::String(_))
        | (Shape::Bool, Value::Bool(_)) => return,
        (Shape::Strings, Value::List(items)) => {
            return items
                .iter()
                .for_each(|item| compare(item, Shape::String, &format!("{path}[]"), found));
        }
        (Shape::Map(inner), Value::Map(entries)) => {
            return entries.iter().take(MOST_ENTRIES).for_each(|(key, value)| {
                compare(
                    value,
                    inner.map_or(Shape::Anything, |inner| *inner),
                    &below(&key.quote()),
                    found,
                )
            });
        }
        (Shape::Fields(fields), Value::Map(entries)) => {
            for (index, (key, value)) in
                entries.iter().enumerate().filter(|(_, (key, _))| key.known().is_some())
            {
                match fields.iter().find(|(name, _)| *name == key.shape()) {
                    // Of a repeated key, only the last value is decoded.
                    Some((name, _))
                        if entries[index + 1..].iter().any(|(later, _)| later.shape() == *name) => {
                    }
                    Some((name, inner)) => compare(value, *inner, &below(name), found),
                    None => {
                        let near =
                            spelling::nearest(key.shape(), fields.iter().map(|(name, _)| *name))
                                .map(below);
                        found.push(Deviation::UnknownKey {
                            key: key.clone(),
                            home: near.or_else(|| home_of(key.shape(), SPEC, "spec")),
                        });
                    }
                }
                if entries[..index]
                    .iter()
                    .take(64)
                    .any(|(earlier, _)| earlier.shape() == key.shape())
                {
                    found.push(Deviation::RepeatedKey(key.clone()));
                }
            }
            return;
        }
        (Shape::String, _) => "a string",
        (Shape::Bool, _) => "a boolean",
        (Shape::Strings, _) => "a list of strings",
        (Shape::Map(_) | Shape::Fields(_), _) => "a map",
    };
    found.push(Deviation::WrongType { path: path.to_owned(), wanted, found: node.clone() });
}

fn home_of(key: &str, shape: Shape, path: &str) -> Option<String> {
    let Shape::Fields(fields) = shape else { return None };
    fields.iter().find_map(|(name, inner)| {
        let path = format!("{path}.{name}");
        if name.eq_ignore_ascii_case(key) { Some(path) } else { home_of(key, *inner, &path) }
    })
}
