//! The type that Kubernetes' YAML, which is version 1.1, gives a scalar.

use willjoin_model::yaml::{CORE_TAG, Style};
use willjoin_model::{HOLE, Text};

use super::Value;

/// Sixty-four binary digits, with `_` between them, fit in this.
const LONGEST_INTEGER: usize = 256;

/// `None` if the content is not of the type that its tag names.
pub fn resolve(content: Text, style: Style, tag: Option<&str>) -> Option<Value> {
    let Some(tag) = tag else {
        return Some(if style == Style::Plain { plain(content) } else { Value::String(content) });
    };
    let wanted = tag.strip_prefix(CORE_TAG).unwrap_or_default();
    if !["null", "bool", "int", "float", "binary"].contains(&wanted) {
        return Some(Value::String(content));
    }
    if content.known().is_none() {
        return Some(Value::Unknown(content));
    }
    if wanted == "binary" {
        let bytes = content.base64_bytes().ok()?;
        return Some(Value::String(content.rewritten(&String::from_utf8_lossy(&bytes))));
    }
    let is_whole = integer(content.shape()).is_some();
    match (wanted, plain(content)) {
        ("null", value @ Value::Null) | ("bool", value @ Value::Bool(_)) => Some(value),
        ("int", Value::Number) if is_whole => Some(Value::Number),
        ("float", Value::Number) => Some(Value::Number),
        _ => None,
    }
}

fn plain(text: Text) -> Value {
    let content = text.shape();
    let could_be_anything = text.holes().iter().any(|hole| !hole.filled)
        && content.chars().all(|c| c == HOLE || c.is_ascii_digit() || c.is_whitespace());
    match content {
        _ if could_be_anything => Value::Unknown(text),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::Bool(false)
        }
        _ if is_not_finite(content) || integer(content).is_some() || is_float(content) => {
            Value::Number
        }
        _ => Value::String(text),
    }
}

/// Whether a number is one that JSON cannot hold.
pub fn is_not_finite(content: &str) -> bool {
    let unsigned = content.strip_prefix(['+', '-']).unwrap_or(content);
    matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(content, ".nan" | ".NaN" | ".NAN")
}

/// A whole number as Go writes one: with `0x`, `0o`, `0b` or a leading `0`, and `_` anywhere but first.
pub fn integer(content: &str) -> Option<i128> {
    let starts_as_one = content.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-');
    if !starts_as_one || content.len() > LONGEST_INTEGER {
        return None;
    }
    let number = content.replace('_', "").to_ascii_lowercase();
    let unsigned = number.strip_prefix(['+', '-']).unwrap_or(&number);
    let (radix, digits) = [(16, "0x"), (8, "0o"), (2, "0b")]
        .into_iter()
        .find_map(|(radix, prefix)| Some((radix, unsigned.strip_prefix(prefix)?)))
        .unwrap_or((if unsigned.starts_with('0') { 8 } else { 10 }, unsigned));
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if number.starts_with('-') { -size } else { size })
}

fn is_float(content: &str) -> bool {
    content.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        && content.replace('_', "").parse::<f64>().is_ok_and(f64::is_finite)
}
