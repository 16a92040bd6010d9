//! The processor and the accelerator that an instance type has, and that an image is made for.

use std::fmt;

use serde::Serialize;

use crate::HOLE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub enum Architecture {
    #[serde(rename = "x86_64")]
    X86,
    #[serde(rename = "arm64")]
    Arm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accelerator {
    Nvidia,
    Neuron,
}

/// The families from before Nitro, which take no IPv6 prefixes.
const BEFORE_NITRO: [&str; 19] = [
    "c1", "c3", "c4", "d2", "f1", "g2", "g3", "h1", "i2", "m1", "m2", "m3", "m4", "p2", "r3", "r4",
    "t1", "t2", "x1",
];

/// The part of an instance type before the dot: `c7gn` is series `c`, generation 7, options `gn`.
#[derive(Clone, Copy)]
pub struct Family<'a> {
    name: &'a str,
    series: &'a str,
    options: &'a str,
}

impl<'a> Family<'a> {
    /// `None` if a hole hides the family, or it does not follow the usual scheme.
    pub fn of(instance_type: &'a str) -> Option<Self> {
        let (name, _size) = instance_type.split_once('.')?;
        let (series, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let options = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        // Macs, and the hosts of NVIDIA's own ARM processors, do not spell out their architecture.
        let is_irregular = series == "mac" || (series == "p" && options.contains('-'));
        let is_name = !name.contains(HOLE) && !series.is_empty() && series.is_ascii();
        (is_name && !is_irregular).then_some(Self { name, series, options })
    }

    pub fn architecture(self) -> Architecture {
        let is_graviton = self.name == "a1" || self.options.starts_with('g');
        if is_graviton { Architecture::Arm } else { Architecture::X86 }
    }

    pub fn accelerator(self) -> Option<Accelerator> {
        match self.series {
            // Its GPU is AMD's, for which no EKS image has a driver.
            "g" if self.name == "g4ad" => None,
            "g" | "gr" | "p" => Some(Accelerator::Nvidia),
            "inf" | "trn" => Some(Accelerator::Neuron),
            _ => None,
        }
    }

    pub fn is_before_nitro(self) -> bool {
        BEFORE_NITRO.contains(&self.name)
    }
}

impl Architecture {
    /// From an AMI type, or the name or the SSM path of an image.
    pub fn of_image(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        // AL2's x86 images alone do not name their architecture.
        let is_plain_al2 = has(&[
            "/amazon-linux-2/",
            "/amazon-linux-2-gpu/",
            "amazon-eks-node-1",
            "amazon-eks-gpu-node-",
        ]);
        match (has(&["arm64", "arm_64", "aarch64"]), is_plain_al2 || has(&["x86_64", "amd64"])) {
            (true, false) => Some(Self::Arm),
            (false, true) => Some(Self::X86),
            _ => None,
        }
    }

    /// As the label `kubernetes.io/arch` has it.
    pub fn label(self) -> &'static str {
        match self {
            Self::X86 => "amd64",
            Self::Arm => "arm64",
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::X86 => "x86_64",
            Self::Arm => "arm64",
        })
    }
}

impl Accelerator {
    /// Whether one of AWS's images has the driver, by its AMI type, name or SSM path. `None` if that does not tell.
    pub fn has_driver_in(self, image: &str) -> Option<bool> {
        let name = image.to_lowercase();
        let has = |word: &str| name.contains(word);
        let own_variant = if self == Self::Nvidia { "nvidia" } else { "neuron" };
        // AL2 has one image for both.
        if has(own_variant) || has("gpu") {
            return Some(true);
        }
        // Windows gets its drivers by other means, and Bottlerocket's usual image has Neuron's.
        if has("windows") || (has("bottlerocket") && self == Self::Neuron) {
            return None;
        }
        let names_variant = has("standard") || has("nvidia") || has("neuron");
        let is_whole_name = !name.contains(['*', HOLE]) && Architecture::of_image(image).is_some();
        (names_variant || is_whole_name).then_some(false)
    }
}

impl fmt::Display for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nvidia => "NVIDIA",
            Self::Neuron => "Neuron",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_family_tells_the_architecture() {
        let architecture = |name| Family::of(name).map(Family::architecture);
        for name in ["a1.large", "t4g.nano", "c7gn.large", "im4gn.large", "g5g.xlarge"] {
            assert_eq!(architecture(name), Some(Architecture::Arm), "{name}");
        }
        for name in ["g4dn.xlarge", "g6.xlarge", "m6a.large", "m7i-flex.large", "gr6.4xlarge"] {
            assert_eq!(architecture(name), Some(Architecture::X86), "{name}");
        }
        for name in ["mac2.metal", "p6e-gb200.36xlarge", "large", "m6\u{fffc}.large"] {
            assert_eq!(architecture(name), None, "{name}");
        }
    }

    #[test]
    fn an_image_name_tells_the_architecture_and_the_driver() {
        for (name, architecture, has_nvidia_driver) in [
            ("AL2023_ARM_64_STANDARD", Some(Architecture::Arm), Some(false)),
            ("AL2_x86_64_GPU", Some(Architecture::X86), Some(true)),
            ("AL2023_x86_64_NEURON", Some(Architecture::X86), Some(false)),
            (
                "/aws/service/eks/optimized-ami/1.31/amazon-linux-2/recommended/image_id",
                Some(Architecture::X86),
                Some(false),
            ),
            ("amazon-eks-node-al2023-*", None, None),
        ] {
            assert_eq!(Architecture::of_image(name), architecture, "{name}");
            assert_eq!(Accelerator::Nvidia.has_driver_in(name), has_nvidia_driver, "{name}");
        }
    }
}
