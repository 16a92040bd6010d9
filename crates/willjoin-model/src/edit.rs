//! Changes to the user's files that cure a fault.

use crate::{Span, Text};

#[derive(Clone, Debug)]
pub struct Remedy {
    /// In the imperative, and with no value of the user's in it.
    pub title: String,
    pub edits: Vec<Edit>,
    /// No byte of any user data changes, and no other setting of a node group.
    pub leaves_nodes_alone: bool,
    /// The new text is a name that only resembles the old one, so a person must confirm it.
    pub is_guess: bool,
    /// A script that must reach each group afterwards, beside all that reached it before.
    pub delivers: Option<Text>,
    pub migration: Option<Migration>,
}

/// A remedy that says the same thing in the words of a newer OS or module. It is meant to change nodes, so its trial
/// compares their settings, and names those that are lost.
#[derive(Clone, Debug, Default)]
pub struct Migration {
    /// What the addresses of the groups start with that it may change, beside those of its finding.
    pub scope: Option<String>,
    /// Arguments of bootstrap.sh that reach no node now, and whose settings the nodes should have afterwards.
    pub bootstrap_arguments: Option<Text>,
    /// What it is known to lose that no node has now.
    pub loses: Vec<String>,
    /// It only gives an input its new name, and so is safe if no group is seen to change.
    pub is_renaming: bool,
}

impl Remedy {
    pub fn new(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self {
            title: title.into(),
            edits: edits.into_iter().collect(),
            leaves_nodes_alone: false,
            is_guess: false,
            delivers: None,
            migration: None,
        }
    }

    pub fn migrating(self, migration: Migration) -> Self {
        Self { migration: Some(migration), ..self }
    }

    pub fn guessed(self) -> Self {
        Self { is_guess: true, ..self }
    }
}

/// Puts `text` in the place of `span`.
#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: &Span, text: impl Into<String>) -> Self {
        Self { span: span.clone(), text: text.into() }
    }

    pub fn delete(span: &Span) -> Self {
        Self::replace(span, "")
    }

    pub fn before(span: &Span, text: impl Into<String>) -> Self {
        Self::replace(&span.narrow(0..0), text)
    }

    pub fn after(span: &Span, text: impl Into<String>) -> Self {
        let length = span.range().len();
        Self::replace(&span.narrow(length..length), text)
    }

    /// Puts text around an expression of HCL. Nothing may follow a heredoc's marker on its line.
    pub fn around(expression: &Span, before: impl Into<String>, after: &str) -> [Self; 2] {
        let after = match ends_with_heredoc(expression.source()) && !after.starts_with(['\r', '\n'])
        {
            true => format!("{}{}{after}", expression.line_end(), expression.margin()),
            false => after.to_owned(),
        };
        [Self::before(expression, before), Self::after(expression, after)]
    }
}

fn ends_with_heredoc(source: &str) -> bool {
    source.rsplit_once('\n').is_some_and(|(above, last)| {
        let opens = |line: &str| {
            line.trim_end()
                .rsplit_once("<<")
                .is_some_and(|(_, marker)| marker.trim_start_matches('-') == last.trim())
        };
        above.lines().any(opens)
    })
}

/// How the file around a span is laid out, so that an edit can follow suit.
impl Span {
    /// What its line holds before it.
    pub fn lead(&self) -> &str {
        let before = &self.file().text[..self.range().start];
        before.rsplit('\n').next().unwrap_or(before).trim_start_matches('\u{feff}')
    }

    /// What the file holds after it.
    pub fn rest(&self) -> &str {
        &self.file().text[self.range().end..]
    }

    /// The indentation of its first line.
    pub fn margin(&self) -> &str {
        let lead = self.lead();
        &lead[..lead.len() - lead.trim_start().len()]
    }

    /// That of its first line, or else that of the line above.
    pub fn line_end(&self) -> &'static str {
        let (before, after) = self.file().text.split_at(self.range().start);
        let line = after.split_once('\n').or_else(|| before.rsplit_once('\n'));
        if line.is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    pub fn is_in(&self, extensions: &[&str]) -> bool {
        self.file().path.rsplit_once('.').is_some_and(|(_, own)| extensions.contains(&own))
    }

    /// Whether it is in HCL that may call functions, which JSON and tfvars cannot.
    pub fn is_in_hcl(&self) -> bool {
        self.is_in(&["tf", "tofu", "hcl"])
    }

    /// Whether it is in HCL's own syntax, with its comments and heredocs.
    pub fn is_in_hcl_syntax(&self) -> bool {
        self.is_in_hcl() || self.is_in(&["tfvars"])
    }

    pub fn is_in_python(&self) -> bool {
        self.is_in(&["py"])
    }

    /// Whether it is in a language in which Pulumi programs are followed.
    pub fn is_in_program(&self) -> bool {
        self.is_in_javascript() || self.is_in_python()
    }

    pub fn is_in_javascript(&self) -> bool {
        self.is_in(&["ts", "mts", "cts", "js", "mjs", "cjs"])
    }
}
