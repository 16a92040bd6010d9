//! What the library says of each node group, apart from findings.

#![cfg(test)]

mod boot;
mod karpenter;
mod launch;
mod node_groups;
mod stages;
mod wording;
