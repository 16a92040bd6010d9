//! Node groups from `aws_eks_node_group`, and from the autoscaling groups that are EKS nodes.

use willjoin_model::{
    GroupKind, Image, KubernetesVersion, NodeGroup, Remark, Text, is_eks_user_data,
};

use super::image::apply_ami_type;
use super::launch::is_launch_settings;
use super::wiring::text_of;
use super::{Draft, Survey};
use willjoin_hcl::value::{BlockId, Handle, Value};

/// The resources, beside launch settings, that are node groups or bear on one.
const KINDS: &str = "aws_eks_cluster aws_eks_node_group aws_autoscaling_group aws_eks_addon \
     aws_eks_fargate_profile aws_eks_access_entry aws_eks_access_policy_association aws_iam_role \
     aws_iam_instance_profile aws_iam_role_policy aws_iam_role_policy_attachment \
     aws_iam_role_policy_attachments_exclusive aws_iam_policy_attachment kubernetes_config_map \
     kubernetes_config_map_v1 kubernetes_config_map_v1_data kubernetes_manifest kubectl_manifest \
     local_file local_sensitive_file data.aws_eks_cluster";

fn kind_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(kind, _)| kind)
}

/// Whether the resource with this name in a module could be a node group or bear on one.
pub fn matters(name: &str) -> bool {
    KINDS.split(' ').any(|kind| kind == kind_of(name)) || is_launch_settings(kind_of(name))
}

pub fn could_be_group(name: &str) -> bool {
    matches!(kind_of(name), "aws_eks_node_group" | "aws_autoscaling_group")
}

pub fn kubernetes_version(value: Option<&Value>) -> Option<KubernetesVersion> {
    KubernetesVersion::parse(value?.to_text().ok()?.known()?)
}

/// A name for a group that sets none. In a module, the resource's own says little: it is often `this`.
fn short_name(address: &str, kind: &str) -> String {
    let (modules, label) = address.rsplit_once(&format!("{kind}.")).unwrap_or(("", address));
    let call = modules.trim_end_matches('.').rsplit_once("module.").map(|(_, call)| call);
    let key = |name: &str| Some(name.split_once("[\"")?.1.strip_suffix("\"]")?.to_owned());
    match call {
        Some(call) => key(label).or_else(|| key(call)).unwrap_or_else(|| format!("{call}.{label}")),
        None => label.to_owned(),
    }
}

impl Survey<'_, '_> {
    pub(super) fn drafts_from_resources(&mut self) -> Vec<Draft> {
        let managed =
            self.resources_of("aws_eks_node_group").into_iter().map(|id| self.managed_group(id));
        let mut drafts: Vec<Draft> = managed.collect();
        for id in self.resources_of("aws_autoscaling_group") {
            drafts.extend(self.self_managed_group(id));
        }
        drafts
    }

    fn resources_of(&self, kind: &str) -> Vec<BlockId> {
        self.found
            .resources
            .iter()
            .copied()
            .filter(|id| self.evaluator.block(*id).kind == kind)
            .collect()
    }

    fn draft(&mut self, id: BlockId, kind: GroupKind, name_attributes: [&str; 2]) -> Draft {
        let resource = self.evaluator.handle(Handle::Block(id));
        let name = name_attributes
            .into_iter()
            .find_map(|name| self.optional(&resource, name)?.to_text().ok());
        let block = self.evaluator.block(id);
        let label = || short_name(&block.address, &block.kind);
        let name = name.filter(|name| name.known().is_some());
        let name = name.map_or_else(label, |name| name.quote().trim_end_matches('-').to_owned());
        let declared = self.editable_place(block.module, &block.block.header);
        Draft::new(NodeGroup {
            assumes: block.assumes.clone(),
            ..NodeGroup::new(block.address.clone(), name, kind, declared)
        })
    }

    /// The ids or names in the blocks called `name`. An unknown number of blocks gives itself.
    fn references_in(&mut self, owner: &Value, name: &str, attributes: [&str; 2]) -> Vec<Value> {
        let mut references = Vec::new();
        for block in self.blocks(owner, name) {
            references.extend(
                attributes.into_iter().filter_map(|attribute| self.optional(&block, attribute)),
            );
        }
        references
    }

    fn managed_group(&mut self, id: BlockId) -> Draft {
        let resource = self.evaluator.handle(Handle::Block(id));
        let mut draft =
            self.draft(id, GroupKind::Managed, ["node_group_name", "node_group_name_prefix"]);
        let cluster_name = self.optional(&resource, "cluster_name");
        let cluster = self.cluster_named(cluster_name.as_ref());
        draft.group.cluster = self.cluster_facts(cluster);
        draft.group.cluster.name =
            draft.group.cluster.name.or_else(|| text_of(cluster_name.as_ref()));
        let role = self.optional(&resource, "node_role_arn");
        self.wire_group(id, cluster_name.as_ref(), cluster, role);
        self.add_group_fields(&mut draft.group, &resource);
        let of_cluster = cluster.and_then(|index| self.found.clusters[index].version);
        let version = self.optional(&resource, "version");
        draft.group.kubernetes_version =
            version.map_or(of_cluster, |version| kubernetes_version(Some(&version)));

        match &self.references_in(&resource, "launch_template", ["id", "name"])[..] {
            [] => draft.group.image = Image::Eks,
            references => self.attach(&mut draft, references),
        }
        let ami_type = self.optional(&resource, "ami_type");
        apply_ami_type(&mut draft.group, ami_type.as_ref());
        draft
    }

