//! A MIME document as nodeadm and Karpenter read it, with Go's strict parser, and each way in which
//! one can be malformed. cloud-init forgives some of these and not others.

use willjoin_model::Text;

use crate::mime::{self, Header};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A blank line or a comment comes before the headers, or between them.
    Preamble,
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
    pub fn stops_cloud_init(self) -> bool {
        matches!(
            self,
            Self::Preamble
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
            | Self::OpenLastBoundary
            | Self::IndentedBoundary
            | Self::PartAfterClose => false,
            _ => true,
        }
    }
}

pub struct Section {
    pub content_type: Option<Text>,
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
}

impl Multipart {
    /// `None` unless the text sets out to be a multipart document.
    pub fn read(text: &Text) -> Option<Self> {
        let lines: Vec<Text> =
            text.lines().filter(|line| !line.shape().trim().is_empty()).take(8).collect();
        let bare =
            |line: &Text| line.shape().trim_start_matches(['\u{feff}', ' ', '\t']).to_lowercase();
        let first = lines
            .iter()
            .find(|line| !bare(line).starts_with('#') || bare(line).starts_with("#!"))?;
        let type_line = lines.iter().find(|line| {
            bare(line).starts_with("content-type:") && bare(line).contains("multipart/")
        })?;
        let is_header = bare(first)
            .split_once(':')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphabetic() || c == '-'));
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
        if boundary.is_empty()
            || !body.lines().any(|line| is_boundary(&line) && line.shape().starts_with('-'))
        {
            let used = body.lines().find(|line| line.shape().starts_with("--"));
            return self
                .flaws
                .push((Flaw::BoundaryUnused, used.unwrap_or_else(|| type_line.clone()).trim()));
        }
        self.delimiter =
            body.lines().find(|line| line.shape().trim_end() == delimiter).map(|line| line.trim());
        let last_line = body.line_at(body.shape().trim_end().len());
        match &sections.epilogue {
            Some(rest) => {
                let lost = rest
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
        for section in sections.parts.iter().filter(|section| !section.shape().trim().is_empty()) {
            let (headers, body) = self.headers(section);
            self.sections.push(Section {
                content_type: mime::header(&headers, "content-type").cloned(),
                body,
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
    let mut quoted = false;
    let at_separator = |c: char| {
        quoted ^= c == '"';
        c == ';' && !quoted
    };
    value.known().is_none()
        || value.shape().trim_end_matches([';', ' ']).split(at_separator).skip(1).all(is_valid)
}
