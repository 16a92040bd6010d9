//! What EKS and EC2 refuse before an instance starts.

mod al2_unavailable;
mod bad_cluster_subnets;
mod bad_group_size;
mod bad_service_range;
mod group_template_conflict;
mod image_lacks_driver;
mod key_denies_autoscaling;
mod metadata_endpoint_off;
mod no_instance_profile;
mod refused_group_value;
mod root_volume_too_small;
mod user_data_encoding;
mod user_data_too_large;
mod version_skew;
mod wrong_architecture;
mod wrong_vpc;

use super::Rule;

pub const RULES: &[Rule] = &[
    al2_unavailable::RULE,
    bad_cluster_subnets::RULE,
    bad_group_size::RULE,
    bad_service_range::RULE,
    group_template_conflict::RULE,
    image_lacks_driver::RULE,
    key_denies_autoscaling::RULE,
    metadata_endpoint_off::RULE,
    no_instance_profile::RULE,
    refused_group_value::RULE,
    root_volume_too_small::RULE,
    user_data_encoding::RULE,
    user_data_too_large::RULE,
    version_skew::RULE,
    wrong_architecture::RULE,
    wrong_vpc::RULE,
];
