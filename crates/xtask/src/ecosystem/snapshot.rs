//! What willjoin says of the repositories, as sorted lines that hold none of their text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use crate::binary::{Location, Rendering, Report};

const HEADER: &str = "repository\tkind\tplace\tsubject\tresult\tdigest";

/// One line. `tests/ecosystem/README.md` says what the fields hold for each kind.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fact {
    repository: String,
    kind: String,
    place: String,
    subject: String,
    result: String,
    digest: String,
}

impl Fact {
    fn new(fields: [&str; 6]) -> Self {
        let [repository, kind, place, subject, result, digest] = fields.map(|field| match field {
            "" => "-".to_owned(),
            _ => field.replace(['\t', '\r', '\n'], " "),
        });
        Self { repository, kind, place, subject, result, digest }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { repository, kind, place, subject, result, digest } = self;
        write!(f, "{repository}\t{kind}\t{place}\t{subject}\t{result}\t{digest}")
    }
}

#[derive(Default)]
pub struct Snapshot(BTreeSet<Fact>);

impl Snapshot {
    pub fn parse(text: &str) -> Result<Self> {
        let mut facts = BTreeSet::new();
        for (index, line) in text.lines().enumerate().skip(1) {
            if line.trim().is_empty() {
                continue;
            }
            let Ok(fields) = line.split('\t').map(str::trim).collect::<Vec<_>>().try_into() else {
                bail!("line {}: expected six fields with tabs between", index + 1);
            };
            facts.insert(Fact::new(fields));
        }
        Ok(Self(facts))
    }

    pub fn record(&mut self, repository: &str, report: Report, rendering: Rendering) {
        let mut add = |kind, place: &str, subject: &str, result: &str, digest: &str| {
            self.0.insert(Fact::new([repository, kind, place, subject, result, digest]));
        };
        for it in report.findings {
            add("finding", &place(it.location), &it.rule, &it.severity, &it.fingerprint);
        }
        for it in report.errors {
            add("input-error", &place(it.location), "", "", "");
        }
        for it in report.node_groups {
            add("group", &it.project, &it.address, &it.verdict, "");
        }
        for it in rendering.node_groups {
            let digest = it.user_data.as_deref().map(short_digest).unwrap_or_default();
            add("user-data", &it.project, &it.address, &it.state, &digest);
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Removes and returns the facts of the repositories that are picked.
    pub fn take(&mut self, is_picked: impl Fn(&str) -> bool) -> Self {
        Self(self.0.extract_if(.., |fact| is_picked(&fact.repository)).collect())
    }

    /// The facts that went (`-`) and came (`+`), with those on one subject side by side.
    pub fn changes_to(&self, after: &Self) -> Vec<String> {
        let sign = |fact| if after.0.contains(fact) { '+' } else { '-' };
        self.0.symmetric_difference(&after.0).map(|it| format!("{} {it}", sign(it))).collect()
    }

    /// A Markdown table of how many facts have each kind and result.
    pub fn totals(&self) -> String {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for fact in &self.0 {
            *counts.entry((&fact.kind, &fact.result)).or_default() += 1;
        }
        let row = |((kind, result), count)| format!("| {kind} | {result} | {count} |\n");
        let rows: String = counts.into_iter().map(row).collect();
        format!("| Kind | Result | Number |\n|---|---|---|\n{rows}")
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        self.0.iter().try_for_each(|fact| writeln!(f, "{fact}"))
    }
}

fn place(location: Option<Location>) -> String {
    location.map(|it| format!("{}:{}", it.path, it.line)).unwrap_or_default()
}

fn short_digest(text: &str) -> String {
    Sha256::digest(text).iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::{HEADER, Snapshot};

    fn snapshot(lines: &[&str]) -> Snapshot {
        Snapshot::parse(&format!("{HEADER}\n{}", lines.join("\n").replace(' ', "\t"))).unwrap()
    }

    #[test]
    fn a_changed_verdict_is_one_line_that_went_and_one_that_came() {
        let before = snapshot(&["a/b group . x fails -", "a/b group . y fails -"]);
        let after = snapshot(&["a/b group . x unchecked -", "a/b group . y fails -"]);
        assert_eq!(
            before.changes_to(&after),
            ["- a/b\tgroup\t.\tx\tfails\t-", "+ a/b\tgroup\t.\tx\tunchecked\t-"]
        );
    }

    #[test]
    fn a_short_line_is_refused_by_its_number() {
        let error = Snapshot::parse(&format!("{HEADER}\na/b\tgroup\n")).err().unwrap();
        assert!(error.to_string().starts_with("line 2:"), "{error}");
    }
}
