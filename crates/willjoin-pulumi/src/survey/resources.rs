//! The resources of a stack, as the views see them.

use std::collections::{HashMap, HashSet};

use willjoin_model::resource::{Extent, Kind, Maker, Place, ResourceId, Resources, Value};
use willjoin_model::{
    Dialect, Graph, GroupKind, Image, Label, NodeGroup, NodeId, Project, ResourceType, Text,
};

use super::{base64, changes, graph, names};
use crate::kinds;
use crate::stack::{Resource, Stack};

pub struct StackResources {
    stack: Stack,
    pub project: Project,
    graph: Graph,
    nodes: Vec<NodeId>,
    types: Vec<Option<ResourceType>>,
    /// The cluster that stands for an eks.Cluster and for each cluster inside it, by that component.
    clusters: HashMap<ResourceId, ResourceId>,
    /// How many groups have each address so far.
    addresses: HashMap<String, usize>,
}

impl StackResources {
    /// Children of components before `modelled_from` are left to the model of those components.
    pub fn new(mut stack: Stack, modelled_from: usize, project: Project) -> Self {
        add_unread_code(&mut stack);
        if stack.extent != Extent::Single {
            add_unlisted_groups(&mut stack, modelled_from);
        }
        let is_replaced = |id: ResourceId| id.0 < modelled_from && stack.owner(id) != id;
        let types: Vec<_> = stack
            .ids()
            .map(|id| if is_replaced(id) { None } else { type_in(&stack, id) })
            .collect();
        let clusters = stack.ids().filter(|id| types[id.0] == Some(ResourceType::Cluster));
        let clusters = clusters.map(|id| (stack.owner(id), id)).collect();
        let mut graph = Graph::default();
        let nodes = graph::build(&stack, &mut graph);
        Self { stack, project, graph, nodes, types, clusters, addresses: HashMap::new() }
    }

    /// What comes from an eks.Cluster also comes from the cluster that it makes.
    fn with_clusters(&self, mut value: Value) -> Value {
        let owners = value.sources().into_iter().map(|id| self.stack.owner(id));
        value.from.extend(owners.filter_map(|owner| self.clusters.get(&owner)));
        value
    }
}

/// Code that is handed a role, and is not followed, counts as one unread resource.
fn add_unread_code(stack: &mut Stack) {
    for id in stack.ids() {
        if stack[id].has_escaped && stack[id].kind == kinds::ROLE {
            let inputs = Value::list(vec![Kind::Resource(id).into()]);
            stack.add(Resource::new(
                kinds::UNREAD_CODE,
                String::new(),
                stack[id].span.clone(),
                inputs,
            ));
        }
    }
}

/// The autoscaling group of an eks.NodeGroup is inside a CloudFormation stack, so no resource data lists it.
fn add_unlisted_groups(stack: &mut Stack, modelled_from: usize) {
    let groups = stack.ids().filter(|id| stack[*id].kind == kinds::AUTOSCALING_GROUP);
    let have_groups: HashSet<ResourceId> = groups.map(|id| stack.owner(id)).collect();
    for id in stack.ids().skip(modelled_from) {
        let owner = stack.owner(id);
        let is_launch_settings =
            [kinds::LAUNCH_TEMPLATE, kinds::LAUNCH_CONFIGURATION].contains(&&*stack[id].kind);
        let lacks_group = kinds::makes(&stack[owner].kind, kinds::AUTOSCALING_GROUP, "")
            && !have_groups.contains(&owner);
        if is_launch_settings && lacks_group {
            let inputs = Value::map(vec![("launchTemplate", stack.output(id, "name"))]);
            let group = Resource::new(
                kinds::AUTOSCALING_GROUP,
                stack[owner].name.clone(),
                stack[id].span.clone(),
                inputs,
            );
            stack.add(Resource { parent: Some(owner), is_custom: true, ..group });
        }
    }
}

fn type_in(stack: &Stack, id: ResourceId) -> Option<ResourceType> {
    let resource = &stack[id];
    let is_of_cluster = resource.parent.is_some_and(|it| stack[it].kind == kinds::EKS_CLUSTER);
    let annotations = resource.inputs.get("metadata.annotations");
    let is_forced = !annotations.entry("pulumi.com/patchForce").is_off();
    let package = resource.kind.split(':').next().unwrap_or_default();
    match names::resource_type(&resource.kind, resource.is_external) {
        Some(ResourceType::ConfigMap) if is_forced || stack.owner(id) != id => {
            Some(ResourceType::ConfigMapPatch)
        }
        // The add-ons of an eks.Cluster are that component's to order.
        Some(ResourceType::Addon)
            if is_of_cluster && resource.inputs.get("addonName").as_str() != Some("vpc-cni") =>
        {
            None
        }
        None if !resource.is_external
            && package != "pulumi"
            && !kinds::PLAIN_PROVIDERS.contains(&package) =>
        {
            Some(ResourceType::Unread)
        }
        kind => kind,
    }
}

