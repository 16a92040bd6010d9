//! base64, gzip, JSON, and the common packages for YAML and TOML.

use willjoin_model::resource::{Kind, Value, Wrapper};
use willjoin_model::{Encoding, Hole, Span, Text, limits};

use crate::emit::{self, JsonLayout};
use crate::machine::{Datum, Is, ODD_KEY, Shape, in_base64};
use crate::python::{Arguments, Machine};

fn with_sorted_keys(value: &Value) -> Value {
    let kind = match &value.kind {
        Kind::List(items, gap) => {
            Kind::List(items.iter().map(with_sorted_keys).collect(), gap.clone())
        }
        Kind::Map(entries, gap) => {
            let mut entries: Vec<_> =
                entries.iter().map(|(key, value)| (key.clone(), with_sorted_keys(value))).collect();
            entries.sort_by(|(a, _), (b, _)| a.shape().cmp(b.shape()));
            Kind::Map(entries.into(), gap.clone())
        }
        other => other.clone(),
    };
    Value { kind, ..value.clone() }
}

/// Whether it stands for a key such as `None`, which JSON and YAML spell in their own way.
fn is_respelt(key: &Text) -> bool {
    key.shape().strip_prefix(ODD_KEY).is_some_and(|written| written.parse::<i64>().is_err())
}

fn in_ascii(known: &str) -> String {
    let escape = |unit: u16| {
        if unit < 0x7f { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") }
    };
    if known.bytes().all(|byte| byte < 0x7f) {
        known.to_owned()
    } else {
        known.encode_utf16().map(escape).collect()
    }
}

fn holds(value: &Value, is_wanted: fn(&Value) -> bool) -> bool {
    let mut found = false;
    value.visit(&mut |part| found |= is_wanted(part));
    found
}

impl Machine<'_> {
    pub(super) fn encoding_function(
        &mut self,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let first = arguments.first();
        let first = self.take_contents(&first).unwrap_or(first);
        let bytes = match &first.is {
            Is::Buffer { text, is_gzipped } => Some((text.clone(), *is_gzipped)),
            _ => first.hole().map(|hole| (Text::hole(hole), false)),
        };
        match name {
            "base64.b64encode" | "base64.standard_b64encode" if arguments.positional.len() == 1 => {
                let (text, is_gzipped) = bytes?;
                self.affords(text.weight()).then_some(())?;
                Some(Datum::bytes(in_base64(&text, is_gzipped, site)?))
            }
            "base64.b64decode" | "base64.standard_b64decode" => {
                let text = if let Is::String(text) = &first.is { text.clone() } else { bytes?.0 };
                let (layer, text) =
                    text.decode().ok().filter(|(_, text)| self.affords(text.weight()))?;
                Some(Is::Buffer { text, is_gzipped: layer == Encoding::Base64Gzip }.into())
            }
            "gzip.compress" => bytes
                .filter(|(_, is_gzipped)| !is_gzipped)
                .map(|(text, _)| Is::Buffer { text, is_gzipped: true }.into()),
            "json.loads" | "json.load" | "yaml.safe_load" | "yaml.load" | "yaml.full_load" => {
                let text = if let Is::Buffer { text, is_gzipped: false } = &first.is {
                    text.clone().into()
                } else {
                    first
                };
                let parsed = self.parse_data(&text)?;
                Some(if parsed.is_undefined() { Is::Null.into() } else { parsed })
            }
            "json.dumps" => self.dump_json(&first, arguments, site),
            "yaml.dump" | "yaml.safe_dump" if arguments.get(1, "stream").is_undefined() => {
                let value = self
                    .dumped_value(&first)
                    .filter(|value| !holds(value, |part| part.wrapper.is_some()))?;
                let keeps_order = matches!(arguments.named("sort_keys").is, Is::Bool(false));
                self.emitted(
                    &if keeps_order { value } else { with_sorted_keys(&value) },
                    emit::yaml,
                )
            }
            "toml.dumps" | "tomli_w.dumps" | "tomlkit.dumps" => {
                let value = self.dumped_value(&first).filter(|value| {
                    value.gap().is_none() && !holds(value, |part| part.wrapper.is_some())
                })?;
                self.emitted(&value, emit::toml)
            }
            _ => None,
        }
    }

    /// `None` if it holds something that is no data.
    fn dumped_value(&mut self, value: &Datum) -> Option<Value> {
        let plain = self.with_plain_members(value, 0);
        Some(self.freeze(&plain)).filter(|value| {
            !holds(value, |part| matches!(part.kind, Kind::Opaque(_) | Kind::Resource(_)))
        })
    }

    /// With the values of enums, and holes for instances, for `1.0`, and for dictionaries whose keys are in doubt.
    fn with_plain_members(&mut self, value: &Datum, depth: usize) -> Datum {
        let value = self.without_enum(value);
        let is_unclear = self.object(&value).is_some_and(|it| {
            it.unsure_keys.is_some()
                || it.entries.iter().any(|(key, _)| is_respelt(key))
                || matches!(it.shape, Shape::Instance { .. } | Shape::Record)
        });
        if is_unclear
            || matches!(value.is, Is::WholeFloat(_))
            || depth > limits::NESTING / 2
            || self.is_halted
        {
            return self.derived("dump", &[value]);
        }
        self.rebuilt(&value, &mut |this, _, part| this.with_plain_members(part, depth + 1))
    }

    pub(in crate::python) fn dump_json(
        &mut self,
        value: &Datum,
        options: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let is_known =
            |name: &str| ["indent", "separators", "sort_keys", "ensure_ascii"].contains(&name);
        (options.more_named.is_none()
            && options.named.iter().all(|(name, _)| is_known(name.shape())))
        .then_some(())?;
        let mut value = self.dumped_value(value)?;
        if holds(&value, |part| part.wrapper == Some(Wrapper::Output)) {
            return Some(self.refuse_output("`json.dumps`", site));
        }
        if options.named("sort_keys").truth()? {
            value = with_sorted_keys(&value);
        }
        let (indent, separators) = (options.named("indent"), options.named("separators"));
        let step = if indent.is_nullish()? {
            String::new()
        } else {
            " ".repeat(
                usize::try_from(indent.as_index()?)
                    .ok()
                    .filter(|width| (1..=16).contains(width))?,
            )
        };
        let given = [0, 1].map(|index: usize| self.item(&separators, &index.into()));
        let (comma, colon) = match separators.is_nullish()? {
            true => (if step.is_empty() { ", " } else { "," }, ": "),
            false => (given[0].as_str()?, given[1].as_str()?),
        };
        (comma.len() + colon.len() <= 8).then_some(())?;
        let keeps_unicode = matches!(options.named("ensure_ascii").is, Is::Bool(false));
        self.emitted(&value, |value| {
            let text = emit::json_in(value, &JsonLayout { step: &step, comma, colon }, "");
            if keeps_unicode { text } else { text.map_pieces(in_ascii, Hole::clone) }
        })
    }
}
