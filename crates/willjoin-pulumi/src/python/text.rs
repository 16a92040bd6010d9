//! How values turn into strings: `str` and `repr`.

use willjoin_model::{Hole, Text, limits, text};

use super::Machine;
use crate::machine::{Datum, Is, Shape};
use crate::survey::stringified::BY_STR;

fn number_text(number: f64, is_float: bool) -> Option<String> {
    // Outside this range Python writes an exponent.
    if number != 0.0 && !(1e-4..1e16).contains(&number.abs()) {
        return None;
    }
    Some(if is_float { format!("{number:.1}") } else { number.to_string() })
}

/// `None` if it holds a character whose escape is not followed.
fn quoted(text: &Text) -> Option<Text> {
    let shape = text.shape();
    let quote = if shape.contains('\'') && !shape.contains('"') { "\"" } else { "'" };
    let is_odd = |c: char| (c.is_control() || c.is_whitespace()) && !" \n\r\t".contains(c);
    let escape = |known: &str| {
        let escaped = known.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
        escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t")
    };
    (!shape.contains(is_odd)).then(|| text![quote, &text.map_pieces(escape, Hole::clone), quote])
}

impl Machine<'_> {
    pub(super) fn str_of(&mut self, value: &Datum) -> Text {
        let text = match &value.is {
            Is::String(text) | Is::Path(text) => return text.clone(),
            Is::Output(_) => Text::new(BY_STR),
            _ if self.is_instance(value) => self.instance_text(value),
            _ => self.repr(value),
        };
        value.site.as_ref().map_or(text.clone(), |site| text.or_origin(site))
    }

    fn instance_text(&mut self, value: &Datum) -> Text {
        let own = match self.call_special(value, "__str__", Vec::new()) {
            Some(result) => result,
            None if self.has_base(value, &["enum.StrEnum"]) => self.attribute_of(value, "value"),
            None => Datum::default(),
        };
        if let Is::String(text) = own.is { text } else { self.unknown_text(value) }
    }

    pub(super) fn repr(&mut self, value: &Datum) -> Text {
        self.repr_within(value, 0).unwrap_or_else(|| self.unknown_text(value))
    }

    fn unknown_text(&mut self, value: &Datum) -> Text {
        Text::hole(
            value
                .hole()
                .unwrap_or_else(|| self.derived("str", std::slice::from_ref(value)).cause()),
        )
    }

    fn repr_within(&mut self, value: &Datum, depth: usize) -> Option<Text> {
        match &value.is {
            Is::Null => Some("None".into()),
            Is::Bool(flag) => Some(if *flag { "True" } else { "False" }.into()),
            Is::Number(number) => Some(Text::new(&number_text(*number, false)?)),
            Is::WholeFloat(number) => Some(Text::new(&number_text(*number, true)?)),
            Is::String(text) => self.affords(text.weight()).then(|| quoted(text))?,
            Is::Buffer { text, is_gzipped: false } if text.known().is_none_or(str::is_ascii) => {
                Some(text!["b", &self.affords(text.weight()).then(|| quoted(text))??])
            }
            Is::Object(_) if depth < limits::NESTING && self.affords(256) => {
                self.collection_text(value, depth + 1)
            }
            _ => None,
        }
    }

    fn collection_text(&mut self, value: &Datum, depth: usize) -> Option<Text> {
        let object = self.object(value).filter(|object| object.gap.is_none())?;
        let (entries, items) = (object.entries.clone(), object.items.clone());
        let (open, close) = match object.shape {
            Shape::Array => ("[", "]"),
            Shape::Tuple if items.len() == 1 => ("(", ",)"),
            Shape::Tuple => ("(", ")"),
            Shape::Plain => ("{", "}"),
            _ => return None,
        };
        let mut members = Vec::new();
        for item in &items {
            members.push(self.repr_within(item, depth)?);
        }
        for (key, value) in &entries {
            let key = self.original_key(key);
            members.push(text![
                &self.repr_within(&key, depth)?,
                ": ",
                &self.repr_within(value, depth)?
            ]);
        }
        let inner = self.joined(members, &", ".into());
        Some(text![open, &self.text(&inner), close])
    }
}
