//! Writes the rule reference from the explanations in the rules' own files.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};

use crate::repository;

const PAGE: &str = "docs/rules.md";

pub fn generate(check_only: bool) -> Result<()> {
    let mut page = String::from(
        "<!-- Written by `cargo xtask docs` from crates/willjoin-core/src/rules. -->\n\n# \
         Rules\n\n`willjoin explain RULE` prints the same text. A finding is at most a warning \
         when it rests on an assumption.\n\n| Rule | Severity | Finds |\n|---|---|---|\n",
    );
    for rule in willjoin_core::rules() {
        writeln!(page, "| [{0}](#{0}) | {1} | {2} |", rule.id, rule.severity, rule.summary)?;
    }
    for rule in willjoin_core::rules() {
        write!(page, "\n## {}\n\n{}.\n\n{}\n", rule.id, rule.summary, rule.explanation)?;
    }
    let path = repository().join(PAGE);
    if check_only {
        ensure!(
            fs::read_to_string(&path).is_ok_and(|current| current == page),
            "{PAGE} is out of date: run `cargo xtask docs`"
        );
        return Ok(());
    }
    Ok(fs::write(path, page)?)
}
