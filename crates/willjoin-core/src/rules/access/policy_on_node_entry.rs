use willjoin_aws::{AccessEntry, PolicyAssociation};
use willjoin_model::Text;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "policy-on-node-entry",
    severity: Severity::Error,
    summary: "An access policy is associated with an entry whose type takes none",
    explanation: r#"An entry of type `EC2_LINUX`, `EC2_WINDOWS`, `FARGATE_LINUX` or `HYBRID_LINUX` gets a node's permissions
from its type, and EKS refuses to associate an access policy with it. Only `STANDARD` takes any, and
`EC2`, which is for Auto Mode and needs `AmazonEKSAutoNodePolicy`."#,
    symptoms: &[
        "This operation can only be performed on Access Entries with a type of \"STANDARD\"",
    ],
    layer: Layer::Configuration,
    check,
};

const WITHOUT_POLICIES: [&str; 4] = ["EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    let takes_none =
        |entry: &&AccessEntry| WITHOUT_POLICIES.iter().any(|kind| entry.kind.is(*kind));
    let entries: Vec<&AccessEntry> = context.aws.access_entries.iter().filter(takes_none).collect();
    let associations = context.aws.policy_associations.iter();
    associations
        .filter_map(|association| entries.iter().find_map(|entry| draft(association, entry)))
        .collect()
}

/// A plan names every unknown after its attribute, so only holes from the same resource are alike.
fn are_same(one: &Option<Text>, other: &Option<Text>) -> bool {
    one.as_ref()
        .zip(other.as_ref())
        .is_some_and(|(one, other)| one.is_same_as(other) && !one.may_hide_text())
}

fn draft(association: &PolicyAssociation, entry: &AccessEntry) -> Option<Draft> {
    if !are_same(&association.principal_arn, &entry.principal_arn)
        || !are_same(&association.cluster_name, &entry.cluster_name)
    {
        return None;
    }
    let message = format!(
        "EKS refuses the association: an access entry of type {} takes no access policy",
        entry.kind.known()?
    );
    let draft = Draft::error(Outcome::Rejected, association.place.span.clone(), message)
        .related(entry.kind_site.clone(), "the entry's type")
        .given(&association.place)
        .given(&entry.place);
    Some(draft.help("remove the association: the type gives a node all that it needs"))
}
