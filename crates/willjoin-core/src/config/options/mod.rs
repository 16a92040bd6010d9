//! What a caller can tell the core beyond the files.
//!
//! An option is one field of [`Options`]. That gives it to Rust, to the npm package and to that
//! package's types. Only a flag and a WIT method are written apart.

mod methods;
mod names;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use willjoin_model::{Files, Interface, KubernetesVersion, Os, Version, limits, path};
use willjoin_terraform::{Settings, Sources, VariableArgument};

use crate::config::Config;
use crate::input::overlay::Contents;
use crate::pasted::{Staged, TextKind};
pub use names::OptionError;
use names::by_name;
pub(crate) use names::{KINDS, SYSTEMS, name_of};

/// What a caller can tell willjoin beyond the files. Paths are relative to the working directory.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Options {
    /// The config for all projects. By default each has the nearest willjoin.toml at or above it.
    pub config: Option<String>,
    /// Read no willjoin.toml.
    pub ignore_config: bool,
    /// A baseline, in place of any that a willjoin.toml names.
    pub baseline: Option<String>,
    /// Report the findings that a baseline holds too.
    pub ignore_baselines: bool,
    /// Values of root variables. They win over the tfvars files.
    #[cfg_attr(feature = "schemas", ts(type = "{ [name: string]: unknown }"))]
    pub(crate) vars: BTreeMap<String, Json>,
    /// tfvars files to load, the weakest first.
    pub(crate) var_files: Vec<String>,
    /// Environment variables, of which `TF_VAR_*`, `TF_DATA_DIR` and `TF_WORKSPACE` are read.
    #[cfg_attr(feature = "schemas", ts(type = "{ [name: string]: string | undefined }"))]
    pub env: BTreeMap<String, String>,
    /// The value of `terraform.workspace`.
    pub workspace: Option<String>,
    /// The Pulumi stack whose config is used. By default each is checked.
    pub stack: Option<String>,
    /// Check only the environments of this name, and the projects that have none.
    pub environment: Option<String>,
    /// In text and annotations, list what is unrelated to nodes too, where by default it is only counted.
    pub list_unchecked: bool,
    /// The folder that `file()` and its kin may read in, in place of the repository.
    pub root: Option<String>,
    /// The path of plan JSON that fills holes in the one Terraform project that is checked.
    pub plan: Option<String>,
    /// Leave `.tofu` files out, as Terraform does. By default they count, as they do for OpenTofu.
    pub ignore_tofu_files: bool,
    /// Folders whose Terraform is an excerpt. What it uses and does not declare is an unknown value.
    pub excerpts: Vec<String>,
    /// What messages call a file, by its path. Locations keep the path.
    #[cfg_attr(feature = "schemas", ts(type = "{ [path: string]: string }"))]
    pub file_names: BTreeMap<String, String>,
    /// The OS that raw user data is for.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(feature = "schemas", ts(type = r#"Exclude<Os, "unknown">"#))]
    pub(crate) os: Option<Os>,
    /// The kind of node group that raw user data is for. With `managed`, EKS picks the image.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(
        feature = "schemas",
        ts(type = r#""managed" | "managed-own-image" | "self-managed""#)
    )]
    pub(crate) kind: Option<UserDataKind>,
    /// The Kubernetes version that raw user data, or a manifest that names none, is for, such as `"1.33"`.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(feature = "schemas", ts(type = "string"))]
    pub(crate) kubernetes_version: Option<KubernetesVersion>,
    /// The files that were pasted or dropped loose. Their content says what they are, whatever their names.
    pub pasted: Vec<String>,
    /// What to take such a file for, by its path, in place of what its content says.
    #[cfg_attr(feature = "schemas", ts(type = "{ [path: string]: TextKind }"))]
    pub read_as: BTreeMap<String, TextKind>,
    /// The release of terraform-aws-modules/eks that a pasted group is for. By default, one that its keys fit.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(feature = "schemas", ts(type = "string"))]
    pub(crate) module_version: Option<Version>,
    /// The release of @pulumi/eks that a pasted program is for.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(feature = "schemas", ts(type = "string"))]
    pub(crate) pulumi_eks_version: Option<Version>,
    /// Whether raw user data is all of a launch template's, or what the EKS module runs before its bootstrap.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(feature = "schemas", ts(type = r#""launch-template" | "module""#))]
    pub(crate) given_to: Recipient,
    /// Whose terms advice is given in. Only `command-line` names flags. Default: `api`.
    #[serde(deserialize_with = "by_name")]
    #[cfg_attr(feature = "schemas", ts(type = r#""command-line" | "api" | "page""#))]
    pub(crate) interface: Interface,

    // Only methods set the rest.
    /// Values and tfvars files in the order that they were given, which decides among them.
    #[serde(skip)]
    variables: Vec<VariableArgument>,
    /// Those of the files that were given to willjoin itself, and not to a command that it guards.
    #[serde(skip)]
    own_var_files: Vec<String>,
    #[serde(skip)]
    variables_are_final: bool,
    #[serde(skip)]
    pub(crate) is_one_project: bool,
    #[serde(skip)]
    pub(crate) ignores_environments: bool,
    #[serde(skip)]
    pub(crate) changed: Option<Vec<String>>,
    /// Whether to work out what only a diff needs, and no fixes.
    #[serde(skip)]
    pub(crate) is_for_diff: bool,
    #[serde(skip)]
    pub(crate) offers_no_fixes: bool,
    /// What the reading of pasted text has to tell the check.
    #[serde(skip)]
    pub(crate) staged: Staged,
}

/// What is given raw user data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Recipient {
    #[default]
    LaunchTemplate,
    Module,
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

impl Options {
    pub(crate) fn terraform(&self) -> Settings {
        let files = self.var_files.iter().cloned().map(VariableArgument::File);
        let values = self.vars.iter().map(|(name, value)| VariableArgument::Value {
            name: name.clone(),
            value: as_argument(value),
        });
        Settings {
            variables: files.chain(values).chain(self.variables.iter().cloned()).collect(),
            environment: self.env.clone(),
            workspace: self.workspace.clone(),
            variables_are_final: self.variables_are_final,
            readable: Vec::new(),
            excerpts: self.excerpts.iter().map(|folder| path::clean(folder)).collect(),
            sources: Sources::default(),
            interface: self.interface,
            is_for_diff: self.is_for_diff,
        }
    }

    /// Whether the caller has said which values a Terraform project gets, so that it is checked once.
    pub(crate) fn select_terraform_values(&self) -> bool {
        let has_workspace = self.env.get("TF_WORKSPACE").is_some_and(|name| !name.is_empty());
        self.is_one_project
            || self.plan.is_some()
            || self.workspace.is_some()
            || has_workspace
            || self.terraform().has_chosen_files()
    }

    pub(crate) fn baseline_of(&self, config: &Config) -> Option<String> {
        if self.ignore_baselines {
            return None;
        }
        self.baseline.clone().or_else(|| config.baseline())
    }

    /// What messages call the file at `path`.
    pub(crate) fn name_of<'a>(&'a self, path: &'a str) -> &'a str {
        self.file_names.get(path).map_or(path, String::as_str)
    }

    /// Reads each pipe that an option names, once, as a call may need its text many times.
    pub(crate) fn drain_streams(&self, files: &dyn Files) -> Contents {
        let var_files = self.var_files.iter().chain(&self.own_var_files);
        let small = var_files.chain(&self.config).chain(&self.baseline);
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
}

/// `-var` reads a list or a map as HCL.
fn as_argument(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        other => willjoin_terraform::json_as_hcl(other),
    }
}
