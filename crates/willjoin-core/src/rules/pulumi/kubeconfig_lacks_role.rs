use willjoin_model::{FaultKind, Part};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "kubeconfig-lacks-role",
    severity: Severity::Warning,
    summary: "An assumed role makes an `eks.Cluster`, and the cluster's kubeconfig does not assume it",
    explanation: r#"A new cluster admits only the identity that made it. The component then writes aws-auth through a
kubeconfig of its own, which runs `aws eks get-token` as whoever runs Pulumi and knows nothing of the
AWS provider's role. The cluster refuses that call, so the nodes are never mapped.

Give the cluster the same role, as `providerCredentialOpts: { roleArn }`, or in Python as
`provider_credential_opts=eks.KubeconfigOptionsArgs(role_arn=…)`.

A cluster with `accessEntries` is left alone, since one of them may admit the caller."#,
    symptoms: &[
        "configured Kubernetes cluster is unreachable … the server has asked for the client to provide credentials",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::KubeconfigWithoutRole { cluster } = &fault.kind else { return None };
        let message = format!(
            "{cluster} cannot write aws-auth: an assumed role makes it, and its kubeconfig calls it as whoever runs Pulumi"
        );
        let draft = Draft::rejection(fault, message).at_most(Severity::Warning);
        let help = Part::AboutPulumi("name the same role as `roleArn` in `providerCredentialOpts`");
        Some(draft.assuming(["Pulumi runs as an identity that the cluster does not admit".to_owned()]).help(help))
    })
}
