//! `yamldecode`, with the scalars of YAML 1.1 that Terraform knows.

use std::collections::HashMap;
use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};
use willjoin_model::{Span, Text, limits};

use super::args::{Args, Outcome, Stop, invalid, reserve};
use crate::error::Error;
use crate::syntax::Site;
use crate::value::{Entries, Number, Value};

/// A list or a map that is still being read. A map's keys and values alternate.
struct Open {
    anchor: usize,
    nodes: Vec<Node>,
    weight: usize,
}

struct Node {
    value: Value,
    span: Option<Span>,
}

pub fn yamldecode(args: &Args<'_>) -> Outcome {
    let text = args.str(0)?;
    let text = text.narrow(text.shape().trim_start_matches('\u{feff}'));
    let offsets: Vec<usize> = text.shape().char_indices().map(|(at, _)| at).collect();
    let offset = |characters: usize| offsets.get(characters).copied().unwrap_or(text.len());
    let (mut open, mut documents) = (Vec::<Open>::new(), Vec::new());
    let mut anchors: HashMap<usize, Value> = HashMap::new();
    for event in Parser::new_from_str(text.shape()) {
        let Ok((event, place)) = event else { return invalid("the text is not YAML") };
        let written = text.slice(offset(place.start.index())..offset(place.end.index()));
        let (anchor, value) = match event {
            Event::Scalar(content, style, anchor, tag) => {
                (anchor, scalar(&written, &content, style, tag.as_deref())?)
            }
            Event::Alias(anchor) => match anchors.get(&anchor) {
                Some(value) => (0, value.clone()),
                None => return invalid("an alias refers to a value that holds it"),
            },
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == limits::NESTING => {
                return Err(Error::too_deep().into());
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, nodes: Vec::new(), weight: 0 });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { anchor, nodes, .. }) = open.pop() else { continue };
                let is_map = event == Event::MappingEnd;
                (
                    anchor,
                    if is_map {
                        mapping(nodes)?
                    } else {
                        Value::tuple(nodes.into_iter().map(|n| n.value).collect())
                    },
                )
            }
            _ => continue,
        };
        if value.measure().depth > limits::NESTING {
            return Err(Error::too_deep().into());
        }
        anchors.insert(anchor, value.clone());
        let Some(parent) = open.last_mut() else {
            documents.push(value);
            continue;
        };
        parent.weight += value.measure().weight + 1;
        reserve(parent.weight)?;
        parent.nodes.push(Node { value, span: written.span() });
    }
    match <[Value; 1]>::try_from(documents) {
        Ok([only]) => Ok(only),
        Err(_) => invalid("`yamldecode` takes exactly one document"),
    }
}

fn mapping(nodes: Vec<Node>) -> Outcome {
    let mut entries = Entries::new();
    for [key, node] in nodes.as_chunks::<2>().0 {
        let name = key.value.to_text()?;
        if let ("<<", Some(merged)) = (name.shape(), node.value.entries()) {
            entries.extend(merged.clone());
            continue;
        }
        if name.shape() == "<<" {
            return Err(Stop::Unknown);
        }
        let mut value = node.value.clone();
        if let Some(key) = key.span.clone() {
            let written = node.span.clone().filter(|_| value.children().next().is_none());
            value = value
                .bound_at(&Arc::new(Site { value: written.unwrap_or_else(|| key.clone()), key }));
        }
        entries.insert(name.known().ok_or(Stop::Unknown)?.to_owned(), value);
    }
    Ok(Value::object(entries))
}

fn scalar(written: &Text, content: &str, style: ScalarStyle, tag: Option<&Tag>) -> Outcome {
    let string = || Value::from(written.realigned(content, style == ScalarStyle::DoubleQuoted));
    match tag {
        Some(tag) if tag.is_yaml_core_schema() && tag.suffix == "str" => return Ok(string()),
        Some(_) => return Err(Stop::Unknown),
        None if style != ScalarStyle::Plain => return Ok(string()),
        None => {}
    }
    Ok(match content {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ if looks_like_date(content) || content.to_lowercase().ends_with(".inf") => {
            return Err(Stop::Unknown);
        }
        _ => number(content).unwrap_or_else(string),
    })
}

fn looks_like_date(content: &str) -> bool {
    let mut fields = content.split(['-', 'T', 't', ' ']);
    let mut digits = |sizes: std::ops::RangeInclusive<usize>| {
        fields.next().is_some_and(|field| {
            sizes.contains(&field.len()) && field.bytes().all(|b| b.is_ascii_digit())
        })
    };
    digits(4..=4) && digits(1..=2) && digits(1..=2)
}

fn number(content: &str) -> Option<Value> {
    let radix = [("0x", 16), ("0o", 8)].into_iter().find_map(|(prefix, radix)| {
        let whole = u64::from_str_radix(content.strip_prefix(prefix)?, radix).ok()?;
        Some(Number::from(i128::from(whole)).into())
    });
    let is_decimal =
        content.contains(|c: char| c.is_ascii_digit()) && Number::parse(content).is_some();
    radix.or_else(|| is_decimal.then(|| Value::numeral(content)))
}
