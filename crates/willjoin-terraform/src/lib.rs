//! The Terraform and OpenTofu front end: from a folder of source, or a plan, to resources and faults.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

mod editing;
mod modules;
mod plan;
mod root;
mod survey;
pub mod terragrunt;
mod workspaces;

pub use editing::{Layout, Readers, extents};
pub use modules::eks::fragment;
pub use plan::Plan;
pub use root::Root;
pub use willjoin_hcl::config::variables::{
    VariableArgument, is_loaded_by_itself, is_variables_file, variables_in,
};
pub use willjoin_hcl::config::{Cache, Loader, Module, Sources, is_configuration_file};
pub use willjoin_hcl::syntax::{Mark, leading_marks};
pub use willjoin_hcl::{RootModule, Settings};
pub use workspaces::{Workspaces, workspaces};

/// JSON is HCL once its template marks are escaped.
pub fn json_as_hcl(value: &serde_json::Value) -> String {
    value.to_string().replace("${", "$${").replace("%{", "%%{")
}
