//! What resources, Outputs, options and config mean, in any language. Names are those of the Node.js SDK.
//!
//! `None` from any of these means "not modelled".

mod attributes;
mod config;
mod outputs;
mod resources;
mod secrets;

pub use resources::package_of;
