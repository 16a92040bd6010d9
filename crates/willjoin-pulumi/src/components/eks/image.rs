//! How a component picks the OS and the image.

use willjoin_model::{Hole, Os, Text, Version, text};

use super::{Component, GivenCluster, V3};
use willjoin_model::resource::Value;

/// Each AMI type that the package knows: its name among the package's constants, in the EKS API, and in an SSM path.
pub const AMI_TYPES: [(&str, &str, &str); 10] = [
    ("AL2X86_64", "AL2_x86_64", "amazon-linux-2"),
    ("AL2X86_64GPU", "AL2_x86_64_GPU", "amazon-linux-2-gpu"),
    ("AL2Arm64", "AL2_ARM_64", "amazon-linux-2-arm"),
    ("AL2023X86_64Standard", "AL2023_x86_64_STANDARD", "amazon-linux-2023/x86_64/standard"),
    ("AL2023Arm64Standard", "AL2023_ARM_64_STANDARD", "amazon-linux-2023/arm64/standard"),
    ("AL2023X86_64Nvidia", "AL2023_x86_64_NVIDIA", "amazon-linux-2023/x86_64/nvidia"),
    ("BottlerocketArm64", "BOTTLEROCKET_ARM_64", ""),
    ("BottlerocketX86_64", "BOTTLEROCKET_x86_64", ""),
    ("BottlerocketArm64Nvidia", "BOTTLEROCKET_ARM_64_NVIDIA", ""),
    ("BottlerocketX86_64Nvidia", "BOTTLEROCKET_x86_64_NVIDIA", ""),
];

/// As the package tells it: by a `g` straight after the generation's number. `None` if the type is unknown.
pub fn is_graviton(instance_type: &Value) -> Option<bool> {
    let after_family = instance_type.as_str()?.trim_start_matches(|c: char| c.is_ascii_lowercase());
    Some(after_family.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('g'))
}

pub fn instance_types(args: &Value) -> Value {
    args.get("instanceTypes").or(args.get("instanceType"))
}

impl Component<'_> {
    /// The OS that the component writes user data for. An image's id has no say in it.
    pub(super) fn choose_os(&mut self, args: &Value) -> Os {
        if !self.is_from(V3) {
            return Os::Al2;
        }
        let (named, ami_type) = (args.get("operatingSystem"), args.get("amiType"));
        let wanted = match named.clone().or("AL2023".into()).as_str() {
            Some("AL2") => Os::Al2,
            Some("AL2023") => Os::Al2023,
            Some("Bottlerocket") => Os::Bottlerocket,
            _ => Os::Unknown,
        };
        let Some(name) = ami_type.as_str().filter(|name| !name.is_empty()) else {
            return if ami_type.is_off() || !named.is_absent() { wanted } else { Os::Unknown };
        };
        let shown = ami_type.text().unwrap_or_default().quote();
        let Some((_, known, _)) =
            AMI_TYPES.iter().find(|(_, api, path)| [*api, *path].contains(&name))
        else {
            self.reject_for_now(
                &ami_type,
                &ami_type,
                format!("it cannot tell the OS of the AMI type \"{shown}\""),
                "use a type that `eks.AmiType` lists, or a launch template of your own",
            );
            return Os::Unknown;
        };
        let os = Os::of_ami_type(known);
        if !named.is_absent() && ![os, Os::Unknown].contains(&wanted) {
            self.reject(
                &named,
                &ami_type,
                format!("`operatingSystem` is {wanted}, and the AMI type `{shown}` is {os}"),
                "remove the one that does not name the OS of the running nodes",
            );
        }
        os
    }

    pub(super) fn reject_mixed_architectures(&mut self, args: &Value) {
        let types = instance_types(args);
        let has = |graviton| types.items().iter().any(|name| is_graviton(name) == Some(graviton));
        let asks =
            self.is_from(Version(2, 7, 10)) && (!self.is_from(V3) || args.get("amiType").is_off());
        if asks && has(true) && has(false) {
            self.reject(
                &types,
                &types,
                "its instance types mix arm64 and x86_64, so no one image fits",
                "make a group for each architecture",
            );
        }
    }

    /// The given image, or the SSM path of the one that the component looks up.
    pub(super) fn choose_image(&mut self, args: &Value, os: Os, cluster: &GivenCluster) -> Value {
        let (given, ami_type) = (args.get("amiId"), args.get("amiType"));
        if !given.is_off() {
            return given;
        }
        self.reject_mixed_architectures(args);
        let version = args.get("version").or(cluster.args.get("version")).text();
        let version =
            version.unwrap_or_else(|| Text::hole(Hole::input("version", "EKS picks the version")));
        let family = match os {
            _ if !self.is_from(V3)
                && ami_type.as_str().is_some_and(|name| name.starts_with("amazon-linux")) =>
            {
                ami_type.as_str()
            }
            Os::Al2 => Some("amazon-linux-2"),
            Os::Al2023 => Some("amazon-linux-2023"),
            _ => None,
        };
        let path = match (os, family) {
            (_, Some(family)) => text!["/aws/service/eks/optimized-ami/", &version, "/", family],
            (Os::Bottlerocket, _) => text!["/aws/service/bottlerocket/aws-k8s-", &version],
            _ => text!["/aws/service/eks/optimized-ami/", &version],
        };
        let chosen_by = args.get("operatingSystem").or(ami_type);
        Value::from(path).at(self.place(&chosen_by))
    }
}
