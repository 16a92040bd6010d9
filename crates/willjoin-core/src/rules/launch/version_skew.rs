use willjoin_model::{Field, KubernetesVersion, Span};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "version-skew",
    severity: Severity::Error,
    summary: "A group's Kubernetes version is ahead of its cluster's, or too far behind",
    explanation: r#"EKS refuses a managed group that is newer than its control plane, so an upgrade must raise the cluster
first. A node with an image of its own is not refused, but a kubelet that is newer than the API server
is not supported. A kubelet may lag by three minor versions, or by two if it is older than 1.25."#,
    symptoms: &[
        "Nodegroup Kubernetes version should be equal to Cluster kubernetes version",
        "Requested Nodegroup release version … is invalid",
    ],
    layer: Layer::Configuration,
    check,
};

/// From this version on, a kubelet may lag by three.
const LAGS_FURTHER: KubernetesVersion = KubernetesVersion(25);

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|aws, group| {
        let (node, cluster) = (context.node_of(group)?.group, aws.cluster_of(group)?);
        let (own, of_cluster) = (node.kubernetes_version?, *cluster.version.known()?);
        let pin = node.setting(Field::VERSION).or(node.setting(Field::RELEASE_VERSION));
        let written =
            pin.map(|it| it.text.span().filter(Span::is_editable).unwrap_or(it.span.clone()));
        let image = node.os_site.clone().filter(|_| !node.is_merged());
        let span = written.or(image).unwrap_or_else(|| node.declared.clone());
        let most_lag = if own >= LAGS_FURTHER { 3 } else { 2 };
        let draft = if own > of_cluster && node.is_merged() {
            let message = format!(
                "EKS refuses the managed group: Kubernetes {own} is newer than its cluster's \
                 {of_cluster}"
            );
            Draft::error(Outcome::Rejected, span, message).help("upgrade the cluster first")
        } else if own > of_cluster {
            let message = format!(
                "the image is for Kubernetes {own}, which is newer than its cluster's \
                 {of_cluster}, and is not supported there"
            );
            Draft::warning(Outcome::Degraded, span, message)
                .help(format!("use the image for {of_cluster}, or upgrade the cluster first"))
        } else if of_cluster.0 - own.0 > most_lag {
            let message = format!(
                "Kubernetes {own} is more than {most_lag} versions behind its cluster's \
                 {of_cluster}, which is not supported"
            );
            Draft::warning(Outcome::Degraded, span, message).help("upgrade the group")
        } else {
            return None;
        };
        Some(draft.related(cluster.version_site.clone(), "the cluster's version"))
    })
}
