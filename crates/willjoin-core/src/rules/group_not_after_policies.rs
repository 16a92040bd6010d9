use willjoin_boot::sequence::Phase;
use willjoin_model::wiring::Policy;

use super::node_role_missing_policy::NEEDED;
use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::fixes::ordering::wait_for;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "group-not-after-policies",
    severity: Severity::Warning,
    summary: "A managed group does not wait for its role's policies",
    explanation: r#"A reference to the role does not wait for the policies that are attached to it. The group can be
created before them, and its nodes fail to join or to pull images. On destroy the policies can go
first, and EKS then cannot delete the nodes' network interfaces. List the attachments in the
group's `depends_on`."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN],
    stage: Stage::Configuration,
    check: |context| during(Phase::Registration, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let drafts = wiring.groups.iter().filter(|group| group.is_managed).filter_map(|group| {
        let is_needed = |policy: &&Policy| {
            policy.managed_name.as_ref().is_some_and(|name| {
                NEEDED.iter().any(|(_, names)| names.iter().any(|needed| name.starts_with(needed)))
            })
        };
        let late: Vec<&Policy> = wiring.roles[group.role?]
            .policies
            .iter()
            .filter(is_needed)
            .filter(|policy| wiring.is_unordered(&group.place, &policy.place))
            .collect();
        let mut names: Vec<&str> = late
            .iter()
            .map(|policy| wiring.graph.name_seen_from(group.place.node, policy.place.node))
            .collect();
        names.dedup();
        let crosses_modules = |policy: &&Policy| {
            [group.place.node, policy.place.node]
                .iter()
                .any(|node| wiring.graph.name(*node).starts_with("module."))
        };
        let elsewhere = if late.iter().any(crosses_modules) {
            ", or hand the role over through an output that depends on the attachments"
        } else {
            ""
        };
        let span = group.role_site.clone().unwrap_or_else(|| group.place.span.clone());
        let draft = Draft::warning(
            Outcome::Race,
            span,
            "this group does not wait for its role's policy attachments, so its nodes can start \
             without them",
        )
        .given(&late.first()?.place)
        .given(&group.place);
        let draft = late.iter().fold(draft, |draft, policy| {
            draft.related(Some(policy.place.span.clone()), "this may come later")
        });
        Some(
            draft
                .for_groups([group.address.clone()])
                .remedy(wait_for(
                    wiring,
                    &group.place,
                    &late.iter().map(|policy| &policy.place).collect::<Vec<_>>(),
                ))
                .help(format!("add `depends_on = [{}]`{elsewhere}", names.join(", "))),
        )
    });
    drafts.collect()
}
