//! Asks real kubelets which flags and feature gates they have.

mod strings;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;

use crate::{repository, tools};

const TABLE: &str = "crates/willjoin-boot/src/kubelet/table.txt";
/// One release of each minor version that conda-forge has, oldest first.
const RELEASES: [&str; 14] = [
    "1.17.5", "1.18.8", "1.20.3", "1.21.2", "1.22.4", "1.23.6", "1.24.3", "1.25.3", "1.29.4",
    "1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3",
];

/// kubelet checks its flags before it reads its config, so it stops there and never starts.
const MISSING_CONFIG: &str = "--config=/nonexistent";
const FLAGS_PASSED: &str = "open /nonexistent";

/// A type as `--help` names it, and as the table does.
const LISTED_TYPES: [(&str, &str); 8] = [
    ("", "switch"),
    ("string", "text"),
    ("strings", "text"),
    ("int32", "int32"),
    ("int", "int64"),
    ("uint", "uint64"),
    ("duration", "duration"),
    ("version[=true]", "version"),
];
/// What kubelet says of the value `?`, and the type that this shows.
const COMPLAINTS: [(&str, &str); 11] = [
    ("ParseBool", "switch"),
    ("ParseFloat", "float"),
    ("invalid duration", "duration"),
    ("not a valid IP address", "ip"),
    ("expect string=string", "pairs"),
    ("expect string<string", "thresholds"),
    ("expect string:string", "headers"),
    ("expect string=bool", "gates"),
    ("quantities must match", "quantity"),
    ("reserved memory has incorrect format", "reserved-memory"),
    ("ParseUint", "level"),
];

/// Each flag with its type, or each gate with `free` or the value that it is locked to.
type Names = BTreeMap<String, &'static str>;

pub fn generate() -> Result<()> {
    let mut flags: Vec<Names> = Vec::new();
    let mut gates: Vec<Names> = Vec::new();
    for release in RELEASES {
        let package = format!("kubernetes-node={release}");
        let prefix = tools::install_alone(&format!("kubelets/{release}"), &[&package])?;
        let kubelet = Kubelet { path: prefix.join("bin/kubelet") };
        let help = kubelet.run("--help")?;
        let own_flags = kubelet.flags(&help, flags.last())?;
        let own_gates = kubelet.gates(&help, gates.last())?;
        eprintln!("xtask: {release} has {} flags and {} gates", own_flags.len(), own_gates.len());
        flags.push(own_flags);
        gates.push(own_gates);
    }

    let mut table = String::from(
        "# Written by `cargo xtask kubelet-table`. Lines: `flag MINORS TYPE NAME...`, or `gate \
         MINORS free|true|false NAME...`.\n",
    );
    writeln!(table, "releases {}", RELEASES.join(" "))?;
    write_lines(&mut table, "flag", &flags)?;
    write_lines(&mut table, "gate", &gates)?;
    Ok(fs::write(repository().join(TABLE), table)?)
}

/// Writes one line for all the names that are alike over the same run of releases.
fn write_lines(table: &mut String, heading: &str, by_release: &[Names]) -> Result<()> {
    let minor = |index: usize| RELEASES[index].split('.').nth(1).unwrap_or_default();
    let all_names: BTreeSet<&String> = by_release.iter().flat_map(Names::keys).collect();
    let mut lines: BTreeMap<(usize, usize, &str), Vec<&str>> = BTreeMap::new();
    for name in all_names {
        let history: Vec<_> = by_release.iter().map(|names| names.get(name)).collect();
        let mut first = 0;
        for run in history.chunk_by(|a, b| a == b) {
            if let Some(kind) = run[0] {
                lines.entry((first, first + run.len() - 1, kind)).or_default().push(name);
            }
            first += run.len();
        }
    }
    for ((first, last, kind), names) in lines {
        writeln!(table, "{heading} {}-{} {kind} {}", minor(first), minor(last), names.join(" "))?;
    }
    Ok(())
}

