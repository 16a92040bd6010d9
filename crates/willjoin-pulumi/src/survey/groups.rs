//! Node groups from `aws.eks.NodeGroup`, and from the autoscaling groups that are EKS nodes.

use willjoin_model::wiring::GroupWiring;
use willjoin_model::{
    ClusterFacts, GroupKind, Image, KubernetesVersion, Label, NodeGroup, Remark, Taint, Text,
};

use super::Survey;
use super::launch::{LAUNCH_SETTINGS, settings};
use crate::kinds;
use crate::stack::{Extent, ResourceId};
use crate::value::Value;

const GROUP_FIELDS: [(&str, &str); 6] = [
    ("ami_type", "amiType"),
    ("version", "version"),
    ("release_version", "releaseVersion"),
    ("disk_size", "diskSize"),
    ("remote_access", "remoteAccess"),
    ("instance_types", "instanceTypes"),
];

fn kubernetes_version(value: &Value) -> Option<KubernetesVersion> {
    KubernetesVersion::parse(value.as_str()?)
}

impl Survey {
    pub(super) fn collect_groups(&mut self) {
        for id in self.created(kinds::NODE_GROUP) {
            self.managed_group(id);
        }
        for id in self.created(kinds::AUTOSCALING_GROUP) {
            self.autoscaling_group(id);
        }
        for id in
            LAUNCH_SETTINGS.into_iter().flat_map(|kind| self.created(kind)).collect::<Vec<_>>()
        {
            if !self.attached.contains(&id) {
                self.unattached(id);
            }
        }
    }

    fn new_group(&self, id: ResourceId, kind: GroupKind, cluster: Option<usize>) -> NodeGroup {
        let owner = self.stack.owner(id);
        let mut address = self.stack.address(owner);
        // Both sides of an unknown condition may make a group of the same name.
        let is_namesake = |other: &&NodeGroup| {
            other
                .address
                .strip_prefix(&address)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        };
        if let taken @ 1.. = self.project.groups.iter().filter(is_namesake).count() {
            address = format!("{address}#{}", taken + 1);
        }
        let mut group = NodeGroup::new(
            address,
            self.stack[owner].name.clone(),
            kind,
            self.stack[owner].span.clone(),
        );
        group.assumes.clone_from(&self.stack[id].assumes);
        if let Some(index) = cluster {
            let inputs = &self.stack[self.clusters[index]].inputs;
            group.kubernetes_version = kubernetes_version(&inputs.get("version"));
            group.cluster = ClusterFacts {
                name: self.project.wiring.clusters[index].name.clone(),
                name_is_guessed: false,
                service_cidr: inputs.get("kubernetesNetworkConfig.serviceIpv4Cidr").text(),
            };
        }
        group
    }

    fn add_group(
        &mut self,
        id: ResourceId,
        mut group: NodeGroup,
        cluster: (Option<usize>, &Value),
        role: &Value,
    ) {
        if self.stack.owner(id) != id && matches!(group.image, Image::Own { .. }) {
            let site = group.user_data_site.clone().unwrap_or_else(|| group.declared.clone());
            group.wrapper = Some(Label::new(site, "@pulumi/eks"));
        }
        self.project.wiring.groups.push(GroupWiring {
            place: self.placed(id),
            address: group.address.clone(),
            is_managed: group.kind == GroupKind::Managed,
            cluster: cluster.0,
            cluster_site: cluster.1.span.clone(),
            role: self.role_named(role),
            role_site: role.span.clone(),
        });
        self.project.groups.push(group);
    }

    fn managed_group(&mut self, id: ResourceId) {
        let inputs = self.stack[id].inputs.clone();
        let cluster_name = inputs.get("clusterName");
        let cluster = self.cluster_named(&cluster_name);
        let mut group = self.new_group(id, GroupKind::Managed, cluster);
        group.cluster.name = group.cluster.name.or_else(|| cluster_name.text());
        if !inputs.get("version").is_absent() {
            group.kubernetes_version = kubernetes_version(&inputs.get("version"));
        }
        group.settings = settings(&inputs, &GROUP_FIELDS, &group);
        let label = |(key, value): &(Text, Value)| Some((key.clone(), value.text()?));
        group.labels = inputs.get("labels").entries().iter().filter_map(label).collect();
        let taint = |taint: &Value| {
            let [key, value, effect] =
                ["key", "value", "effect"].map(|name| taint.get(name).text());
            Some(Taint { key: key?, value: value.unwrap_or_default(), effect: effect? })
        };
        group.taints = inputs.get("taints").items().iter().filter_map(taint).collect();
        match inputs.get("launchTemplate") {
            template if template.is_absent() => group.image = Image::Eks,
            template => self.attach(&mut group, self.launch_settings(&template), &template),
        }
        let ami_type = inputs.get("amiType");
        group.set_ami_type(!ami_type.is_absent(), ami_type.text().as_ref(), ami_type.span);
        self.add_group(id, group, (cluster, &cluster_name), &inputs.get("nodeRoleArn"));
    }

