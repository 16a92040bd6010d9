//! What a node does with its user data: decoding, MIME parts and the flow of shell scripts.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

pub mod bootstrap;
pub mod cloud_init;
mod document;
pub mod fallible;
mod mime;
pub mod shell;

pub use document::{Boot, Document};
