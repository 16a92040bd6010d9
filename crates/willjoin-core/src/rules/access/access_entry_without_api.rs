use willjoin_aws::Authentication;
use willjoin_model::{Fact, Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "access-entry-without-api",
    severity: Severity::Error,
    summary: "A cluster in CONFIG_MAP mode is given access entries",
    explanation: r#"An `aws_eks_cluster` with no `access_config` gets the mode `CONFIG_MAP`, in which every
`aws_eks_access_entry` fails at apply. Set `authentication_mode` to `API_AND_CONFIG_MAP`. That
cannot be undone. Do not go straight to `API`, in which aws-auth maps no node and no user.

A new `access_config` block must also set `bootstrap_cluster_creator_admin_permissions = true`,
which is what a cluster without the block has. A change of that setting replaces the cluster."#,
    symptoms: &["authentication mode must be set to one of [API, API_AND_CONFIG_MAP]"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for entry in &context.aws.access_entries {
        let Some(cluster) = entry.cluster.known().map(|id| &context.aws[*id]) else { continue };
        if let Fact::Unknown(unknown) = &cluster.authentication {
            context.skip(Stage::Access, None, unknown.hiding("the authentication mode"));
        }
        if !cluster.authentication.is(Authentication::ConfigMap) {
            continue;
        }
        let span =
            cluster.authentication_site.clone().unwrap_or_else(|| cluster.place.span.clone());
        let message =
            "EKS refuses access entries, since this cluster's authentication mode is CONFIG_MAP";
        let mut draft = Draft::error(Outcome::Rejected, span, message)
            .related(Some(entry.place.span.clone()), "this makes an access entry")
            .given(&entry.place)
            .help(message![
                "set ",
                Part::Assignment("authentication_mode", "\"API_AND_CONFIG_MAP\"".to_owned()),
                ", which cannot be undone; a new ",
                Part::Attribute("access_config"),
                " also needs ",
                Part::Assignment("bootstrap_cluster_creator_admin_permissions", "true".to_owned()),
                ", or the cluster is replaced",
            ]);
        if cluster.authentication_site.is_none() {
            let tool = Part::Either { terraform: "Terraform", pulumi: "Pulumi" };
            let assumption = message!["the mode was not changed outside ", tool];
            draft.assumes.push(context.project.dialect.spell(&assumption));
        }
        drafts.push(draft);
    }
    drafts
}
