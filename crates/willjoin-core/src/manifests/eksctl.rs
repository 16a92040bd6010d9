//! eksctl's ClusterConfig.

use willjoin_boot::node_config::{self, MEDIA_TYPE};
use willjoin_boot::tree::Node;
use willjoin_model::{GroupKind, Image, KubernetesVersion, NodeGroup, Os, Text, UserData, text};

use super::{
    Reader, SCRIPT_TYPE, al2_bootstrap, cluster_node_config, given, multipart, windows_script,
};

const OVERRIDE: &str = "overrideBootstrapCommand";
const COMMANDS: &str = "preBootstrapCommands";

fn family_os(family: &str) -> Os {
    match family.to_lowercase().as_str() {
        "amazonlinux2023" => Os::Al2023,
        "amazonlinux2" => Os::Al2,
        other if other.starts_with("bottlerocket") => Os::Bottlerocket,
        other if other.starts_with("windows") => Os::Windows,
        _ => Os::Unknown,
    }
}

impl Reader<'_> {
    pub(super) fn cluster_config(&mut self, document: &Node) {
        for (collection, kind) in
            [("managedNodeGroups", GroupKind::Managed), ("nodeGroups", GroupKind::SelfManaged)]
        {
            for entry in document.get(collection).map_or(&[][..], Node::items) {
                let name = entry.text_at("name").map_or_else(|| "unnamed".to_owned(), Text::quote);
                let declared =
                    self.site(entry, "name").unwrap_or_else(|| self.manifest.span.clone());
                let mut group =
                    NodeGroup::new(format!("{collection}/{name}"), name, kind, declared);
                group.kubernetes_version = document
                    .text_at("metadata.version")
                    .and_then(|version| KubernetesVersion::parse(version.shape()));
                group.cluster.name = document.text_at("metadata.name").cloned();
                self.describe(&mut group, entry);
                self.compose(&mut group, entry);
                self.project.groups.push(group);
            }
        }
    }

    fn describe(&self, group: &mut NodeGroup, entry: &Node) {
        let image = entry.text_at("ami").filter(|ami| !ami.shape().starts_with("auto"));
        let family = entry.text_at("amiFamily");
        group.os = family.map_or(Os::Al2023, |family| family_os(family.shape()));
        group.os_site = self.site(entry, "amiFamily");
        group.assumes.extend(
            family.is_none().then(|| "eksctl is recent enough to default to AL2023".to_owned()),
        );
        group.image_name = image.or(family).cloned();
        group.image = match (image, group.kind) {
            (None, GroupKind::Managed) => Image::Eks,
            _ => Image::Own { site: self.site(entry, "ami"), stock: image.is_none() },
        };
        let labels = entry.get("labels").map_or(&[][..], Node::entries);
        group.labels = labels
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), value.text()?.clone())))
            .collect();
        group.user_data_site = self.site(entry, OVERRIDE).or_else(|| self.site(entry, COMMANDS));
    }

    fn compose(&mut self, group: &mut NodeGroup, entry: &Node) {
        let commands: Vec<&Text> = entry
            .get(COMMANDS)
            .map_or(&[][..], Node::items)
            .iter()
            .filter_map(Node::text)
            .collect();
        let (custom, is_managed) = (entry.text_at(OVERRIDE), group.kind == GroupKind::Managed);
        let has_image = matches!(group.image, Image::Own { stock: false, .. });
        let refusal = match (group.os, custom) {
            _ if entry.get("launchTemplate").is_some() => {
                (group.image, group.user_data) = (
                    Image::Unknown,
                    UserData::Unknown("its launch template is made elsewhere".to_owned()),
                );
                return;
            }
            (Os::Bottlerocket, None) if !commands.is_empty() => {
                Some((COMMANDS, "is not supported on Bottlerocket", "use `bottlerocket.settings`"))
            }
            (Os::Bottlerocket, Some(_)) => {
                Some((OVERRIDE, "is not supported on Bottlerocket", "use `bottlerocket.settings`"))
            }
            (Os::Windows, Some(_)) if is_managed => Some((
                OVERRIDE,
                "is not supported on managed Windows groups",
                "use `preBootstrapCommands`",
            )),
            (Os::Al2023, Some(text))
                if !node_config::looks_like_one(text)
                    && text.known().is_some_and(|text| !text.contains("spec:"))
                    || text.shape().starts_with("#!") =>
            {
                Some((
                    OVERRIDE,
                    "must be a NodeConfig on AL2023, which has nodeadm in place of bootstrap.sh",
                    "write a NodeConfig there, and move commands to `preBootstrapCommands`",
                ))
            }
            (Os::Al2, None) if has_image => Some((
                "ami",
                "needs `overrideBootstrapCommand` on AL2",
                "add an `overrideBootstrapCommand` that calls /etc/eks/bootstrap.sh",
            )),
            (Os::Al2, Some(_)) if is_managed && !has_image => Some((
                OVERRIDE,
                "can only be set on a managed group with its own `ami`",
                "set `ami`, or use `preBootstrapCommands`",
            )),
            _ => None,
        };
        if let Some((key, reason, cure)) = refusal {
            return self.refuse(
                group,
                self.site(entry, key),
                format!("eksctl refuses the group: `{key}` {reason}"),
                cure,
            );
        }

        // Only a managed AL2 group gets its commands with no `#!` line added.
        let shebang = if is_managed && group.os != Os::Al2023 { "" } else { "#!/bin/bash\n" };
        let script = |command: &Text| {
            (
                SCRIPT_TYPE.into(),
                text![if command.shape().starts_with("#!") { "" } else { shebang }, command],
            )
        };
        let mut parts: Vec<(Text, Text)> = commands.iter().copied().map(script).collect();
        group.completed_by = (!group.is_merged() && (custom.is_none() || group.os == Os::Al2023))
            .then_some("eksctl");
        match (group.os, custom) {
            (Os::Al2023, _) => parts.extend(
                (!group.is_merged())
                    .then(cluster_node_config)
                    .into_iter()
                    .chain(custom.map(|config| (MEDIA_TYPE.into(), config.clone()))),
            ),
            (Os::Windows, _) if !is_managed => {
                return group.user_data = given(windows_script(
                    commands.iter().map(|command| text![*command, "\n"]).collect(),
                ));
            }
            (Os::Windows | Os::Bottlerocket, _) => parts.clear(),
            (_, Some(command)) => parts.push(script(command)),
            (_, None) => parts.extend((!is_managed).then(al2_bootstrap)),
        }
        group.user_data = given(multipart(parts));
    }
}
