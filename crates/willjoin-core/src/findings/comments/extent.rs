//! How far a comment reaches: over one line of code, and whatever starts on that line.

use std::ops::Range;
use std::sync::Arc;

use willjoin_boot::shell::Script;
use willjoin_model::{SourceFile, Span, Text};

/// What the parser of a file's language finds in it.
pub struct Constructs<'f> {
    text: &'f str,
    /// Sorted by their starts. There are none within a string, or in a file that is a script.
    ranges: Vec<Range<usize>>,
}

impl<'f> Constructs<'f> {
    pub fn of(file: &'f Arc<SourceFile>) -> Self {
        let start = Span::new(file, 0..0);
        let mut ranges = if start.is_in_hcl_syntax() {
            willjoin_terraform::extents(file)
        } else if start.is_in_program() {
            willjoin_pulumi::Outline::of(file).extents()
        } else if start.is_in(&["yaml", "yml"]) {
            willjoin_boot::yaml_extents(&file.text)
        } else {
            Vec::new()
        };
        ranges.sort_by_key(|range| range.start);
        Self { text: &file.text, ranges }
    }

    /// The first line of code from `offset` on, with all that belongs to it.
    pub fn next_from(&self, offset: usize) -> Range<usize> {
        let lines = self.text[offset..].split_inclusive('\n');
        let start = offset + lines.take_while(|line| !is_code(line)).map(str::len).sum::<usize>();
        let line_end = start + first_line(&self.text[start..]).len();
        let (earlier, later) =
            self.ranges.split_at(self.ranges.partition_point(|it| it.start < start));
        let on_line = later.iter().take_while(|range| range.start < line_end);
        if let Some(end) = on_line.map(|range| range.end).max() {
            return start..end.max(line_end);
        }
        // The line is one of a script, which ends no later than the string that holds it.
        let holder = earlier.iter().rev().find(|range| range.end > start);
        let end = holder.map_or(self.text.len(), |range| range.end.max(line_end));
        start..start + length_in_user_data(&self.text[start..end])
    }
}

fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    !line.is_empty() && !["#", "//", "/*", "*"].iter().any(|mark| line.starts_with(mark))
}

fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

/// Of the first construct of text that may be shell, YAML or TOML, or a template of one that no parser takes whole.
fn length_in_user_data(text: &str) -> usize {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let is_yaml = first_word == "-" || first_word.ends_with(':');
    let statement = if is_yaml { None } else { statement_length(text) };
    statement.unwrap_or(0).max(indented_length(text))
}

/// Of the fewest lines that a shell takes for a whole statement. `None` if no lines are one.
fn statement_length(script: &str) -> Option<usize> {
    /// Each further line costs another parse. User data has room for few statements that are longer.
    const MOST_LINES: usize = 400;
    let mut statement = String::new();
    let mut length = 0;
    for line in script.split_inclusive('\n').take(MOST_LINES) {
        length += line.len();
        // The margin may be that of the heredoc or the YAML block that holds the script.
        statement += line.trim();
        let is_continued = statement.ends_with('\\');
        statement.push('\n');
        let parsed = Script::read(&Text::new(&statement))?;
        if !is_continued && parsed.syntax_error.is_none() && parsed.open_heredoc.is_none() {
            return Some(length);
        }
    }
    None
}

/// Of the first line, those below it that are indented further, and those that close it.
fn indented_length(text: &str) -> usize {
    const CLOSERS: [&str; 8] = ["}", "]", ")", "done", "fi", "else", "elif", "esac"];
    let indent = |line: &str| line.len() - line.trim_start().len();
    let first = first_line(text);
    let mut length = first.len();
    for line in text[length..].split_inclusive('\n') {
        let content = line.trim_start();
        let is_item = first.trim_end().ends_with(':') && content.starts_with("- ");
        let mut after_closer = CLOSERS.iter().filter_map(|closer| content.strip_prefix(closer));
        let closes =
            after_closer.any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'));
        let is_inner =
            indent(line) > indent(first) || (indent(line) == indent(first) && (is_item || closes));
        if !is_inner && !content.is_empty() {
            break;
        }
        length += line.len();
    }
    length
}
