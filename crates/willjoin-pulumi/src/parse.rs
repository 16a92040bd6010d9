//! Values from YAML or JSON.

use willjoin_boot::tree;
use willjoin_model::resource::{Kind, Value};
use willjoin_model::yaml::Dialect;
use willjoin_model::{Hole, Text};

/// The first document of YAML or JSON. Text that is neither gives a hole.
pub fn parse(text: &Text) -> Value {
    try_parse(text).unwrap_or_else(|_| {
        Value::unknown(Hole::derived("parse(…)", "the text is neither JSON nor YAML"))
    })
}

pub fn try_parse(text: &Text) -> Result<Value, tree::SyntaxError> {
    // Aliases can make a small text stand for a huge tree.
    let mut nodes_left = text.len() * 4 + 1000;
    let text = with_whole_characters(text);
    let first = tree::Documents::new(&text, Dialect::Lenient).next().transpose()?;
    Ok(first.map(|node| of_node(&node, &mut nodes_left, 0)).unwrap_or_default())
}

fn of_node(node: &tree::Node, nodes_left: &mut usize, depth: usize) -> Value {
    *nodes_left = nodes_left.saturating_sub(1);
    let kind = match &node.value {
        _ if *nodes_left == 0 || depth > willjoin_model::limits::NESTING => {
            Kind::Unknown(Hole::derived("alias", "YAML aliases repeat too much").into())
        }
        tree::Value::Null => Kind::Null,
        tree::Value::Bool(flag) => Kind::Bool(*flag),
        tree::Value::Number => node
            .written
            .shape()
            .parse()
            .map_or_else(|_| Kind::String(node.written.clone()), Kind::Number),
        tree::Value::String(text) | tree::Value::Unknown(text) => Kind::String(text.clone()),
        tree::Value::List(items) => Kind::List(
            items.iter().map(|item| of_node(item, nodes_left, depth + 1)).collect(),
            None,
        ),
        tree::Value::Map(entries) => Kind::Map(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), of_node(value, nodes_left, depth + 1)))
                .collect(),
            None,
        ),
    };
    Value { span: node.written.span(), ..kind.into() }
}

/// JSON may write a character as two escaped surrogates, which is the one thing in it that YAML does not take.
fn with_whole_characters(text: &Text) -> Text {
    let (shape, mut parts, mut done) = (text.shape(), Vec::new(), 0);
    let unit =
        |at: usize| u16::from_str_radix(shape.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    for (at, _) in shape
        .match_indices("\\u")
        .filter(|_| shape.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']))
    {
        let pair = unit(at)
            .zip(unit(at + 6))
            .and_then(|pair| String::from_utf16(&<[u16; 2]>::from(pair)).ok());
        if let Some(character) =
            pair.filter(|pair| pair.chars().count() == 1 && !shape[..at].ends_with('\\'))
        {
            parts.extend([text.slice(done..at), text.slice(at..at + 12).rewritten(&character)]);
            done = at + 12;
        }
    }
    parts.into_iter().chain([text.slice(done..text.len())]).collect()
}
