use willjoin_model::{Message, Os, Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "al2023-bootstrap-sh",
    severity: Severity::Error,
    summary: "A script calls `bootstrap.sh` on AL2023, which has nodeadm in its place",
    explanation: r#"On AL2023, `/etc/eks/bootstrap.sh` only prints an error and exits 1. With no NodeConfig the node
never joins. With one, or where EKS adds one, it joins without the call's arguments, and under
`set -e` without the rest of that script.

```yaml
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster: { name: ..., apiServerEndpoint: ..., certificateAuthority: ..., cidr: ... }
  kubelet:
    flags: ["--node-labels=pool=batch"]
```"#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "bootstrap.sh has been removed from AL2023",
        "/etc/eks/bootstrap.sh: No such file or directory",
    ],
    layer: Layer::Syntax,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
if node.group.os != Os::Al2023 {
 return None;
}
let call = document.steps().find(|step| step.is_bootstrap_call())?;
        let has_config = !node.group.must_bootstrap()
            || !document.node_configs.is_empty()
            || node.runs_nodeadm()
            || document.wide_hole().is_some();
        let draft = match has_config {
            // A script for both systems tries the call only where it works.
            true if call.is_conditional() => return None,
            true => node.warning(
                Outcome::Ignored,
                &call.written,
                "bootstrap.sh only fails on AL2023, so its arguments are lost",
            ),
            false => node.error(
                Outcome::NeverJoins,
                &call.written,
                "the node never joins: bootstrap.sh only fails on AL2023, and nodeadm gets no \
                 NodeConfig",
            ),
        };
let help = match &node.group.wrapper {
 Some(_) if call.written.shape().contains("$B64_CLUSTER_CA") => message!["set an AL2023 ", Part::Attribute("ami_type"), Part::Either { terraform: ", or `platform = \"al2023\"` in v20.5.0 to v20.8.5, so that the module", pulumi: ", so that @pulumi/eks" }, " writes a NodeConfig"],
 _ => Message::from("give nodeadm a NodeConfig in its place, with kubelet's flags under `spec.kubelet.flags`"),
};
        Some(
            draft
                .related(node.group.os_site.clone(), "this is AL2023")
                .assuming(node.os_assumption())
                .help(help),
        )
    })
}
