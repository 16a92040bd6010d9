//! Turns a stack's resources into node groups, wiring and faults.

mod access;
mod graph;
mod groups;
mod launch;
mod options;
pub mod stringified;
mod vocabulary;

use willjoin_model::wiring::{Addon, Authentication, Cluster, Cni, Placed};
use willjoin_model::{Manifest, NodeId, Project};

use crate::eks::{self, Release};
use crate::stack::{Extent, ResourceId, Stack};
use crate::value::Value;
use crate::{emit, kinds};

struct Survey {
    stack: Stack,
    project: Project,
    nodes: Vec<NodeId>,
    /// In the order of `Wiring::clusters` and `Wiring::roles`.
    clusters: Vec<ResourceId>,
    roles: Vec<ResourceId>,
    /// The launch templates and configurations that a group uses.
    attached: Vec<ResourceId>,
    /// Children of components before this position are left to the model of those components.
    modelled_from: usize,
}

/// With a `release`, the components of @pulumi/eks hold their arguments, and their children are worked out.
pub fn survey(mut stack: Stack, release: Option<&Release>, mut project: Project) -> Project {
    project.vocabulary = vocabulary::PULUMI;
    for id in stack.ids() {
        let mut faults = stringified::take_out(&mut stack[id]);
        faults.extend(options::faults(&stack, &stack[id]));
        let is_group = kinds::is_for_nodes(&stack[id].kind);
        let address = is_group.then(|| stack.address(stack.owner(id)));
        faults.iter_mut().for_each(|fault| fault.groups.extend(address.clone()));
        project.faults.extend(faults);
    }
    let modelled_from = release.map_or(0, |_| stack.resources.len());
    if let Some(release) = release {
        eks::expand(&mut stack, release, &mut project);
    }
    let nodes = graph::build(&stack, &mut project.wiring.graph);
    let (clusters, roles, attached) = Default::default();
    let mut survey = Survey { stack, project, nodes, clusters, roles, attached, modelled_from };
    survey.collect_clusters();
    survey.collect_roles();
    survey.collect_groups();
    survey.collect_manifests();
    survey.collect_addons();
    survey.collect_cni_installers();
    survey.collect_grants();
    survey.finish()
}

impl Survey {
    fn created(&self, kind: &str) -> Vec<ResourceId> {
        let counts = |id: &ResourceId| id.0 >= self.modelled_from || self.stack.owner(*id) == *id;
        self.stack.created(kind).into_iter().filter(counts).collect()
    }

    fn placed(&self, id: ResourceId) -> Placed {
        let resource = &self.stack[id];
        Placed {
            node: self.nodes[id.0],
            span: resource.span.clone(),
            assumes: resource.assumes.clone(),
            depends_on: None,
        }
    }

    /// The cluster, of those created here, that a value comes from or names.
    fn cluster_named(&self, value: &Value) -> Option<usize> {
        let found = self.stack.referents(value, &[kinds::CLUSTER, kinds::EKS_CLUSTER]);
        let owner = self.stack.owner(*found.first()?);
        let is_sole = found.iter().all(|other| self.stack.owner(*other) == owner);
        self.clusters.iter().position(|id| is_sole && self.stack.owner(*id) == owner)
    }

    fn collect_clusters(&mut self) {
        for id in self.created(kinds::CLUSTER) {
            let inputs = &self.stack[id].inputs;
            let (mode, addons) = (
                inputs.get("accessConfig.authenticationMode"),
                inputs.get("bootstrapSelfManagedAddons"),
            );
            let is_auto = !inputs.get("computeConfig.enabled").is_off();
            let cluster = Cluster {
                place: self.placed(id),
                name: inputs.get("name").or(self.stack.output(id, "name")).text(),
                authentication: Authentication::named(
                    mode.clone().or("CONFIG_MAP".into()).as_str(),
                ),
                authentication_site: mode.span,
                has_default_addons: if addons.is_absent() { Some(true) } else { addons.truth() }
                    .filter(|_| !is_auto),
            };
            self.project.wiring.has_other_compute |= is_auto;
            self.project.wiring.clusters.push(cluster);
            self.clusters.push(id);
        }
    }

    fn collect_addons(&mut self) {
        self.project.wiring.has_other_compute |= !self.created(kinds::FARGATE_PROFILE).is_empty();
        // The add-ons of an eks.Cluster are that component's to order.
        let is_own = |id: &ResourceId| {
            self.stack[*id]
                .parent
                .is_none_or(|parent| self.stack[parent].kind != kinds::EKS_CLUSTER)
        };
        let own: Vec<_> = self.created(kinds::ADDON).into_iter().filter(is_own).collect();
        for id in own {
            let inputs = &self.stack[id].inputs;
            let name = inputs.get("addonName");
            let has_identity = ["serviceAccountRoleArn", "podIdentityAssociations"]
                .iter()
                .any(|key| !inputs.get(key).is_off());
            let cluster = self.cluster_named(&inputs.get("clusterName"));
            let timeout = self.stack[id].options.get("customTimeouts.create");
            let addon = name.as_str().map(|name| Addon {
                place: self.placed(id),
                name: name.to_owned(),
                cluster,
                in_module: false,
                create_timeout: timeout.as_str().map(str::to_owned),
            });
            self.project.wiring.cni_is_provided_for |=
                name.as_str().is_none_or(|name| name == "vpc-cni" && has_identity);
            self.project.wiring.addons.extend(addon);
        }
        self.project.wiring.cni_is_provided_for |= self.stack.resources.iter().any(|resource| {
            let words = format!("{} {}", resource.kind, resource.name).to_lowercase();
            !resource.kind.starts_with("aws:")
                && ["cni", "cilium", "calico"].iter().any(|word| words.contains(word))
        });
    }

    /// A chart, a manifest or a command that installs a CNI.
    fn collect_cni_installers(&mut self) {
        const SUBJECTS: [&str; 6] = ["chart", "file", "files", "yaml", "spec", "create"];
        for id in self.stack.ids() {
            let resource = &self.stack[id];
            if !resource.kind.starts_with("kubernetes:") && !resource.kind.starts_with("command:") {
                continue;
            }
            let mut named = None;
            for subject in SUBJECTS {
                resource.inputs.get(subject).visit(&mut |value| {
                    named = named.or_else(|| Cni::named_in(value.text()?.shape()));
                });
            }
            if let Some(cni) = named {
                self.project.wiring.install(cni, self.placed(id));
            }
        }
    }

    fn collect_manifests(&mut self) {
        for id in self.stack.ids() {
            let resource = &self.stack[id];
            if resource.kind.starts_with("kubernetes:") && resource.kind.ends_with(":EC2NodeClass")
            {
                self.project.manifests.push(Manifest {
                    address: self.stack.address(id),
                    text: emit::yaml(&resource.inputs).or_origin(&resource.span),
                    span: resource.span.clone(),
                    assumes: resource.assumes.clone(),
                });
            }
        }
    }

    fn finish(mut self) -> Project {
        self.project.wiring.has_all_edges = true;
        if self.stack.extent != Extent::Whole {
            self.project.wiring = Default::default();
        }
        let groups = &self.project.groups;
        for fault in &mut self.project.faults {
            fault.groups.retain(|address| groups.iter().any(|group| group.address == *address));
        }
        self.project
    }
}
