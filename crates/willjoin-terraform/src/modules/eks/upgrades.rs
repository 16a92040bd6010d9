//! What took the place of each name that a release dropped, and how to get there without harm to a live cluster.
//!
//! The source of all this is the module's `docs/UPGRADE-*.md`.

use super::call::Call;
use super::names;

/// Older names and what took their place, in order of preference.
const RENAMES: [(&str, &[&str]); 25] = [
    ("worker_groups", &["self_managed_node_groups"]),
    ("worker_groups_launch_template", &["self_managed_node_groups"]),
    ("workers_group_defaults", &["self_managed_node_group_defaults"]),
    ("node_groups", &["eks_managed_node_groups"]),
    ("node_groups_defaults", &["eks_managed_node_group_defaults"]),
    ("create_eks", &["create"]),
    ("cluster_iam_role_name", &["iam_role_name"]),
    ("permissions_boundary", &["iam_role_permissions_boundary"]),
    ("subnets", &["subnet_ids"]),
    ("pre_userdata", &["pre_bootstrap_user_data"]),
    ("additional_userdata", &["post_bootstrap_user_data"]),
    ("userdata_template_file", &["user_data_template_path"]),
    ("k8s_labels", &["labels"]),
    ("additional_tags", &["tags"]),
    ("desired_capacity", &["desired_size"]),
    ("min_capacity", &["min_size"]),
    ("max_capacity", &["max_size"]),
    ("asg_desired_capacity", &["desired_size", "desired_capacity"]),
    ("asg_min_size", &["min_size", "min_capacity"]),
    ("asg_max_size", &["max_size", "max_capacity"]),
    ("additional_security_group_ids", &["vpc_security_group_ids"]),
    ("platform", &["ami_type"]),
    ("cluster_name", &["name"]),
    ("cluster_version", &["kubernetes_version"]),
    ("cluster_service_ipv4_cidr", &["service_ipv4_cidr", "cluster_service_cidr"]),
];

/// Names whose successor takes another kind of value, or other keys, so that renaming is not enough.
const RESHAPED: [&str; 10] = [
    "worker_groups",
    "worker_groups_launch_template",
    "workers_group_defaults",
    "node_groups",
    "node_groups_defaults",
    "userdata_template_file",
    "platform",
    "cluster_iam_role_name",
    "cluster_compute_config",
    "cluster_encryption_config",
];

/// The name that `call` reads in place of `name`, be that older or newer.
pub fn counterpart(call: &Call, scope: &str, name: &str) -> Option<&'static str> {
    let newer =
        RENAMES.iter().filter(|(old, _)| *old == name).flat_map(|(_, new)| new.iter().copied());
    let older = RENAMES.iter().filter(|(_, new)| new.contains(&name)).map(|(old, _)| *old);
    if let Some(listed) = newer.chain(older).find(|other| call.reads(scope, other)) {
        return Some(listed);
    }
    // v21 took `cluster_` out of the names of the root module's inputs.
    let is_shortened = |old: &str, new: &str| {
        let ends_with_20 = names::history(scope, old).last().is_some_and(|span| span.end().0 == 20);
        ends_with_20 && old.contains("cluster_") && old.replacen("cluster_", "", 1) == new
    };
    let is_pair = |other: &&str| is_shortened(name, other) || is_shortened(other, name);
    if scope == "root" { names::all(call.version, scope).find(is_pair) } else { None }
}

/// Whether one of two names takes the other's value as it is.
pub fn takes_same_value(name: &str, other: &str) -> bool {
    !RESHAPED.contains(&name) && !RESHAPED.contains(&other)
}

/// What to write for `name`, whose counterpart is `other`.
pub fn cure_by_renaming(name: &str, other: &str) -> String {
    let caution = match name {
        "worker_groups" | "worker_groups_launch_template" | "node_groups" => {
            "; on a live cluster this destroys the old groups, so first follow the module's \
             UPGRADE-18.0.md, and take them out of the state until new ones carry the load"
        }
        "cluster_iam_role_name" => {
            "; on a live cluster keep the role's name as the module's UPGRADE-18.0.md says, or the \
             cluster is replaced"
        }
        _ => "",
    };
    format!("use `{other}`{caution}")
}

/// What to do about a name that has no counterpart, where there is more to say than to remove it.
pub fn way_around(call: &Call, name: &str) -> Option<&'static str> {
    let is_for_aws_auth =
        name.contains("aws_auth") || matches!(name, "map_roles" | "map_users" | "map_accounts");
    Some(match name {
        _ if is_for_aws_auth && call.since(20, 0, 0) => AWS_AUTH_FROM_20,
        _ if is_for_aws_auth && call.since(18, 0, 0) => AWS_AUTH_FROM_18,
        "kubelet_extra_args" | "labels" | "taints" => {
            "give kubelet the flags: in `bootstrap_extra_args` as `--kubelet-extra-args '...'` on \
             AL2, or in a NodeConfig part on AL2023"
        }
        "bootstrap_env" => "pass the matching options of bootstrap.sh in `bootstrap_extra_args`",
        "userdata_template_extra_args" => "write the values into the template itself",
        "eks_managed_node_group_defaults" | "self_managed_node_group_defaults" => {
            "`merge` the shared settings into each group"
        }
        "fargate_profile_defaults" => "`merge` the shared settings into each profile",
        _ => return None,
    })
}

const AWS_AUTH_FROM_20: &str = "on a live cluster, just deleting it unmaps nodes and users. Follow \
    the module's UPGRADE-20.0.md: (1) with the interim module that it names, which still manages \
    aws-auth, apply `authentication_mode = \"API_AND_CONFIG_MAP\"`, which cannot be undone; (2) see \
    that each role that aws-auth maps has an access entry, or is to stay in aws-auth; (3) if any \
    stays, `terraform state rm` the module's `kubernetes_config_map_v1_data.aws_auth[0]` and \
    `kubernetes_config_map.aws_auth[0]`, and list all that stay in v20's `aws-auth` submodule; (4) \
    only then drop this input";

const AWS_AUTH_FROM_18: &str = "on a live cluster, just deleting it unmaps nodes and users. First \
    `terraform state rm` the module's `kubernetes_config_map.aws_auth[0]`; then, from v18.20.0, set \
    `manage_aws_auth_configmap = true` and list all that aws-auth holds in `aws_auth_roles`, \
    `aws_auth_users` and `aws_auth_accounts`";
