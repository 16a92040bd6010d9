//! A MIME document as nodeadm and Karpenter read it, with Go's strict parser, and each way in which
//! one can be malformed. cloud-init forgives some of these and not others.

use std::sync::Arc;

use willjoin_model::{Hole, Text};

pub use crate::mime::Epilogue;
use crate::mime::{self, Header};
use crate::transfer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A blank line or a comment comes before the headers, or between them.
    Preamble,
    /// The same with a colon in it, which Go takes for a header, and Python only at times.
    PreambleAsHeader,
    Indented,
    FirstLineIndented,
    ByteOrderMark {
        before_content_type: bool,
    },
    NoVersion,
    BoundaryUnused,
    BadParameter,
    NoBlankAfterHeaders,
    Unclosed,
    /// It ends with `--B` and one line end, which both readers happen to accept.
    OpenLastBoundary,
    IndentedBoundary,
    PartAfterClose,
}

impl Flaw {
    /// Whether it can keep cloud-init from finding any part.
    pub fn stops_cloud_init(self) -> bool {
        matches!(
            self,
            Self::Preamble
                | Self::PreambleAsHeader
                | Self::Indented
                | Self::ByteOrderMark { .. }
                | Self::NoVersion
                | Self::BoundaryUnused
        )
    }

    pub fn stops_nodeadm(self) -> bool {
        match self {
            Self::ByteOrderMark { before_content_type } => before_content_type,
            Self::NoVersion
            | Self::PreambleAsHeader
            | Self::OpenLastBoundary
            | Self::IndentedBoundary
            | Self::PartAfterClose => false,
            _ => true,
        }
    }
}

pub struct Section {
    pub content_type: Option<Text>,
    /// With its headers.
    pub whole: Text,
    pub body: Text,
}

#[derive(Default)]
pub struct Multipart {
    /// The top-level parts.
    pub sections: Vec<Section>,
    /// Each with the line that shows it.
    pub flaws: Vec<(Flaw, Text)>,
    /// The line that opens the first part.
    pub delimiter: Option<Text>,
    pub epilogue: Option<Epilogue>,
    /// The document's own `Content-Type`.
    pub content_type: Option<Text>,
}

impl Multipart {
    /// `None` unless the text sets out to be a multipart document.
    pub fn read(text: &Text) -> Option<Self> {
        let is_taken_for_header = |line: &&str| {
            let is_comment = line.starts_with('#') && !line.starts_with("#!");
            (is_comment || line.starts_with("From ")) && line.contains(':')
        };
        let preamble = text.shape().split_inclusive('\n').take_while(is_taken_for_header);
        let rest = text.slice(preamble.map(str::len).sum()..text.len());
        let mut document = Self::read_from_headers(&rest)?;
        if rest.len() < text.len() {
            document.flaws.push((Flaw::PreambleAsHeader, rest.line_at(0).trim()));
        }
        Some(document)
    }

    /// A hole that could make the declared boundary and the used one agree, where they seem not to.
    pub fn hole_in_boundary(&self) -> Option<Arc<Hole>> {
        let (_, used) = self.flaws.iter().find(|(flaw, _)| *flaw == Flaw::BoundaryUnused)?;
        [self.content_type.as_ref()?, used].into_iter().flat_map(Text::holes).next()
    }

    pub fn declares_boundary(&self) -> bool {
        let boundary =
            self.content_type.as_ref().and_then(|value| mime::parameter(value, "boundary"));
        boundary.is_some_and(|boundary| !boundary.is_empty())
    }

