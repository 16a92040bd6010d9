//! What one descendant of libyaml refuses, though the others take it.

use super::{Error, Event, Kind, Style, is_line_break};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// go-yaml v2, which Kubernetes' tools and Terraform use.
    Go,
    /// PyYAML, which cloud-init uses.
    Python,
    /// Whatever any of them takes, and so JSON too.
    Lenient,
}

impl Dialect {
    /// `read` is where the event before this one ended.
    pub(super) fn check(
        self,
        text: &str,
        read: usize,
        event: &Event,
        is_in_flow: bool,
    ) -> Result<(), Error> {
        if self == Self::Lenient {
            return Ok(());
        }
        if self == Self::Python {
            refuse_tab(text, read, event)?;
        }
        let (start, written) = (event.written.start, &text[event.written.clone()]);
        let refusal = match event.kind {
            Kind::Scalar { style: Style::DoubleQuoted, .. } => {
                let unknown = if self == Self::Go { '/' } else { '\'' };
                find_escape(written, unknown).map(|_| (start, "found unknown escape character"))
            }
            Kind::Scalar { style: Style::Plain, .. } if is_in_flow => {
                written.find('?').map(|at| (start + at, "found '?' in unquoted text in brackets"))
            }
            _ => None,
        };
        match refusal {
            Some((at, message)) => Err(Error::new(at, message)),
            None => Ok(()),
        }
    }
}

fn find_escape(quoted: &str, letter: char) -> Option<usize> {
    let mut is_escaped = false;
    quoted.find(|c| {
        let is_found = is_escaped && c == letter;
        is_escaped = c == '\\' && !is_escaped;
        is_found
    })
}

/// PyYAML takes a tab only in quotes, in a block scalar or in a comment.
fn refuse_tab(text: &str, read: usize, event: &Event) -> Result<(), Error> {
    let end = match event.kind {
        Kind::Scalar { style: Style::Plain, .. } => event.written.end,
        _ => event.written.start,
    };
    let mut is_in_comment = false;
    for (at, c) in text.get(read..end).unwrap_or_default().char_indices() {
        let at = read + at;
        if c == '\t' && !is_in_comment {
            return Err(Error::new(at, "found a tab outside quotes"));
        }
        let starts_comment = c == '#' && at < event.written.start;
        is_in_comment = (is_in_comment || starts_comment) && !is_line_break(c);
    }
    Ok(())
}
