//! A cloud-config part, which cloud-init drops whole unless it is one YAML map.

use std::collections::HashSet;

use willjoin_model::yaml::Dialect;
use willjoin_model::{Text, text};

use crate::shell::Script;
use crate::tree::{Documents, Node, SyntaxError, Value};

/// The keys through which a cloud-config can run a command.
const COMMAND_KEYS: [&str; 3] = ["runcmd", "bootcmd", "write_files"];

/// cloud-init runs what lies in `per-boot`, `per-instance` and `per-once`.
const RUN_FOLDERS: &str = "/var/lib/cloud/scripts/per-";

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
    /// The scripts that cloud-init makes of `bootcmd` and `runcmd`, and the written files that it or they run.
    pub fn scripts(&self) -> Vec<Script> {
        let Self::Read(root) = self else { return Vec::new() };
        let mut scripts = Vec::new();
        for commands in ["bootcmd", "runcmd"].into_iter().filter_map(|key| root.get(key)) {
            let lines: Text = commands.items().iter().map(command_line).collect();
            scripts.extend(Script::read(&text!["#!/bin/sh\n", lines]));
        }
        let mut run = HashSet::new();
        for step in
            scripts.iter().flat_map(|script| &script.steps).filter(|step| !step.is_conditional())
        {
            let is_shell = matches!(step.program(), "sh" | "bash");
            let file = if is_shell {
                step.operands().next()
            } else {
                step.command().first().map(Text::shape)
            };
            run.extend(file.map(str::to_owned));
        }
        for file in root.get("write_files").map_or(&[][..], Node::items) {
            let is_run =
                |path: &Text| run.contains(path.shape()) || path.shape().starts_with(RUN_FOLDERS);
            if file.text_at("path").is_some_and(is_run) && file.get("encoding").is_none() {
                scripts.extend(file.text_at("content").and_then(Script::read));
            }
        }
        scripts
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
