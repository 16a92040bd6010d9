//! Text that remembers where each byte was written, what is unknown in it and what is secret.

mod builder;
mod realign;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub use builder::TextBuilder;

use crate::{Encoding, Hole, SourceFile, Span};

/// What a hole looks like in [`Text::shape`]. Shells and YAML read it as part of a word.
pub const HOLE: char = '\u{fffc}';

/// An immutable run of [`Piece`]s. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Text(Arc<TextBuilder>);

#[derive(Clone, Debug)]
pub enum Fill {
    Known,
    Hole(Arc<Hole>),
    /// The encoded form of other text, kept so that decoding restores its holes and origins.
    Encoded(Encoding, Text),
}

#[derive(Clone)]
struct Run {
    end: usize,
    fill: Fill,
    origin: Option<Span>,
    sensitive: bool,
    source: Option<u32>,
}

/// A stretch of a [`Text`] with one origin.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub start: usize,
    pub shape: &'a str,
    pub fill: &'a Fill,
    /// Maps byte for byte if it is as long as `shape`. `None` for text that no file holds.
    pub origin: Option<&'a Span>,
    pub sensitive: bool,
    /// The resource that it was first read from, by a number of the front end's.
    pub source: Option<u32>,
}

impl Piece<'_> {
    pub fn is_known(&self) -> bool {
        match self.fill {
            Fill::Known => true,
            Fill::Hole(_) => false,
            Fill::Encoded(..) => !self.shape.starts_with(HOLE),
        }
    }

    /// What stands in for this piece, if its bytes are unknown.
    pub fn hole(&self) -> Option<Arc<Hole>> {
        match self.fill {
            Fill::Hole(hole) => Some(hole.clone()),
            Fill::Encoded(encoding, inner) if !self.is_known() => {
                // `is_filled` would descend again, which doubles the work at every layer.
                let holes = inner.holes();
                let filled = inner.pieces().any(|piece| piece.is_known())
                    || holes.iter().any(|hole| hole.filled);
                Some(Arc::new(Hole { filled, ..Hole::from_operands(encoding.function(), &holes) }))
            }
            _ => None,
        }
    }
}

impl Text {
    /// Text that no file holds.
    pub fn new(text: &str) -> Self {
        Self::written(text, None)
    }

    pub fn written(text: &str, origin: Option<Span>) -> Self {
        Self::single(text, Fill::Known, origin, false)
    }

    pub fn of_file(file: &Arc<SourceFile>) -> Self {
        Self::written(&file.text, Some(Span::new(file, 0..file.text.len())))
    }

    pub fn hole(hole: impl Into<Arc<Hole>>) -> Self {
        Self::single(HOLE.encode_utf8(&mut [0; 4]), Fill::Hole(hole.into()), None, false)
    }

    pub(crate) fn single(shape: &str, fill: Fill, origin: Option<Span>, sensitive: bool) -> Self {
        let mut builder = TextBuilder::default();
        builder.push_run(shape, fill, origin, sensitive, None);
        builder.finish()
    }

    /// The bytes, with one [`HOLE`] for each unknown piece. Offsets into a text are offsets into this.
    pub fn shape(&self) -> &str {
        &self.0.shape
    }

    pub fn known(&self) -> Option<&str> {
        (!self.0.has_holes).then_some(self.shape())
    }

    pub fn len(&self) -> usize {
        self.0.shape.len()
    }

    /// Certain to be empty.
    pub fn is_empty(&self) -> bool {
        self.0.shape.is_empty()
    }

    /// Certain not to be empty.
    pub fn is_filled(&self) -> bool {
        self.pieces().any(|piece| piece.hole().is_none_or(|hole| hole.filled))
    }

    /// Whether a hole in it, at any depth, may stand for text that the user wrote.
    pub fn may_hide_text(&self) -> bool {
        let mut hides = false;
        self.visit_pieces(&mut |piece| {
            hides |= matches!(piece.fill, Fill::Hole(hole) if hole.swallows_text)
        });
        hides
    }

    pub fn is_sensitive(&self) -> bool {
        self.0.has_secrets
    }

    /// Roughly the memory that this text holds on to.
    pub fn weight(&self) -> usize {
        self.0.weight()
    }

    /// How many encodings lie inside one another.
    pub fn layers(&self) -> usize {
        self.0.layers
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        (0..self.0.runs.len()).map(|index| self.piece(index))
    }

