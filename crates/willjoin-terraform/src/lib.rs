//! The Terraform and OpenTofu front end: from a folder of source, or a plan, to node groups and typed facts.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

mod config;
mod editing;
mod eks;
mod error;
mod eval;
mod functions;
mod plan;
mod root;
mod syntax;
mod value;

pub use config::variables::{VariableArgument, is_variables_file};
pub use config::{Cache, Loader, is_configuration_file};
pub use editing::{Layout, Readers, extents};
pub use plan::Plan;
pub use root::{RootModule, Settings};

#[cfg(test)]
mod tests;
