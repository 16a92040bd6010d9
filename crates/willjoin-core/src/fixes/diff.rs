//! A fixed file as a unified diff.

use std::collections::BTreeSet;

use similar::udiff::UnifiedHunkHeader;
use similar::{DiffTag, DiffableStr};
use willjoin_model::{Charset, Span};

use crate::line_diff;
use crate::report::Report;
use crate::report::location::struck_out;
use crate::report::text::one_line;

const CONTEXT_LINES: usize = 3;

/// Each version of the file comes with the report on it, which knows its secrets.
pub fn unified(path: &str, before: (&[u8], &Report), after: (&[u8], &Report)) -> Option<String> {
    let old = without_secrets(path, before, after.1)?;
    let new = without_secrets(path, after, before.1)?;
    let (from, to) = (quoted(&format!("a/{path}")), quoted(&format!("b/{path}")));
    let hunks = hunks(&old, &new);
    Some(if hunks.is_empty() { hunks } else { format!("--- {from}\n+++ {to}\n{hunks}") })
}

fn hunks(old: &str, new: &str) -> String {
    let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
    let mut text = String::new();
    for hunk in line_diff::hunks(&old, &new, CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for (tag, from, to) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                push_lines(&mut text, ' ', &old[from]);
            } else {
                push_lines(&mut text, '-', &old[from]);
                push_lines(&mut text, '+', &new[to]);
            }
        }
    }
    text
}

fn push_lines(text: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        text.push(sign);
        text.push_str(line);
        if !line.ends_with_newline() {
            text.push_str("\n\\ No newline at end of file\n");
        }
    }
}

fn secrets_in<'r>(path: &'r str, report: &'r Report) -> impl Iterator<Item = &'r Span> {
    report.secrets.iter().filter(move |span| span.file().path == path)
}

fn without_secrets(
    path: &str,
    (bytes, report): (&[u8], &Report),
    other: &Report,
) -> Option<String> {
    let mut text = struck_out(&Charset::text(bytes.to_vec())?, secrets_in(path, report));
    // A check that fails early has not come to see that a value is secret.
    let [known, known_to_other] =
        [report, other].map(|it| secrets_in(path, it).map(Span::source).collect::<BTreeSet<_>>());
    for secret in known_to_other.difference(&known) {
        text = text.replace(secret, &secret.replace(|c| c != '\r' && c != '\n', "*"));
    }
    Some(text)
}

/// As git spells a path with a line end or another control character in it.
fn quoted(path: &str) -> String {
    if one_line(path) == path {
        return path.to_owned();
    }
    let escaped = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.bytes().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use similar::TextDiff;

    #[test]
    fn hunks_are_written_as_similar_writes_them() {
        let long: String = (0..300).map(|line| format!("line {}\n", line % 40)).collect();
        let edited = long.replace("line 7\n", "seven\n}\n").replace("line 30\n", "");
        let texts = ["", "a", "a\n", "a\r\nb\r\n", "a\rb\nc", "b\na\nc\n", &long, &edited];
        for old in texts {
            for new in texts {
                let expected = TextDiff::from_lines(old, new).unified_diff().to_string();
                assert_eq!(super::hunks(old, new), expected, "{old:?} to {new:?}");
            }
        }
    }
}
