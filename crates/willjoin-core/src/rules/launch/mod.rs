//! What EKS and EC2 refuse before an instance starts.

mod al2_unavailable;
mod group_template_conflict;
mod user_data_encoding;
mod user_data_too_large;

use super::Rule;

pub const RULES: &[Rule] = &[
    al2_unavailable::RULE,
    group_template_conflict::RULE,
    user_data_encoding::RULE,
    user_data_too_large::RULE,
];
