//! Headers and their parameters, and boundaries as Go's MIME reader finds them.

use willjoin_model::{HOLE, Text};

pub struct Header {
    pub name: String,
    pub value: Text,
}

/// The value of the first header called `name`, which is in lower case.
pub fn header<'h>(headers: &'h [Header], name: &str) -> Option<&'h Text> {
    headers.iter().find(|header| header.name == name).map(|header| &header.value)
}

/// The name of the header that this line starts, if it starts one.
pub fn header_name(line: &str) -> Option<&str> {
    let end = line.find(|c: char| c == ':' || !c.is_ascii_graphic())?;
    line[end..].starts_with(':').then(|| &line[..end])
}

/// Reads headers up to the first line that is none. Returns them, and all from that line on.
pub fn split_headers(text: &Text) -> (Vec<Header>, Text) {
    let shape = text.shape();
    let mut fields: Vec<(usize, usize, usize)> = Vec::new();
    let mut at = 0;
    for line in shape.split_inclusive('\n') {
        let end = at + line.len();
        match (header_name(line), fields.last_mut()) {
            (_, last) if line.starts_with([' ', '\t']) => {
                last.into_iter().for_each(|field| field.2 = end)
            }
            (Some(name), _) => fields.push((at, at + name.len(), end)),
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

pub fn has_unknown_type(value: &Text) -> bool {
    value.known().is_none() && media_type(value).contains(HOLE)
}

/// What follows each `;` that is not in quotes.
pub fn parameters(value: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let at_separator = move |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == ';' && !is_quoted
    };
    value.split(at_separator).skip(1)
}

/// A parameter's value, without its quotes.
pub fn parameter(value: &Text, name: &str) -> Option<Text> {
    let mut pairs = parameters(value.shape()).filter_map(|pair| pair.split_once('='));
    let found = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?.1.trim();
    let between = |open: char, close: char| found.strip_prefix(open)?.strip_suffix(close);
    let Some(quoted) = between('"', '"') else {
        return Some(value.narrow(between('<', '>').unwrap_or(found)));
    };
    let unescaped = quoted.replace("\\\\", "\\").replace("\\\"", "\"");
    let written = value.narrow(quoted);
    Some(if unescaped == quoted { written } else { written.rewritten(&unescaped) })
}

/// A multipart body, cut at its boundary lines.
pub struct Sections {
    /// Each with its headers, and without the line end that belongs to the next boundary.
    pub parts: Vec<Text>,
    /// `None` if there is no closing boundary.
    pub epilogue: Option<Epilogue>,
}

/// What follows the closing boundary, which no reader looks at.
pub struct Epilogue {
    pub closing_line: Text,
    pub text: Text,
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
                let (closing_line, text) =
                    (body.narrow(line.trim_end()), body.slice(at + line.len()..body.len()));
                return Sections { parts, epilogue: Some(Epilogue { closing_line, text }) };
            }
            start = Some(at + line.len());
        }
        at += line.len();
    }
    parts.extend(start.filter(|start| *start < at).map(|start| body.slice(start..at)));
    Sections { parts, epilogue: None }
}
