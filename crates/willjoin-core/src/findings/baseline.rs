//! Fingerprints, and the file that lists those of the findings that a repository already has.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use willjoin_model::{Charset, Files, Remark, read_source};

use crate::report::{Finding, Report, Severity};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    #[serde(default)]
    findings: Vec<Entry>,
}

/// Only the fingerprint and the severity are matched. The rest is for those who review the file.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    #[serde(default)]
    path: Option<String>,
    #[serde(default)]
    rule: String,
    fingerprint: String,
    severity: Severity,
}

/// The parts hold no line number, so a finding keeps it when lines move. Baselines depend on how it is made.
pub fn fingerprint(parts: &[&str]) -> String {
    let digest = Sha256::digest(parts.join("\0"));
    digest[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether a file holds a baseline of any version, and nothing else.
#[doc(hidden)]
pub fn is_baseline(bytes: Vec<u8>) -> bool {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only the shape counts")]
    struct Shape {
        version: u32,
        findings: Vec<IgnoredAny>,
    }
    let text = Charset::text(bytes).unwrap_or_default();
    serde_json::from_str::<Shape>(text.trim_start_matches('\u{feff}')).is_ok()
}

impl Baseline {
    pub fn read(files: &dyn Files, path: &str) -> Result<Self, Remark> {
        let bytes = read_source(files, path).map_err(|clause| Remark::about_file(path, &clause))?;
        let refusal = |cause: String| {
            Remark::about_file(
                path,
                &format!("is not a baseline that `willjoin check --write-baseline` wrote: {cause}"),
            )
        };
        let text = Charset::text(bytes).ok_or_else(|| refusal("it is not text".to_owned()))?;
        let mut baseline: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| refusal(error.to_string()))?;
        if baseline.version != VERSION {
            return Err(refusal(format!("this release reads only version {VERSION}")));
        }
        baseline.findings.sort_by(|a, b| a.fingerprint.cmp(&b.fingerprint));
        Ok(baseline)
    }

    /// A finding that has become worse is new.
    pub fn holds(&self, finding: &Finding) -> bool {
        let later = &self.findings
            [self.findings.partition_point(|entry| entry.fingerprint < finding.fingerprint)..];
        later
            .iter()
            .take_while(|entry| entry.fingerprint == finding.fingerprint)
            .any(|entry| entry.severity >= finding.severity)
    }
}

impl Report {
    /// A baseline of its findings, as JSON.
    pub fn to_baseline(&self) -> String {
        let entry = |finding: &Finding| Entry {
            path: finding.location.as_ref().map(|location| self.path_from_top(location).to_owned()),
            rule: finding.rule.to_owned(),
            fingerprint: finding.fingerprint.clone(),
            severity: finding.severity,
        };
        let mut findings: Vec<Entry> = self.findings.iter().map(entry).collect();
        findings.sort_unstable();
        crate::report::formats::pretty(&Baseline { version: VERSION, findings })
    }
}
