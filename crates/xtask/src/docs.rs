//! The rule reference, from the explanations in the rules' own files.

use std::fmt::Write;

use anyhow::Result;

const HEAD: &str = r"<!-- Written by `cargo xtask generate` from crates/willjoin-core/src/rules. -->

# Rules

`willjoin explain RULE` prints the same text. A finding is at most a warning when it rests on an assumption.

| Rule | Severity | Finds |
|---|---|---|
";

pub fn rules_page() -> Result<String> {
    let mut page = String::from(HEAD);
    for rule in willjoin_core::rules() {
        writeln!(page, "| [{0}](#{0}) | {1} | {2} |", rule.id, rule.severity, rule.summary)?;
    }
    for rule in willjoin_core::rules() {
        write!(page, "\n## {}\n\n{}.\n\n{}\n", rule.id, rule.summary, rule.explanation)?;
    }
    Ok(page)
}
