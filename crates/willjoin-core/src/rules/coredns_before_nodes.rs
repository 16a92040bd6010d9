use willjoin_model::wiring::GroupWiring;

use super::{Context, Rule, Stage};
use crate::finding::Draft;
use crate::fixes::ordering::wait_for;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "coredns-before-nodes",
    severity: Severity::Warning,
    summary: "The CoreDNS add-on does not wait for any node",
    explanation: r#"CoreDNS is a Deployment, so its add-on becomes active only once a node can run it. Created too
early, it stays `DEGRADED`, and the apply can time out after 20 minutes. Have it depend on a node
group. In terraform-aws-modules/eks, leave `before_compute` off for it."#,
    symptoms: &["InsufficientNumberOfReplicas", "last state: 'DEGRADED'"],
    stage: Stage::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let drafts = wiring
        .addons
        .iter()
        .filter(|addon| addon.name == "coredns" && !wiring.has_other_compute)
        .filter_map(|addon| {
            let groups: Vec<&GroupWiring> = wiring
                .groups
                .iter()
                .filter(|group| group.cluster.is_some() && group.cluster == addon.cluster)
                .collect();
            let first = groups.first().filter(|_| {
                groups.iter().all(|group| wiring.is_unordered(&addon.place, &group.place))
            })?;
            let help = if addon.in_module {
                "remove `before_compute` from it".to_owned()
            } else {
                format!(
                    "add `depends_on = [{}]`",
                    wiring.graph.name_seen_from(addon.place.node, first.place.node)
                )
            };
            let draft = Draft::warning(
                Outcome::Race,
                addon.place.span.clone(),
                "the CoreDNS add-on does not wait for any node, so it can time out as DEGRADED",
            );
            Some(draft.given(&addon.place).help(help).remedy(wait_for(
                wiring,
                &addon.place,
                &[&first.place],
            )))
        });
    drafts.collect()
}
