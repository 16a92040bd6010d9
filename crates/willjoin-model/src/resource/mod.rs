//! Resources.

mod types;

pub use types::ResourceType;