    fn piece(&self, index: usize) -> Piece<'_> {
        let run = &self.0.runs[index];
        let start = index.checked_sub(1).map_or(0, |before| self.0.runs[before].end);
        let (shape, origin) = (&self.0.shape[start..run.end], run.origin.as_ref());
        Piece {
            start,
            shape,
            fill: &run.fill,
            origin,
            sensitive: run.sensitive,
            source: run.source,
        }
    }

    fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = Piece<'_>> {
        let first = self.0.runs.partition_point(|run| run.end <= range.start);
        let pieces = (first..self.0.runs.len()).map(|index| self.piece(index));
        pieces.take_while(move |piece| piece.start < range.end)
    }

    pub fn holes(&self) -> Vec<Arc<Hole>> {
        self.pieces().filter_map(|piece| piece.hole()).collect()
    }

    /// Calls `visit` on every piece, and on every piece inside an encoding.
    pub fn visit_pieces(&self, visit: &mut dyn FnMut(Piece<'_>)) {
        for piece in self.pieces() {
            visit(piece);
            if let Fill::Encoded(_, inner) = piece.fill {
                inner.visit_pieces(visit);
            }
        }
    }

    /// Where each piece was written, at any depth.
    pub fn origins(&self) -> Vec<Span> {
        let mut origins = Vec::new();
        self.visit_pieces(&mut |piece| origins.extend(piece.origin.cloned()));
        origins
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        if range == (0..self.len()) {
            return self.clone();
        }
        let mut builder = TextBuilder::default();
        builder.push_slice(self, range);
        builder.finish()
    }

    /// The part of this text that `part`, a slice of its shape, covers.
    pub fn narrow(&self, part: &str) -> Text {
        let start = part.as_ptr().addr().saturating_sub(self.shape().as_ptr().addr());
        self.slice(start..start + part.len())
    }

    pub fn trim(&self) -> Text {
        self.narrow(self.shape().trim())
    }

    /// Each line, with its line end.
    pub fn lines(&self) -> impl Iterator<Item = Text> {
        self.shape().split_inclusive('\n').map(|line| self.narrow(line))
    }

    pub fn split(&self, separator: &str) -> Vec<Text> {
        self.shape().split(separator).map(|part| self.narrow(part)).collect()
    }

    pub fn joined(texts: impl IntoIterator<Item = Text>, separator: &str) -> Text {
        texts.into_iter().flat_map(|text| [Text::new(separator), text]).skip(1).collect()
    }

    /// Where the user wrote this text: its first editable piece, and what follows that in the source.
    pub fn span(&self) -> Option<Span> {
        let origins = self.pieces().filter_map(|piece| piece.origin);
        let mut editable = origins.filter(|origin| origin.is_editable());
        let first = editable.next()?.clone();
        Some(
            editable.fold(
                first,
                |span, next| if continues(&span, next) { span.to(next) } else { span },
            ),
        )
    }

    /// Where the bytes in `range` were written, in whichever file.
    pub fn origin_of(&self, range: Range<usize>) -> Option<Span> {
        let start = range.start.min(self.len().saturating_sub(1));
        let mut origins = self.pieces_in(start..range.end.max(start + 1));
        let first = origins.next().and_then(|piece| origin_within(piece, &range))?;
        let last = origins.last().and_then(|piece| origin_within(piece, &range));
        Some(last.map_or(first.clone(), |last| first.to(&last)))
    }

    /// New bytes that stand for this text, and so keep its origin and its secrecy.
    pub fn rewritten(&self, text: &str) -> Text {
        let origin = self.span().or_else(|| self.origin_of(0..self.len()));
        Self::single(text, Fill::Known, origin, self.is_sensitive())
    }

    /// The line that holds the byte at `at`, without its line end.
    pub fn line_at(&self, at: usize) -> Text {
        let (before, after) = self.shape().split_at(self.shape().floor_char_boundary(at));
        let end = before.len() + after.find(['\r', '\n']).unwrap_or(after.len());
        self.slice(before.rfind('\n').map_or(0, |line_end| line_end + 1)..end)
    }

    pub fn split_once(&self, separator: char) -> Option<(Text, Text)> {
        self.shape()
            .split_once(separator)
            .map(|(before, after)| (self.narrow(before), self.narrow(after)))
    }

    /// Whether one is a clone of the other.
    pub fn is_shared_with(&self, other: &Text) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether two texts are alike, with the same holes in the same places.
    pub fn is_same_as(&self, other: &Text) -> bool {
        self.shape() == other.shape()
            && self
                .holes()
                .iter()
                .map(|hole| &hole.name)
                .eq(other.holes().iter().map(|hole| &hole.name))
    }

    /// Rewrites the known pieces and the holes one by one, each keeping its origin.
    pub fn map_pieces(
        &self,
        known: impl Fn(&str) -> String,
        unknown: impl Fn(&Hole) -> Hole,
    ) -> Text {
        let mut builder = TextBuilder::default();
        for piece in self.pieces() {
            let (shape, fill) = match piece.hole() {
                Some(hole) => (piece.shape.to_owned(), Fill::Hole(Arc::new(unknown(&hole)))),
                None => match known(piece.shape) {
                    same if same == piece.shape => (same, piece.fill.clone()),
                    changed => (changed, Fill::Known),
                },
            };
            builder.push_run(&shape, fill, piece.origin.cloned(), piece.sensitive, piece.source);
        }
        builder.finish()
    }

    /// Gives `origin` to the pieces that have none.
    pub fn or_origin(&self, origin: &Span) -> Text {
        if self.0.runs.iter().all(|run| run.origin.is_some()) {
            return self.clone();
        }
        let mut builder = TextBuilder::clone(&self.0);
        for run in &mut builder.runs {
            run.origin.get_or_insert_with(|| origin.clone());
        }
        builder.finish()
    }

    /// Gives `source` to the pieces that have none.
    pub fn or_source(&self, source: u32) -> Text {
        let mut builder = TextBuilder::clone(&self.0);
        for run in &mut builder.runs {
            run.source.get_or_insert(source);
        }
        builder.finish()
    }

    /// The same for another project, to which the numbers of its resources mean nothing.
    pub fn without_sources(&self, unknown: &dyn Fn(&Hole) -> Hole) -> Text {
        let mut builder = TextBuilder::clone(&self.0);
        for run in &mut builder.runs {
            run.source = None;
            match &mut run.fill {
                Fill::Known => {}
                Fill::Hole(hole) => *hole = Arc::new(unknown(hole)),
                Fill::Encoded(_, inner) => *inner = inner.without_sources(unknown),
            }
        }
        builder.finish()
    }

    pub fn with_sensitivity(&self, sensitive: bool) -> Text {
        let mut builder = TextBuilder::clone(&self.0);
        builder.has_secrets = sensitive;
        for run in &mut builder.runs {
            run.sensitive = sensitive;
            if let Fill::Encoded(_, inner) = &mut run.fill {
                *inner = inner.with_sensitivity(sensitive);
            }
        }
        builder.finish()
    }

    /// The text with `stand_in(name)` in place of each hole and each secret.
    pub fn show_with(&self, stand_in: impl Fn(&str) -> String) -> String {
        let mut shown = String::new();
        let mut in_secret = false;
        for piece in self.pieces() {
            let hole = piece.hole();
            let secret = piece.sensitive && hole.is_none();
            match hole {
                Some(hole) => shown.push_str(&stand_in(&hole.name)),
                None if !secret => shown.push_str(piece.shape),
                None if !in_secret => shown.push_str(&stand_in("sensitive")),
                None => {}
            }
            in_secret = secret;
        }
        shown
    }

    /// A short, single-line form that is safe to put in a message.
    pub fn quote(&self) -> String {
        const MOST_CHARACTERS: usize = 72;
        let shown = self.to_string();
        let shown = shown.trim();
        let line = shown.lines().next().unwrap_or_default();
        let mut quoted: String = line.chars().take(MOST_CHARACTERS).collect();
        if quoted.len() < shown.len() {
            quoted.push('…');
        }
        quoted.replace(char::is_control, " ")
    }
}

