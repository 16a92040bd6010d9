//! NodeConfig documents, as nodeadm decodes and merges them.

use willjoin_model::{Text, spelling};

use crate::mime;
use crate::multipart::Multipart;
use crate::tree::{self, Node, SyntaxError, Value};

pub const API_VERSION: &str = "node.eks.aws/v1alpha1";
pub const MEDIA_TYPE: &str = "application/node.eks.aws";

pub struct NodeConfig {
    pub text: Text,
    /// nodeadm reads only the first.
    pub documents: Result<Vec<Node>, SyntaxError>,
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
pub(crate) fn find(text: &Text, multipart: Option<&Multipart>) -> Vec<NodeConfig> {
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
    bodies
        .into_iter()
        .map(|body| {
            NodeConfig::read(
                &body
                    .trim()
                    .decode()
                    .ok()
                    .filter(|_| !body.trim().is_empty())
                    .map_or_else(|| body.clone(), |(_, text)| text),
            )
        })
        .collect()
}

impl NodeConfig {
    fn read(text: &Text) -> Self {
        Self { text: text.clone(), documents: documents(text) }
    }

    pub fn root(&self) -> Option<&Node> {
        self.documents.as_ref().ok()?.first()
    }

    pub fn get(&self, path: &str) -> Option<&Node> {
        self.root()?.get(path)
    }

    pub fn deviations(&self) -> Vec<Deviation> {
        let mut found = Vec::new();
        self.root().into_iter().for_each(|root| compare(root, DOCUMENT, "", &mut found));
        found
    }
}

/// nodeadm parses only the first document, so a fault in a later one is no fault.
fn documents(text: &Text) -> Result<Vec<Node>, SyntaxError> {
    // It takes text that starts with a brace for JSON, and does not fall back on YAML.
    if tree::starts_as_json(text)
        && let Some(error) = tree::json_error(text)
    {
        return Err(error);
    }
    let mut documents = tree::Documents::for_kubernetes(text);
    let first = documents.next().transpose()?;
    Ok(first.into_iter().chain(documents.map_while(Result::ok)).collect())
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
            return entries.iter().for_each(|(key, value)| {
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
