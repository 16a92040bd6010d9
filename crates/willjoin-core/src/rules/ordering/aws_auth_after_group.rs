use willjoin_aws::{Authentication, AwsAuth};
use willjoin_boot::sequence::Phase;
use willjoin_model::{Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule, during};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "aws-auth-after-group",
    severity: Severity::Error,
    summary: "The aws-auth ConfigMap is created after a managed group has made it",
    explanation: r#"Creating a managed group makes EKS create `aws-auth`, so a `kubernetes_config_map` of that name
fails with `already exists` if it comes later, and races if nothing orders the two. Have the group
wait for the ConfigMap, or change the existing one with `kubernetes_config_map_v1_data` and
`force = true`. That overwrites `mapRoles` as a whole, so it must list the roles of all nodes, those
of managed groups too. Access entries avoid the matter."#,
    symptoms: &["configmaps \"aws-auth\" already exists"],
    layer: Layer::Configuration,
    check: |context| during(Phase::Apply, check(context)),
};

const USE_A_PATCH: Part = Part::Either {
    terraform: "`kubernetes_config_map_v1_data` with `force = true`",
    pulumi: "a `ConfigMapPatch` with the annotation `pulumi.com/patchForce`",
};
const LIST_EVERY_ROLE: &str = "; either way list every node role in `mapRoles`, those of managed \
                               groups too, or running nodes lose their access";

fn check(context: &Context<'_>) -> Vec<Draft> {
    let creators = context.aws.aws_auth.iter().filter(|map| map.creates);
    creators.filter_map(|map| draft(context, map)).collect()
}

fn draft(context: &Context<'_>, map: &AwsAuth) -> Option<Draft> {
    let (group, _) = context.aws.managed_groups().find(|(group, cluster)| {
        !cluster.authentication.is(Authentication::Api)
            && context.is_unordered(&group.place, &map.place, Stage::Access, Some(&group.address))
    })?;
    let span = map.place.span.clone();
    let draft = match context.aws.graph.path(map.place.node, group.place.node) {
        Some(path) => {
            let message = "creating aws-auth fails, as it already exists: it waits for a managed \
                           group, and EKS makes it with that";
            let reference = path.first().and_then(|edge| edge.span.clone());
            Draft::error(Outcome::Rejected, span, message).related(reference, "this makes it wait")
        }
        None => {
            let message = "creating aws-auth fails if it already exists: EKS makes it with a \
                           managed group, and nothing orders the two";
            Draft::warning(Outcome::Race, span, message)
        }
    };
    let help =
        message!["make the group depend on the ConfigMap, or use ", USE_A_PATCH, LIST_EVERY_ROLE];
    Some(draft.given(&map.place).given(&group.place).help(help))
}