/// Whether only indentation or template tags lie between two spans.
fn continues(span: &Span, next: &Span) -> bool {
    let gap = span.file().text.get(span.range().end..next.range().start);
    span.same_file(next)
        && gap.map(str::trim).is_some_and(|gap| {
            let is_tag = (gap.starts_with("${") || gap.starts_with("%{")) && gap.ends_with('}');
            gap.is_empty() || (is_tag && !gap.contains('\n'))
        })
}

fn origin_within(piece: Piece<'_>, range: &Range<usize>) -> Option<Span> {
    let origin = piece.origin?;
    if origin.range().len() != piece.shape.len() || !matches!(piece.fill, Fill::Known) {
        return Some(origin.clone());
    }
    let clamp = |offset: usize| offset.saturating_sub(piece.start).min(piece.shape.len());
    Some(origin.narrow(clamp(range.start)..clamp(range.end)))
}

/// Shows holes as `«name»` and secrets as `«sensitive»`, so printing a text never leaks one.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.show_with(|name| format!("«{name}»")))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<&Text> for Text {
    fn from(text: &Text) -> Self {
        text.clone()
    }
}

impl FromIterator<Text> for Text {
    fn from_iter<I: IntoIterator<Item = Text>>(texts: I) -> Self {
        let mut builder = TextBuilder::default();
        texts.into_iter().for_each(|text| builder.push(&text));
        builder.finish()
    }
}

/// Joins string literals and [`Text`]s into one text.
#[macro_export]
macro_rules! text {
    ($($part:expr),* $(,)?) => {
        [$($crate::Text::from($part)),*].into_iter().collect::<$crate::Text>()
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(source: &str) -> Text {
        Text::of_file(&SourceFile::new("main.tf", source, false))
    }

    #[test]
    fn a_slice_of_joined_text_points_at_its_own_source() {
        let text =
            text!["set -e\n", written("echo a\nmount -a\n"), Text::hole(Hole::input("var.x", ""))];
        let line = text.lines().nth(2).unwrap().trim();
        assert_eq!(line.span().unwrap().source(), "mount -a");
        assert_eq!(format!("{:?}", line.span().unwrap()), "main.tf:2:1");
        assert_eq!(text.to_string(), "set -e\necho a\nmount -a\n«var.x»");
        assert_eq!(text.known(), None);
    }

    #[test]
    fn secrets_stay_hidden_in_slices_and_rewrites() {
        let text = text!["token=", written("hunter2").with_sensitivity(true), ";"];
        assert_eq!(text.slice(3..9).to_string(), "en=«sensitive»");
        assert_eq!(text.rewritten("HUNTER2").quote(), "«sensitive»");
    }

    #[test]
    fn the_hole_character_in_a_file_is_known_text() {
        assert_eq!(written("\u{fffc}").known(), Some("\u{fffc}"));
    }
}
