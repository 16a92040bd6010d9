//! What EC2 launches a node from.

pub mod autoscaling;
pub mod image;
pub mod instances;
pub mod launch;
pub mod placement;
