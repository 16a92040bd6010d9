use willjoin_boot::node_config::NodeConfig;
use willjoin_boot::sequence::Phase;
use willjoin_boot::tree::Value;
use willjoin_boot::{node_config, tree};
use willjoin_model::{GroupKind, Image, Os, Text};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "missing-cluster-details",
    severity: Severity::Error,
    summary: "The user data does not tell the node all that it needs about its cluster",
    explanation: r#"With an image of your own, nothing adds these, and unlike AL2's `bootstrap.sh`, neither nodeadm
nor Bottlerocket asks EKS for them.

| OS | Needs |
|---|---|
| AL2023 | `name`, `apiServerEndpoint`, `certificateAuthority` and `cidr` under `spec.cluster`, in any of its parts |
| Bottlerocket | `cluster-name`, `api-server` and `cluster-certificate` under `[settings.kubernetes]` |

A node-group submodule of terraform-aws-modules/eks writes them empty unless it is given
`cluster_endpoint` and `cluster_auth_base64`. v20.5.0 to v20.5.2 leave `cidr` out."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN, "is missing in cluster configuration"],
    layer: Layer::Content,
    check: |context| during(Phase::Bootstrap, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        if !node.is_on_its_own() || node.runs_nodeadm() || document.wide_hole().is_some() {
            return None;
        }
        let (missing, place, table) = match node.os {
            Os::Al2023 => of_node_configs(&document.node_configs)?,
            Os::Bottlerocket => {
                let settings = document.settings()?;
                let is_missing = |key: &&str| {
                    settings.text_at(&format!("kubernetes.{key}")).is_none_or(Text::is_empty)
                };
                let place = settings.entry("kubernetes").map_or(&settings.written, |(key, _)| key);
                (
                    ["cluster-name", "api-server", "cluster-certificate"]
                        .into_iter()
                        .filter(is_missing)
                        .collect(),
                    place,
                    "[settings.kubernetes]",
                )
            }
            _ => return None,
        };
        let help = match (&node.group.bootstrap_switch, node.group.could_be_bootstrapped_by) {
            (None, Some(maker)) if node.group.kind == GroupKind::Managed => {
                super::no_bootstrap::how_to_have_it_written(maker)
            }
            (_, Some(_)) => "give the module `cluster_endpoint`, `cluster_auth_base64` and \
                             `cluster_service_cidr`; use v20.5.3 or later"
                .into(),
            (_, None) => format!("add what is missing under `{table}`").into(),
        };
        let message = format!(
            "the node never joins: `{table}` has no `{}`, and nothing adds that for a custom AMI",
            missing.join("`, `")
        );
        let image =
            if let Image::Own { site, .. } = &node.group.image { site.clone() } else { None };
        (!missing.is_empty()).then(|| {
            node.error(Outcome::NeverJoins, place, message)
                .related(image, "the group has its own image")
                .help(help)
        })
    })
}

fn of_node_configs(configs: &[NodeConfig]) -> Option<(Vec<&'static str>, &Text, &'static str)> {
    let roots: Vec<&tree::Node> = configs.iter().map(NodeConfig::root).collect::<Option<_>>()?;
    let on_outpost = roots.iter().any(|root| {
        matches!(
            root.get("spec.cluster.enableOutpost").map(|flag| &flag.value),
            Some(Value::Bool(true))
        )
    });
    let is_missing = |key: &&str| {
        let path = format!("spec.cluster.{key}");
        node_config::merged(configs, &path).is_none()
            && !roots.iter().any(|root| root.may_hide(&path))
    };
    let required = ["name", "apiServerEndpoint", "certificateAuthority", "cidr"]
        .into_iter()
        .chain(on_outpost.then_some("id"));
    let holder = roots.iter().rev().find_map(|root| root.get("spec")?.entry("cluster"));
    let place = holder
        .or_else(|| roots.last()?.entry("spec"))
        .map_or(&roots.last()?.written, |(key, _)| key);
    Some((required.filter(is_missing).collect(), place, "spec.cluster"))
}
