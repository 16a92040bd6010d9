//! Names that a release does not read: keys in a group's map, and the call's own arguments.

use std::collections::BTreeSet;
use willjoin_model::{Explanation, Fault, FaultKind, Remedy, Span, spelling};

use super::call::Call;
use super::names;
use super::settings::{COLLECTIONS, Settings};
use crate::eks::{Survey, remedies};
use crate::syntax::Site;
use crate::syntax::references::keys_read;
use crate::value::{ModuleId, Value};

const META_ARGUMENTS: [&str; 6] =
    ["source", "version", "count", "for_each", "providers", "depends_on"];

/// Older names and what took their place, in order of preference.
const RENAMES: [(&str, &[&str]); 29] = [
    ("worker_groups", &["self_managed_node_groups"]),
    ("worker_groups_launch_template", &["self_managed_node_groups"]),
    ("workers_group_defaults", &["self_managed_node_group_defaults"]),
    ("node_groups", &["eks_managed_node_groups"]),
    ("node_groups_defaults", &["eks_managed_node_group_defaults"]),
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
    ("cluster_ip_family", &["ip_family"]),
    ("cluster_service_ipv4_cidr", &["service_ipv4_cidr", "cluster_service_cidr"]),
    ("cluster_service_ipv6_cidr", &["service_ipv6_cidr"]),
    ("cluster_addons", &["addons"]),
    ("cluster_endpoint_public_access", &["endpoint_public_access"]),
    ("cluster_endpoint_private_access", &["endpoint_private_access"]),
    ("cluster_enabled_log_types", &["enabled_log_types"]),
    ("cluster_encryption_config", &["encryption_config"]),
];

/// What to do where no key does the same job.
fn way_around(key: &str) -> Option<&'static str> {
    Some(match key {
        "kubelet_extra_args" | "labels" | "taints" => {
            "give kubelet the flags: in `bootstrap_extra_args` as `--kubelet-extra-args '...'` on \
             AL2, or in a NodeConfig part on AL2023"
        }
        "bootstrap_env" => "pass the matching options of bootstrap.sh in `bootstrap_extra_args`",
        "userdata_template_extra_args" => "write the values into the template itself",
        "eks_managed_node_group_defaults" | "self_managed_node_group_defaults" => {
            "`merge` the shared settings into each group"
        }
        _ => return None,
    })
}

pub struct UnreadKey {
    key: String,
    /// The whole `key = value`.
    written: Span,
    fault: Fault,
}

/// Names whose successor takes another kind of value, or other keys, so that renaming is not enough.
const RESHAPED: [&str; 8] = [
    "worker_groups",
    "worker_groups_launch_template",
    "workers_group_defaults",
    "node_groups",
    "node_groups_defaults",
    "userdata_template_file",
    "platform",
    "cluster_encryption_config",
];

/// Gives a key the name that was meant, unless that one is taken.
fn renaming(site: &Site, meant: Option<&str>, is_taken: impl Fn(&str) -> bool) -> Option<Remedy> {
    let meant = meant.filter(|meant| !is_taken(meant))?;
    Some(Remedy::new(format!("rename it to `{meant}`"), [remedies::renamed(site, meant)?]))
}

/// Why `name` is not read in `scope`, and the name that would take the same value. `None` if it is like no name
/// that the module has ever had.
fn explain(call: &Call, scope: &str, name: &str) -> Option<(Explanation, Option<&'static str>)> {
    let mut meant = None;
    let reads = |other: &&str| call.reads(scope, other);
    let newer =
        RENAMES.iter().filter(|(old, _)| *old == name).flat_map(|(_, new)| new.iter().copied());
    let older = RENAMES.iter().filter(|(_, new)| new.contains(&name)).map(|(old, _)| *old);
    let cure = |usual: String| way_around(name).map_or(usual, str::to_owned);
    let history = names::history(scope, name);
    let is_group_key = COLLECTIONS.iter().any(|collection| {
        collection.scope == scope || collection.defaults.iter().any(|(_, s)| *s == scope)
    });
    let homes = || {
        COLLECTIONS
            .iter()
            .filter(|collection| is_group_key && !names::history(collection.scope, name).is_empty())
    };
    let was_a_name = !history.is_empty() || homes().next().is_some() || !is_group_key;

    let (reason, cure) = if let Some(other) = newer.chain(older).find(reads).filter(|_| was_a_name)
    {
        meant = Some(other).filter(|other| !RESHAPED.contains(other) && !RESHAPED.contains(&name));
        (format!("{call} has `{other}` in its place"), format!("use `{other}`"))
    } else if let Some(span) = history.iter().find(|span| *span.start() > call.version) {
        (
            format!("{call} predates it"),
            format!("raise the module's version to {} or later", span.start()),
        )
    } else if let Some(span) = history.last() {
        (
            format!("{call} no longer has it: v{} was the last that did", span.end()),
            cure("remove it".to_owned()),
        )
    } else if let Some(near) = spelling::nearest(name, names::all(call.version, scope)) {
        meant = Some(near);
        (format!("{call} has no such name, but has `{near}`"), format!("write `{near}`"))
    } else if let Some(home) = homes().find(|home| call.reads(home.scope, name)) {
        (
            format!("{call} reads it only in the groups of `{}`", home.name),
            cure("remove it, or set it in such a group".to_owned()),
        )
    } else {
        let home = homes().next()?;
        (
            format!("it belongs to `{}`, which {call} does not have", home.name),
            cure("remove it".to_owned()),
        )
    };
    Some((Explanation::new(reason, cure), meant))
}