    fn read_from_headers(text: &Text) -> Option<Self> {
        let lines: Vec<Text> =
            text.lines().filter(|line| !line.shape().trim().is_empty()).take(8).collect();
        let bare =
            |line: &Text| line.shape().trim_start_matches(['\u{feff}', ' ', '\t']).to_lowercase();
        let first = lines
            .iter()
            .find(|line| !bare(line).starts_with('#') || bare(line).starts_with("#!"))?;
        let is_type_line = |line: &&Text| {
            bare(line).starts_with("content-type:") && bare(line).contains("multipart/")
        };
        let (headers, _) = mime::split_headers(text);
        // The header may be folded, or come late.
        let declared = mime::header(&headers, "content-type")
            .filter(|value| mime::media_type(value).starts_with("multipart/"));
        let type_line = lines.iter().find(is_type_line).or(declared)?;
        let is_header = mime::header_name(&bare(first)).is_some_and(|name| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        });
        if !is_header {
            return None;
        }
        let mut document = Self::default();
        let is_indented = |line: &Text| line.shape().starts_with([' ', '\t']);
        let early = match () {
            () if is_indented(type_line) => Some(Flaw::Indented),
            () if !text.shape().starts_with(first.shape()) => Some(Flaw::Preamble),
            () if is_indented(first) => Some(Flaw::FirstLineIndented),
            () if first.shape().starts_with('\u{feff}') => Some(Flaw::ByteOrderMark {
                before_content_type: first.shape() == type_line.shape(),
            }),
            () => None,
        };
        document.flaws.extend(early.map(|flaw| (flaw, first.trim())));
        if early
            .is_none_or(|flaw| matches!(flaw, Flaw::FirstLineIndented | Flaw::ByteOrderMark { .. }))
        {
            document.read_body(
                &text.narrow(text.shape().trim_start_matches(['\u{feff}', ' ', '\t'])),
                &type_line.trim(),
            );
        }
        Some(document)
    }

    fn read_body(&mut self, text: &Text, type_line: &Text) {
        let (headers, body) = self.headers(text);
        let Some(content_type) = mime::header(&headers, "content-type") else {
            return self.flaws.push((Flaw::Preamble, type_line.clone()));
        };
        if !crate::cloud_init::looks_like_mime(text) {
            self.flaws.push((Flaw::NoVersion, type_line.clone()));
        }
        self.content_type = Some(content_type.clone());
        let boundary = mime::parameter(content_type, "boundary").unwrap_or_default();
        let sections = mime::split_sections(&body, boundary.shape());
        let delimiter = format!("--{}", boundary.shape());
        let is_boundary = |line: &Text| {
            line.shape()
                .trim()
                .strip_prefix(&delimiter)
                .is_some_and(|rest| matches!(rest, "" | "--"))
        };
        let indented =
            body.lines().find(|line| is_boundary(line) && line.shape().starts_with([' ', '\t']));
        self.flaws.extend(indented.map(|line| (Flaw::IndentedBoundary, line.trim())));
        let opening = body.lines().find(|line| line.shape().trim_end() == delimiter);
        if boundary.is_empty() || opening.is_none() {
            let used = body.lines().find(|line| line.shape().starts_with("--"));
            return self
                .flaws
                .push((Flaw::BoundaryUnused, used.unwrap_or_else(|| type_line.clone()).trim()));
        }
        self.delimiter = opening.map(|line| line.trim());
        let last_line = body.line_at(body.shape().trim_end().len());
        match &sections.epilogue {
            Some(epilogue) => {
                let lost = epilogue
                    .text
                    .lines()
                    .find(|line| line.shape().to_lowercase().starts_with("content-type:"));
                self.flaws.extend(lost.map(|line| (Flaw::PartAfterClose, line.trim())));
            }
            None if body
                .shape()
                .trim_end_matches([' ', '\t'])
                .replace('\r', "")
                .ends_with(&format!("\n{delimiter}\n")) =>
            {
                self.flaws.push((Flaw::OpenLastBoundary, last_line));
            }
            None => self.flaws.push((Flaw::Unclosed, last_line)),
        }
        self.epilogue = sections.epilogue;
        for section in sections.parts.iter().filter(|section| !section.shape().trim().is_empty()) {
            let (headers, body) = self.headers(section);
            let is_quoted_printable = mime::header(&headers, "content-transfer-encoding")
                .is_some_and(|name| name.shape().eq_ignore_ascii_case("quoted-printable"));
            // This is the one encoding that Go's reader takes off by itself.
            let decoded =
                if is_quoted_printable { transfer::quoted_printable(&body) } else { None };
            self.sections.push(Section {
                content_type: mime::header(&headers, "content-type").cloned(),
                whole: section.clone(),
                body: decoded.unwrap_or(body),
            });
        }
    }

    /// Returns the headers and the body after their blank line.
    fn headers(&mut self, text: &Text) -> (Vec<Header>, Text) {
        let (headers, rest) = mime::split_headers(text);
        if let Some(value) =
            mime::header(&headers, "content-type").filter(|value| !has_valid_parameters(value))
        {
            self.flaws.push((Flaw::BadParameter, value.clone()));
        }
        // YAML straight after the headers is itself read as headers.
        let swallowed = headers
            .iter()
            .find(|header| header.name == "apiversion")
            .map(|header| header.value.clone());
        let body = mime::after_blank_line(&rest);
        if swallowed.is_some() || (body.len() == rest.len() && !rest.is_empty()) {
            self.flaws
                .push((Flaw::NoBlankAfterHeaders, swallowed.unwrap_or_else(|| rest.line_at(0))));
        }
        (headers, body)
    }
}

fn has_valid_parameters(value: &Text) -> bool {
    let is_token =
        |text: &str| !text.is_empty() && !text.contains(|c: char| "()<>@,;:\\\"/[]?= ".contains(c));
    let is_quoted = |text: &str| text.len() > 1 && text.starts_with('"') && text.ends_with('"');
    let is_valid = |pair: &str| {
        pair.split_once('=').is_some_and(|(name, value)| {
            is_token(name.trim()) && (is_token(value.trim()) || is_quoted(value.trim()))
        })
    };
    value.known().is_none()
        || mime::parameters(value.shape().trim_end_matches([';', ' '])).all(is_valid)
}
