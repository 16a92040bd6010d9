//! Source files and the spans that point into them.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::Excerpt;
use crate::lines::{Lines, Position};

/// What a comment for willjoin starts with.
pub const DIRECTIVE: &str = "willjoin:";

/// A file that was read, under its path relative to the working directory.
pub struct SourceFile {
    pub path: String,
    pub text: String,
    /// Part of a downloaded module, which the user cannot edit.
    pub installed: bool,
    /// Its lines may be shown. Those of a plan hold secrets in clear, and are very long.
    pub quotable: bool,
    is_decoded: bool,
    /// Set if this only stands in for a file, and has no text.
    pub mention: Option<Mention>,
    /// Set if willjoin has made it of pasted text.
    pub excerpt: Option<Arc<Excerpt>>,
    lines: OnceLock<Lines>,
    has_directive: OnceLock<bool>,
}

/// A resource that is known from data about it, and not from its source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub resource: String,
    /// Where the data says that it is declared.
    pub position: Option<Position>,
    /// The file that the fingerprints of its findings hold, which need not be where it is declared.
    pub fingerprint_path: Option<String>,
}

impl SourceFile {
    pub fn new(path: impl Into<String>, text: impl Into<String>, installed: bool) -> Arc<Self> {
        Arc::new(Self { installed, ..Self::plain(path.into(), text.into()) })
    }

    pub fn unquotable(path: &str, text: String) -> Arc<Self> {
        Arc::new(Self { quotable: false, ..Self::plain(path.to_owned(), text) })
    }

    /// For text that the file holds under base64 or gzip.
    pub fn decoded(path: &str, text: String) -> Arc<Self> {
        Arc::new(Self { is_decoded: true, ..Self::plain(path.to_owned(), text) })
    }

    pub(crate) fn plain(path: String, text: String) -> Self {
        Self {
            path,
            text,
            installed: false,
            quotable: true,
            is_decoded: false,
            mention: None,
            excerpt: None,
            lines: OnceLock::new(),
            has_directive: OnceLock::new(),
        }
    }

    pub fn has_directive(&self) -> bool {
        *self.has_directive.get_or_init(|| self.quotable && self.text.contains(DIRECTIVE))
    }

    pub fn position(&self, offset: usize) -> Position {
        if let Some(position) = self.mention.as_ref().and_then(|mention| mention.position) {
            return position;
        }
        self.lines().position(&self.text, offset)
    }

    /// The bytes of these lines, with their line ends.
    pub fn line_range(&self, first: usize, last: usize) -> Range<usize> {
        let start = |line| self.lines().start(line).unwrap_or(self.text.len());
        start(first)..start(last + 1)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

/// A range of bytes in a source file.
#[derive(Clone)]
pub struct Span {
    file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    /// The range is clamped to the file and widened to whole characters.
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        let start = file.text.floor_char_boundary(range.start);
        let end = file.text.ceil_char_boundary(range.end).max(start);
        Self { file: file.clone(), start: start as u32, end: end as u32 }
    }

    pub fn mentioned(path: String, mention: Mention) -> Self {
        let file = SourceFile {
            quotable: false,
            mention: Some(mention),
            ..SourceFile::plain(path, String::new())
        };
        Self::new(&Arc::new(file), 0..0)
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn source(&self) -> &str {
        &self.file.text[self.range()]
    }

    pub fn is_editable(&self) -> bool {
        !self.file.installed
    }

    /// Whether an edit of this span is one of a file that the user keeps.
    pub fn is_writable(&self) -> bool {
        let is_all_copied = |excerpt: &Arc<Excerpt>| {
            excerpt.is_writable && excerpt.place(self.range()).is_some_and(|(_, is_all)| is_all)
        };
        self.is_editable()
            && self.file.quotable
            && !self.file.is_decoded
            && self.file.excerpt.as_ref().is_none_or(is_all_copied)
    }

    pub fn same_file(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.file, &other.file) || self.file.path == other.file.path
    }

    pub fn overlaps(&self, other: &Span) -> bool {
        self.start < other.end && other.start < self.end && self.same_file(other)
    }

    /// From the start of this span to the end of a later one in the same file.
    pub fn to(&self, later: &Span) -> Span {
        let end = if self.same_file(later) { self.end.max(later.end) } else { self.end };
        Span { end, ..self.clone() }
    }

    /// A part of this span, by offsets from its start.
    pub fn narrow(&self, range: Range<usize>) -> Span {
        let start = self.start as usize;
        Span::new(&self.file, start + range.start..start + range.end)
    }

    /// The first line that is not blank, without the space around it.
    pub fn first_line(&self) -> Span {
        let source = self.source();
        let start = source.len() - source.trim_start().len();
        let line = source[start..].lines().next().unwrap_or_default().trim_end();
        if line.is_empty() { self.clone() } else { self.narrow(start..start + line.len()) }
    }

    fn key(&self) -> (&str, u32, u32, &Option<Mention>) {
        (&self.file.path, self.start, self.end, &self.file.mention)
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Span {}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Span {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.file.position(self.start as usize);
        write!(f, "{}:{line}:{column}", self.file.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_and_skip_a_byte_order_mark() {
        let file = SourceFile::new("a", "\u{feff}ab\n😀é=1", false);
        assert_eq!(file.position(4), Position { line: 1, column: 2 });
        assert_eq!(file.position(file.text.find('=').unwrap()), Position { line: 2, column: 4 });
    }

    #[test]
    fn a_span_never_splits_a_character_or_leaves_the_file() {
        let file = SourceFile::new("a", "aéb", false);
        assert_eq!(Span::new(&file, 2..99).source(), "éb");
    }
}
