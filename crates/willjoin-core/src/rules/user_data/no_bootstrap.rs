use willjoin_boot::cloud_config::CloudConfig;
use willjoin_boot::sequence::Phase;
use willjoin_boot::{Boot, Document, tree};
use willjoin_model::resource::Maker;
use willjoin_model::{GroupKind, Image, Message, NodeGroup, Os, Part, Text};

use crate::findings::draft::Draft;
use crate::rules::node::Node;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "no-bootstrap",
    severity: Severity::Error,
    summary: "A group has its own image, and nothing in its user data joins the cluster",
    explanation: r#"EKS adds its bootstrap only to a managed group whose launch template names no image. With any
image id, even that of a stock EKS image, and on every self-managed group, the user data must do
it: by calling `/etc/eks/bootstrap.sh` on AL2, with a NodeConfig on AL2023, with
`settings.kubernetes` on Bottlerocket, or by `Start-EKSBootstrap.ps1` on Windows. Otherwise the
instance runs and never joins, and a managed group fails with `NodeCreationFailure` after 15
minutes.

```hcl
eks_managed_node_groups = {
  golden = {
    ami_id                     = var.golden_image
    enable_bootstrap_user_data = true # without this, the user data is empty
  }
}
```

A file in `/etc/eks/nodeadm.d` only adds to a NodeConfig in the user data. nodeadm has failed by the
time that a script writes it.

It is an error if the image is known to be one of AWS's, and a warning otherwise, since your own
image may start by itself. `joins-by-itself` in willjoin.toml settles that."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "could not find NodeConfig within UserData",
        "no config in chain",
    ],
    layer: Layer::Content,
    check: |context| during(Phase::Bootstrap, check(context)),
};

const DROP_INS: &str = "/etc/eks/nodeadm.d";
/// Programs that run nothing, and write only to their output.
const PRINTERS: [&str; 5] = ["cat", "echo", "printf", "envsubst", "base64"];
/// Programs that run nothing, and write the file that they are given.
const COPIERS: [&str; 5] = ["tee", "cp", "mv", "install", "curl"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        if !node.is_on_its_own()
            || node.group.image_joins_by_itself == Some(true)
            || node.boot.blind_spot().is_some()
        {
            return None;
        }
        match node.boot.document() {
            Some(document) if document.could_start_node() => {
                let drop_in = lone_drop_in(node, document)?;
                let help = "put the NodeConfig with the cluster's details into the user data itself, as a MIME part of type `application/node.eks.aws`";
                let draft = draft(node.group, &node.boot).help(help);
                Some(draft.related(drop_in.span(), "a drop-in file cannot stand alone"))
            }
            _ => Some(draft(node.group, &node.boot)),
        }
    })
}

/// Where a drop-in file of nodeadm is written, if nothing else tries to start the node.
fn lone_drop_in(node: &Node<'_>, document: &Document) -> Option<Text> {
    if node.os != Os::Al2023 || !document.node_configs.is_empty() {
        return None;
    }
    let is_drop_in = |path: &&Text| path.shape().starts_with(DROP_INS);
    let mut found = None;
    for part in &document.parts {
        match (&part.script, &part.cloud_config) {
            (Some(script), _) => {
                for step in script.steps.iter().filter(|step| step.could_start_node()) {
                    let written = step.outputs.iter().chain(step.arguments()).find(is_drop_in);
                    let prints = PRINTERS.contains(&step.program());
                    let feeds_pipe = prints && step.outputs.is_empty();
                    let only_writes =
                        written.is_some() && (prints || COPIERS.contains(&step.program()));
                    if !feeds_pipe && !only_writes {
                        return None;
                    }
                    found = found.or(written);
                }
            }
            (_, Some(CloudConfig::Read(root)))
                if root.get("runcmd").or(root.get("bootcmd")).is_none() =>
            {
                for file in root.get("write_files").map_or(&[][..], tree::Node::items) {
                    // Any other file could be a unit or a script that starts the node.
                    found = found.or(Some(file.text_at("path").filter(is_drop_in)?));
                }
            }
            _ => return None,
        }
    }
    found.cloned()
}

fn draft(group: &NodeGroup, boot: &Boot) -> Draft {
    let (site, stock) = match &group.image {
        Image::Own { site, stock } => (site.clone(), *stock),
        _ => (None, false),
    };
    let cause = match group.kind {
        GroupKind::Managed => "EKS adds no bootstrap to a custom AMI",
        GroupKind::Karpenter => "Karpenter adds nothing for the Custom family",
        _ => "a self-managed node must bootstrap itself",
    };
    let lack =
        if boot.document().is_some() { "its user data has none" } else { "it has no user data" };
    let needed = match group.os {
        Os::Al2 => "a call of `/etc/eks/bootstrap.sh` with the cluster's name",
        Os::Al2023 => {
            "a NodeConfig with the cluster's name, endpoint, certificate authority and service CIDR"
        }
        Os::Bottlerocket => {
            "`cluster-name`, `api-server` and `cluster-certificate` under `[settings.kubernetes]`"
        }
        Os::Windows => "a call of `Start-EKSBootstrap.ps1` inside `<powershell>` tags",
        _ => "a call of `/etc/eks/bootstrap.sh` (AL2) or a NodeConfig (AL2023)",
    };
    let span =
        site.or_else(|| group.user_data_site.clone()).unwrap_or_else(|| group.declared.clone());
    Draft::error(Outcome::NeverJoins, span, format!("the node never joins: {cause}, and {lack}"))
        .related(group.user_data_site.clone(), "nothing in this starts kubelet")
        .assuming(
            (!stock && group.image_joins_by_itself.is_none())
                .then(|| "the image does not join a cluster by itself".to_owned()),
        )
        .help(group.could_be_bootstrapped_by.map_or_else(
            || format!("add to the user data {needed}").into(),
            how_to_have_it_written,
        ))
}

/// How to have a module or a component write the bootstrap.
pub fn how_to_have_it_written(maker: Maker) -> Message {
    let advice = match maker {
        Maker::PulumiEks => {
            "@pulumi/eks pins an image whenever it is given `userData`, so add the bootstrap to \
             it; or use `nodeadmExtraOptions`, `kubeletExtraArgs` or `bottlerocketSettings` in \
             its place"
        }
        _ => "set `enable_bootstrap_user_data = true`, so that the module writes the bootstrap",
    };
    Part::AboutPulumi(advice).into()
}
