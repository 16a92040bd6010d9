//! Pulumi's JSON form of values: unknowns, secrets, references and Outputs.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};
use willjoin_model::{Hole, HoleKind, Span, Text, limits};

use super::{State, type_and_name};
use willjoin_model::resource::ResourceId;
use willjoin_model::resource::{Kind, Value, Wrapper};

/// The key that marks an object as something other than a map, and its values.
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const RESOURCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
/// The guard's own, for what the SDK never sends.
const PROMISE: &str = "promise";
const OPAQUE: &str = "opaque";

/// What stands for an unknown string, boolean, number, array, asset, archive and object.
const UNKNOWN: [&str; 7] = [
    "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];

const FILLED_IN: [&str; 5] =
    ["version", "releaseVersion", "diskSize", "instanceTypes", "instanceType"];

pub struct Decoder<'d> {
    pub ids: &'d BTreeMap<&'d str, ResourceId>,
    pub span: Span,
    pub urn: &'d str,
    /// Secrets reach a policy pack unmarked, so all of its text counts as one.
    pub hides_all: bool,
}

impl Decoder<'_> {
    pub fn resources<'u>(&self, urns: impl Iterator<Item = &'u String>) -> Vec<ResourceId> {
        urns.filter_map(|urn| self.ids.get(&**urn).copied()).collect()
    }

    pub fn raw(&self, raw: Option<&RawValue>) -> Value {
        match raw.map(|raw| serde_json::from_str(raw.get())) {
            None => Value::default(),
            Some(Ok(json)) => self.value(&json, "", self.hides_all, 0),
            Some(Err(_)) => too_deep(),
        }
    }

    pub fn inputs(&self, state: &State<'_>, matter: bool) -> Value {
        let inputs = match (state.inputs, state.outputs.filter(|_| self.hides_all)) {
            _ if !matter => Value::default(),
            // A stack policy may have only outputs, among which is what AWS filled in.
            (None, Some(outputs)) => {
                self.raw(Some(outputs)).with(FILLED_IN.map(|key| (key, Kind::Null.into())).into())
            }
            (inputs, _) => self.raw(inputs),
        };
        let with_sources = |(key, value): &(Text, Value)| {
            let urns =
                state.property_dependencies.as_ref().and_then(|all| all.get(key.shape())?.as_ref());
            let from = value
                .from
                .iter()
                .copied()
                .chain(self.resources(urns.into_iter().flatten()))
                .collect();
            (key.clone(), Value { from, ..value.clone() })
        };
        Kind::Map(inputs.entries().iter().map(with_sources).collect(), inputs.gap().cloned()).into()
    }

    /// Named after its resource, so that two unknowns are never taken for the same value.
    fn hole_in(&self, key: &str, state: &str) -> Hole {
        let name = format!("{}.{key}", type_and_name(self.urn).1);
        let reason = format!("`{key}` {state}");
        Hole { swallows_text: true, ..Hole::input(name, reason) }
    }

    fn hole(&self, key: &str, state: &str) -> Kind {
        Kind::Unknown(self.hole_in(key, state).into())
    }

    fn text(&self, text: &str, is_secret: bool) -> Text {
        Text::written(text, Some(self.span.clone())).with_sensitivity(is_secret)
    }

    fn value(&self, json: &Json, key: &str, is_secret: bool, depth: usize) -> Value {
        let kind = match json {
            _ if depth > limits::NESTING => return too_deep(),
            Json::Null => Kind::Null,
            Json::Bool(flag) => Kind::Bool(*flag),
            Json::Number(number) => Kind::Number(number.as_f64().unwrap_or_default()),
            Json::String(text) if UNKNOWN.contains(&&**text) => {
                // It comes from the resources that its property depends on.
                let hole = self.hole_in(key, "is known only in the update");
                Kind::Unknown(Hole { is_picked_from_sources: true, ..hole }.into())
            }
            Json::String(text) if text == "[secret]" => self.hole(key, "is a secret"),
            Json::String(text) => Kind::String(self.text(text, is_secret)),
            Json::Array(items) => Kind::List(
                items.iter().map(|item| self.value(item, key, is_secret, depth + 1)).collect(),
                None,
            ),
            Json::Object(fields) if fields.contains_key(SIGNATURE) => {
                return self.special(fields, key, is_secret, depth + 1);
            }
            Json::Object(fields) => {
                // The keys of a secret are part of it. Those that a policy pack gets are mostly the names of inputs.
                let entry = |(name, field): (&String, &Json)| {
                    let shown = if is_secret && !self.hides_all { key } else { name };
                    (
                        self.text(name, is_secret && !self.hides_all),
                        self.value(field, shown, is_secret, depth + 1),
                    )
                };
                Kind::Map(
                    fields.iter().filter(|(name, _)| *name != "__defaults").map(entry).collect(),
                    None,
                )
            }
        };
        Value { span: Some(self.span.clone()), ..kind.into() }
    }

    fn special(
        &self,
        fields: &Map<String, Json>,
        key: &str,
        is_secret: bool,
        depth: usize,
    ) -> Value {
        let string = |name: &str| fields.get(name).and_then(Json::as_str);
        let id = |name: &str| self.ids.get(string(name)?).copied();
        let inner =
            |is_secret| fields.get("value").map(|json| self.value(json, key, is_secret, depth));
        let pending = || self.hole(key, "is not known yet").into();
        let value: Value = match string(SIGNATURE).unwrap_or_default() {
            SECRET => {
                let plain = string("plaintext").and_then(|json| serde_json::from_str(json).ok());
                let plain = plain.map(|json| self.value(&json, key, true, depth));
                inner(true)
                    .or(plain)
                    .unwrap_or_else(|| self.hole(key, "is an encrypted secret").into())
            }
            RESOURCE => id("urn").map_or_else(
                || {
                    Value::unknown(Hole {
                        filled: true,
                        ..Hole::derived(key, "it is a resource from elsewhere")
                    })
                },
                |id| Kind::Resource(id).into(),
            ),
            OUTPUT => {
                let attribute = string("attribute").map(|name| {
                    let owner = type_and_name(string("of").unwrap_or_default()).1;
                    Text::hole(Hole {
                        kind: HoleKind::Computed,
                        filled: true,
                        ..Hole::input(format!("{owner}.{name}"), "it is not known yet")
                    })
                    .into()
                });
                let mut value = inner(is_secret || fields.get("secret") == Some(&Json::Bool(true)))
                    .or(attribute)
                    .unwrap_or_else(pending);
                let urns =
                    fields.get("dependencies").and_then(Json::as_array).into_iter().flatten();
                value
                    .from
                    .extend(urns.filter_map(|urn| self.ids.get(urn.as_str()?)).chain(&id("of")));
                value.from.dedup();
                Value { wrapper: Some(Wrapper::Output), ..value }
            }
            PROMISE => Value {
                wrapper: Some(Wrapper::Promise),
                ..inner(is_secret).unwrap_or_else(pending)
            },
            OPAQUE => Kind::Opaque(string("what").unwrap_or_default().into()).into(),
            _ => self.hole(key, "is an asset, or something else that is not data").into(),
        };
        value.at(Some(self.span.clone()))
    }
}

fn too_deep() -> Value {
    Value::unknown(Hole::derived(
        "input",
        format!("it nests past the limit of {} levels", limits::NESTING),
    ))
}
