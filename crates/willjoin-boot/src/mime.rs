//! The pieces of MIME that every reader agrees on.

use willjoin_model::Text;

pub struct Header {
    pub name: String,
    pub value: Text,
}

/// The value of the first header called `name`, which is in lower case.
pub fn header<'h>(headers: &'h [Header], name: &str) -> Option<&'h Text> {
    headers.iter().find(|header| header.name == name).map(|header| &header.value)
}

/// Reads headers up to the first line that is none. Returns them, and all from that line on.
pub fn split_headers(text: &Text) -> (Vec<Header>, Text) {
    let shape = text.shape();
    let mut fields: Vec<(usize, usize, usize)> = Vec::new();
    let mut at = 0;
    for line in shape.split_inclusive('\n') {
        let end = at + line.len();
        match (line.find(|c: char| c == ':' || !c.is_ascii_graphic()), fields.last_mut()) {
            (_, last) if line.starts_with([' ', '\t']) => {
                last.into_iter().for_each(|field| field.2 = end)
            }
            (Some(colon), _) if line[colon..].starts_with(':') => {
                fields.push((at, at + colon, end))
            }
            _ => break,
        }
        at = end;
    }
    let header = |(start, colon, end): (usize, usize, usize)| Header {
        name: shape[start..colon].to_lowercase(),
        value: text.slice(colon + 1..end).trim(),
    };
    (fields.into_iter().map(header).collect(), text.slice(at..shape.len()))
}

pub fn after_blank_line(text: &Text) -> Text {
    let shape = text.shape();
    text.narrow(shape.strip_prefix("\r\n").or_else(|| shape.strip_prefix('\n')).unwrap_or(shape))
}

/// `text/plain`, out of `Text/Plain; charset=utf-8`.
pub fn media_type(value: &Text) -> String {
    value.shape().split(';').next().unwrap_or_default().trim().to_lowercase()
}

/// A parameter's value, without its quotes.
pub fn parameter(value: &Text, name: &str) -> Option<Text> {
    let is_wanted = |(key, _): &(&str, &str)| key.trim().eq_ignore_ascii_case(name);
    let (_, found) =
        value.shape().split(';').skip(1).filter_map(|pair| pair.split_once('=')).find(is_wanted)?;
    let found = found.trim();
    Some(
        value.narrow(
            found.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(found),
        ),
    )
}

/// A multipart body, cut at its boundary lines.
pub struct Sections {
    /// Each with its headers, and without the line end that belongs to the next boundary.
    pub parts: Vec<Text>,
    /// What follows the closing boundary, if there is one.
    pub epilogue: Option<Text>,
}

pub fn split_sections(body: &Text, boundary: &str) -> Sections {
    let shape = body.shape();
    let (mut parts, mut start, mut at) = (Vec::new(), None, 0);
    for line in shape.split_inclusive('\n') {
        let suffix =
            line.trim_end().strip_prefix("--").and_then(|rest| rest.strip_prefix(boundary));
        if let Some(suffix @ ("" | "--")) = suffix {
            if let Some(start) = start {
                let part: &str = &shape[start..at];
                let part = part
                    .strip_suffix('\n')
                    .map_or(part, |part| part.strip_suffix('\r').unwrap_or(part));
                parts.push(body.narrow(part));
            }
            if suffix == "--" {
                return Sections { parts, epilogue: Some(body.slice(at + line.len()..body.len())) };
            }
            start = Some(at + line.len());
        }
        at += line.len();
    }
    parts.extend(start.filter(|start| *start < at).map(|start| body.slice(start..at)));
    Sections { parts, epilogue: None }
}
