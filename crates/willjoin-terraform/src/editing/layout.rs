//! Keeps edited lines indented and aligned as `terraform fmt` has them.
//!
//! Three gaps of a line depend on its neighbours: its margin, and the spaces before its `=` and before its comment.
//! Edits are written with the right spaces everywhere else.

use std::ops::Range;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;
use willjoin_model::{Edit, SourceFile, Span};

use willjoin_hcl::syntax::{self, Mark};

/// A line of code. The lines of a heredoc belong to the one that opens it.
#[derive(Default)]
struct Line {
    /// With its line end.
    range: Range<usize>,
    /// The brackets that are open at its start.
    depth: isize,
    /// The brackets that it opens, less those that it closes.
    opens: isize,
    /// Its first `=`, if the value ends on this line. Only such a one is aligned.
    equals: Option<usize>,
    /// Its first `=`, if the value goes on below. It has one space before it.
    open_equals: Option<usize>,
    /// A comment that follows code.
    comment: Option<usize>,
}

impl Line {
    fn lowest_depth(&self) -> isize {
        self.depth.min(self.depth + self.opens)
    }

    fn is_aligned(&self) -> bool {
        self.equals.is_some() || self.comment.is_some()
    }
}

/// The lines of one file.
pub struct Layout {
    file: Arc<SourceFile>,
    lines: Vec<Line>,
}

impl Layout {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        Self { file: file.clone(), lines: lines(&file.text).unwrap_or_default() }
    }

    /// These edits, which are in file order, with those that keep the lines around them formatted, and the range of
    /// those lines. `None` if the edits cannot move a gap, or the lines were not formatted to start with.
    pub fn tidy(&self, edits: &[Edit]) -> Option<(Vec<Edit>, Range<usize>)> {
        if !edits.iter().any(|edit| self.may_move_gaps(edit)) {
            return None;
        }
        let window = self.window(edits.first()?.span.range().start, edits.last()?.span.range().end);
        let old = &self.file.text[window.clone()];
        let margin = old.len() - old.trim_start_matches(' ').len();
        if !wrong_gaps(old, margin)?.is_empty() {
            return None;
        }
        let unedited: Vec<Byte> =
            window.clone().zip(old.bytes()).map(|(at, byte)| (byte, Some(at))).collect();
        let within =
            |span: &Span| span.range().start - window.start..span.range().end - window.start;
        let edited = spliced(&unedited, edits.iter().map(|it| (within(&it.span), it.text.clone())));
        let text = String::from_utf8(edited.iter().map(|(byte, _)| *byte).collect()).ok()?;
        let gaps = wrong_gaps(&text, margin)?;
        if gaps.is_empty() {
            return Some((edits.to_vec(), window));
        }
        let tidy = spliced(&edited, gaps.into_iter().map(|(gap, width)| (gap, " ".repeat(width))));
        Some((self.edits_towards(&tidy, window.clone()), window))
    }

    fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.range.start <= offset).saturating_sub(1)
    }

    /// An edit within a value moves nothing, unless it adds a line or a comment follows.
    fn may_move_gaps(&self, edit: &Edit) -> bool {
        let start = edit.span.range().start;
        let Some(line) = self.lines.get(self.line_at(start)) else { return false };
        let is_in_value = line.equals.is_some_and(|equals| equals < start);
        let changes_lines = edit.text.contains('\n') || edit.span.source().contains('\n');
        !is_in_value || changes_lines || line.comment.is_some()
    }

    /// The fewest lines around two offsets whose brackets are balanced, and that no alignment crosses.
    fn window(&self, start: usize, end: usize) -> Range<usize> {
        let (mut first, mut last) = (self.line_at(start), self.line_at(end));
        let mut depth = self.lines[first..=last].iter().map(Line::lowest_depth).min().unwrap_or(0);
        loop {
            let is_peer = |line: &Line| line.is_aligned() && line.lowest_depth() >= depth;
            let (top, bottom) = (&self.lines[first], &self.lines[last]);
            let above = first.checked_sub(1).map(|index| &self.lines[index]);
            if let Some(above) = above
                && (top.depth > depth || is_peer(above))
            {
                first -= 1;
                depth = depth.min(above.lowest_depth());
            } else if let Some(below) = self.lines.get(last + 1)
                && (bottom.depth + bottom.opens > depth || is_peer(below))
            {
                last += 1;
                depth = depth.min(below.lowest_depth());
            } else {
                return top.range.start..bottom.range.end;
            }
        }
    }

    /// The edits that turn the `window` of the file into `wanted`.
    fn edits_towards(&self, wanted: &[Byte], window: Range<usize>) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut next = window.start;
        let mut inserted = Vec::new();
        for (byte, origin) in wanted.iter().chain([&(0, Some(window.end))]) {
            let Some(origin) = *origin else {
                inserted.push(*byte);
                continue;
            };
            if origin > next || !inserted.is_empty() {
                let replaced = Span::new(&self.file, next..origin);
                edits.push(Edit::replace(&replaced, String::from_utf8_lossy(&inserted)));
                inserted.clear();
            }
            next = origin + 1;
        }
        edits
    }
}

