//! Compares willjoin's readings of YAML, user data, kubelet's flags, Python, units, overlays and changes with those of the real programs.
//!
//! `WILLJOIN_ORACLE_INPUTS` sets how many seeded inputs each comparison makes.

#![cfg(test)]

mod cloud_init;
mod cpython;
mod go_yaml;
mod kubelet;
mod kustomize;
mod pip;
mod provider;
mod terragrunt;

use std::io::Write;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use willjoin_tests::installed;

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The inputs of a file that has one JSON string on each line, and comments.
fn written(lines: &str) -> Vec<String> {
    let inputs = lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    inputs.map(|line| serde_json::from_str(line).expect(line)).collect()
}

/// The same inputs on every run.
fn seeded(strategy: impl Strategy<Value = String>, usual_count: usize) -> Vec<String> {
    let count = std::env::var("WILLJOIN_ORACLE_INPUTS").map_or(usual_count, |n| n.parse().unwrap());
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Fails on any disagreement. The count goes past the harness's capture, so that every run shows it.
fn conclude(program: &str, written: usize, seeded: usize, disagreements: &[String]) {
    let count = disagreements.len();
    let summary =
        format!("{program}: {written} written and {seeded} seeded inputs, {count} disagree");
    writeln!(std::io::stderr(), "{summary}").unwrap();
    let mut shortest: Vec<&str> = disagreements.iter().map(String::as_str).collect();
    shortest.sort_by_key(|disagreement| disagreement.len());
    assert!(shortest.is_empty(), "{summary}\n{}", shortest[..count.min(30)].join("\n"));
}
