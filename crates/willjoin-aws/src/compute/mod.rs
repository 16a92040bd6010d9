//! What EC2 launches a node from.

pub mod autoscaling;
pub mod image;
pub mod launch;
