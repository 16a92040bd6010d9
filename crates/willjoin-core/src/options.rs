//! What a caller can tell the core beyond the files.

use willjoin_terraform::{Settings, VariableArgument};

/// Settings for [`check`](crate::check) and [`render`](crate::render). Paths are relative to the working directory.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) terraform: Settings,
    pub(crate) root: Option<String>,
    pub(crate) ignore_tofu_files: bool,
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

    /// Leaves `.tofu` files out, as Terraform does. By default they count, as they do for OpenTofu.
    pub fn ignore_tofu_files(&mut self, ignore: bool) -> &mut Self {
        self.ignore_tofu_files = ignore;
        self
    }
}
