//! One line for each finding, in the form that editors jump from.

use willjoin_model::UncheckedKind;

use crate::report::Report;
use crate::report::location::Location;
use crate::report::summary::in_environments;
use crate::report::text::one_line;

fn line(location: &Option<Location>, label: &str, message: &str) -> String {
    let place = location.as_ref().map_or_else(|| "willjoin".to_owned(), Location::to_string);
    one_line(&format!("{place}: {label}: {message}")) + "\n"
}

impl Report {
    /// `path:line:column: severity[rule]: message`, and the like for unreadable input and for what may hide nodes.
    pub fn to_concise(&self) -> String {
        let errors = self.errors.iter().map(|error| line(&error.location, "error", &error.message));
        let findings = self.findings.iter().map(|finding| {
            let label = format!("{}[{}]", finding.severity, finding.rule);
            let mut message = finding.message.clone() + &in_environments(&finding.environments);
            if let Some(resource) = finding.unlocated_resource() {
                message += &format!(" ({resource})");
            }
            line(&finding.location, &label, &message)
        });
        let hiding = self.unchecked.iter().filter(|item| item.kind == UncheckedKind::MayHideGroup);
        let unchecked = hiding.map(|item| line(&item.location, "note[not-checked]", &item.reason));
        errors.chain(findings).chain(unchecked).collect()
    }
}
