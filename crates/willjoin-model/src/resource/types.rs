//! The types of resource that a view reads. Front ends evaluate and collect no others.

use std::sync::LazyLock;

use foldhash::HashMap;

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
    DefaultNetworkAcl,
    DefaultRouteTable,
    DefaultSecurityGroup,
    EgressRule,
    ElasticIp,
    ExclusiveAttachments,
    FargateProfile,
    HelmRelease,
    ImageCopy,
    ImageLookup,
    IngressRule,
    InlinePolicy,
    InstanceProfile,
    InternetGateway,
    Key,
    KeyGrant,
    KeyPolicy,
    /// Any Kubernetes object, or a manifest of them.
    KubernetesObject,
    LaunchConfiguration,
    LaunchTemplate,
    MainRouteTableAssociation,
    /// What can change the names that resolve in a VPC: a private zone, a resolver rule or DHCP options.
    NameResolution,
    NatGateway,
    NetworkAcl,
    NetworkAclAssociation,
    NetworkAclRule,
    NodeGroup,
    ParameterLookup,
    /// Gives one policy to several roles.
    PolicyAttachment,
    PolicyDocument,
    Role,
    RolePolicyAttachment,
    Route,
    RoutePropagation,
    RouteTable,
    RouteTableAssociation,
    SecondaryRange,
    SecurityGroup,
    /// Lets a security group be used in another VPC.
    SecurityGroupAssociation,
    SecurityGroupRule,
    /// Finds the name of the service that an endpoint is for.
    ServiceLookup,
    Subnet,
    Tag,
    /// A module or a component whose resources are not seen. Its attributes are its arguments.
    Unread,
    Vpc,
    VpcEndpoint,
    /// Gives an endpoint a route table, a subnet, a security group or private DNS.
    VpcEndpointAssociation,
    /// What lets a tool into a VPC from outside: a host, a VPN, a peer or a load balancer.
    WayIn,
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
    (ResourceType::PolicyDocument, &["data.aws_iam_policy_document"]),
    (ResourceType::Key, &["aws_kms_key"]),
    (ResourceType::KeyGrant, &["aws_kms_grant"]),
    (ResourceType::KeyPolicy, &["aws_kms_key_policy"]),
    // The network.
    (ResourceType::DefaultNetworkAcl, &["aws_default_network_acl"]),
    (ResourceType::DefaultRouteTable, &["aws_default_route_table"]),
    (ResourceType::DefaultSecurityGroup, &["aws_default_security_group"]),
    (ResourceType::EgressRule, &["aws_vpc_security_group_egress_rule"]),
    (ResourceType::ElasticIp, &["aws_eip"]),
    (ResourceType::IngressRule, &["aws_vpc_security_group_ingress_rule"]),
    (ResourceType::InternetGateway, &["aws_internet_gateway"]),
    (ResourceType::MainRouteTableAssociation, &["aws_main_route_table_association"]),
    (
        ResourceType::NameResolution,
        &[
            "aws_route53_zone",
            "aws_route53_zone_association",
            "aws_route53_resolver_rule_association",
            "aws_route53profiles_association",
            "aws_vpc_dhcp_options_association",
        ],
    ),
    (ResourceType::NatGateway, &["aws_nat_gateway"]),
    (ResourceType::NetworkAcl, &["aws_network_acl"]),
    (ResourceType::NetworkAclAssociation, &["aws_network_acl_association"]),
    (ResourceType::NetworkAclRule, &["aws_network_acl_rule"]),
    (ResourceType::Route, &["aws_route"]),
    (ResourceType::RoutePropagation, &["aws_vpn_gateway_route_propagation"]),
    (ResourceType::RouteTable, &["aws_route_table"]),
    (ResourceType::RouteTableAssociation, &["aws_route_table_association"]),
    (ResourceType::SecondaryRange, &["aws_vpc_ipv4_cidr_block_association"]),
    (ResourceType::SecurityGroup, &["aws_security_group"]),
    (ResourceType::SecurityGroupAssociation, &["aws_vpc_security_group_vpc_association"]),
    (ResourceType::SecurityGroupRule, &["aws_security_group_rule"]),
    (ResourceType::ServiceLookup, &["data.aws_vpc_endpoint_service"]),
    (ResourceType::Subnet, &["aws_subnet"]),
    // The second name is what Pulumi's class maps to.
    (ResourceType::Tag, &["aws_ec2_tag", "aws_tag"]),
    (ResourceType::Vpc, &["aws_vpc"]),
    (ResourceType::VpcEndpoint, &["aws_vpc_endpoint"]),
    (
        ResourceType::VpcEndpointAssociation,
        &[
            "aws_vpc_endpoint_route_table_association",
            "aws_vpc_endpoint_subnet_association",
            "aws_vpc_endpoint_security_group_association",
            "aws_vpc_security_group_association",
            "aws_vpc_endpoint_private_dns",
        ],
    ),
    (
        ResourceType::WayIn,
        &[
            "aws_instance",
            "aws_ec2_client_vpn_endpoint",
            "aws_ec2clientvpn_endpoint",
            "aws_ec2_instance_connect_endpoint",
            "aws_ec2_transit_gateway_vpc_attachment",
            "aws_ec2transitgateway_vpc_attachment",
            "aws_vpc_peering_connection",
            "aws_vpc_endpoint_service",
            "aws_vpn_gateway",
            "aws_codebuild_project",
        ],
    ),
];

/// The services whose name is in their types' names, and is a module of Pulumi's provider. The rest are EC2's.
const SERVICES: [&str; 5] = ["autoscaling", "eks", "iam", "kms", "ssm"];

impl ResourceType {
    /// `name` is as Terraform has it, with `data.` before that of a data source.
    pub fn named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<HashMap<&str, ResourceType>> = LazyLock::new(|| {
            NAMES.iter().flat_map(|(kind, names)| names.iter().map(|name| (*name, *kind))).collect()
        });
        BY_NAME.get(name).copied()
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

    /// Whether anything depends on its own tags. A plan's reader drops those of other types.
    pub fn has_telling_tags(self) -> bool {
        matches!(
            self,
            Self::AutoscalingGroup
                | Self::DefaultSecurityGroup
                | Self::SecurityGroup
                | Self::Subnet
        )
    }

    pub fn is_group(self) -> bool {
        matches!(self, Self::NodeGroup | Self::AutoscalingGroup)
    }

    pub fn is_launch_settings(self) -> bool {
        matches!(self, Self::LaunchTemplate | Self::LaunchConfiguration)
    }
}
