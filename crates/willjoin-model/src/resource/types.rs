//! The types of resource that a view reads. Front ends evaluate and collect no others.

use crate::spelling::camel_case;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceType {
    AccessEntry,
    AccessPolicyAssociation,
    Addon,
    AutoscalingGroup,
    Cluster,
    ClusterLookup,
    /// A command that runs during the apply.
    Command,
    ConfigMap,
    /// A change to a ConfigMap that exists.
    ConfigMapPatch,
    ExclusiveAttachments,
    FargateProfile,
    HelmRelease,
    ImageCopy,
    ImageLookup,
    InlinePolicy,
    InstanceProfile,
    /// Any Kubernetes object, or a manifest of them.
    KubernetesObject,
    LaunchConfiguration,
    LaunchTemplate,
    NodeGroup,
    ParameterLookup,
    /// Gives one policy to several roles.
    PolicyAttachment,
    Role,
    RolePolicyAttachment,
    Subnet,
    /// A module or a component whose resources are not seen. Its attributes are its arguments.
    Unread,
}

/// The Terraform names of each type, the usual one first.
const NAMES: &[(ResourceType, &[&str])] = &[
    (ResourceType::AccessEntry, &["aws_eks_access_entry"]),
    (ResourceType::AccessPolicyAssociation, &["aws_eks_access_policy_association"]),
    (ResourceType::Addon, &["aws_eks_addon", "awscc_eks_addon"]),
    (ResourceType::AutoscalingGroup, &["aws_autoscaling_group"]),
    (ResourceType::Cluster, &["aws_eks_cluster"]),
    (ResourceType::ClusterLookup, &["data.aws_eks_cluster"]),
    (ResourceType::Command, &["terraform_data", "null_resource"]),
    (ResourceType::ConfigMap, &["kubernetes_config_map", "kubernetes_config_map_v1"]),
    (ResourceType::ConfigMapPatch, &["kubernetes_config_map_v1_data"]),
    (ResourceType::ExclusiveAttachments, &["aws_iam_role_policy_attachments_exclusive"]),
    (ResourceType::FargateProfile, &["aws_eks_fargate_profile"]),
    (ResourceType::HelmRelease, &["helm_release", "cilium"]),
    (ResourceType::ImageCopy, &["aws_ami_copy"]),
    (ResourceType::ImageLookup, &["data.aws_ami", "data.aws_ami_ids"]),
    (ResourceType::InlinePolicy, &["aws_iam_role_policy"]),
    (ResourceType::InstanceProfile, &["aws_iam_instance_profile"]),
    (
        ResourceType::KubernetesObject,
        &[
            "kubernetes_manifest",
            "kubectl_manifest",
            "kubernetes_daemonset",
            "kubernetes_daemon_set_v1",
            "kustomization_resource",
        ],
    ),
    (ResourceType::LaunchConfiguration, &["aws_launch_configuration"]),
    (ResourceType::LaunchTemplate, &["aws_launch_template"]),
    (ResourceType::NodeGroup, &["aws_eks_node_group"]),
    (ResourceType::ParameterLookup, &["data.aws_ssm_parameter"]),
    (ResourceType::PolicyAttachment, &["aws_iam_policy_attachment"]),
    (ResourceType::Role, &["aws_iam_role"]),
    (ResourceType::RolePolicyAttachment, &["aws_iam_role_policy_attachment"]),
    (ResourceType::Subnet, &["aws_subnet"]),
];

/// The services whose name is in their types' names, and is a module of Pulumi's provider. The rest are EC2's.
const SERVICES: [&str; 4] = ["autoscaling", "eks", "iam", "ssm"];

impl ResourceType {
    /// `name` is as Terraform has it, with `data.` before that of a data source.
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(_, names)| names.contains(&name)).map(|(kind, _)| *kind)
    }

    pub fn terraform_names(self) -> &'static [&'static str] {
        NAMES.iter().find(|(kind, _)| *kind == self).map_or(&["module"], |(_, names)| names)
    }

    /// Such as `aws.eks.AccessEntry`, for a resource of the AWS provider.
    pub fn pulumi_class(self) -> String {
        let name = self.terraform_names()[0].trim_start_matches("aws_");
        let (service, class) = match name.split_once('_') {
            Some((service, class)) if SERVICES.contains(&service) => (service, class),
            _ => ("ec2", name),
        };
        format!("aws.{service}.{}", camel_case(&format!("_{class}")))
    }

    pub fn is_group(self) -> bool {
        matches!(self, Self::NodeGroup | Self::AutoscalingGroup)
    }

    pub fn is_launch_settings(self) -> bool {
        matches!(self, Self::LaunchTemplate | Self::LaunchConfiguration)
    }
}
