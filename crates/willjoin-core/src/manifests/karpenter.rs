//! Karpenter's EC2NodeClass.

use willjoin_boot::multipart::Multipart;
use willjoin_boot::node_config::MEDIA_TYPE;
use willjoin_boot::tree::{self, Node, Value};
use willjoin_model::{GroupKind, Image, ImageFacts, NodeGroup, Os, Text, UserData};

use super::{
    Reader, SCRIPT_TYPE, al2_bootstrap, cluster_node_config, given, multipart, windows_script,
};

/// The OS that an `amiFamily` or an alias names. `None` for `Custom`.
fn family_os(family: &str) -> Option<Os> {
    let family = family.to_lowercase();
    let known = [
        ("al2023", Os::Al2023),
        ("al2", Os::Al2),
        ("bottlerocket", Os::Bottlerocket),
        ("windows", Os::Windows),
    ];
    let os = known
        .into_iter()
        .find(|(start, _)| family.starts_with(start))
        .map_or(Os::Unknown, |(_, os)| os);
    (family != "custom").then_some(os)
}

impl Reader<'_> {
    pub(super) fn node_class(&mut self, document: &Node) {
        let Some(spec) = document.get("spec") else { return };
        let name =
            document.text_at("metadata.name").map_or_else(|| "unnamed".to_owned(), Text::quote);
        let address = Some(self.manifest.address.clone())
            .filter(|address| !address.is_empty())
            .unwrap_or_else(|| format!("EC2NodeClass/{name}"));
        let declared = self.site(document, "kind").unwrap_or_else(|| self.manifest.span.clone());
        let mut group = NodeGroup {
            assumes: self.manifest.assumes.clone(),
            ..NodeGroup::new(address, name, GroupKind::Karpenter, declared)
        };

        let terms = spec.get("amiSelectorTerms").map_or(&[][..], Node::items);
        let alias = terms.iter().find_map(|term| term.text_at("alias"));
        let family = spec
            .text_at("amiFamily")
            .or(alias)
            .map_or(Some(Os::Unknown), |family| family_os(family.shape()));
        let names: Vec<&Text> = terms
            .iter()
            .filter_map(|term| term.text_at("name").or_else(|| term.text_at("ssmParameter")))
            .collect();
        let facts = ImageFacts::common(names.iter().map(|name| ImageFacts::of_name(name.shape())));
        let is_picked_by_family = alias.is_some() || terms.is_empty();
        group.image_name = alias
            .or(names.first().copied())
            .or_else(|| terms.iter().find_map(|term| term.text_at("id")))
            .cloned();
        group.os_site = group.image_name.as_ref().and_then(Text::span);
        group.image =
            Image::Own { site: group.os_site.clone(), stock: facts.stock || is_picked_by_family };
        group.kubernetes_version = facts.version;
        let of_image = alias.and_then(|alias| family_os(alias.shape())).unwrap_or(facts.os);
        group.os = if of_image == Os::Unknown { family.unwrap_or(Os::Unknown) } else { of_image };
        group.os_assumes = (!facts.stock && !is_picked_by_family && group.os != Os::Unknown)
            .then(|| format!("the image is {}", group.os));
        group.completed_by = family.map(|_| "Karpenter");

        let text = spec.text_at("userData").cloned().unwrap_or_default();
        group.user_data_site = self.site(
            spec,
            if text.is_empty() || family.is_some_and(|os| os != group.os) {
                "amiFamily"
            } else {
                "userData"
            },
        );
        group.user_data = match family {
            Some(Os::Unknown) => {
                UserData::Unknown("its `amiFamily` is not one that willjoin knows".to_owned())
            }
            None | Some(Os::Bottlerocket) => given(text),
            Some(Os::Windows) => given(windows_script(text)),
            Some(os) => match parts(&text, os) {
                Ok(parts) => given(multipart(
                    [
                        parts,
                        vec![if os == Os::Al2 { al2_bootstrap() } else { cluster_node_config() }],
                    ]
                    .concat(),
                )),
                Err(line) => {
                    let reason = "Karpenter cannot parse this `userData` as MIME, so it launches \
                                  no node"
                        .to_owned();
                    self.refuse(
                        &mut group,
                        line.span(),
                        reason,
                        "start at `MIME-Version:` in the first column, put a blank line after \
                         each block of headers, and close the last boundary with `--`",
                    );
                    return self.project.groups.push(group);
                }
            },
        };
        self.project.groups.push(group);
    }
}

/// The user's parts, or the line at which Karpenter's MIME parser fails.
fn parts(text: &Text, os: Os) -> Result<Vec<(Text, Text)>, Text> {
    let text = &if os == Os::Al2 { text.split("\r").into_iter().collect() } else { text.clone() };
    let is_mime = ["MIME-Version:", "Content-Type:"]
        .iter()
        .any(|start| text.shape().trim_start().starts_with(start));
    if is_mime {
        let document = Multipart::read(text).ok_or_else(|| text.trim().line_at(0))?;
        return match document
            .flaws
            .into_iter()
            .find(|(flaw, _)| flaw.stops_nodeadm() && !text.may_hide_text())
        {
            Some((_, line)) => Err(line),
            None => Ok(document
                .sections
                .into_iter()
                .map(|section| (section.content_type.unwrap_or_default(), section.body))
                .collect()),
        };
    }
    // Whatever parses as a YAML map, or is nothing but comments, is taken for a NodeConfig.
    let is_map = |documents: Vec<Node>| {
        documents.first().is_none_or(|first| matches!(first.value, Value::Map(_) | Value::Null))
    };
    let content_type = if os == Os::Al2023 && tree::parse_yaml(text).is_ok_and(is_map) {
        MEDIA_TYPE
    } else {
        SCRIPT_TYPE
    };
    Ok(Some((content_type.into(), text.clone())).filter(|_| !text.is_empty()).into_iter().collect())
}
