use willjoin_model::Part;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "cluster-read-too-early",
    severity: Severity::Warning,
    summary: "A data source reads a cluster that the same apply creates",
    explanation: r#"Terraform reads a data source at plan time unless it refers directly to a resource with a pending
change, or has `depends_on`. So the first plan fails with `couldn't find resource`. From v19 that
also holds for `module.eks.cluster_name`, which is known before the cluster exists. Use the
cluster's own attributes or the module's outputs in place of the data source. `depends_on` also
cures the first plan, but leaves a provider that reads the data source without its cluster in any
later plan that changes the dependency."#,
    symptoms: &["couldn't find resource", "reading EKS Cluster"],
    layer: Layer::Configuration,
    check,
};

const MESSAGE: Part = Part::Either {
    terraform: "the first plan fails: this data source reads the cluster before it exists",
    pulumi: "the first preview fails: this lookup reads the cluster before it exists",
};
const HELP: Part = Part::Either {
    terraform: "use the cluster's own attributes or the module's outputs",
    pulumi: "use the cluster's own outputs",
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for lookup in &context.aws.cluster_lookups {
        let Some(cluster) = lookup.cluster.known().map(|id| &context.aws[*id]) else { continue };
        if context.is_unordered(&lookup.place, &cluster.place, Stage::Launch, None) {
            let draft = Draft::error(Outcome::Rejected, lookup.place.span.clone(), MESSAGE)
                .related(Some(cluster.place.span.clone()), "the cluster is created here")
                .assuming(["the cluster does not exist yet".to_owned()])
                .given(&lookup.place);
            drafts.push(draft.help(HELP));
        }
    }
    drafts
}
