use willjoin_boot::sequence::Phase;

use crate::findings::draft::Draft;
use crate::fixes::ordering::wait_for;
use crate::rules::{Context, Rule, Stage, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "group-not-after-cluster",
    severity: Severity::Error,
    summary: "A managed group does not wait for its cluster",
    explanation: r#"The group names its cluster by a variable or a literal, so Terraform sees no dependency and
creates both at once. EKS then answers `No cluster found for name`. A second apply works, which
hides the fault until the next new environment. Refer to the cluster resource's `name`."#,
    symptoms: &["No cluster found for name", "is not in ACTIVE status"],
    stage: Stage::Configuration,
    check: |context| during(Phase::Apply, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let unordered = wiring
        .managed_groups()
        .filter(|(group, cluster)| wiring.is_unordered(&group.place, &cluster.place));
    let drafts = unordered.map(|(group, cluster)| {
        let span = group.cluster_site.clone().unwrap_or_else(|| group.place.span.clone());
        let draft = Draft::error(
            Outcome::Race,
            span,
            "on a first apply EKS finds no cluster: nothing keeps this group from being created \
             before the cluster",
        );
        let draft = draft
            .related(Some(cluster.place.span.clone()), "the cluster is created here")
            .given(&group.place)
            .given(&cluster.place);
        draft
            .for_groups([group.address.clone()])
            .remedy(wait_for(wiring, &group.place, &[&cluster.place]))
            .help("set `cluster_name` from the cluster's own `name` attribute")
    });
    drafts.collect()
}
