use willjoin_aws::{AccessEntry, PolicyAssociation};
use willjoin_model::{Part, message};

use crate::findings::draft::Draft;
use crate::fixes::ordering::wait_for;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "association-not-after-entry",
    severity: Severity::Warning,
    summary: "An access policy association does not wait for its access entry",
    explanation: r#"Both name the same principal, and neither refers to the other, so Terraform creates them at once.
If the association is first, EKS answers that the principal cannot be found. Take its
`principal_arn` from the access entry."#,
    symptoms: &["The specified principalArn could not be found"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let associations = context.aws.policy_associations.iter();
    associations.filter_map(|association| draft(context, association)).collect()
}

fn draft(context: &Context<'_>, association: &PolicyAssociation) -> Option<Draft> {
    let (graph, place) = (&context.aws.graph, &association.place);
    let principal = association.principal_arn.as_ref()?;
    let is_its = |entry: &&AccessEntry| {
        entry.principal_arn.as_ref().is_some_and(|arn| arn.is_same_as(principal))
    };
    let entries: Vec<_> = context.aws.access_entries.iter().filter(is_its).collect();
    let entry = entries.first()?;
    if !entries.iter().all(|entry| context.is_unordered(place, &entry.place, Stage::Access, None)) {
        return None;
    }
    let message = "this policy association can be created before its access entry, and then fails";
    let help = message![
        "take ",
        Part::Attribute("principal_arn"),
        format!(" from {}, or add it to ", graph.name_seen_from(place.node, entry.place.node)),
        Part::Attribute("depends_on"),
    ];
    let draft = Draft::warning(Outcome::Race, place.span.clone(), message)
        .related(Some(entry.place.span.clone()), "the entry")
        .given(&entry.place)
        .given(place)
        .help(help)
        .remedy(wait_for(graph, place, &[&entry.place]));
    Some(draft)
}