impl Resources for StackResources {
    fn dialect(&self) -> Dialect {
        self.stack.dialect
    }

    fn extent(&self) -> Extent {
        self.stack.extent
    }

    fn of_type(&mut self, kind: ResourceType) -> Vec<ResourceId> {
        let mut ids: Vec<_> =
            self.stack.ids().filter(|id| self.types[id.0] == Some(kind)).collect();
        if kind == ResourceType::Unread {
            // A component whose children are seen hides nothing.
            let parents: HashSet<_> =
                self.stack.resources.iter().filter_map(|it| it.parent).collect();
            ids.retain(|id| !parents.contains(id) && self.stack[*id].made.is_empty());
        }
        ids
    }

    fn type_of(&self, id: ResourceId) -> Option<ResourceType> {
        self.types[id.0]
    }

    fn name(&self, id: ResourceId) -> String {
        match &*self.stack[id].kind {
            kinds::UNREAD_CODE => "code of another package".to_owned(),
            _ => self.stack[id].to_string(),
        }
    }

    fn address(&self, id: ResourceId) -> String {
        self.stack.address(self.stack.owner(id))
    }

    fn source_name(&self, id: ResourceId) -> String {
        id.0.to_string()
    }

    fn place(&mut self, id: ResourceId) -> Place {
        let resource = &self.stack[id];
        let is_of_awsx = self.stack.lineage(id).any(|it| self.stack[it].kind == kinds::AWSX_VPC);
        let of_eks = (self.stack.owner(id) != id).then_some(Maker::PulumiEks);
        Place {
            maker: of_eks.or(is_of_awsx.then_some(Maker::Awsx)),
            ..Place::new(self.nodes[id.0], resource.span.clone(), resource.assumes.clone())
        }
    }

    fn attribute(&mut self, id: ResourceId, name: &str) -> Value {
        let resource = &self.stack[id];
        let value = match name {
            "timeouts" => resource.options.entry("customTimeouts"),
            // Pulumi makes up the name of a cluster that is given none.
            "name" if resource.kind == kinds::CLUSTER && !resource.is_external => {
                resource.inputs.entry("name").or(self.stack.output(id, "name"))
            }
            _ => names::input(&resource.inputs, name),
        };
        self.with_clusters(value)
    }

    fn arguments(&mut self, id: ResourceId) -> Value {
        self.stack[id].inputs.clone()
    }

    fn ignored_changes(&mut self, id: ResourceId) -> Vec<String> {
        changes::ignored(&self.stack, id)
    }

    fn identifiers(&mut self, id: ResourceId) -> Vec<Text> {
        self.stack[id].identifiers.clone()
    }

    fn written_words(&mut self, id: ResourceId) -> String {
        format!("{} {}", self.stack[id].kind, self.stack[id].name)
    }

    fn new_group(&mut self, id: ResourceId, kind: GroupKind) -> NodeGroup {
        let owner = self.stack.owner(id);
        let mut address = self.stack.address(owner);
        // Both sides of an unknown condition may make a group of the same name.
        let count = self.addresses.entry(address.clone()).or_default();
        *count += 1;
        if *count > 1 {
            address = format!("{address}#{count}");
        }
        let Resource { name, span, .. } = &self.stack[owner];
        let mut group = NodeGroup::new(address, name.clone(), kind, span.clone());
        group.is_conditional = !self.stack[owner].assumes.is_empty();
        if owner != id {
            group.arguments = changes::unmodelled_inputs(&self.stack, owner);
        }
        NodeGroup { assumes: self.stack[id].assumes.clone(), ..group }
    }

    fn add_group(&mut self, mut group: NodeGroup, id: ResourceId, launch: Option<ResourceId>) {
        if self.stack.owner(id) != id && matches!(group.image, Image::Own { .. }) {
            let site = group.user_data_site.clone().unwrap_or_else(|| group.declared.clone());
            group.wrapper = Some(Label::new(site, self.stack.dialect.own_words("@pulumi/eks")));
        }
        if let Some(launch) = launch {
            group.base64_remedy = base64::remedy(&self.stack[launch].inputs.get("userData"));
            if self.stack[self.stack.owner(launch)].kind == kinds::EKS_MANAGED_GROUP {
                group.could_be_bootstrapped_by = Some(Maker::PulumiEks);
            }
        }
        self.project.groups.push(group);
    }

    fn graph(&mut self) -> Graph {
        std::mem::take(&mut self.graph)
    }

    fn project(&mut self) -> &mut Project {
        &mut self.project
    }
}
