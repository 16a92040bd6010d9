//! What an image's lookup tells about it: a name filter or an SSM path is often all there is.

use willjoin_model::{HOLE, HoleKind, Image, KubernetesVersion, NodeGroup, Os, Text};

use super::Survey;
use crate::value::{Handle, Kind, Value};

/// From this version on, EKS gives AL2023 to a new group that names no type.
const AL2023_BY_DEFAULT: KubernetesVersion = KubernetesVersion(30);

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
}

impl Survey<'_, '_> {
    pub(super) fn image_facts(&mut self, image: &Value) -> ImageFacts {
        let mut all: Vec<ImageFacts> =
            image.as_text().map(|text| ImageFacts::of_name(text.shape())).into_iter().collect();
        for source in image.holes().iter().flat_map(|hole| &hole.sources) {
            all.extend(self.lookup_facts(source));
        }
        all.retain(|facts| *facts != ImageFacts::NONE);
        let merge = |a: ImageFacts, b: ImageFacts| ImageFacts {
            os: if a.os == b.os { a.os } else { Os::Unknown },
            for_eks: a.for_eks && b.for_eks,
            stock: a.stock && b.stock,
            version: a.version.filter(|_| a.version == b.version),
        };
        all.into_iter().reduce(merge).unwrap_or(ImageFacts::NONE)
    }

    fn lookup_facts(&mut self, address: &str) -> Vec<ImageFacts> {
        let Some(id) = self.evaluator.resource_at(address) else { return Vec::new() };
        let lookup = self.evaluator.handle(Handle::Block(id));
        let (mut names, mut own_account) = (Vec::new(), false);
        match self.evaluator.block(id).kind.as_str() {
            "data.aws_ssm_parameter" => names.extend(self.optional(&lookup, "name")),
            "data.aws_ami" | "data.aws_ami_ids" => {
                names.extend(self.optional(&lookup, "name_regex"));
                for filter in self.blocks(&lookup, "filter") {
                    if self
                        .optional(&filter, "name")
                        .is_some_and(|name| name.as_str() == Some("name"))
                    {
                        names.extend(self.optional(&filter, "values"));
                    }
                }
                let owners = self.optional(&lookup, "owners");
                own_account = owners.is_some_and(|owners| {
                    owners.children().any(|owner| owner.as_str() == Some("self"))
                });
            }
            _ => {}
        }
        let facts =
            names.iter().flat_map(Value::texts).map(|name| ImageFacts::of_name(name.shape()));
        facts.map(|facts| ImageFacts { stock: facts.stock && !own_account, ..facts }).collect()
    }

    /// Records the image that the configuration names. If it names none, EKS picks one.
    pub(super) fn set_image(&mut self, group: &mut NodeGroup, image: Option<&Value>) {
        let Some(image) = image.filter(|image| !image.as_text().is_some_and(Text::is_empty)) else {
            group.image = Image::Eks;
            return;
        };
        let facts = self.image_facts(image);
        let is_direct = image.holes().iter().all(|hole| hole.kind == HoleKind::Computed);
        let is_given = match &image.kind {
            // Nobody is asked for an image id in order to give an empty one.
            Kind::Unknown(_, hole) => {
                hole.filled || (hole.kind == HoleKind::Input && is_whole_variable(&hole.name))
            }
            Kind::String(text) => text.is_filled(),
            _ => false,
        };
        let stock = facts.stock && is_direct;
        group.image =
            if is_given { Image::Own { site: image.span(), stock } } else { Image::Unknown };
        group.kubernetes_version = facts.version.or(group.kubernetes_version);
        group.os = facts.os;
        group.os_assumes = (!stock && facts.os != Os::Unknown)
            .then(|| format!("the image is {}, as its name suggests", facts.os));
    }
}

fn is_whole_variable(name: &str) -> bool {
    name.strip_prefix("var.").is_some_and(|rest| !rest.contains(['.', '[']))
}

/// Sets the OS of a managed group from its `ami_type`, once its image is set.
pub fn apply_ami_type(group: &mut NodeGroup, ami_type: Option<&Value>) {
    let named =
        ami_type.and_then(Value::as_text).map_or(Os::Unknown, |text| Os::of_ami_type(text.shape()));
    match (&group.image, ami_type, group.kubernetes_version) {
        (Image::Eks, Some(_), _) => group.os = named,
        (Image::Eks, None, Some(version)) => {
            group.os = if version >= AL2023_BY_DEFAULT { Os::Al2023 } else { Os::Al2 };
            group.os_assumes = Some(format!("the group is new, so EKS gives it {}", group.os));
        }
        _ if group.os == Os::Unknown && named != Os::Unknown => {
            group.os = named;
            group.os_assumes = Some(format!("the image is {named}, as `ami_type` says"));
        }
        _ => {}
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
