//! Clusters, and what belongs to one.

pub mod access;
pub mod addon;
pub mod cluster;
pub mod cni;
mod fields;
pub mod group;
mod installer;

pub use fields::sent;
