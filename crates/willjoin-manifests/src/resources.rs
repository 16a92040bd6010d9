//! The resources that eksctl would make of a ClusterConfig, as the views see them.

use std::collections::HashMap;

use willjoin_model::resource::{Maker, Place, ResourceId, Resources, Value};
use willjoin_model::{
    Dialect, Graph, GroupKind, Hole, Image, NodeGroup, Project, ResourceType, Span, Text,
};

pub struct Made<'p> {
    pub project: &'p mut Project,
    resources: Vec<(ResourceType, Place, Value)>,
    /// What to call some of them in a message.
    labels: HashMap<ResourceId, String>,
    /// What the manifest says of each group that no AWS resource holds, such as its `amiFamily`.
    stated: HashMap<ResourceId, NodeGroup>,
    graph: Graph,
}

impl<'p> Made<'p> {
    pub fn new(project: &'p mut Project) -> Self {
        Self {
            project,
            resources: Vec::new(),
            labels: HashMap::new(),
            stated: HashMap::new(),
            graph: Graph::default(),
        }
    }

    /// Returns a reference to the new resource.
    pub fn add(
        &mut self,
        kind: ResourceType,
        span: &Span,
        attributes: Vec<(&str, Value)>,
    ) -> Value {
        // eksctl orders all that it makes, so one node stands for everything.
        let node =
            self.resources.first().map_or_else(|| self.graph.add(String::new()), |it| it.1.node);
        let place =
            Place { maker: Some(Maker::Eksctl), ..Place::new(node, span.clone(), Vec::new()) };
        let attributes = Value::map(attributes);
        let name = attributes.entry("name");
        self.resources.push((kind, place, attributes));
        Value { from: vec![ResourceId(self.resources.len() - 1)], ..name }
    }

    /// As `add`, for a resource that is known by an id.
    pub fn add_labelled(
        &mut self,
        kind: ResourceType,
        label: &str,
        span: &Span,
        attributes: Vec<(&str, Value)>,
    ) -> Value {
        let from = self.add(kind, span, attributes).from;
        self.labels.extend(from.iter().map(|id| (*id, label.to_owned())));
        Value { from, ..Text::hole(Hole::computed(label, "eksctl", true)).into() }
    }

    pub fn add_group_resource(&mut self, stated: NodeGroup, attributes: Vec<(&str, Value)>) {
        let kind = match stated.kind {
            GroupKind::Managed => ResourceType::NodeGroup,
            _ => ResourceType::AutoscalingGroup,
        };
        self.add(kind, &stated.declared, attributes);
        self.stated.insert(ResourceId(self.resources.len() - 1), stated);
    }
}

impl Resources for Made<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Manifest
    }

    fn of_type(&mut self, kind: ResourceType) -> Vec<ResourceId> {
        let ids = (0..self.resources.len()).map(ResourceId);
        ids.filter(|id| self.type_of(*id) == Some(kind)).collect()
    }

    fn type_of(&self, id: ResourceId) -> Option<ResourceType> {
        Some(self.resources[id.0].0)
    }

    fn name(&self, id: ResourceId) -> String {
        let of_type = || {
            self.resources[id.0].0.terraform_names()[0].trim_start_matches("aws_eks_").to_owned()
        };
        self.labels.get(&id).cloned().unwrap_or_else(of_type)
    }

    fn place(&mut self, id: ResourceId) -> Place {
        self.resources[id.0].1.clone()
    }

    fn attribute(&mut self, id: ResourceId, name: &str) -> Value {
        self.resources[id.0].2.entry(name)
    }

    fn arguments(&mut self, id: ResourceId) -> Value {
        self.resources[id.0].2.clone()
    }

    fn identifiers(&mut self, id: ResourceId) -> Vec<Text> {
        self.attribute(id, "name").text().into_iter().collect()
    }

    fn new_group(&mut self, id: ResourceId, _: GroupKind) -> NodeGroup {
        self.stated[&id].clone()
    }

    /// eksctl goes by `amiFamily`, whatever the image is, and looks the image up if none is named.
    fn add_group(&mut self, mut group: NodeGroup, id: ResourceId, launch: Option<ResourceId>) {
        let stated = &self.stated[&id];
        group.os = stated.os;
        group.os_site.clone_from(&stated.os_site);
        group.os_assumes = None;
        group.is_some_amazon_linux = false;
        group.image_name.clone_from(&stated.image_name);
        group.image = if launch.is_some() { stated.image.clone() } else { Image::Unknown };
        self.project.groups.push(group);
    }

    fn graph(&mut self) -> Graph {
        std::mem::take(&mut self.graph)
    }

    fn project(&mut self) -> &mut Project {
        self.project
    }
}
