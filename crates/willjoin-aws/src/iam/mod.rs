//! Roles, and what they may do.

pub mod document;
pub mod principal;
pub mod role;
