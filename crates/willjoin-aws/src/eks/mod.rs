//! Clusters, and what belongs to one.

pub mod access;
pub mod addon;
pub mod auto_mode;
pub mod cluster;
pub mod cni;
mod fields;
pub mod group;
pub mod installer;
pub mod karpenter;

pub use fields::sent;
