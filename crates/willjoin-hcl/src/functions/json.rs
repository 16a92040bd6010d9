//! `jsonencode` and `jsondecode`.

use willjoin_model::{SourceFile, Span, Text, TextBuilder};

use super::args::{Args, Outcome, invalid};
use crate::error::Error;
use crate::syntax::{self, Source};
use crate::value::{Kind, Type, Value};

pub fn encode(value: &Value) -> Outcome<Text> {
    let mut out = TextBuilder::default();
    write(value, &mut out)?;
    Ok(out.finish())
}

fn write(value: &Value, out: &mut TextBuilder) -> Outcome<()> {
    match &value.kind {
        Kind::Null(_) => out.push_str("null"),
        Kind::Bool(_) | Kind::Number(_) => out.push(&value.to_text()?),
        Kind::String(text) => write_string(text, out),
        Kind::Unknown(_, hole) if hole.filled && value.ty() != Type::Number => {
            write_string(&Text::hole(hole.clone()), out);
        }
        Kind::Unknown(_, hole) | Kind::Handle(_, hole) => {
            out.push(&Text::hole(hole.through("jsonencode")))
        }
        Kind::Tuple(items) | Kind::List(_, items) | Kind::Set(_, items) => {
            out.push_str("[");
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, out)?;
            }
            out.push_str("]");
        }
        Kind::Object(entries) | Kind::Map(_, entries) => {
            out.push_str("{");
            for (index, (key, entry)) in entries.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_string(&entry.key_text(key).with_sensitivity(value.is_sensitive()), out);
                out.push_str(":");
                write(entry, out)?;
            }
            out.push_str("}");
        }
    }
    Ok(())
}

/// Go also escapes what would be unsafe in HTML.
fn write_string(text: &Text, out: &mut TextBuilder) {
    let escape = |c: char| {
        Some(match c {
            '"' | '\\' => format!("\\{c}"),
            '\n' => "\\n".to_owned(),
            '\r' => "\\r".to_owned(),
            '\t' => "\\t".to_owned(),
            '\u{8}' => "\\b".to_owned(),
            '\u{c}' => "\\f".to_owned(),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", c as u32),
            _ => return None,
        })
    };
    out.push_str("\"");
    let mut copied = 0;
    for (at, c) in text.shape().char_indices() {
        if let Some(escaped) = escape(c) {
            out.push_slice(text, copied..at);
            copied = at + c.len_utf8();
            out.push(&text.slice(at..copied).rewritten(&escaped));
        }
    }
    out.push_slice(text, copied..text.len());
    out.push_str("\"");
}

pub fn jsondecode(args: &Args<'_>) -> Outcome {
    let text = args.str(0)?;
    let nowhere = Span::new(&SourceFile::new("", "", true), 0..0);
    match syntax::json::parse_value(Source { text: &text, fallback: &nowhere }) {
        Ok(expr) => Ok(syntax::json::constant(&expr)),
        Err(error) if error.message.contains("past the limit") => Err(Error::too_deep().into()),
        Err(_) => invalid("the text is not JSON"),
    }
}
