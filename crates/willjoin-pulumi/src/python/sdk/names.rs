//! Python's names for the Pulumi packages, their classes and their constants.

use willjoin_model::spelling::{camel_case, snake_case};

use crate::components::eks::AMI_TYPES;
use crate::machine::Datum;
use crate::python::Machine;

/// The modules of the core package whose names it also exports itself.
const CORE_MODULES: [&str; 6] =
    ["config", "invoke", "metadata", "output", "resource", "stack_reference"];

const ENUMS: [&str; 12] = [
    "aws.ec2.InstanceType",
    "aws.iam.ManagedPolicy",
    "awsx.ec2.NatGatewayStrategy",
    "awsx.ec2.SubnetAllocationStrategy",
    "awsx.ec2.SubnetType",
    "awsx.ec2.VpcEndpointStrategy",
    "eks.AccessEntryType",
    "eks.AmiType",
    "eks.AuthenticationMode",
    "eks.ClusterNodePools",
    "eks.OperatingSystem",
    "eks.ResolveConflictsOnCreate",
];

/// The capitals of a constant do not say how AWS spells its policy. Any other than these is a hole.
const POLICIES: [&str; 13] = [
    "AdministratorAccess",
    "AmazonEC2ContainerRegistryFullAccess",
    "AmazonEC2ContainerRegistryPowerUser",
    "AmazonEC2ContainerRegistryReadOnly",
    "AmazonEC2FullAccess",
    "AmazonEKSClusterPolicy",
    "AmazonEKSServicePolicy",
    "AmazonEKSVPCResourceController",
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKS_CNI_Policy",
    "AmazonSSMManagedInstanceCore",
    "CloudWatchAgentServerPolicy",
    "PowerUserAccess",
];

/// The shared model knows a package by its name on npm.
pub fn package_path(module: &str) -> String {
    match module.strip_prefix("pulumi_").or_else(|| module.strip_prefix("pulumiverse_")) {
        Some(name) => format!("@pulumi/{}", name.replace('_', "-")),
        None if module == "pulumi" => "@pulumi/pulumi".to_owned(),
        None if module == "builtins" => "global".to_owned(),
        None => module.to_owned(),
    }
}

pub fn is_enum(package: &str, way: &str) -> bool {
    ENUMS.contains(&&*format!("{package}.{way}"))
}

fn constant(class: &str, member: &str) -> Option<String> {
    let is_spelt =
        |value: &&str| value.replace('_', "").eq_ignore_ascii_case(&member.replace('_', ""));
    let lower = member.to_lowercase();
    match class {
        _ if !ENUMS.contains(&class) => None,
        "aws.ec2.InstanceType" => {
            Some(lower.replacen('_', ".", 1)).filter(|name| !name.contains('_'))
        }
        "aws.iam.ManagedPolicy" => POLICIES
            .into_iter()
            .find(is_spelt)
            .map(|name| format!("arn:aws:iam::aws:policy/{name}")),
        "eks.AmiType" => {
            AMI_TYPES.iter().map(|(_, value, _)| *value).find(is_spelt).map(str::to_owned)
        }
        "eks.ClusterNodePools" => Some(lower.replace('_', "-")),
        "eks.OperatingSystem" => {
            Some(member.replace("RECOMMENDED", "AL2023").replace("BOTTLEROCKET", "Bottlerocket"))
        }
        _ if class.starts_with("awsx.") => Some(camel_case(&format!("_{lower}"))),
        _ => Some(member.to_owned()),
    }
}

/// Whether the last step of `path` is only the file that holds the class `key`, as `node_group` is for `NodeGroup`.
fn is_own_file(path: &str, key: &str) -> bool {
    let (above, file) = path.rsplit_once('.').unwrap_or_default();
    // `pulumi_aws.vpc` is a service, whose class `Vpc` would be another.
    let is_service = above == "@pulumi/aws" && file != "provider";
    let class = key.trim_end_matches("Args");
    !is_service
        && key.starts_with(char::is_uppercase)
        && (file.starts_with('_') || file.replace('_', "") == snake_case(class).replace('_', ""))
}

impl Machine<'_> {
    pub(in crate::python) fn external_member(&mut self, path: &str, key: &str) -> Datum {
        let Some(class) = path.strip_prefix("@pulumi/").filter(|_| path.len() <= 200) else {
            return match (path, key) {
                _ if path.len() > 200 => Datum::unfollowed("a name that is so long"),
                ("sys", "path") => self.language.search_path.clone(),
                ("typing", "TYPE_CHECKING") => false.into(),
                ("os", "sep") | ("os.path", "sep") => "/".into(),
                _ => Datum::external(format!("{path}.{key}")),
            };
        };
        if let Some(value) = constant(class, key) {
            return value.as_str().into();
        }
        match path.rsplit_once('.') {
            None if class == "pulumi" && CORE_MODULES.contains(&key) => Datum::external(path),
            Some((above, _)) if is_own_file(path, key) => Datum::external(format!("{above}.{key}")),
            _ => Datum::external(format!("{path}.{key}")),
        }
    }
}
