//! Finds the projects under some paths, and has the right front end read each.

pub mod changes;
pub mod content;
mod dependents;
pub mod discovery;
pub mod environments;
mod karpenter;
mod kinds;
pub mod overlay;
pub mod parallel;
pub mod raw;
pub mod reading;
pub mod recording;
pub mod remembering;
pub mod repository;
mod roots;
mod settings;
mod unread;
pub mod workspace;

pub use kinds::Input;
