//! What a caller can tell the core beyond the files.

use willjoin_model::{KubernetesVersion, Os};
use willjoin_terraform::{Settings, VariableArgument};

/// Settings for [`check`](crate::check) and [`render`](crate::render). Paths are relative to the working directory.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) terraform: Settings,
    pub(crate) root: Option<String>,
    pub(crate) ignore_tofu_files: bool,
    pub(crate) plan: Option<String>,
    pub(crate) os: Option<Os>,
    pub(crate) kind: Option<UserDataKind>,
    pub(crate) kubernetes_version: Option<KubernetesVersion>,
}

/// The kind of node group that raw user data is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UserDataKind {
    /// A managed group whose image EKS picks, and into whose user data EKS merges its own.
    Managed,
    /// A managed group whose launch template names an image.
    ManagedOwnImage,
    /// An autoscaling group.
    SelfManaged,
}

impl Options {
    /// Gives a root variable a value, as `-var` does. Later values and files win over earlier ones.
    pub fn var(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.terraform
            .variables
            .push(VariableArgument::Value { name: name.into(), value: value.into() });
        self
    }

    /// Loads a tfvars file, as `-var-file` does.
    pub fn var_file(&mut self, path: impl Into<String>) -> &mut Self {
        self.terraform.variables.push(VariableArgument::File(path.into()));
        self
    }

    /// Passes on an environment variable. `TF_VAR_*`, `TF_DATA_DIR` and `TF_WORKSPACE` are read.
    pub fn env(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.terraform.environment.insert(name.into(), value.into());
        self
    }

    /// Sets `terraform.workspace`.
    pub fn workspace(&mut self, name: impl Into<String>) -> &mut Self {
        self.terraform.workspace = Some(name.into());
        self
    }

    /// Names the folder that `file()` and its kin may read in, in place of the repository.
    pub fn root(&mut self, folder: impl Into<String>) -> &mut Self {
        self.root = Some(folder.into());
        self
    }

    /// Names a plan, in JSON, whose values fill the holes in the one Terraform project that is checked.
    pub fn plan(&mut self, path: impl Into<String>) -> &mut Self {
        self.plan = Some(path.into());
        self
    }

    /// Says which OS raw user data is for.
    pub fn os(&mut self, os: Os) -> &mut Self {
        self.os = Some(os);
        self
    }

    /// Says which kind of node group raw user data is for.
    pub fn kind(&mut self, kind: UserDataKind) -> &mut Self {
        self.kind = Some(kind);
        self
    }

    /// Says which Kubernetes version raw user data is for: 33 for 1.33.
    pub fn kubernetes_minor_version(&mut self, minor: u32) -> &mut Self {
        self.kubernetes_version = Some(KubernetesVersion(minor));
        self
    }

    /// Leaves `.tofu` files out, as Terraform does. By default they count, as they do for OpenTofu.
    pub fn ignore_tofu_files(&mut self, ignore: bool) -> &mut Self {
        self.ignore_tofu_files = ignore;
        self
    }
}
