//! What the name or the SSM path of an image tells about it.

use crate::{HOLE, KubernetesVersion, Os};

#[derive(Clone, Copy, PartialEq)]
pub struct ImageFacts {
    pub os: Os,
    /// Made for EKS nodes, by AWS or by anyone else.
    pub for_eks: bool,
    /// One that AWS publishes for EKS.
    pub stock: bool,
    pub version: Option<KubernetesVersion>,
}

impl ImageFacts {
    const NONE: Self = Self { os: Os::Unknown, for_eks: false, stock: false, version: None };

    pub fn of_name(name: &str) -> Self {
        let name = name.to_lowercase();
        let name =
            name.trim_start_matches('^').trim_start_matches("resolve:ssm:").replace("\\.", ".");
        let after_family = name
            .strip_prefix("amazon-eks-")
            .and_then(|rest| rest.split_once("node-"))
            .map(|(_, rest)| rest);
        let os = match () {
            () if name.contains("al2023") || name.contains("amazon-linux-2023") => Os::Al2023,
            () if name.contains("bottlerocket") => Os::Bottlerocket,
            () if name.contains("windows") => Os::Windows,
            () if name.contains("amazon-linux-2")
                || name.contains("amzn2-")
                || name.contains("al2-") =>
            {
                Os::Al2
            }
            // AL2's names have the version where the others have their family.
            () if after_family.is_some_and(|rest| rest.starts_with(['1', HOLE])) => Os::Al2,
            () => Os::Unknown,
        };
        let stock = after_family.is_some()
            || [
                "/aws/service/eks/optimized-ami/",
                "/aws/service/bottlerocket/aws-k8s",
                "bottlerocket-aws-k8s",
            ]
            .iter()
            .any(|prefix| name.starts_with(prefix))
            || (name.contains("windows_server") && name.contains("eks_optimized"));
        let version =
            name.split(['-', '/', '_']).find_map(KubernetesVersion::parse).filter(|_| stock);
        Self {
            os,
            for_eks: stock || name.split(['-', '/', '_', '*']).any(|word| word == "eks"),
            stock,
            version,
        }
    }

    /// What holds for each of several names, leaving out those that tell nothing.
    pub fn common(all: impl Iterator<Item = Self>) -> Self {
        let merge = |a: Self, b: Self| Self {
            os: if a.os == b.os { a.os } else { Os::Unknown },
            for_eks: a.for_eks && b.for_eks,
            stock: a.stock && b.stock,
            version: a.version.filter(|_| a.version == b.version),
        };
        all.filter(|facts| *facts != Self::NONE).reduce(merge).unwrap_or(Self::NONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_paths_tell_the_os() {
        for (name, os, stock, version) in [
            ("amazon-eks-node-1.29-v*", Os::Al2, true, Some(29)),
            ("amazon-eks-gpu-node-1.27-*", Os::Al2, true, Some(27)),
            ("amazon-eks-node-al2023-x86_64-standard-1.33-v*", Os::Al2023, true, Some(33)),
            ("amazon-eks-node-*", Os::Unknown, true, None),
            (
                "/aws/service/eks/optimized-ami/1.31/amazon-linux-2-arm64/recommended/image_id",
                Os::Al2,
                true,
                Some(31),
            ),
            (
                "resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.30/x86_64/latest/image_id",
                Os::Bottlerocket,
                true,
                Some(30),
            ),
            ("Windows_Server-2022-English-Core-EKS_Optimized-1.30-*", Os::Windows, true, Some(30)),
            ("acme-hardened-al2023-*", Os::Al2023, false, None),
            ("ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-*", Os::Unknown, false, None),
        ] {
            let facts = ImageFacts::of_name(name);
            assert_eq!(
                (facts.os, facts.stock, facts.version.map(|v| v.0)),
                (os, stock, version),
                "{name}"
            );
        }
    }
}
