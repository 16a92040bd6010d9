use willjoin_model::{Image, KubernetesVersion, Os};

use super::{Context, Rule, Stage};
use crate::finding::Draft;
use crate::node::Node;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "al2-unavailable",
    severity: Severity::Error,
    summary: "AL2 is asked for on Kubernetes 1.33 or later",
    explanation: r#"AWS published its last AL2 images for Kubernetes 1.32. On a later version, EKS refuses an AL2
`ami_type`, and a lookup of the image finds nothing. Move to AL2023, whose user data is a
NodeConfig in place of a call of `bootstrap.sh`, or to Bottlerocket. Module v20 defaults
self-managed groups to AL2."#,
    symptoms: &[
        "AMI Type AL2_x86_64 is only supported for kubernetes versions 1.32 or earlier",
        "amazon-linux-2/recommended",
    ],
    stage: Stage::Configuration,
    check,
};

const LAST_VERSION: KubernetesVersion = KubernetesVersion(32);

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|Node { group, .. }| {
        let is_from_aws = matches!(group.image, Image::Eks | Image::Own { stock: true, .. });
        let version = group
            .kubernetes_version
            .filter(|version| *version > LAST_VERSION && group.os == Os::Al2 && is_from_aws)?;
        let message = format!(
            "there is no AL2 image for Kubernetes {version}: the last was for {LAST_VERSION}"
        );
        let draft = Draft::error(
            Outcome::Rejected,
            group.os_site.clone().unwrap_or_else(|| group.declared.clone()),
            message,
        );
        Some(
            draft
                .assuming(group.os_assumes.clone())
                .help("use an AL2023 or Bottlerocket image, and user data in its format"),
        )
    })
}
