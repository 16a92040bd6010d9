use willjoin_aws::{AccessEntry, Authentication, Aws, Group};
use willjoin_boot::sequence::Phase;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-role-path",
    severity: Severity::Warning,
    summary: "A role's path is kept in aws-auth, or left out of an access entry",
    explanation: r#"The two take a role's ARN in opposite ways. aws-auth matches it without its path, so a row with
`role/team/nodes` lets no node in. An access entry wants the real ARN, so the role of IAM Identity
Center needs its `aws-reserved/sso.amazonaws.com/` path, which aws-auth had people strip.

terraform-aws-modules/eks leaves the path in for `iam_path` with managed groups up to v12.0.0, and for `iam_role_path` in v18
and v19."#,
    symptoms: &[
        "Unauthorized",
        "ARN is not mapped",
        "The specified principalArn is invalid: invalid principal",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts = context.each_group(in_aws_auth);
    drafts.extend(context.aws.access_entries.iter().filter_map(in_entry));
    drafts
}

fn in_aws_auth(aws: &Aws, group: &Group) -> Option<Draft> {
    let id = *group.role.known()?;
    let (role, path) = (&aws[id], aws[id].path.as_ref()?);
    let is_api_only =
        aws.cluster_of(group).is_some_and(|it| it.authentication.is(Authentication::Api));
    let has_entry = aws
        .access_entries
        .iter()
        .any(|entry| !matches!(entry.principals.include(id), willjoin_model::Fact::Absent));
    let maps: Vec<_> = aws.aws_auth.iter().filter(|map| map.mapped.roles.contains(&id)).collect();
    // EKS maps the role of a managed group itself, but that row is lost to whoever owns the whole map.
    let is_up_to_map = group.needs_mapping() || maps.iter().any(|map| map.creates);
    if is_api_only
        || has_entry
        || !is_up_to_map
        || !maps.iter().all(|map| map.has_path_of(role, path.shape()))
    {
        return None;
    }
    let message =
        "the node never joins: aws-auth has its role's ARN with the path, which never matches";
    let draft = Draft::warning(
        Outcome::NeverJoins,
        path.span().unwrap_or_else(|| role.place.span.clone()),
        message,
    )
    .during(Phase::Registration)
    .related(Some(maps.first()?.place.span.clone()), "the role is mapped here")
    .assuming(["nothing else maps the role".to_owned()]);
    Some(draft.help(
        "map it as `arn:aws:iam::ACCOUNT:role/NAME`, or give it an access entry; a new path would \
         replace the role",
    ))
}

fn in_entry(entry: &AccessEntry) -> Option<Draft> {
    entry.principal_arn.as_ref().filter(|arn| arn.shape().contains(":role/AWSReservedSSO_"))?;
    let message = "EKS refuses the access entry: no role has this ARN, since those of IAM \
                   Identity Center have a path";
    let span = entry.principal_site.clone().unwrap_or_else(|| entry.place.span.clone());
    let draft = Draft::warning(Outcome::Rejected, span, message).given(&entry.place);
    Some(draft.help(
        "give the whole ARN, with `role/aws-reserved/sso.amazonaws.com/`, as `aws iam get-role` \
         shows it",
    ))
}