/// A null or an empty value loses nothing. Wrappers pass those for every key that they know.
fn says_nothing(value: &Value) -> bool {
    let is_collection = value.items().is_some() || value.entries().is_some();
    value.is_null()
        || value.as_str() == Some("")
        || (is_collection && value.children().next().is_none())
}

impl Survey<'_, '_> {
    pub(super) fn check_arguments(&mut self, id: ModuleId, call: &Call) {
        let is_open_ended =
            call.requested.is_some() && names::releases().next_back() == Some(call.version);
        for argument in
            call.block.body.attributes.iter().filter(|argument| argument.site.key.is_editable())
        {
            let name = argument.name.as_str();
            if META_ARGUMENTS.contains(&name) || call.reads(call.scope(), name) {
                continue;
            }
            let is_declared = self
                .evaluator
                .module(id)
                .source
                .as_ref()
                .is_ok_and(|source| source.variables.contains_key(name));
            let explained = explain(call, call.scope(), name);
            let meant = explained.as_ref().and_then(|(_, meant)| *meant);
            let why = match explained {
                _ if is_declared => continue,
                Some((why, _)) => Explanation::new(
                    format!("`{name}` is an unsupported argument: {}", why.reason),
                    why.cure,
                ),
                // A release that willjoin does not know yet may have added it.
                None if is_open_ended || call.actual > call.version => continue,
                None => Explanation::new(
                    format!("`{name}` is an unsupported argument: {call} has no such input"),
                    "remove it",
                ),
            };
            let mut fault = Fault::new(FaultKind::RejectedInput(why), argument.site.span());
            fault.assumes.extend(call.assumes.clone());
            fault.remedy =
                renaming(&argument.site, meant, |name| call.block.body.attribute(name).is_some());
            self.project.faults.push(fault);
        }
    }

    pub(super) fn note_keys(&mut self, settings: &Settings, assumes: &[String]) {
        for (scope, map) in settings.layers() {
            for (key, value) in
                map.entries().into_iter().flatten().filter(|(_, value)| !says_nothing(value))
            {
                let Some(site) = value.site.as_ref().filter(|_| !map.is_sensitive()) else {
                    continue;
                };
                if settings.call.reads(scope, key) {
                    self.found.modelled.read_keys.push(site.key.clone());
                } else if let Some((why, meant)) = explain(&settings.call, scope, key) {
                    let mut fault =
                        Fault::new(FaultKind::UnreadKey { key: key.clone(), why }, site.span());
                    (fault.groups, fault.assumes) =
                        (vec![settings.address.clone()], assumes.to_vec());
                    fault.remedy = renaming(site, meant, |name| {
                        map.entries().is_some_and(|keys| keys.contains_key(name))
                    });
                    self.found.modelled.unread_keys.push(UnreadKey {
                        key: key.clone(),
                        written: site.key.to(&site.value),
                        fault,
                    });
                }
            }
        }
    }

    /// Reports the keys that neither the module nor the user's own code reads.
    pub(in crate::eks) fn report_unread_keys(&mut self) {
        let modelled = &mut self.found.modelled;
        if modelled.unread_keys.is_empty() {
            return;
        }
        let reads: Vec<_> = self
            .found
            .sources
            .iter()
            .flat_map(|source| source.expressions())
            .flat_map(keys_read)
            .collect();
        let read_starts: BTreeSet<Span> =
            modelled.read_keys.iter().map(|key| key.narrow(0..0)).collect();
        for UnreadKey { key, written, fault } in modelled.unread_keys.drain(..) {
            // `key = each.value.key` only passes the setting on.
            let is_read_by_user =
                reads.iter().any(|(read, place)| *read == key && !place.overlaps(&written));
            if !is_read_by_user && !read_starts.contains(&written.narrow(0..0)) {
                self.project.faults.push(fault);
            }
        }
    }
}
