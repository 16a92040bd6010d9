//! The properties of resources.

use crate::machine::{Datum, Is, Language, Machine, source_names};
use willjoin_model::cloudinit_provider::{MimePart, multipart};
use willjoin_model::{Encoding, Hole, HoleKind, Text};

use crate::components::behind_property;
use crate::components::eks::V3;
use crate::kinds;
use willjoin_model::resource::ResourceId;
use willjoin_model::resource::Value;

/// Outputs that are strings, and never empty.
const ALWAYS_SET: [&str; 6] = ["id", "urn", "arn", "name", "endpoint", "version"];
/// The properties of an `eks.Cluster` that hold no resource.
const CLUSTER_DATA: [&str; 9] = [
    "kubeconfig",
    "kubeconfigJson",
    "clusterSecurityGroupId",
    "nodeSecurityGroupId",
    "clusterIngressRuleId",
    "oidcProviderArn",
    "oidcProviderUrl",
    "oidcIssuer",
    "urn",
];

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn attribute(&mut self, id: ResourceId, key: &str) -> Datum {
        let stack = &self.outcome.stack;
        let (resource, owner) = (&stack[id], stack.owner(id));
        let name = format!(
            "{}.{}",
            stack[owner].binding.as_ref().unwrap_or(&stack[owner].name),
            L::DIALECT.input(key)
        );
        let parts = behind_property(stack, id, key);
        let sources = source_names(&[&[id], &parts[..]].concat());
        let hole = Hole { sources, ..Hole::computed(name, "", false) };
        let is_cluster = resource.kind == kinds::EKS_CLUSTER;
        // A cluster that is only looked up has none.
        let has_inner = stack
            .resources
            .get(id.0 + 1)
            .is_some_and(|next| next.parent == Some(id) && next.kind == kinds::CLUSTER);
        let given = resource.inputs.entry(key);
        let value: Datum = match key {
            "core" | "eksCluster" if is_cluster && has_inner => {
                return self.part_of_cluster(id, key, hole);
            }
            "rendered" if resource.kind.starts_with("cloudinit:") => {
                self.cloudinit_document(id).unwrap_or_else(|| hole.into())
            }
            _ if is_cluster && CLUSTER_DATA.contains(&key) => Hole {
                filled: key.starts_with("kubeconfig") || key.ends_with("GroupId") || key == "urn",
                ..hole
            }
            .into(),
            _ if !parts.is_empty() && !is_cluster => hole.into(),
            // A component's property may be an Output or not, and may hold resources.
            _ if !resource.is_custom && key != "urn" => {
                return Hole { kind: HoleKind::Input, ..hole }.into();
            }
            "name" | "version" if given.is_on() && given.gap().is_none() => {
                given.text().unwrap_or_default().into()
            }
            _ if ALWAYS_SET.contains(&key) => Text::hole(Hole { filled: true, ..hole }).into(),
            _ => hole.into(),
        };
        self.output(value, vec![id])
    }

    /// These are Outputs, but in Node.js before version 3.
    fn part_of_cluster(&mut self, id: ResourceId, key: &str, hole: Hole) -> Datum {
        let inner = Datum::from(Is::Resource(ResourceId(id.0 + 1)));
        let value = match key {
            "core" => {
                let holds_resources = [
                    "vpcCni",
                    "eksNodeAccess",
                    "provider",
                    "awsProvider",
                    "clusterSecurityGroup",
                    "oidcProvider",
                    "instanceRoles",
                    "fargateProfile",
                    "clusterIamRole",
                    "nodeGroupOptions",
                    "storageClasses",
                ];
                let member = |name: &str| {
                    let parts = behind_property(&self.outcome.stack, id, name);
                    (
                        Text::new(name),
                        Hole {
                            kind: HoleKind::Input,
                            name: format!("{}.{}", hole.name, L::DIALECT.input(name)),
                            sources: [hole.sources.clone(), source_names(&parts)].concat(),
                            ..hole.clone()
                        }
                        .into(),
                    )
                };
                let entries = [(Text::new("cluster"), inner)]
                    .into_iter()
                    .chain(holds_resources.map(member))
                    .collect::<Vec<_>>();
                self.plain(entries, Some(hole.into()))
            }
            _ => inner,
        };
        match (self.around.release.version >= V3, &self.around.release.assumes) {
            _ if L::DIALECT.is_python() => self.output(value, vec![id]),
            (true, None) => self.output(value, vec![id]),
            _ => value,
        }
    }

    pub fn cloudinit_document(&mut self, id: ResourceId) -> Option<Datum> {
        let resource = Some(&self.outcome.stack[id])
            .filter(|resource| resource.kind.starts_with("cloudinit:"))?;
        let (inputs, span) = (resource.inputs.clone(), resource.span.clone());
        let part = |part: &Value| {
            let [content, content_type, filename, merge_type] =
                ["content", "contentType", "filename", "mergeType"].map(|key| part.get(key).text());
            Some(MimePart {
                content: content.filter(|_| part.gap().is_none())?,
                content_type,
                filename,
                merge_type,
            })
        };
        let parts: Vec<MimePart> =
            inputs.get("parts").items().iter().map(part).collect::<Option<_>>()?;
        self.affords(parts.iter().map(|part| part.content.weight()).sum()).then_some(())?;
        let document = multipart(&inputs.get("boundary").or("MIMEBOUNDARY".into()).text()?, &parts)
            .or_origin(&span);
        let [gzip, base64] =
            ["gzip", "base64Encode"].map(|key| inputs.get(key).or("true".into()).truth());
        Some(match (gzip?, base64?) {
            (true, true) => document.encode(Encoding::Base64Gzip).into(),
            (false, true) => document.encode(Encoding::Base64).into(),
            (false, false) => document.into(),
            (true, false) => return None,
        })
    }
}