    fn autoscaling_group(&mut self, id: ResourceId) {
        let inputs = self.stack[id].inputs.clone();
        let mixed = inputs.get("mixedInstancesPolicy.launchTemplate.launchTemplateSpecification");
        let reference =
            inputs.get("launchTemplate").or(inputs.get("launchConfiguration")).or(mixed);
        let (settings, tag) = (self.launch_settings(&reference), cluster_tag(&inputs));
        let verdict = settings.and_then(|settings| self.is_for_eks(settings));
        if self.stack.owner(id) != id || verdict.unwrap_or(tag.is_some()) {
            self.self_managed_group(id, settings, &reference, tag);
        }
    }

    fn self_managed_group(
        &mut self,
        id: ResourceId,
        settings: Option<ResourceId>,
        reference: &Value,
        tag: Option<Value>,
    ) {
        let launch =
            settings.map(|settings| self.stack[settings].inputs.clone()).unwrap_or_default();
        let cluster =
            tag.iter().chain([&launch.get("userData")]).find_map(|value| self.cluster_named(value));
        let mut group = self.new_group(id, GroupKind::SelfManaged, cluster);
        if cluster.is_none() {
            (group.cluster.name, group.cluster.name_is_guessed) =
                (tag.and_then(|tag| tag.text()), true);
        }
        self.attach(&mut group, settings, reference);
        if matches!(group.image, Image::Eks) {
            group.image = Image::Unknown;
        }
        let profile = launch.get("iamInstanceProfile");
        let found = self.stack.referent(
            &profile.get("name").or(profile.get("arn")).or(profile.clone()),
            &[kinds::INSTANCE_PROFILE],
        );
        let role = found.map_or_else(
            || profile.clone(),
            |found| self.stack[found].inputs.get("role").at(profile.span.clone()),
        );
        self.add_group(id, group, (cluster, &Value::default()), &role);
    }

    fn unattached(&mut self, id: ResourceId) {
        let resource = &self.stack[id];
        let owner = &self.stack[self.stack.owner(id)].kind;
        let is_of_component = self.stack.owner(id) != id;
        if !is_of_component && self.is_for_eks(id) != Some(true) {
            return;
        }
        // An autoscaling group cannot use a template that has no image.
        let is_managed =
            owner == kinds::EKS_MANAGED_GROUP || resource.inputs.get("imageId").is_absent();
        match self.stack.extent {
            // The autoscaling group of an eks.NodeGroup is inside a CloudFormation stack.
            _ if is_of_component && !is_managed => {
                self.self_managed_group(id, Some(id), &Value::default(), None)
            }
            Extent::Single => {
                let kind = if is_managed { GroupKind::Managed } else { GroupKind::SelfManaged };
                let mut group = self.new_group(id, kind, None);
                self.attach(&mut group, Some(id), &Value::default());
                group.os_is_default = matches!(group.image, Image::Eks);
                self.project.groups.push(group);
            }
            _ => {
                let reason = format!(
                    "{resource} looks meant for EKS nodes, but no node group is seen to use it"
                );
                self.project.unchecked.push(Remark::new(reason, resource.span.clone()));
            }
        }
    }
}

/// The name of the cluster that an autoscaling group is tagged for.
fn cluster_tag(inputs: &Value) -> Option<Value> {
    inputs.get("tags").items().iter().find_map(|tag| {
        let (key, value) = (tag.get("key"), tag.get("value"));
        let text = key.text()?;
        match text.shape().strip_prefix("kubernetes.io/cluster/") {
            Some(name) => Some(Value { from: key.from, ..text.narrow(name).into() }),
            None => (text.shape() == "eks:cluster-name").then_some(value),
        }
    })
}
