use crate::findings::draft::Draft;
use crate::fixes::ordering::wait_for;
use crate::rules::{Context, Rule, Stage};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "association-not-after-entry",
    severity: Severity::Warning,
    summary: "An access policy association does not wait for its access entry",
    explanation: r#"Both name the same principal, and neither refers to the other, so Terraform creates them at once.
If the association is first, EKS answers that the principal cannot be found. Take its
`principal_arn` from the access entry."#,
    symptoms: &["The specified principalArn could not be found"],
    stage: Stage::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let drafts = wiring.policy_associations.iter().filter_map(|association| {
        let principal = association.principal_arn.as_ref()?;
        let entries: Vec<_> = wiring
            .access_entries
            .iter()
            .filter(|entry| {
                entry.principal_arn.as_ref().is_some_and(|arn| arn.is_same_as(principal))
            })
            .collect();
        let entry = entries.first().filter(|_| {
            entries.iter().all(|entry| wiring.is_unordered(&association.place, &entry.place))
        })?;
        let draft = Draft::warning(
            Outcome::Race,
            association.place.span.clone(),
            "this policy association can be created before its access entry, and then fails",
        );
        let help = format!(
            "take `principal_arn` from {}, or add it to `depends_on`",
            wiring.graph.name_seen_from(association.place.node, entry.place.node)
        );
        Some(
            draft
                .related(Some(entry.place.span.clone()), "the entry")
                .given(&entry.place)
                .given(&association.place)
                .help(help)
                .remedy(wait_for(wiring, &association.place, &[&entry.place])),
        )
    });
    drafts.collect()
}
