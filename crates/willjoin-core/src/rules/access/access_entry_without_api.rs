use willjoin_model::wiring::Authentication;

use crate::findings::draft::Draft;
use crate::rules::{Context, Rule, Stage};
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
    stage: Stage::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let wiring = &context.project.wiring;
    let drafts = wiring.access_entries.iter().filter_map(|entry| {
        let cluster = wiring
            .clusters
            .get(entry.cluster?)
            .filter(|cluster| cluster.authentication == Authentication::ConfigMap)?;
        let span =
            cluster.authentication_site.clone().unwrap_or_else(|| cluster.place.span.clone());
        let assumption = cluster
            .authentication_site
            .is_none()
            .then(|| "the mode was not changed outside Terraform".to_owned());
        let draft = Draft::error(
            Outcome::Rejected,
            span,
            "EKS refuses access entries, since this cluster's authentication mode is CONFIG_MAP",
        );
        let draft = draft
            .related(Some(entry.place.span.clone()), "this makes an access entry")
            .given(&entry.place)
            .assuming(assumption);
        Some(draft.help(
            "set `authentication_mode = \"API_AND_CONFIG_MAP\"`, which cannot be undone; a new \
             `access_config` also needs `bootstrap_cluster_creator_admin_permissions = true`, or \
             the cluster is replaced",
        ))
    });
    drafts.collect()
}
