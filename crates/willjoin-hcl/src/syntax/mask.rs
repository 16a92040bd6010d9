//! Makes a same-length copy of the source in which `hcl-edit` finds the structure that Terraform does.
//!
//! Blanked or replaced are: a byte order mark; comments; line ends where Terraform ignores them;
//! `$` and `%` that open nothing; empty heredocs; and lines that only start like a heredoc's end.
//! The plain text of a value is also replaced, by something that is quicker to parse.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

/// `hcl-edit` spends long on each character of a string, and this one takes the place of four.
const FILLER: [u8; 4] = {
    let mut bytes = [0; 4];
    '\u{10fffd}'.encode_utf8(&mut bytes);
    bytes
};

/// The bytes that can mean something to the scanner. It passes over all others at once.
const SIGNS_IN_CODE: ByteSet = ByteSet::of(b"#/\r\n\"()[]{}<=");
const SIGNS_IN_TEXT: ByteSet = ByteSet::of(b"$%\"\\\r\n");

struct ByteSet([bool; 256]);

impl ByteSet {
    const fn of(mut bytes: &[u8]) -> Self {
        let mut members = [false; 256];
        while let [byte, rest @ ..] = bytes {
            members[*byte as usize] = true;
            bytes = rest;
        }
        Self(members)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Body,
    Expression,
    Template,
}

pub struct MaskError {
    pub at: usize,
    pub message: &'static str,
}

pub struct Masked {
    text: String,
    pub shell_expansions: Vec<Range<usize>>,
    renames: usize,
}

impl Masked {
    pub fn new(source: &str, mode: Mode) -> Result<Self, MaskError> {
        if let Some(at) = source.find('\r').filter(|_| mode == Mode::Body && !source.contains('\n'))
        {
            return Err(MaskError {
                at,
                message: "its lines end in a bare carriage return; save it with LF or CRLF line \
                          ends",
            });
        }
        let mut scanner = Scanner::new(source);
        if mode != Mode::Template && source.starts_with('\u{feff}') {
            scanner.blank_to('\u{feff}'.len_utf8());
        }
        scanner.run(match mode {
            Mode::Body => Context::Lines,
            Mode::Expression => Context::Flowing,
            Mode::Template => Context::Template,
        })?;
        // Only whole characters are replaced, so nothing is lost here.
        let text = String::from_utf8(scanner.out)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(Self { text, shell_expansions: scanner.shell_expansions, renames: 0 })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Changes the object key at `at`, since `hcl-edit` refuses a repeated one. Terraform keeps the last.
    pub fn rename_key(&mut self, at: usize) -> bool {
        let key = self.text[at..].split(['=', '\n']).next().unwrap_or_default();
        let is_plain = |&(offset, c): &(usize, char)| {
            (c.is_alphanumeric() || c == '_') && !key[..offset].ends_with('\\')
        };
        let Some((offset, old)) = key.char_indices().find(is_plain) else { return false };
        let choices =
            if old.is_ascii_digit() { "0123456789" } else { "ABCDEFGHIJKLMNOPQRSTUVWXYZ" };
        self.renames += 1;
        let choice = self.renames % choices.len();
        let new = choices[choice..=choice].repeat(old.len_utf8());
        self.text.replace_range(at + offset..at + offset + new.len(), &new);
        true
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Context<'a> {
    /// A body or an object, where a line end is a separator.
    Lines,
    /// Inside `()`, `[]`, `${}` or a `for`, where a line end is only space.
    Flowing,
    Quoted,
    Heredoc {
        marker: &'a str,
    },
    Template,
}

impl Context<'_> {
    fn is_code(self) -> bool {
        matches!(self, Self::Lines | Self::Flowing)
    }
}

/// A sign in code, outside any string, heredoc or comment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// A bracket, or the start of an interpolation.
    Open,
    Close,
    /// The `=` of a binding.
    Equals,
    /// The start of a comment that runs to the end of its line.
    Comment,
    LineEnd,
}

/// The marks in some lines of a body, each with its offset. `None` if the text cannot be scanned.
pub fn marks(source: &str) -> Option<Vec<(usize, Mark)>> {
    let (marks, end) = leading_marks(source);
    (end == source.len()).then_some(marks)
}

/// The marks up to the first fault in the text, and the offset of that fault or of the end.
pub fn leading_marks(source: &str) -> (Vec<(usize, Mark)>, usize) {
    let mut scanner = Scanner::new(source);
    let mut marks = Vec::new();
    while scanner.at < source.len() {
        let (at, rest, depth) = (scanner.at, scanner.rest(), scanner.open.len());
        let context = scanner.context(Context::Lines);
        if scanner.step(context).is_err() {
            return (marks, at);
        }
        let has_opened = scanner.open.len() > depth && scanner.context(Context::Lines).is_code();
        let ends_operator = at > 0 && b"=!<>".contains(&source.as_bytes()[at - 1]);
        let mark = match rest {
            _ if has_opened => Mark::Open,
            _ if !context.is_code() => continue,
            [b')' | b']' | b'}', ..] => Mark::Close,
            [b'=', b'=' | b'>', ..] => continue,
            [b'=', ..] if !ends_operator => Mark::Equals,
            [b'#', ..] | [b'/', b'/', ..] => Mark::Comment,
            [b'\n', ..] => Mark::LineEnd,
            _ => continue,
        };
        marks.push((at, mark));
    }
    (marks, source.len())
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
    out: Vec<u8>,
    /// What is open, and where it was opened.
    open: Vec<(Context<'a>, usize)>,
    shell_expansions: Vec<Range<usize>>,
}

impl<'a> Scanner<'a> {
    fn new(source: &'a str) -> Self {
        let out = source.as_bytes().to_vec();
        Self { source, at: 0, out, open: Vec::new(), shell_expansions: Vec::new() }
    }

    fn context(&self, outermost: Context<'a>) -> Context<'a> {
        self.open.last().map_or(outermost, |(context, _)| *context)
    }

    fn step(&mut self, context: Context<'a>) -> Result<(), MaskError> {
        if context.is_code() { self.code(context) } else { self.literal(context) }
    }

    fn run(&mut self, outermost: Context<'a>) -> Result<(), MaskError> {
        while self.at < self.source.len() {
            self.step(self.context(outermost))?;
        }
        let Some(&(context, at)) = self.open.last() else { return Ok(()) };
        let message = match context {
            Context::Quoted => "this string is never closed",
            Context::Heredoc { .. } => {
                "this heredoc is never closed: its marker must stand alone on a line, with a line \
                 end after it"
            }
            _ => "this bracket is never closed",
        };
        Err(MaskError { at, message })
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    fn line_end(&self) -> usize {
        self.source[self.at..].find('\n').map_or(self.source.len(), |n| self.at + n)
    }

    /// Moves on by one byte, and then up to the next of these signs.
    fn skip_to(&mut self, signs: &ByteSet) {
        self.at += 1;
        self.at += self.rest().iter().take_while(|&&byte| !signs.0[usize::from(byte)]).count();
    }

    fn blank_to(&mut self, end: usize) {
        self.out[self.at..end].fill(b' ');
        self.at = end;
    }

    fn enter(&mut self, context: Context<'a>, length: usize) {
        self.open.push((context, self.at));
        self.at += length;
    }

    fn leave(&mut self) {
        self.open.pop();
        self.at += 1;
    }

    fn code(&mut self, context: Context<'a>) -> Result<(), MaskError> {
        match self.rest() {
            [b'#', ..] | [b'/', b'/', ..] => self.blank_to(self.line_end()),
            [b'/', b'*', ..] => match self.source[self.at + 2..].find("*/") {
                Some(length) => self.blank_to(self.at + length + 4),
                None => {
                    return Err(MaskError { at: self.at, message: "this comment is never closed" });
                }
            },
            [b'\r', b'\n', ..] => self.blank_to(self.at + 1),
            [b'\n', ..] if context == Context::Flowing => self.blank_to(self.at + 1),
            [b'"', ..] => self.enter(Context::Quoted, 1),
            [b'(', ..] if context == Context::Lines => {
                self.separate_from_previous_item();
                self.enter(Context::Flowing, 1);
            }
            [b'(' | b'[', ..] => self.enter(Context::Flowing, 1),
            [b'{', ..] if starts_for(&self.source[self.at + 1..]) => {
                self.enter(Context::Flowing, 1)
            }
            [b'{', ..] => self.enter(Context::Lines, 1),
            [b')' | b']' | b'}', ..] => self.leave(),
            [b'<', b'<', ..] => self.open_heredoc()?,
            _ => self.skip_to(&SIGNS_IN_CODE),
        }
        Ok(())
    }

    /// Keeps `(key) = ...` at the start of a line from being read as a call of the name before it.
    fn separate_from_previous_item(&mut self) {
        let Some(last) = self.out[..self.at].iter().rposition(|b| !b.is_ascii_whitespace()) else {
            return;
        };
        let line_end = self.out[last..self.at].iter().position(|&b| b == b'\n');
        if let (Some(line_end), false) = (line_end, b"{,".contains(&self.out[last])) {
            self.out[last + line_end] = b',';
        }
    }

    fn open_heredoc(&mut self) -> Result<(), MaskError> {
        let after = &self.source[self.at + 2..];
        let after = after.strip_prefix('-').unwrap_or(after);
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let (marker, after) = after.split_at(after.find(|c| !is_name(c)).unwrap_or(after.len()));
        let body = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n"));
        let Some(body) = body.filter(|_| !marker.is_empty()) else {
            return Err(MaskError {
                at: self.at,
                message: "a heredoc's marker must be followed by a line end, with no space before \
                          it",
            });
        };
        let start = self.at;
        self.enter(Context::Heredoc { marker }, self.source.len() - body.len() - start);
        if self.close_heredoc(marker) {
            self.out[start..self.at].fill(b' ');
            self.out[start..start + 2].fill(b'"');
        }
        Ok(())
    }

    /// At the start of a heredoc's line: closes the heredoc if that line is its marker.
    fn close_heredoc(&mut self, marker: &str) -> bool {
        let end = self.line_end();
        let line = &self.source[self.at..end];
        let start = end - line.trim_start().len();
        if line.trim() == marker && end < self.source.len() {
            self.blank_to(start);
            self.at += marker.len();
            self.blank_to(end);
            self.open.pop();
            return true;
        }
        if line.trim_start().starts_with(marker) {
            self.out[start..start + marker.len()].fill(b'.');
        }
        false
    }

    fn literal(&mut self, context: Context<'a>) -> Result<(), MaskError> {
        match (self.rest(), context) {
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => {
                self.out[self.at..self.at + 2].fill(b'_');
                self.at += 3;
            }
            ([b'$' | b'%', b'{', ..], _) => match shell_expansion(&self.source[self.at..]) {
                Some(length) => {
                    self.shell_expansions.push(self.at..self.at + length);
                    self.out[self.at..self.at + length].fill(b'_');
                    self.at += length;
                }
                None => self.enter(Context::Flowing, 2),
            },
            ([b'"', ..], Context::Quoted) => self.leave(),
            ([b'\\', b'"' | b'\\', ..], Context::Quoted) => self.at += 2,
            ([b'\n', ..], Context::Quoted) => {
                let at = self.open.last().map_or(self.at, |(_, at)| *at);
                return Err(MaskError { at, message: "this string is not closed on its line" });
            }
            ([b'\n', ..], Context::Heredoc { marker }) => {
                self.at += 1;
                self.close_heredoc(marker);
            }
            _ => self.plain_text(),
        }
        Ok(())
    }

    fn plain_text(&mut self) {
        let start = self.at;
        self.skip_to(&SIGNS_IN_TEXT);
        // The parser does read a label, and compares keys. Neither comes after an `=`.
        let is_value =
            self.open.last().is_none_or(|(_, opened)| self.source[..*opened].ends_with(" = "));
        let text = &self.source[start..self.at];
        // The parser checks escapes.
        let is_escape = text.starts_with('\\') || self.source[..start].ends_with('\\');
        // No character may be cut in two.
        if is_value && !is_escape && text.is_ascii() {
            // Where the parser places an error in a heredoc depends on the indentation.
            let after_space = self.at - text.trim_ascii_start().len();
            self.out[after_space..self.at].as_chunks_mut().0.fill(FILLER);
        }
    }
}

/// Whether the text after a `{` begins a `for` expression.
fn starts_for(mut rest: &str) -> bool {
    loop {
        rest = rest.trim_start();
        rest = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => rest.split_once('\n').map_or("", |(_, after)| after),
            [b'/', b'*', ..] => rest.split_once("*/").map_or("", |(_, after)| after),
            _ => break,
        };
    }
    rest.strip_prefix("for").is_some_and(|after| {
        after.starts_with(char::is_whitespace) && !after.trim_start().starts_with(['=', ':'])
    })
}

/// The length of the `${...}` or `%{...}` at the start of `text`, if only a shell or curl would accept it.
fn shell_expansion(text: &str) -> Option<usize> {
    static SHELL_ONLY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let name = r"(?:[A-Za-z_]\w*|\d+)";
        let rest = r"(?:[^{}\n]|\$\{[^{}\n]*\})*";
        let with_operator = format!(r"{name}(?::[-=+?\d ]|[#^,]|%%|//|\[@\]){rest}");
        let substitution = format!(r#"{name}[%/][^{{}}\n"]*"#);
        let special = format!(r"[@*?$!#]|#{name}(?:\[[@*]\])?|!{name}\[[@*]\]");
        Regex::new(&format!(r"^(?:\$\{{(?:{with_operator}|{substitution}|{special})|%\{{\w+)\}}"))
            .ok()
    });
    // Most interpolations start with `var.` or a call, and need no closer look.
    let name_end = text[2..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    if text[2 + name_end..].starts_with(['.', '(', ' ']) {
        return None;
    }
    let found = SHELL_ONLY.as_ref()?.find(&text[..text.floor_char_boundary(512)])?.as_str();
    let inside = &found[2..found.len() - 1];
    let is_terraform = match found.as_bytes()[0] {
        b'%' => matches!(inside, "else" | "endif" | "endfor"),
        _ => !inside.contains('#') && hcl::edit::parser::parse_expr(inside).is_ok(),
    };
    (!is_terraform).then_some(found.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(source: &str) -> String {
        let masked = Masked::new(source, Mode::Body).ok().unwrap();
        assert_eq!(masked.text().len(), source.len());
        masked.text().replace(str::from_utf8(&FILLER).unwrap(), "····")
    }

    #[test]
    fn only_the_plain_text_of_a_value_is_replaced() {
        assert_eq!(masked("a = \"some text${b}more\"\n"), "a = \"········t${b}····\"\n");
        assert_eq!(masked("a = <<E\n    some text\nE\n"), "a = <<E\n    ········t\nE\n");
        for kept in [
            "block \"a label\" {}\n",
            "a = { \"a long key\" = 1 }\n",
            "a = \"\\u00e9 and more\"\n",
            "a = \"déjà vu\"\n",
        ] {
            assert_eq!(masked(kept), kept);
        }
    }
}
