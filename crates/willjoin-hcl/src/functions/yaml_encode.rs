//! `yamlencode`, byte for byte as Terraform writes it. A hole is laid out as one short word.

use willjoin_model::{Text, TextBuilder};

use super::args::{Args, Outcome, reserve};
use crate::value::{Kind, Type, Value};

/// Quoted strings are folded at the first space past this column.
const WIDTH: usize = 80;
const LONGEST_SIMPLE_KEY: usize = 128;

pub fn yamlencode(args: &Args<'_>) -> Outcome {
    let value = args.value(0);
    let mut writer = Writer::default();
    writer.node(value, 0, Place::Root)?;
    if writer.column > 0 {
        writer.put("\n");
    }
    if matches!(value.kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.put("...\n");
    }
    Ok(writer.out.finish().into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Root,
    /// After `- `, `? ` or the `: ` of a long key, where a collection starts on the same line.
    AfterIndicator,
    AfterKey,
}

#[derive(Default)]
struct Writer {
    out: TextBuilder,
    column: usize,
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{d7ff}' | '\u{e000}'..='\u{fffd}')
        && c != '\u{feff}'
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Writer {
    fn put(&mut self, plain: &str) {
        self.push(&Text::new(plain));
    }

    fn push(&mut self, text: &Text) {
        self.out.push(text);
        self.column = match text.shape().rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count(),
            None => self.column + text.shape().chars().count(),
        };
    }

    fn start_line(&mut self, indent: usize) {
        self.put(&format!("{}{}", if self.column > 0 { "\n" } else { "" }, " ".repeat(indent)));
    }

    /// `indent` is the column of the entries of the collection that `value` would be.
    fn node(&mut self, value: &Value, indent: usize, place: Place) -> Outcome<()> {
        reserve(self.out.weight())?;
        let is_block = value.children().next().is_some();
        if place == Place::AfterIndicator || (place == Place::AfterKey && !is_block) {
            self.put(" ");
        }
        match &value.kind {
            Kind::Null(_) => self.put("null"),
            Kind::Bool(_) | Kind::Number(_) => self.push(&value.to_text()?),
            Kind::String(text) => self.string(text, indent.max(2)),
            Kind::Unknown(ty, hole) if hole.filled && *ty != Type::Number => {
                self.string(&Text::hole(hole.clone()), indent)
            }
            Kind::Unknown(_, hole) | Kind::Handle(_, hole) => {
                self.push(&Text::hole(hole.through("yamlencode")))
            }
            Kind::Object(_) | Kind::Map(..) if !is_block => self.put("{}"),
            _ if !is_block => self.put("[]"),
            Kind::Object(entries) | Kind::Map(_, entries) => {
                for (index, (key, entry)) in entries.iter().enumerate() {
                    if index > 0 || place == Place::AfterKey {
                        self.start_line(indent);
                    }
                    self.entry(
                        &entry.key_text(key).with_sensitivity(value.is_sensitive()),
                        entry,
                        indent,
                    )?;
                }
            }
            Kind::Tuple(items) | Kind::List(_, items) | Kind::Set(_, items) => {
                // A list under a key is not indented further than the key.
                let indent = if place == Place::AfterKey { indent - 2 } else { indent };
                for (index, item) in items.iter().enumerate() {
                    if index > 0 || place == Place::AfterKey {
                        self.start_line(indent);
                    }
                    self.put("-");
                    self.node(item, indent + 2, Place::AfterIndicator)?;
                }
            }
        }
        Ok(())
    }

    fn entry(&mut self, key: &Text, value: &Value, indent: usize) -> Outcome<()> {
        if key.len() <= LONGEST_SIMPLE_KEY && !key.shape().contains(is_break) {
            self.quoted(key, None);
            self.put(":");
            return self.node(value, indent + 2, Place::AfterKey);
        }
        self.put("? ");
        self.string(key, indent + 2);
        self.start_line(indent);
        self.put(":");
        self.node(value, indent + 2, Place::AfterIndicator)
    }

    fn string(&mut self, text: &Text, indent: usize) {
        let shape = text.shape();
        let fits_block = shape.contains('\n')
            && shape.chars().all(is_printable)
            && !shape.contains(" \n")
            && !shape.ends_with(' ');
        if !fits_block {
            return self.quoted(text, Some(indent));
        }
        let keeps_blank_lines = shape == "\n" || shape.ends_with("\n\n");
        let margin = if shape.starts_with([' ', '\n']) { "2" } else { "" };
        let chomping = if keeps_blank_lines {
            "+"
        } else if shape.ends_with('\n') {
            ""
        } else {
            "-"
        };
        self.put(&format!("|{margin}{chomping}\n"));
        for line in text.lines() {
            if line.shape() != "\n" {
                self.start_line(indent);
            }
            self.push(&line);
        }
    }

    fn quoted(&mut self, text: &Text, fold_to: Option<usize>) {
        self.put("\"");
        let shape = text.shape();
        for (at, c) in shape.char_indices() {
            let character = text.slice(at..at + c.len_utf8());
            let is_inner_space =
                c == ' ' && at > 0 && at + 1 < shape.len() && !shape[..at].ends_with(' ');
            match (fold_to, escape(c)) {
                (Some(indent), _) if is_inner_space && self.column > WIDTH => {
                    self.start_line(indent);
                    self.put(if shape[at + 1..].starts_with(' ') { "\\" } else { "" });
                }
                (_, Some(escaped)) => self.push(&character.rewritten(&escaped)),
                (_, None) => self.push(&character),
            }
        }
        self.put("\"");
    }
}

fn escape(c: char) -> Option<String> {
    const NAMED: &str = "\0\u{7}\u{8}\t\n\u{b}\u{c}\r\u{1b}\"\\\u{85}\u{2028}\u{2029}";
    const NAMES: &[u8] = br#"0abtnvfre"\NLP"#;
    Some(match (NAMED.chars().position(|named| named == c), c as u32) {
        (Some(index), _) => format!("\\{}", char::from(NAMES[index])),
        _ if is_printable(c) => return None,
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    })
}