    fn self_managed_group(&mut self, id: BlockId) -> Option<Draft> {
        let resource = self.evaluator.handle(Handle::Block(id));
        let mut references = self.references_in(&resource, "launch_template", ["id", "name"]);
        references.extend(self.optional(&resource, "launch_configuration"));
        for policy in self.blocks(&resource, "mixed_instances_policy") {
            for template in self.blocks(&policy, "launch_template") {
                let attributes = ["launch_template_id", "launch_template_name"];
                references.extend(self.references_in(
                    &template,
                    "launch_template_specification",
                    attributes,
                ));
            }
        }
        let address = &self.evaluator.block(id).address;
        let is_modelled = self.found.modelled.describes(address);
        let settings = self.find_resource(&references, is_launch_settings);
        let verdict = settings.and_then(|settings| self.is_for_eks(settings));
        if !is_modelled && !verdict.unwrap_or_else(|| self.cluster_tag(&resource).is_some()) {
            return None;
        }
        let mut draft = self.draft(id, GroupKind::SelfManaged, ["name", "name_prefix"]);
        let tag = self.cluster_tag(&resource);
        let user_data = settings.and_then(|settings| self.user_data_of(settings).ok().flatten());
        let cluster = self
            .cluster_named(tag.clone().map(Value::from).as_ref())
            .or_else(|| self.cluster_named(user_data.as_ref()));
        draft.group.cluster = self.cluster_facts(cluster);
        if cluster.is_none() {
            (draft.group.cluster.name, draft.group.cluster.name_is_guessed) = (tag, true);
        }
        let only_one = (self.found.clusters.len() == 1).then_some(0);
        draft.group.kubernetes_version =
            cluster.or(only_one).and_then(|index| self.found.clusters[index].version);
        let role = settings.and_then(|settings| self.role_of_instances(settings));
        self.wire_group(id, None, cluster, role);
        self.attach(&mut draft, &references);
        if matches!(draft.group.image, Image::Eks) {
            draft.group.image = Image::Unknown;
        }
        Some(draft)
    }

    /// What the image and the user data say about whose nodes these are. `None` if they do not tell.
    fn is_for_eks(&mut self, id: BlockId) -> Option<bool> {
        let settings = self.evaluator.handle(Handle::Block(id));
        if self
            .optional(&settings, "image_id")
            .is_some_and(|image| self.image_facts(&image).for_eks)
        {
            return Some(true);
        }
        let (mut marks, mut reads_cluster) = (String::new(), false);
        let mut note = |text: &Text| {
            text.visit_pieces(&mut |piece| {
                marks.push_str(piece.shape);
                reads_cluster |= piece.hole().is_some_and(|hole| {
                    hole.sources.iter().any(|s| s.contains("aws_eks_cluster."))
                });
            });
        };
        match self.user_data_of(id) {
            Ok(user_data) => user_data
                .iter()
                .filter_map(|value| value.to_text().ok())
                .for_each(|text| note(&text)),
            // A template that fails to render still shows what it is for.
            Err(error) => error.texts().iter().for_each(note),
        }
        is_eks_user_data(&marks).or((reads_cluster && marks.contains("bootstrap")).then_some(true))
    }

    /// The name of the cluster that an autoscaling group is tagged for.
    fn cluster_tag(&mut self, resource: &Value) -> Option<Text> {
        let tags = [self.blocks(resource, "tag"), self.blocks(resource, "tags")].concat();
        tags.iter().find_map(|tag| {
            let key = self.optional(tag, "key")?.to_text().ok()?;
            match key.shape().strip_prefix("kubernetes.io/cluster/") {
                Some(name) => Some(key.narrow(name)),
                None => self
                    .optional(tag, "value")
                    .filter(|_| key.shape() == "eks:cluster-name")?
                    .to_text()
                    .ok(),
            }
        })
    }

    /// Lists the launch templates that are for EKS nodes, but that no group in these files uses.
    pub(super) fn report_unattached(&mut self) {
        for id in self.found.resources.clone() {
            let block = self.evaluator.block(id);
            let (address, header) = (block.address.clone(), block.block.header.clone());
            let is_candidate = is_launch_settings(&block.kind)
                && header.is_editable()
                && !self.found.attached.contains(&id);
            if is_candidate && self.is_for_eks(id) == Some(true) {
                let reason = format!(
                    "{address} looks meant for EKS nodes, but no node group in these files is \
                     seen to use it"
                );
                self.project.unchecked.push(Remark::new(reason, header));
            }
        }
    }
}
