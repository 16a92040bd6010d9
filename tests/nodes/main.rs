//! What the library says of each node group, apart from findings.

#![cfg(test)]

mod boot;
mod node_groups;
mod stages;
mod wording;
