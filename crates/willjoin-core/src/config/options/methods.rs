//! What a caller can tell the core beyond the files.

use std::fmt;

use willjoin_model::{Files, Interface, KubernetesVersion, Os, limits};
use willjoin_terraform::{Settings, VariableArgument};

use crate::config::Config;
use crate::input::overlay::Contents;

/// Settings for [`check`](crate::check) and [`render`](crate::render). Paths are relative to the working directory.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) terraform: Settings,
    /// The tfvars files that were given to willjoin itself, and not to a command that it guards.
    own_var_files: Vec<String>,
    pub(crate) root: Option<String>,
    pub(crate) ignore_tofu_files: bool,
    pub(crate) plan: Option<String>,
    pub(crate) stack: Option<String>,
    pub(crate) config: Option<String>,
    pub(crate) ignores_config: bool,
    baseline: Option<String>,
    ignores_baselines: bool,
    pub(crate) is_one_project: bool,
    pub(crate) changed: Option<Vec<String>>,
    pub(crate) os: Option<Os>,
    pub(crate) kind: Option<UserDataKind>,
    pub(crate) kubernetes_version: Option<KubernetesVersion>,
}

/// The kind of node group that raw user data is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UserDataKind {
    /// A managed group whose image EKS picks, and into whose user data EKS merges its own.
    Managed,
    /// A managed group whose launch template names an image.
    ManagedOwnImage,
    /// An autoscaling group.
    SelfManaged,
}

/// A value that an option does not take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionError(String);

impl fmt::Display for OptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for OptionError {}

fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, OptionError> {
    let chosen = choices.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
    chosen.ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(known, _)| *known).collect();
        OptionError(format!("`{name}` is not {what}; use one of {}", names.join(", ")))
    })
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
        let path = path.into();
        self.own_var_files.push(path.clone());
        self.var_file_of_terraform(path)
    }

    /// As [`var_file`](Self::var_file), for one that Terraform is about to read. If it is a pipe, it is left unread.
    #[doc(hidden)]
    pub fn var_file_of_terraform(&mut self, path: impl Into<String>) -> &mut Self {
        self.terraform.variables.push(VariableArgument::File(path.into()));
        self
    }

    /// Reads each pipe that an option names, once, as a call may need its text many times.
    pub(crate) fn drain_streams(&self, files: &dyn Files) -> Contents {
        let small = self.own_var_files.iter().chain(&self.config).chain(&self.baseline);
        // A plan on standard input is read only once, and is too large to keep twice.
        let plan = self.plan.iter().filter(|path| *path != "-");
        let named =
            small.map(|it| (it, limits::FILE_BYTES)).chain(plan.map(|it| (it, limits::PLAN_BYTES)));
        let mut contents = Contents::new();
        for (path, limit) in named.filter(|(path, _)| files.kind(path).is_none()) {
            let real = files.real_path(path);
            if !contents.contains_key(&real)
                && let Ok(bytes) = files.read_stream(path, limit)
            {
                contents.insert(real, bytes);
            }
        }
        contents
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

    /// Names the Pulumi stack whose config is used. Without it, a value is known if all stacks agree on it.
    pub fn stack(&mut self, name: impl Into<String>) -> &mut Self {
        self.stack = Some(name.into());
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

    /// Names the willjoin.toml for all projects. By default each has the nearest one at or above its folder.
    pub fn config(&mut self, path: impl Into<String>) -> &mut Self {
        self.config = Some(path.into());
        self
    }

    /// Reads no willjoin.toml.
    pub fn ignore_config(&mut self, ignore: bool) -> &mut Self {
        self.ignores_config = ignore;
        self
    }

    /// Names a baseline, in place of any that a willjoin.toml names.
    pub fn baseline(&mut self, path: impl Into<String>) -> &mut Self {
        self.baseline = Some(path.into());
        self
    }

    /// Reports the findings that a baseline holds too.
    pub fn ignore_baselines(&mut self, ignore: bool) -> &mut Self {
        self.ignores_baselines = ignore;
        self
    }

    pub(crate) fn baseline_of(&self, config: &Config) -> Option<String> {
        self.baseline.clone().or_else(|| config.baseline()).filter(|_| !self.ignores_baselines)
    }

    /// Takes each folder for one project, and searches no folder below it. It is an error if it is none.
    pub fn one_project(&mut self, is_one: bool) -> &mut Self {
        self.is_one_project = is_one;
        self
    }

    /// Says that Terraform gets no variables but those given here, so that a default is certain.
    #[doc(hidden)]
    pub fn variables_are_final(&mut self, are_final: bool) -> &mut Self {
        self.terraform.variables_are_final = are_final;
        self
    }

    /// Leaves out of a check the projects that read none of these files.
    pub fn only_readers_of(
        &mut self,
        paths: impl IntoIterator<Item = impl Into<String>>,
    ) -> &mut Self {
        self.changed = Some(paths.into_iter().map(Into::into).collect());
        self
    }

    /// Says which OS raw user data is for: `al2`, `al2023`, `bottlerocket` or `windows`.
    pub fn os(&mut self, name: &str) -> Result<&mut Self, OptionError> {
        let choices = [
            ("al2", Os::Al2),
            ("al2023", Os::Al2023),
            ("bottlerocket", Os::Bottlerocket),
            ("windows", Os::Windows),
        ];
        self.os = Some(choose("an OS", name, &choices)?);
        Ok(self)
    }

    /// Says which kind of node group raw user data is for: `managed`, `managed-own-image` or `self-managed`.
    pub fn kind(&mut self, name: &str) -> Result<&mut Self, OptionError> {
        let choices = [
            ("managed", UserDataKind::Managed),
            ("managed-own-image", UserDataKind::ManagedOwnImage),
            ("self-managed", UserDataKind::SelfManaged),
        ];
        self.kind = Some(choose("a kind of node group", name, &choices)?);
        Ok(self)
    }

    /// Says which Kubernetes version raw user data is for, such as `1.33`.
    pub fn kubernetes_version(&mut self, version: &str) -> Result<&mut Self, OptionError> {
        let refusal =
            || OptionError(format!("`{version}` is not a Kubernetes version such as 1.33"));
        self.kubernetes_version = Some(KubernetesVersion::parse(version).ok_or_else(refusal)?);
        Ok(self)
    }

    /// Says whose terms advice is given in: `command-line`, `api` or `page`. Only the first names flags.
    pub fn interface(&mut self, name: &str) -> Result<&mut Self, OptionError> {
        let choices = [
            ("command-line", Interface::CommandLine),
            ("api", Interface::Api),
            ("page", Interface::Page),
        ];
        self.terraform.interface = choose("an interface", name, &choices)?;
        Ok(self)
    }

    /// Leaves `.tofu` files out, as Terraform does. By default they count, as they do for OpenTofu.
    pub fn ignore_tofu_files(&mut self, ignore: bool) -> &mut Self {
        self.ignore_tofu_files = ignore;
        self
    }
}
