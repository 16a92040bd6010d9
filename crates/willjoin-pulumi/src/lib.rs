//! The Pulumi front end: programs, resource data, and a model of @pulumi/eks.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

mod components;
mod data;
mod emit;
mod javascript;
mod kinds;
mod machine;
mod outline;
mod parse;
mod program;
mod python;
mod reach;
mod sdk;
mod stack;
mod survey;

pub use data::{is_resource_data, read_resource_data};
pub use kinds::has_inputs_that_matter;
pub use outline::{Outline, calls_of_declarations};
pub use program::{PROJECT_FILES, Settings, declared_resources, read_program, stacks};
