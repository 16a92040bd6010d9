//! A node group, as every front end describes it.

use std::fmt;

use serde::Serialize;

use crate::{Label, Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GroupKind {
    Managed,
    SelfManaged,
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Managed => "managed",
            Self::SelfManaged => "self-managed",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Os {
    Al2,
    Al2023,
    Bottlerocket,
    Windows,
    Unknown,
}

impl Os {
    /// The OS of an EKS `amiType`, such as `AL2_x86_64`.
    pub fn of_ami_type(ami_type: &str) -> Self {
        match ami_type.split('_').next() {
            Some("AL2") => Self::Al2,
            Some("AL2023") => Self::Al2023,
            Some("BOTTLEROCKET") => Self::Bottlerocket,
            Some("WINDOWS") => Self::Windows,
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for Os {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Al2 => "AL2",
            Self::Al2023 => "AL2023",
            Self::Bottlerocket => "Bottlerocket",
            Self::Windows => "Windows",
            Self::Unknown => "unknown",
        })
    }
}

/// The minor version of Kubernetes 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubernetesVersion(pub u32);

impl KubernetesVersion {
    pub fn parse(version: &str) -> Option<Self> {
        version.strip_prefix("1.")?.split('.').next()?.parse().ok().map(Self)
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// Who picks the image, which decides who must start the node.
#[derive(Clone, Debug)]
pub enum Image {
    /// EKS does, and merges its own bootstrap into the user data.
    Eks,
    /// The configuration does, so the user data must do all the work.
    Own {
        /// Where the image is set, unless a module's default sets it.
        site: Option<Span>,
        /// Known to be an image that AWS publishes for EKS, which never starts by itself.
        stock: bool,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub enum UserData {
    None,
    /// As the launch template holds it, so normally in base64.
    Given(Text),
    /// With the reason, as a clause.
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct NodeGroup {
    pub address: String,
    pub name: String,
    pub kind: GroupKind,
    /// Where the user asks for this group.
    pub declared: Span,
    pub image: Image,
    pub os: Os,
    /// What `os` rests on, if the files do not settle it.
    pub os_assumes: Option<String>,
    pub kubernetes_version: Option<KubernetesVersion>,
    pub user_data: UserData,
    /// The attribute that hands the user data over.
    pub user_data_site: Option<Span>,
    /// The input that makes a module write a script around the user's text, and that module's name.
    pub wrapper: Option<Label>,
    /// How to have the bootstrap written for this group, where a module can do that.
    pub bootstrap_advice: Option<String>,
    /// Where to put commands that should run after the bootstrap, if the group has an input for it.
    pub after_bootstrap_input: Option<&'static str>,
    /// What every finding about this group rests on.
    pub assumes: Vec<String>,
}

impl NodeGroup {
    pub fn new(address: String, name: String, kind: GroupKind, declared: Span) -> Self {
        Self {
            address,
            name,
            kind,
            declared,
            image: Image::Unknown,
            os: Os::Unknown,
            os_assumes: None,
            kubernetes_version: None,
            user_data: UserData::None,
            user_data_site: None,
            wrapper: None,
            bootstrap_advice: None,
            after_bootstrap_input: None,
            assumes: Vec::new(),
        }
    }

    /// Whether nothing but the group's own user data can start its nodes.
    pub fn must_bootstrap(&self) -> bool {
        self.kind == GroupKind::SelfManaged || matches!(self.image, Image::Own { .. })
    }
}
