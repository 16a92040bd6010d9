//! Writes values as JSON, YAML and TOML, keeping their holes and origins.

use willjoin_model::{Hole, Text, TextBuilder, text};

use willjoin_model::resource::{Kind, Value};

pub fn joined(texts: impl IntoIterator<Item = Text>, separator: &str) -> Text {
    let mut out = TextBuilder::default();
    for (index, text) in texts.into_iter().enumerate() {
        out.push_str(if index == 0 { "" } else { separator });
        out.push(&text);
    }
    out.finish()
}

/// As a JSON string, which YAML and TOML read alike.
fn quoted(text: &Text) -> Text {
    let escape = |known: &str| {
        let json = serde_json::Value::from(known).to_string();
        json[1..json.len() - 1].to_owned()
    };
    // Piece by piece, so that what needs no escape keeps its place in the source.
    let pieces = text.shape().split_inclusive(['\n', '"', '\\']).flat_map(|piece| {
        let (plain, last) = piece.split_at(piece.trim_end_matches(['\n', '"', '\\']).len());
        [plain, last].map(|part| text.narrow(part).map_pieces(escape, Hole::clone))
    });
    text!["\"", &pieces.collect::<Text>(), "\""]
}

fn defined_entries(value: &Value) -> impl Iterator<Item = &(Text, Value)> {
    value
        .entries()
        .iter()
        .filter(|(_, value)| !matches!(value.kind, Kind::Absent | Kind::Opaque(_)))
}

/// A value that is only partly known cannot be written in part.
fn scalar(value: &Value) -> Option<Text> {
    match (&value.kind, value.gap()) {
        (_, Some(hole)) => Some(Text::hole(Hole { swallows_text: true, ..Hole::clone(hole) })),
        (Kind::List(..) | Kind::Map(..), _) => None,
        (Kind::String(_), _) => value.text().map(|text| quoted(&text)),
        (Kind::Resource(_), _) => {
            Some(Text::hole(Hole::derived("resource", "it holds a whole resource")))
        }
        _ => value.text().or_else(|| Some(Text::new("null"))),
    }
}

pub struct JsonLayout<'l> {
    /// What each level is indented by. With none, all is on one line.
    pub step: &'l str,
    pub comma: &'l str,
    pub colon: &'l str,
}

/// As `JSON.stringify` writes it.
pub fn json(value: &Value, step: &str) -> Text {
    json_in(
        value,
        &JsonLayout { step, comma: ",", colon: if step.is_empty() { ":" } else { ": " } },
        "",
    )
}

pub fn json_in(value: &Value, layout: &JsonLayout<'_>, indent: &str) -> Text {
    if let Some(text) = scalar(value) {
        return text;
    }
    let inner = format!("{indent}{}", layout.step);
    let line = if layout.step.is_empty() { "" } else { "\n" };
    let (open, close, members): (_, _, Vec<Text>) = match &value.kind {
        Kind::List(items, _) => {
            ("[", "]", items.iter().map(|item| json_in(item, layout, &inner)).collect())
        }
        _ => {
            let member = |(key, value): &(Text, Value)| {
                text![&quoted(key), layout.colon, &json_in(value, layout, &inner)]
            };
            ("{", "}", defined_entries(value).map(member).collect())
        }
    };
    if members.is_empty() {
        return text![open, close];
    }
    let members = joined(members, &format!("{}{line}{inner}", layout.comma));
    text![open, line, &*inner, &members, line, indent, close]
}

/// Whether YAML reads it as the same string without quotes.
fn is_plain(text: &Text) -> bool {
    let shape = text.shape();
    shape.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == willjoin_model::HOLE)
        && shape
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c) || c == willjoin_model::HOLE)
        && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
            .contains(&&*shape.to_lowercase())
}

pub fn yaml(value: &Value) -> Text {
    text![&yaml_block(value, ""), "\n"]
}

fn yaml_block(value: &Value, indent: &str) -> Text {
    let string = |text: &Text| if is_plain(text) { text.clone() } else { quoted(text) };
    let is_block = |value: &Value| {
        value.gap().is_none()
            && (defined_entries(value).next().is_some()
                || matches!(&value.kind, Kind::List(items, _) if !items.is_empty()))
    };
    let inner = format!("{indent}  ");
    let lines: Vec<Text> = match &value.kind {
        Kind::String(_) => return value.text().map(|text| string(&text)).unwrap_or_default(),
        _ if !is_block(value) => return json(value, ""),
        Kind::List(items, _) => {
            items.iter().map(|item| text!["- ", &yaml_block(item, &inner)]).collect()
        }
        _ => {
            let line = |(key, value): &(Text, Value)| {
                let space = if is_block(value) { format!("\n{inner}") } else { " ".to_owned() };
                text![&string(key), ":", &*space, &yaml_block(value, &inner)]
            };
            defined_entries(value).map(line).collect()
        }
    };
    joined(lines, &format!("\n{indent}"))
}

/// With sorted keys.
pub fn toml(value: &Value) -> Text {
    let mut tables = Vec::new();
    toml_table(value, &[], &mut tables);
    joined(tables, "\n")
}

fn toml_key(key: &Text) -> Text {
    let is_bare = !key.is_empty()
        && key.shape().chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { key.clone() } else { quoted(key) }
}

fn toml_pair((key, value): &(Text, Value)) -> Text {
    text![&toml_key(key), " = ", &toml_inline(value)]
}

fn toml_inline(value: &Value) -> Text {
    match (&value.kind, scalar(value)) {
        // TOML has no unquoted text that a hole could stand in.
        (_, Some(hole)) if value.gap().is_some() => quoted(&hole),
        (_, Some(text)) => text,
        (Kind::List(items, _), _) => {
            text!["[ ", &joined(items.iter().map(toml_inline), ", "), " ]"]
        }
        _ => text!["{ ", &joined(defined_entries(value).map(toml_pair), ", "), " }"],
    }
}

fn toml_table(table: &Value, path: &[Text], tables: &mut Vec<Text>) {
    let mut entries: Vec<_> =
        defined_entries(table).filter(|(_, value)| !value.is_absent()).collect();
    entries.sort_by(|a, b| a.0.shape().cmp(b.0.shape()));
    let (inner, own): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|(_, value)| matches!(value.kind, Kind::Map(..)));
    if !own.is_empty() {
        let header = (!path.is_empty()).then(|| text!["[", &joined(path.to_vec(), "."), "]"]);
        tables.push(text![
            &joined(header.into_iter().chain(own.into_iter().map(toml_pair)), "\n"),
            "\n"
        ]);
    }
    for (key, value) in inner {
        toml_table(value, &[path, &[toml_key(key)]].concat(), tables);
    }
}
