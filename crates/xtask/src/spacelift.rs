//! The Spacelift plugin, which holds the hook and the policy in one file.

use std::fs;

use anyhow::Result;

use crate::repository;

pub fn plugin() -> Result<String> {
    let block = |name: &str, indent: usize| -> Result<String> {
        let text = fs::read_to_string(repository().join("policies/spacelift").join(name))?;
        let lines = text
            .lines()
            .map(|line| format!("\n{:indent$}{line}", "").trim_end_matches(' ').to_owned());
        Ok(lines.collect())
    };
    Ok(include_str!("plugin.yaml")
        .replace("VERSION", env!("CARGO_PKG_VERSION"))
        .replace(" POLICY", &block("plan.rego", 6)?)
        .replace(" HOOK", &block("hook.sh", 10)?))
}
