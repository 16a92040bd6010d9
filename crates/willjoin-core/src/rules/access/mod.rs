//! Who may join a cluster, and what a node's role may do.

mod access_entry_without_api;
mod auto_mode_role;
mod cni_policy_wrong_family;
mod node_role_missing_policy;
mod node_role_not_mapped;
mod policy_on_node_entry;
mod role_distrusts_ec2;
mod wrong_role_path;

use super::Rule;

pub const RULES: &[Rule] = &[
    access_entry_without_api::RULE,
    auto_mode_role::RULE,
    cni_policy_wrong_family::RULE,
    node_role_missing_policy::RULE,
    node_role_not_mapped::RULE,
    policy_on_node_entry::RULE,
    role_distrusts_ec2::RULE,
    wrong_role_path::RULE,
];
