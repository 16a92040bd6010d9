//! MIME as Python's `email` package reads it for cloud-init. It refuses nothing.

use willjoin_model::{Text, limits};

use crate::mime::{self, Header};

/// A part that holds no other parts.
pub struct Leaf {
    pub headers: Vec<Header>,
    /// In lower case, and `text/plain` where it is missing or malformed.
    pub media_type: String,
    /// Still in its transfer encoding.
    pub body: Text,
    /// How many multiparts and messages lie around it.
    pub depth: usize,
}

pub fn leaves(message: &Text) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    walk(message, 0, false, &mut leaves);
    leaves
}

fn walk(message: &Text, depth: usize, is_in_multipart: bool, leaves: &mut Vec<Leaf>) {
    let (headers, body) = split_headers(message);
    let content_type = mime::header(&headers, "content-type");
    let media_type = match content_type.map(mime::media_type) {
        Some(name) if name.matches('/').count() == 1 => name,
        _ => "text/plain".to_owned(),
    };
    if depth == limits::NESTING {
        return;
    }
    if media_type.starts_with("message/") {
        return walk(&body, depth + 1, is_in_multipart, leaves);
    }
    if media_type.starts_with("multipart/") {
        let boundary = content_type.and_then(|value| mime::parameter(value, "boundary"));
        let Some(boundary) = boundary else { return };
        for section in sections(&body, boundary.shape().trim_end()) {
            walk(&section, depth + 1, true, leaves);
        }
        return;
    }
    // The last line end belongs to the boundary that follows.
    let body = if is_in_multipart { body.narrow(without_line_end(body.shape())) } else { body };
    leaves.push(Leaf { headers, media_type, body, depth });
}

/// Each line with its end, which may be a lone carriage return too.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match text.find(['\r', '\n']) {
            Some(at) if text[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None => text.len(),
        };
        let (line, rest) = text.split_at(end);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

fn without_line_end(text: &str) -> &str {
    let text = text.strip_suffix('\n').unwrap_or(text);
    text.strip_suffix('\r').unwrap_or(text)
}

/// The headers end at a blank line, or else at the first line that is none.
fn split_headers(message: &Text) -> (Vec<Header>, Text) {
    let shape = message.shape();
    // Each header's name, and the range of its value.
    let mut fields: Vec<(&str, std::ops::Range<usize>)> = Vec::new();
    let mut at = 0;
    for line in lines(shape) {
        let end = at + line.len();
        if line.starts_with([' ', '\t']) {
            if let Some((_, value)) = fields.last_mut() {
                value.end = end;
            }
        } else if let Some(name) = mime::header_name(line) {
            fields.push((name, at + name.len() + 1..end));
        } else if line.starts_with("From ") {
            // A mailbox's separator is passed over, with the lines that continue it.
            fields.push(("", end..end));
        } else {
            if without_line_end(line).is_empty() {
                at = end;
            }
            break;
        }
        at = end;
    }
    let headers = fields.into_iter().map(|(name, value)| {
        // A space at the end stays, and so spoils the name of a transfer encoding.
        let value = shape[value].trim_start_matches([' ', '\t']).trim_end_matches(['\r', '\n']);
        Header { name: name.to_lowercase(), value: message.narrow(value) }
    });
    (headers.collect(), message.slice(at..shape.len()))
}

/// The text between boundary lines, up to the closing one.
fn sections(body: &Text, boundary: &str) -> Vec<Text> {
    let (mut sections, mut start, mut at) = (Vec::new(), None, 0);
    for line in lines(body.shape()) {
        let bare = without_line_end(line).trim_end_matches([' ', '\t']);
        let suffix = bare.strip_prefix("--").and_then(|rest| rest.strip_prefix(boundary));
        if let Some(suffix @ ("" | "--")) = suffix {
            // A boundary straight after another is passed over, even a closing one.
            if start != Some(at) {
                if let Some(start) = start {
                    sections.push(body.slice(start..at));
                }
                if suffix == "--" {
                    return sections;
                }
            }
            start = Some(at + line.len());
        }
        at += line.len();
    }
    if let Some(start) = start.filter(|start| *start < at) {
        sections.push(body.slice(start..at));
    }
    sections
}
