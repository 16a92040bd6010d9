use willjoin_boot::node_config::{Deviation, NodeConfig};
use willjoin_boot::sequence::Phase;
use willjoin_boot::tree::Value;
use willjoin_boot::{node_config, tree};
use willjoin_model::{HOLE, KubernetesVersion, Message, Os, Part, Text};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "nodeconfig-invalid",
    severity: Severity::Error,
    summary: "nodeadm cannot decode a NodeConfig",
    explanation: r#"One part that does not decode fails the whole config, even beside a valid one or the one that EKS
adds. Each part needs `apiVersion: node.eks.aws/v1alpha1` and `kind: NodeConfig`, valid YAML, and
the right types: `flags` is a list of strings, `kubelet.config` a map, and `containerd.config` a
string of valid TOML. A flag that holds `: ` must be in quotes.

Nothing expands `$VAR` or `$(...)` in a NodeConfig. Karpenter takes any `userData` that is not
MIME and parses as a YAML map, or is only comments, for a NodeConfig, so wrap cloud-config in MIME
there. Karpenter's own part comes last, so its cluster details replace yours.

nodeadm reads YAML with Go's parser, and only the first document of a part. It reads text that
starts with `{` as JSON."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "nodeadm-config.service: Failed",
        "failed to decode",
        "no kind \"NodeConfig\" is registered",
        "cannot unmarshal",
        "error converting YAML to JSON",
    ],
    layer: Layer::Syntax,
    check: |context| during(Phase::Reading, check(context)),
};

type Fault = (Text, String, Message);

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let is_read = node.os == Os::Al2023 && !node.runs_nodeadm();
        let faults = document.node_configs.iter().filter(move |_| is_read).filter_map(|config| {
            fault(config, document.wide_hole().is_some(), node.group.kubernetes_version)
        });
        faults.map(|(text, why, help)| {
            node.error(
                Outcome::NeverJoins,
                &text,
                format!("the node never joins: nodeadm fails on a NodeConfig, as {why}"),
            )
            .help(help)
        })
    })
}

fn fault(
    config: &NodeConfig,
    has_wide_hole: bool,
    version: Option<KubernetesVersion>,
) -> Option<Fault> {
    let root = match &config.documents {
        Err(error) if has_wide_hole || error.line.known().is_none() => return None,
        Err(error) => {
            return Some((
                error.place(),
                format!("it is not valid YAML: {}", error.message),
                "correct the YAML; indent with spaces, and keep commands in a part of their own"
                    .into(),
            ));
        }
        Ok(documents) => {
            documents.first().filter(|root| matches!(root.value, Value::Map(_) | Value::Unknown(_)))
        }
    };
    let header = "start it with `apiVersion: node.eks.aws/v1alpha1` and `kind: NodeConfig`, or \
                  give the part another content type";
    let Some(root) = root else {
        return (!has_wide_hole).then(|| {
            (config.text.trim(), "the part is empty or is no YAML map".to_owned(), header.into())
        });
    };
    for (key, wanted) in [("apiVersion", node_config::API_VERSION), ("kind", "NodeConfig")] {
        match root.text_at(key) {
            Some(found) if found.known().is_some_and(|found| found != wanted) => {
                return Some((
                    found.clone(),
                    format!("its `{key}` is `{}`", found.quote()),
                    format!("write `{key}: {wanted}`").into(),
                ));
            }
            None if !root.may_hide(key) && !has_wide_hole => {
                return Some((config.text.trim(), format!("it has no `{key}`"), header.into()));
            }
            _ => {}
        }
    }
    let wrong_type = config.deviations().into_iter().find_map(|deviation| match deviation {
        Deviation::WrongType { path, wanted, found }
            if found.text().is_none_or(|text| !text.shape().trim_start().starts_with(HOLE)) =>
        {
            Some((
                found.written.clone(),
                format!("`{path}` is {}", found.describe()),
                format!("make it {wanted}").into(),
            ))
        }
        _ => None,
    });
    wrong_type.or_else(|| bad_value(config, version))
}

/// Among the values that no later part replaces.
fn bad_value(config: &NodeConfig, version: Option<KubernetesVersion>) -> Option<Fault> {
    let field = |path: &str| config.get(path)?.text().filter(|text| !text.is_empty());
    let fault =
        |text: &Text, why: &str, help: &str| Some((text.clone(), why.to_owned(), help.into()));
    let cluster = config.get("spec.cluster").map_or(&[][..], tree::Node::entries);
    // The certificate is decoded with its own part, and so counts even if it is replaced.
    let certificate = config.root()?.text_at("spec.cluster.certificateAuthority");
    let mut values = cluster.iter().filter_map(|(_, value)| value.text()).chain(certificate);
    if let Some(unexpanded) = values.find(|text| text.shape().contains('$')) {
        let why = "a shell variable or command in it is never expanded".to_owned();
        let help = Part::Either {
            terraform: "have Terraform write the value",
            pulumi: "have the program write the value",
        };
        return Some((unexpanded.clone(), why, help.into()));
    }
    if let Some(range) = field("spec.cluster.cidr")
        .filter(|range| range.known().is_some_and(|range| !range.contains('/')))
    {
        return fault(
            range,
            "`cidr` has no prefix length",
            "give the cluster's service range, such as 10.100.0.0/16",
        );
    }
    let is_mode =
        |mode: &str| ["raid0", "raid10", "mount", "none"].contains(&mode.to_lowercase().as_str());
    if let Some(mode) = field("spec.instance.localStorage.strategy")
        .filter(|mode| mode.known().is_some_and(|mode| !is_mode(mode)))
    {
        return fault(
            mode,
            "that is no strategy for local storage",
            "write RAID0, RAID10 or Mount",
        );
    }
    let settings = field("spec.containerd.config")?;
    if let Some(error) = tree::parse_toml(settings).err().filter(|_| settings.known().is_some()) {
        return fault(
            &error.line,
            &format!("`containerd.config` is not valid TOML: {}", error.message),
            "correct the TOML",
        );
    }
    let table = settings
        .lines()
        .find(|line| line.shape().contains("io.containerd.cri.v1."))
        .filter(|_| version.is_some_and(|version| version <= KubernetesVersion(29)))?;
    fault(
        &table,
        "this table is for containerd 2, and images for Kubernetes 1.29 and older have containerd \
         1",
        "use the `io.containerd.grpc.v1.cri` tables",
    )
}
