//! A fixed file as a unified diff.

use std::collections::BTreeSet;

use similar::TextDiff;
use willjoin_model::{Charset, Span};

use crate::report::Report;
use crate::report::location::struck_out;
use crate::report::text::one_line;

/// Each version of the file comes with the report on it, which knows its secrets.
pub fn unified(path: &str, before: (&[u8], &Report), after: (&[u8], &Report)) -> Option<String> {
    let old = without_secrets(path, before, after.1)?;
    let new = without_secrets(path, after, before.1)?;
    let (from, to) = (quoted(&format!("a/{path}")), quoted(&format!("b/{path}")));
    Some(TextDiff::from_lines(&old, &new).unified_diff().header(&from, &to).to_string())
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
