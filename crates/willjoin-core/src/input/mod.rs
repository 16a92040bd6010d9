//! Finds the projects under some paths, and has the right front end read each.

pub mod changes;
pub mod content;
pub mod discovery;
mod karpenter;
pub mod overlay;
pub mod parallel;
pub mod raw;
pub mod reading;
pub mod recording;
pub mod repository;
pub mod workspace;
