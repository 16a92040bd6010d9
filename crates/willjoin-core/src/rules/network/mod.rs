//! The paths from a node to AWS and its cluster, and back.

mod acl_blocks_node;
mod blockage;
mod cluster_endpoint_closed;
mod no_public_address;
mod no_route_out;
mod security_group_blocks_node;
mod unfit_for_ipv6;
mod vpc_dns_off;

use super::Rule;

pub const RULES: &[Rule] = &[
    acl_blocks_node::RULE,
    cluster_endpoint_closed::RULE,
    no_public_address::RULE,
    no_route_out::RULE,
    security_group_blocks_node::RULE,
    unfit_for_ipv6::RULE,
    vpc_dns_off::RULE,
];
