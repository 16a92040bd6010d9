//! What eksctl refuses beside user data. The source is its `v1alpha5/validation.go`.

use willjoin_boot::kubelet::labels::{EFFECTS, is_valid_key, is_valid_value};
use willjoin_boot::tree::Node;
use willjoin_model::{GroupKind, NodeGroup, Os, Taint, Text};

use super::network::is_on;
use super::own_image;
use crate::{Reader, items_at, pairs_at, taints_at};

/// Keys of a group that rule one another out.
const EXCLUSIVE: [(&str, &str); 2] =
    [("instanceTypes", "instanceType"), ("subnets", "availabilityZones")];
/// Some of the keys that a managed group leaves to a launch template of the user's own.
const LEFT_TO_TEMPLATE: [&str; 6] = [
    "instanceType",
    "ami",
    "volumeSize",
    "preBootstrapCommands",
    "overrideBootstrapCommand",
    "maxPodsPerNode",
];

/// A self-managed group also takes them as a map of `key: value:Effect`.
fn taints(entry: &Node) -> Vec<Taint> {
    let of_pair = |(key, rest): (Text, Text)| {
        let (value, effect) = rest.split_once(':').unwrap_or((Text::default(), rest));
        Taint { key, value, effect }
    };
    taints_at(entry, "taints")
        .into_iter()
        .chain(pairs_at(entry, "taints").into_iter().map(of_pair))
        .collect()
}

impl Reader<'_> {
    pub(super) fn refuse_cluster(&mut self, document: &Node) {
        let is_off = |key: &str, default: &str| {
            document.text_at(&format!("vpc.clusterEndpoints.{key}")).map_or(default, Text::shape)
                == "false"
        };
        let site =
            document.get("vpc.clusterEndpoints").and_then(|it| self.site(it, "publicAccess"));
        if let (Some(site), true) = (
            site,
            is_off("publicAccess", "true")
                && is_off("privateAccess", "false")
                && !is_on(document, "privateCluster.enabled"),
        ) {
            let reason = "eksctl refuses the cluster: both of its endpoints are off".to_owned();
            self.report(site, reason, "set `privateAccess: true`");
        }
        let entries =
            ["nodeGroups", "managedNodeGroups"].into_iter().flat_map(|key| items_at(document, key));
        let mut seen = std::collections::HashSet::new();
        for name in entries.filter_map(|entry| entry.text_at("name")) {
            if let (Some(site), true) =
                (name.span(), name.known().is_some_and(|name| !seen.insert(name)))
            {
                let reason =
                    format!("eksctl refuses the config: two groups are called `{}`", name.quote());
                self.report(site, reason, "give each its own name");
            }
        }
    }

    pub(super) fn refuse_group(&mut self, document: &Node, entry: &Node, group: &NodeGroup) {
        let has = |key: &str| entry.get(key).is_some();
        let mut refusals = Vec::new();
        let mut refuse = |key: &str, reason: &str, cure: &'static str| {
            refusals.push((self.site(entry, key), format!("`{key}` {reason}"), cure));
        };
        if own_image(entry).is_some_and(Text::is_filled)
            && !has("amiFamily")
            && !entry.may_hide("amiFamily")
        {
            refuse(
                "ami",
                "needs an `amiFamily` beside it",
                "name the OS of the image, such as `amiFamily: AmazonLinux2023`",
            );
        }
        for (key, other) in EXCLUSIVE.into_iter().filter(|(key, other)| has(key) && has(other)) {
            refuse(key, &format!("cannot be set beside `{other}`"), "keep one of them");
        }
        if group.kind == GroupKind::Managed && has("launchTemplate") {
            for key in LEFT_TO_TEMPLATE.into_iter().filter(|key| has(key)) {
                refuse(key, "cannot be set beside a `launchTemplate`", "set it in the template");
            }
        }
        let is_public = entry.text_at("privateNetworking").is_none_or(|it| it.shape() == "false");
        if is_on(document, "privateCluster.enabled") && is_public {
            refuse(
                "privateNetworking",
                "must be on in a fully private cluster",
                "set `privateNetworking: true`",
            );
        }
        if has("bottlerocket")
            && has("amiFamily")
            && ![Os::Bottlerocket, Os::Unknown].contains(&group.os)
        {
            refuse("bottlerocket", "is only for that `amiFamily`", "remove it");
        }
        if entry.text_at("volumeKmsKeyID").is_some_and(Text::is_filled)
            && entry.text_at("volumeEncrypted").is_none_or(|it| it.shape() == "false")
        {
            refuse("volumeKmsKeyID", "needs `volumeEncrypted`", "set `volumeEncrypted: true`");
        }
        for Taint { key, value, effect } in taints(entry) {
            if effect.known().is_some_and(|effect| !EFFECTS.contains(&effect)) {
                let reason = format!("there is no taint effect `{}`", effect.quote());
                refusals.push((
                    effect.span(),
                    reason,
                    "write `NoSchedule`, `PreferNoSchedule` or `NoExecute`",
                ));
            } else if !is_valid_key(key.shape()) || !is_valid_value(value.shape()) {
                let reason = format!("the taint `{}` is malformed", key.quote());
                refusals.push((
                    key.span(),
                    reason,
                    "use a key and a value that a label could have",
                ));
            }
        }
        for (site, reason, cure) in refusals {
            let site = site.unwrap_or_else(|| group.declared.clone());
            self.report(site, format!("eksctl refuses the group: {reason}"), cure)
                .groups
                .push(group.address.clone());
        }
    }
}
