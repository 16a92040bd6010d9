use willjoin_boot::sequence::Phase;
use willjoin_model::{Part, message};

use crate::findings::draft::Draft;
use crate::fixes::ordering::wait_for;
use crate::rules::{Context, Layer, Rule, during};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "group-not-after-cluster",
    severity: Severity::Error,
    summary: "A managed group does not wait for its cluster",
    explanation: r#"The group names its cluster by a variable or a literal, so Terraform sees no dependency and
creates both at once. EKS then answers `No cluster found for name`. A second apply works, which
hides the fault until the next new environment. Refer to the cluster resource's `name`."#,
    symptoms: &["No cluster found for name", "is not in ACTIVE status"],
    layer: Layer::Configuration,
    check: |context| during(Phase::Apply, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let unordered = context.aws.managed_groups().filter(|(group, cluster)| {
        context.is_unordered(&group.place, &cluster.place, Stage::Launch, Some(&group.address))
    });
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
            .remedy(wait_for(&context.aws.graph, &group.place, &[&cluster.place]))
            .help(message![
                "set ",
                Part::Attribute("cluster_name"),
                " from the cluster's own `name` attribute"
            ])
    });
    drafts.collect()
}
