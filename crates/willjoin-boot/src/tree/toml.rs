//! TOML as a tree.

use willjoin_model::{HOLE, Text};

use super::{Node, SyntaxError, Value};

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
            is_limit: false,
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
