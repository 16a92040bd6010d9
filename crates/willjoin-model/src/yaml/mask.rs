//! Hides from the parser the few characters on which it parts from Go's, or panics.
//!
//! Each gives way to a noncharacter, which is plain text to the parser, and comes back in the scalar.

use super::{Style, is_line_break};

/// Go reads `\'` as an escape.
const BACKSLASH: char = '\u{fdd0}';
/// In brackets, Go reads the `:` of `fd00::,` as text.
const COLON: char = '\u{fdd1}';
/// In brackets, the parser panics on a tag that touches a comma. Such a tag is read as text.
const BANG: char = '\u{fdd2}';
/// The parser panics if the text ends inside a block scalar or an escape. Unlike a newline, this
/// line break reaches the scalar as it is, and so can be taken off again.
const LAST_BREAK: char = '\u{2028}';
/// How much longer a stand-in is than what it hides.
const GROWTH: usize = BACKSLASH.len_utf8() - 1;

pub struct Masked {
    /// Bytes of byte order marks that were taken off the start.
    skipped: usize,
    /// Where each stand-in is in the masked text.
    stand_ins: Vec<usize>,
    /// Where `LAST_BREAK` was added, if it was.
    added_break: Option<usize>,
}

impl Masked {
    /// Also returns the text to parse.
    pub fn of(whole: &str) -> (Self, String) {
        let text = whole.trim_start_matches('\u{feff}');
        let mut source = String::with_capacity(text.len() + LAST_BREAK.len_utf8());
        let mut stand_ins = Vec::new();
        let mut is_escaped = false;
        // Where the last run of a tag's characters ends, so that a run of `!` is scanned once.
        let mut run_end = 0;
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            if c == '!' && at >= run_end {
                run_end = text.len() - after.trim_start_matches(is_in_tag).len();
            }
            let stand_in = match c {
                '\\' if !is_escaped && after.starts_with('\'') => Some(BACKSLASH),
                ':' if after.starts_with([',', ']', '}']) && before.ends_with(is_word) => {
                    Some(COLON)
                }
                '!' if after_verbatim_tag(after).unwrap_or(&text[run_end..]).starts_with(',') => {
                    Some(BANG)
                }
                _ => None,
            };
            if stand_in.is_some() {
                stand_ins.push(source.len());
            }
            source.push(stand_in.unwrap_or(c));
            is_escaped = c == '\\' && !is_escaped;
        }
        let mut added_break = None;
        if !text.ends_with(is_line_break) {
            added_break = Some(source.len());
            source.push(LAST_BREAK);
        }
        (Self { skipped: whole.len() - text.len(), stand_ins, added_break }, source)
    }

    pub fn original_offset(&self, at: usize) -> usize {
        self.skipped + at - GROWTH * self.stand_ins.partition_point(|start| *start < at)
    }

    /// The content that a scalar which ends at `end` of the masked text has in the original.
    pub fn restore(&self, mut content: String, style: Style, end: usize) -> String {
        if self.added_break.is_some_and(|added| end > added) && content.ends_with(LAST_BREAK) {
            content.pop();
        }
        if self.stand_ins.is_empty() {
            return content;
        }
        let backslash = if style == Style::DoubleQuoted { "" } else { "\\" };
        content.replace(BACKSLASH, backslash).replace(COLON, ":").replace(BANG, "!")
    }
}

/// Whether a `:` after this character is inside unquoted text, and not after a key in quotes or brackets.
fn is_word(c: char) -> bool {
    !c.is_whitespace() && !"\"'[]{},".contains(c)
}

fn is_in_tag(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_;/?:@&=+$.%!~*'()".contains(c)
}

/// What follows `<tag>` at the start of `text`.
fn after_verbatim_tag(text: &str) -> Option<&str> {
    let tag = text.strip_prefix('<')?;
    tag.trim_start_matches(|c| is_in_tag(c) || ",[]".contains(c)).strip_prefix('>')
}
