//! Whether user data reaches a node, in the format that its image reads.

mod bad_shebang;
mod bottlerocket_invalid;
mod broken_mime;
mod ca_not_base64;
mod dropped_user_data;
mod merged_not_mime;
mod mime_in_script;
mod missing_cluster_details;
mod missing_file;
mod mixed_line_endings;
mod no_bootstrap;
mod nodeconfig_ignored_key;
mod nodeconfig_invalid;
mod nodeconfig_wrong_part;
mod part_overwritten;
mod path_as_contents;
mod windows_bad_tags;
mod wrong_cluster_name;
mod wrong_os_format;

use super::Rule;

pub const RULES: &[Rule] = &[
    bad_shebang::RULE,
    bottlerocket_invalid::RULE,
    broken_mime::RULE,
    ca_not_base64::RULE,
    dropped_user_data::RULE,
    merged_not_mime::RULE,
    mime_in_script::RULE,
    missing_cluster_details::RULE,
    missing_file::RULE,
    mixed_line_endings::RULE,
    no_bootstrap::RULE,
    nodeconfig_ignored_key::RULE,
    nodeconfig_invalid::RULE,
    nodeconfig_wrong_part::RULE,
    part_overwritten::RULE,
    path_as_contents::RULE,
    windows_bad_tags::RULE,
    wrong_cluster_name::RULE,
    wrong_os_format::RULE,
];
