//! What must be created before what.

mod association_not_after_entry;
mod aws_auth_after_group;
mod cluster_out_of_reach;
mod cluster_read_too_early;
mod cni_after_nodes;
mod coredns_before_nodes;
mod dependency_cycle;
mod group_not_after_cluster;
mod group_not_after_policies;
mod route_after_nodes;

use super::Rule;

pub const RULES: &[Rule] = &[
    association_not_after_entry::RULE,
    aws_auth_after_group::RULE,
    cluster_out_of_reach::RULE,
    cluster_read_too_early::RULE,
    cni_after_nodes::RULE,
    coredns_before_nodes::RULE,
    dependency_cycle::RULE,
    group_not_after_cluster::RULE,
    group_not_after_policies::RULE,
    route_after_nodes::RULE,
];
