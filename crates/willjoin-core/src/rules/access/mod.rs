//! Who may join a cluster, and what a node's role may do.

mod access_entry_without_api;
mod node_role_missing_policy;
mod node_role_not_mapped;

use super::Rule;

pub const RULES: &[Rule] =
    &[access_entry_without_api::RULE, node_role_missing_policy::RULE, node_role_not_mapped::RULE];
