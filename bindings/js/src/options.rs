//! Options as JavaScript gives them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use willjoin_core::OptionError;

/// What a caller can tell willjoin beyond the files.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub struct Options {
    /// For files in memory: the folders or files to check. Default: `["."]`.
    pub(crate) paths: Option<Vec<String>>,
    /// For files in memory: whether an absent file is absent from the project. Default: false.
    pub(crate) complete: Option<bool>,
    /// The config for all projects. By default each has the nearest willjoin.toml at or above it.
    config: Option<String>,
    /// Read no willjoin.toml.
    ignore_config: Option<bool>,
    /// A baseline, in place of any that a willjoin.toml names.
    baseline: Option<String>,
    /// Values of root variables. They win over `varFiles`.
    #[cfg_attr(feature = "typescript", ts(optional, type = "{ [name: string]: unknown }"))]
    vars: Option<BTreeMap<String, Value>>,
    /// tfvars files to load, the weakest first.
    var_files: Option<Vec<String>>,
    /// Environment variables, of which `TF_VAR_*`, `TF_DATA_DIR` and `TF_WORKSPACE` are read.
    #[cfg_attr(
        feature = "typescript",
        ts(optional, type = "{ [name: string]: string | undefined }")
    )]
    env: Option<BTreeMap<String, String>>,
    /// The value of `terraform.workspace`.
    workspace: Option<String>,
    /// The Pulumi stack whose config is used. Without it, a value is known if all stacks agree on it.
    stack: Option<String>,
    /// The folder that `file()` and its kin may read in.
    root: Option<String>,
    /// The path of plan JSON that fills holes in the source.
    plan: Option<String>,
    /// Leave `.tofu` files out, as Terraform does.
    ignore_tofu_files: Option<bool>,
    /// The OS that raw user data is for.
    #[cfg_attr(feature = "typescript", ts(optional, type = r#"Exclude<Os, "unknown">"#))]
    os: Option<String>,
    /// The kind of node group that raw user data is for. With `managed`, EKS picks the image.
    #[cfg_attr(
        feature = "typescript",
        ts(optional, type = r#""managed" | "managed-own-image" | "self-managed""#)
    )]
    kind: Option<String>,
    /// The Kubernetes version that raw user data is for, such as `"1.33"`.
    kubernetes_version: Option<String>,
}

impl Options {
    pub(crate) fn parse(json: &str) -> Result<Self, String> {
        let value: Value =
            serde_json::from_str(json).map_err(|error| format!("options: {error}"))?;
        serde_path_to_error::deserialize(value).map_err(|error| format!("options: {error}"))
    }

    pub(crate) fn for_core(&self) -> Result<willjoin_core::Options, String> {
        let mut options = willjoin_core::Options::default();
        for (name, value) in self.env.iter().flatten() {
            options.env(name, value);
        }
        for path in self.var_files.iter().flatten() {
            options.var_file(path);
        }
        for (name, value) in self.vars.iter().flatten() {
            // `-var` reads a list or a map as HCL, which JSON is once its template marks are escaped.
            let as_hcl = || value.to_string().replace("${", "$${").replace("%{", "%%{");
            options.var(name, value.as_str().map_or_else(as_hcl, str::to_owned));
        }
        if let Some(workspace) = &self.workspace {
            options.workspace(workspace);
        }
        if let Some(stack) = &self.stack {
            options.stack(stack);
        }
        if let Some(root) = &self.root {
            options.root(root);
        }
        if let Some(plan) = &self.plan {
            options.plan(plan);
        }
        let refusal = |error: OptionError| format!("options: {error}");
        if let Some(os) = &self.os {
            options.os(os).map_err(refusal)?;
        }
        if let Some(kind) = &self.kind {
            options.kind(kind).map_err(refusal)?;
        }
        if let Some(version) = &self.kubernetes_version {
            options.kubernetes_version(version).map_err(refusal)?;
        }
        if let Some(config) = &self.config {
            options.config(config);
        }
        if let Some(baseline) = &self.baseline {
            options.baseline(baseline);
        }
        options.ignore_config(self.ignore_config.unwrap_or(false));
        options.ignore_tofu_files(self.ignore_tofu_files.unwrap_or(false));
        Ok(options)
    }
}
