//! YAML as a stream of events with byte ranges. Every reader of YAML in willjoin starts here.
//!
//! The parser is a port of libyaml, as are those of Kubernetes, Terraform, Pulumi and cloud-init.
//! That line takes flow collections and quoted text at any indentation, and is strict about tabs.

mod dialect;
mod mask;

use std::io::{BufReader, Cursor};
use std::ops::Range;

use libyaml_safer::{EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use crate::{Text, limits};
pub use dialect::Dialect;
use mask::Masked;

/// What `!!` stands for in a tag.
pub const CORE_TAG: &str = "tag:yaml.org,2002:";
/// Go looks this far ahead for control characters, so one in a later document may go unseen.
const READ_AHEAD_BYTES: usize = 512;
/// The parser compares each `%TAG` directive with all the others, and copies it into every tag.
const TAG_DIRECTIVE_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// After `|` or `>`.
    Block,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar {
        content: String,
        style: Style,
    },
    Alias(String),
    /// The start of a map or a list. A map's keys and values alternate.
    Open {
        is_map: bool,
        is_flow: bool,
    },
    /// The end of the innermost map or list.
    Close,
    DocumentEnd,
}

pub struct Event {
    pub kind: Kind,
    pub anchor: Option<String>,
    pub tag: Option<String>,
    /// Where the node starts, with its anchor and its tag.
    pub start: usize,
    /// A scalar without those, or the first or last token of a collection.
    pub written: Range<usize>,
}

#[derive(Debug)]
pub struct Error {
    pub message: String,
    pub at: usize,
    /// The text is past one of willjoin's limits, and may well be valid.
    pub is_limit: bool,
}

impl Error {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), at, is_limit: false }
    }

    pub fn limit(at: usize, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(at, message) }
    }
}

/// Parses only as far as it is asked to, and ends after the first error.
pub struct Events<'t> {
    text: &'t str,
    dialect: Dialect,
    masked: Masked,
    parser: Parser<BufReader<Cursor<String>>>,
    /// For each open collection, whether it is in brackets.
    open: Vec<bool>,
    /// Where the last event ended.
    read: usize,
    /// The last quoted text that has a line end in it.
    long_quote: Option<Range<usize>>,
    is_done: bool,
}