struct Kubelet {
    path: PathBuf,
}

impl Kubelet {
    /// All that kubelet prints for this argument.
    fn run(&self, argument: &str) -> Result<String> {
        ensure!(!argument.starts_with("--config="), "nothing may replace the missing config");
        let output = Command::new(&self.path)
            .args([MISSING_CONFIG, argument])
            .output()
            .with_context(|| format!("cannot start {}", self.path.display()))?;
        Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }

    fn flags(&self, help: &str, previous: Option<&Names>) -> Result<Names> {
        let mut flags = Names::new();
        for line in Regex::new(r"(?m)^ +(?:-\w, )?--([\w-]+)(?: (\S+))?")?.captures_iter(help) {
            let (name, listed) = (&line[1], line.get(2).map_or("", |found| found.as_str()));
            let kind = match LISTED_TYPES.iter().find(|(other, _)| *other == listed) {
                Some((_, kind)) => kind,
                None => self.probe_type(name)?,
            };
            flags.insert(name.to_owned(), kind);
        }
        ensure!(flags.contains_key("max-pods"), "cannot read the help of {}", self.path.display());

        // A flag may leave the help some releases before it goes.
        for (name, kind) in previous.into_iter().flatten() {
            if !flags.contains_key(name)
                && !self.run(&format!("--{name}=?"))?.contains("unknown flag")
            {
                flags.insert(name.clone(), kind);
            }
        }
        Ok(flags)
    }

    /// The type of a flag whose help does not tell it.
    fn probe_type(&self, name: &str) -> Result<&'static str> {
        let answer = self.run(&format!("--{name}=?"))?;
        let known = COMPLAINTS.iter().find(|(complaint, _)| answer.contains(complaint));
        Ok(match (known, name) {
            // Some maps take one pair a flag, commas and all.
            (Some((_, "pairs")), _)
                if self.run(&format!("--{name}=a=b,?"))?.contains(FLAGS_PASSED) =>
            {
                "pair"
            }
            (Some((_, kind)), _) => kind,
            (None, "v") => "signed-level",
            (None, "vmodule") => "modules",
            (None, _) => "text",
        })
    }

    fn gates(&self, help: &str, previous: Option<&Names>) -> Result<Names> {
        let listed: BTreeSet<&str> = Regex::new(r"\w+=true\|false")?
            .find_iter(help)
            .map(|found| found.as_str().trim_end_matches("=true|false"))
            .collect();
        // The help leaves out the gates that are stable or deprecated, and some never were in it.
        let binary = fs::read(&self.path)?;
        let stored_beside = strings::stored_beside(&binary, &listed)?;
        let previous = previous.into_iter().flat_map(Names::keys).map(String::as_str);
        let candidates = listed.iter().copied().chain(stored_beside).chain(previous);
        let mut gates: Names = candidates.map(|name| (name.to_owned(), "free")).collect();

        let unknown = Regex::new(r"unrecognized feature gate: (\w+)")?;
        let locked = Regex::new(r"cannot set feature gate (\w+) to \w+, feature is locked")?;
        for (value, other_value) in [("true", "false"), ("false", "true")] {
            // Each refusal names a gate, which the next attempt leaves out.
            loop {
                let free = gates.iter().filter(|(_, state)| **state == "free");
                let pairs: Vec<_> = free.map(|(name, _)| format!("{name}={value}")).collect();
                let answer = self.run(&format!("--feature-gates={}", pairs.join(",")))?;
                if answer.contains(FLAGS_PASSED) {
                    break;
                } else if let Some(found) = unknown.captures(&answer) {
                    gates.remove(&found[1]);
                } else if let Some(found) = locked.captures(&answer) {
                    gates.insert(found[1].to_owned(), other_value);
                } else {
                    bail!(
                        "{} gave an answer that is not understood: {answer}",
                        self.path.display()
                    );
                }
            }
        }
        Ok(gates)
    }
}