/// A byte of edited text, with its offset in the file unless an edit has put it there.
type Byte = (u8, Option<usize>);

fn spliced(old: &[Byte], changes: impl Iterator<Item = (Range<usize>, String)>) -> Vec<Byte> {
    let mut new = Vec::new();
    let mut at = 0;
    for (range, text) in changes {
        new.extend(old.get(at..range.start).unwrap_or_default());
        new.extend(text.bytes().map(|byte| (byte, None)));
        at = range.end;
    }
    new.extend(&old[at..]);
    new
}

fn lines(text: &str) -> Option<Vec<Line>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    // The first `=`, and what the line had opened by then.
    let mut binding = None;
    for (at, mark) in syntax::marks(text)?.into_iter().chain([(text.len(), Mark::LineEnd)]) {
        let follows_code = || !text[line.range.start..at].trim().is_empty();
        match mark {
            Mark::Open => line.opens += 1,
            Mark::Close => line.opens -= 1,
            Mark::Equals if binding.is_none() => binding = Some((at, line.opens)),
            Mark::Comment if follows_code() => line.comment = Some(at),
            Mark::LineEnd => {
                let end = text.len().min(at + 1);
                match binding.take() {
                    Some((equals, opened)) if opened == line.opens => line.equals = Some(equals),
                    Some((equals, _)) => line.open_equals = Some(equals),
                    None => {}
                }
                line.range.end = end;
                let next =
                    Line { range: end..end, depth: line.depth + line.opens, ..Line::default() };
                lines.push(std::mem::replace(&mut line, next));
            }
            _ => {}
        }
    }
    Some(lines)
}

/// Each run of spaces that `terraform fmt` would change, in order, with the width that it would give it.
fn wrong_gaps(text: &str, margin: usize) -> Option<Vec<(Range<usize>, usize)>> {
    let lines = lines(text)?;
    let mut gaps = Vec::new();
    let mut levels = Levels::default();
    let mut cursors = Vec::new();
    for line in &lines {
        let content = text[line.range.clone()].trim_start_matches([' ', '\t']);
        let start = line.range.end - content.len();
        let column = margin + 2 * levels.of_next_line(line.opens);
        if !content.trim().is_empty() {
            gaps.push((line.range.start..start, column));
        }
        let mut cursor = [Cursor { offset: start, column }];
        gaps.extend(align(text, &mut cursor, [line.open_equals].into_iter()));
        cursors.extend(cursor);
    }
    gaps.extend(align(text, &mut cursors, lines.iter().map(|line| line.equals)));
    gaps.extend(align(text, &mut cursors, lines.iter().map(|line| line.comment)));
    gaps.retain(|(gap, width)| text[gap.clone()] != " ".repeat(*width));
    gaps.sort_by_key(|(gap, _)| gap.start);
    Some(gaps)
}

/// How far a line has been laid out: an offset in the text, and the column that it will have.
struct Cursor {
    offset: usize,
    column: usize,
}

/// Gives the signs of consecutive lines one column, and moves each line's cursor to its sign.
fn align(
    text: &str,
    cursors: &mut [Cursor],
    signs: impl Iterator<Item = Option<usize>>,
) -> Vec<(Range<usize>, usize)> {
    let mut gaps = Vec::new();
    let mut lines: Vec<(&mut Cursor, Option<usize>)> = cursors.iter_mut().zip(signs).collect();
    for run in lines.split_mut(|(_, sign)| sign.is_none()) {
        for (cursor, sign) in run.iter_mut() {
            let cell = text[cursor.offset..sign.unwrap_or(cursor.offset)].trim_end();
            cursor.offset += cell.len();
            cursor.column += cell.graphemes(true).count();
        }
        let column = run.iter().map(|(cursor, _)| cursor.column + 1).max().unwrap_or(0);
        for (cursor, sign) in run {
            let offset = sign.unwrap_or(cursor.offset);
            gaps.push((cursor.offset..offset, column - cursor.column));
            **cursor = Cursor { offset, column };
        }
    }
    gaps
}

/// For each level of indentation, how many brackets the line that began it has left open.
#[derive(Default)]
struct Levels(Vec<isize>);

impl Levels {
    fn of_next_line(&mut self, opens: isize) -> usize {
        if opens > 0 {
            self.0.push(opens);
            return self.0.len() - 1;
        }
        let mut closes = -opens;
        while closes > 0
            && let Some(open) = self.0.pop()
        {
            if open > closes {
                self.0.push(open - closes);
            }
            closes -= open;
        }
        self.0.len()
    }
}
