//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::{lines, pretty};
use crate::findings::baseline::fingerprint;
use crate::report::location::Location;
use crate::report::{Report, Severity};

impl Report {
    /// Input that could not be read is a blocker, so that it never looks like a clean run.
    pub fn to_gitlab_code_quality(&self) -> String {
        let errors = self.errors.iter().map(|error| {
            self.issue(
                "unreadable-input",
                &error.message,
                &fingerprint(&[&error.message]),
                "blocker",
                &error.location,
            )
        });
        let findings = self.findings.iter().map(|finding| {
            let severity = match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Note => "info",
            };
            self.issue(
                finding.rule,
                &lines(finding).join(". "),
                &finding.fingerprint,
                severity,
                &finding.location,
            )
        });
        pretty(&errors.chain(findings).collect::<Value>())
    }

    fn issue(
        &self,
        check: &str,
        description: &str,
        fingerprint: &str,
        severity: &str,
        location: &Option<Location>,
    ) -> Value {
        let (path, line) =
            location.as_ref().map_or((".", 1), |at| (self.path_from_top(at), at.line));
        json!({
            "check_name": check,
            "description": description,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": { "path": path, "lines": { "begin": line } },
        })
    }
}
