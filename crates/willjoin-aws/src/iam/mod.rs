//! Roles, and what they may do.

pub mod principal;
pub mod role;
