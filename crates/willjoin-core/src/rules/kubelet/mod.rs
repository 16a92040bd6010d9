//! What kubelet is started with.

pub mod bad_kubelet_flag;
mod bad_node_label;
mod bad_taint;
mod karpenter_missing_taint;
mod wrong_cluster_dns;

use super::Rule;

pub const RULES: &[Rule] = &[
    bad_kubelet_flag::RULE,
    bad_node_label::RULE,
    bad_taint::RULE,
    karpenter_missing_taint::RULE,
    wrong_cluster_dns::RULE,
];
