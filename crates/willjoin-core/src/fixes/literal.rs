//! Edits to user data, spelt as the string, heredoc, YAML block or file that holds it needs them.

use willjoin_model::{Edit, Span, Text};

/// Where `text` is written, if it is written there just as it is.
pub fn exact(text: &Text) -> Option<Span> {
    text.span().filter(|span| !text.is_sensitive() && Some(span.source()) == text.known())
}

/// Where the character at `at` is written, even if that is as an escape.
fn character(text: &Text, at: usize) -> Option<Span> {
    let length = text.shape().get(at..)?.chars().next()?.len_utf8();
    let own = text.slice(at..at + length);
    let is_spelt_here = |span: &Span| {
        span.source() == own.shape() || (span.source().starts_with('\\') && span.range().len() == 2)
    };
    own.span().filter(|span| own.known().is_some() && !own.is_sensitive() && is_spelt_here(span))
}

pub fn first(text: &Text) -> Option<Span> {
    character(text, 0)
}

pub fn last(text: &Text) -> Option<Span> {
    character(text, text.shape().char_indices().next_back()?.0)
}

/// All of `text` in the literal where it starts, with the interpolations that it ends in.
pub fn extent(text: &Text) -> Option<Span> {
    let span = first(text)?.to(&text.span()?);
    if last(text).is_some_and(|end| end.same_file(&span) && end.range().end == span.range().end) {
        return Some(span);
    }
    let mut depth = 0;
    let closes = |(_, c): &(usize, char)| {
        depth += i32::from(*c == '{') - i32::from(*c == '}');
        *c == '}' && depth == 0
    };
    let (brace, _) = span.rest().strip_prefix("${").and(span.rest().char_indices().find(closes))?;
    let whole = span.narrow(0..span.range().len() + brace + 1);
    whole.rest().starts_with(['\r', '\n', '\\', '"', '`', ';', ' ']).then_some(whole)
}

/// How a literal spells its lines.
enum Spelling {
    /// Each on a line of the file, after this margin.
    Block { margin: String, line_end: &'static str },
    /// Between quotes, with escapes.
    Quoted,
}

impl Spelling {
    /// Of the literal in which a line of user data starts at `start`.
    fn at(start: &Span) -> Option<Self> {
        let lead = start.lead();
        let is_code = start.is_in_program()
            || start.is_in_hcl_syntax()
            || start.is_in(&["json", "yaml", "yml"]);
        let follows_quote =
            lead.ends_with('"') || (start.is_in_program() && lead.ends_with(['\'', '`']));
        match lead.trim() {
            "" => Some(Self::Block { margin: lead.to_owned(), line_end: start.line_end() }),
            _ => (is_code && (follows_quote || lead.ends_with("\\n"))).then_some(Self::Quoted),
        }
    }

    /// A line that another follows has that one's margin after it.
    fn spell(&self, text: &str) -> String {
        match self {
            Self::Quoted => text.replace('"', "\\\"").replace('\n', "\\n"),
            Self::Block { margin, line_end } => {
                let blank = format!("{line_end}{margin}{line_end}");
                let spelt = text.replace('\n', &format!("{line_end}{margin}"));
                spelt.replace(&blank, &line_end.repeat(2))
            }
        }
    }
}

/// Puts `lines`, each with its line end, above the first line of `text`.
pub fn prepend(text: &Text, lines: &str) -> Option<Edit> {
    let start = first(text)?;
    Some(Edit::before(&start, Spelling::at(&start)?.spell(lines)))
}

/// Puts `line` below the last one of `text`, which must be in the literal where the line `frame` starts.
pub fn append(text: &Text, frame: &Text, line: &str) -> Option<Edit> {
    let (start, end) = (first(frame)?, last(text)?);
    let spelling = Spelling::at(&start).filter(|_| start.same_file(&end) && start <= end)?;
    let spelt = match (&spelling, text.shape().ends_with('\n')) {
        (_, false) => spelling.spell(&format!("\n{line}")),
        (Spelling::Quoted, true) => spelling.spell(&format!("{line}\n")),
        (Spelling::Block { margin, line_end }, true) => format!("{margin}{line}{line_end}"),
    };
    Some(Edit::after(&end, spelt))
}

/// Takes away the white space that `text` starts with.
pub fn trim_start(text: &Text) -> Option<Vec<Edit>> {
    let content = text.shape().trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    let (blank, start) = (text.slice(0..text.len() - content.len()), first(&text.narrow(content))?);
    let is_indented = blank.shape().ends_with([' ', '\t']);
    let lines = blank.narrow(blank.shape().trim_end_matches([' ', '\t']));
    let mut edits = Vec::new();
    if is_indented {
        edits.push(dedent(&start, blank.len() - lines.len())?);
    }
    if !lines.is_empty() {
        let (from, to) = (first(&lines)?, last(&lines)?);
        // Editors count a file's byte order mark as no column, so no location can name it.
        let is_plain = |span: &Span| span.same_file(&start) && span.source() != "\u{feff}";
        let gap = Some(from.to(&to)).filter(|_| is_plain(&from) && is_plain(&to))?;
        let is_blank = gap.source().replace("\\n", "").trim().is_empty();
        edits.push(Edit::delete(&Some(gap).filter(|_| is_blank)?));
    }
    Some(edits)
}

/// Turns `<<` into `<<-` in the heredoc that starts with `start`, if that takes `width` characters off each line.
fn dedent(start: &Span, width: usize) -> Option<Edit> {
    let source = &start.file().text;
    let above = source[..start.range().start].trim_end();
    let (before, marker) = above.rsplit_once("<<")?;
    let is_marker =
        marker.starts_with(char::is_alphabetic) && !marker.contains(char::is_whitespace);
    let lines = source[above.len()..].lines().take_while(|line| line.trim() != marker);
    let margins = lines
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start().len());
    let opener = Span::new(start.file(), before.len()..before.len() + 2);
    (start.is_in_hcl_syntax() && is_marker && margins.min() == Some(width))
        .then(|| Edit::after(&opener, "-"))
}
