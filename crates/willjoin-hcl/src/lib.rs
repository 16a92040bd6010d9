//! The language of Terraform and OpenTofu: syntax, values, functions and a lazy evaluator. It knows no AWS.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

pub mod config;
pub mod error;
pub mod eval;
pub mod functions;
mod root;
pub mod syntax;
pub mod value;

pub use config::{Cache, Loader};
pub use root::{RootModule, Settings};

#[cfg(test)]
mod tests;