impl<'t> Events<'t> {
    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        let (masked, source) = Masked::of(text);
        let mut parser = Parser::new();
        // Left to guess, the parser takes the first byte of a hole for a broken byte order mark.
        parser.set_encoding(libyaml_safer::Encoding::Utf8);
        parser.set_input(BufReader::with_capacity(READ_AHEAD_BYTES, Cursor::new(source)));
        Self {
            text,
            dialect,
            masked,
            parser,
            open: Vec::new(),
            read: 0,
            long_quote: None,
            is_done: false,
        }
    }

    fn advance(&mut self) -> Result<Option<Event>, Error> {
        loop {
            let parsed = self.parser.parse().map_err(|error| self.error(&error))?;
            let range = self.offset(parsed.start_mark)..self.offset(parsed.end_mark);
            let (kind, anchor, tag) = match parsed.data {
                EventData::StreamStart { .. } => {
                    check_tag_directives(self.text)?;
                    continue;
                }
                EventData::StreamEnd => return Ok(None),
                EventData::DocumentStart { version_directive, .. } => {
                    let minor = version_directive.map(|version| version.minor);
                    if self.dialect == Dialect::Go && minor.is_some_and(|minor| minor != 1) {
                        return Err(Error::new(range.start, "found incompatible YAML document"));
                    }
                    continue;
                }
                EventData::DocumentEnd { .. } => (Kind::DocumentEnd, None, None),
                EventData::Alias { anchor } => (Kind::Alias(anchor), None, None),
                EventData::Scalar { anchor, tag, value, style, .. } => {
                    let style = style_of(style);
                    (
                        Kind::Scalar {
                            content: self.masked.restore(
                                value,
                                style,
                                parsed.end_mark.index as usize,
                            ),
                            style,
                        },
                        anchor,
                        tag,
                    )
                }
                EventData::SequenceStart { anchor, tag, style, .. } => (
                    Kind::Open { is_map: false, is_flow: style == SequenceStyle::Flow },
                    anchor,
                    tag,
                ),
                EventData::MappingStart { anchor, tag, style, .. } => {
                    (Kind::Open { is_map: true, is_flow: style == MappingStyle::Flow }, anchor, tag)
                }
                EventData::SequenceEnd | EventData::MappingEnd => (Kind::Close, None, None),
            };
            let properties = usize::from(anchor.is_some()) + usize::from(tag.is_some());
            let written = range.end - skip_properties(&self.text[range.clone()], properties).len();
            let event =
                Event { kind, anchor, tag, start: range.start, written: written..range.end };
            self.accept(&event)?;
            return Ok(Some(event));
        }
    }

    fn accept(&mut self, event: &Event) -> Result<(), Error> {
        let is_in_flow = self.open.last() == Some(&true);
        self.dialect.check(self.text, self.read, event, is_in_flow)?;
        self.read = self.read.max(event.written.end);
        match event.kind {
            Kind::Open { .. } if self.open.len() == limits::NESTING => {
                let message = format!("nesting is past the limit of {} levels", limits::NESTING);
                return Err(Error::limit(event.start, message));
            }
            Kind::Open { is_flow, .. } => self.open.push(is_flow),
            Kind::Close => drop(self.open.pop()),
            Kind::Scalar { style: Style::SingleQuoted | Style::DoubleQuoted, .. }
                if self.text[event.written.clone()].contains('\n') =>
            {
                self.long_quote = Some(event.written.clone());
            }
            _ => {}
        }
        Ok(())
    }

    fn offset(&self, mark: libyaml_safer::Mark) -> usize {
        self.masked.original_offset(mark.index as usize).min(self.text.len())
    }

    fn error(&self, error: &libyaml_safer::Error) -> Error {
        // A fault in a scalar is shown where the scalar starts, as its end may be anywhere.
        let is_in_scalar = error.context().is_some_and(|context| {
            context.ends_with("quoted scalar") || context.ends_with("plain scalar")
        });
        let mark = if is_in_scalar { error.context_mark() } else { error.problem_mark() };
        let at = match mark {
            Some(mark) => self.offset(mark),
            None => self.text.find(is_forbidden).unwrap_or_default(),
        };
        // A quote that is not closed runs on to the next one, and the parser stumbles only there.
        if let Some(quote) = &self.long_quote
            && self.text.get(quote.end..at).is_some_and(|between| !between.contains('\n'))
        {
            return Error::new(quote.start, "a quote is not closed on its line");
        }
        match error.problem() {
            "found a tab character that violates indentation" => {
                Error::new(at, "a line below this value is indented with a tab")
            }
            "found character that cannot start any token" if self.text[at..].starts_with('\t') => {
                Error::new(at, "a tab stands where only spaces may")
            }
            problem => Error::new(at, problem),
        }
    }
}

impl Iterator for Events<'_> {
    type Item = Result<Event, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_done {
            return None;
        }
        let next = self.advance().transpose();
        self.is_done = !matches!(next, Some(Ok(_)));
        next
    }
}

fn style_of(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::SingleQuoted => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted => Style::DoubleQuoted,
        ScalarStyle::Literal | ScalarStyle::Folded => Style::Block,
        _ => Style::Plain,
    }
}

/// A scalar's content, with each character traced to its place in `written`.
pub fn traced(written: &Text, content: &str, style: Style) -> Text {
    if style != Style::Block {
        return written.realigned(content, style == Style::DoubleQuoted);
    }
    let body = written.shape().split_once('\n').map_or(written.shape(), |(_header, body)| body);
    written.narrow(body).realigned(content, false)
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_separator(c: char) -> bool {
    c == ' ' || c == '\t' || is_line_break(c)
}

fn is_forbidden(c: char) -> bool {
    (c.is_control() && !is_separator(c)) || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// What follows the white space and the comments at the start of `text`.
pub fn skip_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_separator);
        if !text.starts_with('#') {
            return text;
        }
        text = text.trim_start_matches(|c| !is_line_break(c));
    }
}

/// What follows the anchor and the tag of a node, which has `count` of the two.
fn skip_properties(mut node: &str, count: usize) -> &str {
    for _ in 0..count {
        node = skip_comments(node.trim_start_matches(|c| !is_separator(c)));
    }
    node
}

fn check_tag_directives(text: &str) -> Result<(), Error> {
    let mut bytes = 0;
    for (at, _) in text.match_indices("%TAG") {
        if !text[..at].chars().next_back().is_none_or(|c| is_line_break(c) || c == '\u{feff}') {
            continue;
        }
        bytes += text[at..].find(is_line_break).unwrap_or(text.len() - at);
        if bytes > TAG_DIRECTIVE_BYTES {
            let message = format!("`%TAG` lines are past the limit of {TAG_DIRECTIVE_BYTES} bytes");
            return Err(Error::limit(at, message));
        }
    }
    Ok(())
}
