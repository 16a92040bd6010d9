//! A report in the forms that code hosts read. Their paths start from the top of the repository.

mod concise;
mod github;
mod gitlab;
mod sarif;

use serde::Serialize;

use crate::report::location::Location;
use crate::report::summary::in_environments;
use crate::report::text::steers;
use crate::report::{Finding, Report};

/// JSON, in which each character that could steer a terminal is an escape.
pub fn pretty(value: &impl Serialize) -> String {
    // These hold nothing that JSON cannot.
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if steers(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped + "\n"
}

/// All that a finding says, a line for each thing.
fn lines(finding: &Finding) -> Vec<String> {
    let assumptions = finding.assumes.iter().map(|assumption| format!("Assumes: {assumption}"));
    let resource = finding.unlocated_resource().map(|resource| format!("Resource: {resource}"));
    [finding.message.clone() + &in_environments(&finding.environments)]
        .into_iter()
        .chain(resource)
        .chain(assumptions)
        .chain([format!("Help: {}", finding.help)])
        .collect()
}

impl Report {
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        let of_findings = self.findings.iter().flat_map(|finding| {
            let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.location);
            finding
                .location
                .iter()
                .chain(finding.related.iter().map(|related| &related.location))
                .chain(edits)
        });
        of_findings
            .chain(self.errors.iter().flat_map(|error| &error.location))
            .chain(self.unchecked.iter().flat_map(|item| &item.location))
    }

    pub(crate) fn path_from_top<'r>(&'r self, location: &'r Location) -> &'r str {
        self.paths_from_top.get(&location.path).unwrap_or(&location.path)
    }
}
