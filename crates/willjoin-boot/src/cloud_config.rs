//! A cloud-config part, which cloud-init drops whole unless it is one YAML map.

use willjoin_model::yaml::Dialect;
use willjoin_model::{Text, text};

use crate::shell::Script;
use crate::tree::{Documents, Node, SyntaxError, Value};

/// The keys through which a cloud-config can run a command.
const COMMAND_KEYS: [&str; 3] = ["runcmd", "bootcmd", "write_files"];

pub enum CloudConfig {
    /// Null if it is only comments.
    Read(Node),
    Dropped(SyntaxError),
    /// What PyYAML makes of it cannot be told.
    Unknown,
}

/// Whether a line opens one of `COMMAND_KEYS`, which shows text to be cloud-config whatever it is typed as.
pub fn has_command_key(text: &Text) -> bool {
    text.shape()
        .lines()
        .filter_map(|line| line.split_once(':'))
        .any(|(key, _)| COMMAND_KEYS.contains(&key))
}

/// One entry of `runcmd` as a line of shell. cloud-init quotes each word of a list.
fn command_line(entry: &Node) -> Text {
    if let Some(line) = entry.text() {
        return text![line, "\n"];
    }
    let quoted = |word: &Text| {
        let escaped = word.map_pieces(|piece| piece.replace('\'', r"'\''"), Clone::clone);
        text!["'", escaped, "' "]
    };
    text![entry.items().iter().filter_map(Node::text).map(quoted).collect::<Text>(), "\n"]
}

impl CloudConfig {
    /// The script that cloud-init makes of `runcmd`.
    pub fn commands(&self) -> Option<Script> {
        let Self::Read(root) = self else { return None };
        let lines: Text = root.get("runcmd")?.items().iter().map(command_line).collect();
        Script::read(&text!["#!/bin/sh\n", lines])
    }

    pub fn read(body: &Text) -> Self {
        let dropped = |line: &Text, message: &str| {
            let line = line.line_at(0);
            Self::Dropped(SyntaxError { message: message.to_owned(), line, is_limit: false })
        };
        let documents: Result<Vec<Node>, _> =
            Documents::new(body, Dialect::Python).take(2).collect();
        match documents.as_deref() {
            Ok([]) => Self::Read(Node { value: Value::Null, written: body.clone() }),
            Ok([root]) => match root.value {
                Value::Map(_) | Value::Null => Self::Read(root.clone()),
                _ if root.written.known().is_none() => Self::Unknown,
                _ => dropped(&root.written, "it is no map of settings"),
            },
            Ok([.., second]) => dropped(&second.written, "a second document follows `---`"),
            Err(error) if error.is_limit || pyyaml_may_accept(error) => Self::Unknown,
            Err(error) => dropped(&error.line, &error.message),
        }
    }
}

/// PyYAML takes `{a:[b]}`, and a block scalar whose text starts with a tab.
fn pyyaml_may_accept(error: &SyntaxError) -> bool {
    let is_after_indentation = error.line.shape().starts_with(' ');
    error.message.starts_with("found unexpected ':'")
        || (error.message.contains("where an indentation space is expected")
            && is_after_indentation)
}
