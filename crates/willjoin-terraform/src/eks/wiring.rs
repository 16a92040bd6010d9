//! Clusters, add-ons and lookups, and how each node group hangs together with them.

use std::sync::Arc;

use willjoin_model::wiring::{Addon, Authentication, Cluster, ClusterLookup, GroupWiring, Placed};
use willjoin_model::{ClusterFacts, KubernetesVersion, Remark, Text};

use super::Survey;
use super::resources::kubernetes_version;
use willjoin_hcl::config::Module;
use willjoin_hcl::syntax::Expr;
use willjoin_hcl::syntax::references::references;
use willjoin_hcl::value::{BlockId, Handle, ModuleId, Value};

/// What is known of a cluster beyond its wiring. These are in the order of `Wiring::clusters`.
pub struct KnownCluster {
    /// Of the resource, or of the module that makes it.
    pub address: String,
    pub version: Option<KubernetesVersion>,
    pub service_cidr: Option<Text>,
}

pub fn authentication(mode: Option<&Value>, default: Authentication) -> Authentication {
    mode.map_or(default, |mode| Authentication::named(mode.as_str()))
}

pub fn text_of(value: Option<&Value>) -> Option<Text> {
    value?.placed_text().ok()
}

impl Survey<'_, '_> {
    /// The resources of these kinds, each with its value. What the built-in model covers is left to that.
    pub(super) fn own_resources(&self, kinds: &[&str]) -> Vec<(BlockId, Value)> {
        let is_wanted = |id: &&BlockId| {
            let block = self.evaluator.block(**id);
            kinds.contains(&block.kind.as_str()) && !self.is_modelled(block.module)
        };
        self.found
            .resources
            .iter()
            .filter(is_wanted)
            .map(|id| (*id, self.evaluator.handle(Handle::Block(*id))))
            .collect()
    }

    pub(super) fn placed(&mut self, id: BlockId) -> Placed {
        let block = self.evaluator.block(id);
        let name =
            format!("{}.{}", block.kind, block.block.labels.last().map_or("", String::as_str));
        let span = self.editable_place(block.module, &block.block.header);
        Placed {
            node: self.found.dependencies.node(&self.evaluator.module(block.module).key, &name),
            span,
            assumes: block.assumes.clone(),
            depends_on: super::remedies::depends_on(&block.block),
        }
    }

    /// The cluster, of those created here, that a name stands for.
    pub(super) fn cluster_named(&self, name: Option<&Value>) -> Option<usize> {
        let (name, clusters) = (name?.to_text().ok()?, &self.project.wiring.clusters);
        let is_source = |known: &KnownCluster| {
            name.holes()
                .iter()
                .any(|hole| hole.sources.iter().any(|source| **source == known.address))
        };
        let by_name = clusters
            .iter()
            .position(|cluster| cluster.name.as_ref().is_some_and(|own| own.is_same_as(&name)));
        // In a plan, only a cluster that is yet to be made has an unknown name.
        let only_one = (self.is_plan && name.known().is_none() && clusters.len() == 1).then_some(0);
        by_name.or_else(|| self.found.clusters.iter().position(is_source)).or(only_one)
    }

    pub(super) fn cluster_facts(&self, cluster: Option<usize>) -> ClusterFacts {
        ClusterFacts {
            name: cluster.and_then(|index| self.project.wiring.clusters[index].name.clone()),
            name_is_guessed: false,
            service_cidr: cluster.and_then(|index| self.found.clusters[index].service_cidr.clone()),
        }
    }

    pub(super) fn collect_clusters(&mut self) {
        for (id, cluster) in self.own_resources(&["aws_eks_cluster"]) {
            let mode = self.values_at(&cluster, &["access_config", "authentication_mode"]).pop();
            let default_addons = self.optional(&cluster, "bootstrap_self_managed_addons");
            let is_auto = self
                .values_at(&cluster, &["compute_config", "enabled"])
                .iter()
                .any(|on| !self.is_plan && on.to_bool().ok() != Some(Some(false)));
            self.project.wiring.has_other_compute |= is_auto;
            let wired = Cluster {
                place: self.placed(id),
                name: text_of(self.optional(&cluster, "name").as_ref()),
                authentication: authentication(mode.as_ref(), Authentication::ConfigMap),
                authentication_site: mode.and_then(|mode| mode.span()),
                has_default_addons: default_addons
                    .map_or(Some(true), |flag| flag.to_bool().ok().flatten())
                    .filter(|_| !is_auto),
            };
            self.project.wiring.clusters.push(wired);
            let known = KnownCluster {
                address: self.evaluator.block(id).address.clone(),
                version: kubernetes_version(self.optional(&cluster, "version").as_ref()),
                service_cidr: text_of(
                    self.values_at(&cluster, &["kubernetes_network_config", "service_ipv4_cidr"])
                        .first(),
                ),
            };
            self.found.clusters.push(known);
        }
    }

    pub(super) fn wire_group(
        &mut self,
        id: BlockId,
        cluster_name: Option<&Value>,
        cluster: Option<usize>,
        role: Option<Value>,
    ) {
        if self.is_modelled(self.evaluator.block(id).module) {
            return;
        }
        let block = self.evaluator.block(id);
        let (address, is_managed) = (block.address.clone(), block.kind == "aws_eks_node_group");
        let (cluster_site, role_site) =
            (cluster_name.and_then(Value::span), role.as_ref().and_then(Value::span));
        let group = GroupWiring {
            place: self.placed(id),
            address,
            is_managed,
            cluster,
            cluster_site,
            role: self.role_named(role.as_ref()),
            role_site,
        };
        self.project.wiring.groups.push(group);
    }

    /// `timeouts.create`, of a resource or of an add-on in the module's map.
    pub(super) fn create_timeout(&mut self, addon: &Value) -> Option<String> {
        let timeout = self.values_at(addon, &["timeouts", "create"]).pop()?;
        timeout.as_str().map(str::to_owned)
    }

    pub(super) fn collect_addons_and_lookups(&mut self) {
        self.project.wiring.has_other_compute |=
            !self.own_resources(&["aws_eks_fargate_profile"]).is_empty();
        for (id, addon) in self.own_resources(&["aws_eks_addon"]) {
            let Some(name) = self
                .optional(&addon, "addon_name")
                .and_then(|name| name.as_str().map(str::to_owned))
            else {
                self.project.wiring.cni_is_provided_for = true;
                continue;
            };
            let has_identity = self.optional(&addon, "service_account_role_arn").is_some()
                || !self.blocks(&addon, "pod_identity_association").is_empty();
            self.project.wiring.cni_is_provided_for |= name == "vpc-cni" && has_identity;
            let cluster_name = self.optional(&addon, "cluster_name");
            let addon = Addon {
                place: self.placed(id),
                name,
                cluster: self.cluster_named(cluster_name.as_ref()),
                in_module: false,
                create_timeout: self.create_timeout(&addon),
            };
            self.project.wiring.addons.push(addon);
        }
        for (id, lookup) in self.own_resources(&["data.aws_eks_cluster"]) {
            let name = self.optional(&lookup, "name");
            let body = &self.evaluator.block(id).block.body;
            // Only a direct reference to a resource, or an unknown value, puts the read off until apply.
            let is_output = |name: &Expr| match &references(name)[..] {
                [only] => only.root == "module" && only.path.last() == Some(&"cluster_name"),
                _ => false,
            };
            let is_of_model = self.cluster_named(name.as_ref()).is_some_and(|index| {
                !self.found.clusters[index].address.contains("aws_eks_cluster.")
            });
            let never_waits = is_of_model
                && body.attribute("depends_on").is_none()
                && body.attribute("name").is_some_and(|name| is_output(&name.value));
            let lookup = ClusterLookup {
                place: self.placed(id),
                cluster: self.cluster_named(name.as_ref()),
                never_waits,
            };
            self.project.wiring.cluster_lookups.push(lookup);
        }
    }

    /// An absent module may attach policies, map roles or set up the CNI. Its name or its arguments tell whether it could.
    pub(super) fn note_absent_module(&mut self, id: ModuleId) {
        let Some((call, _)) = self.evaluator.module(id).call.clone() else { return };
        self.note_cni_of_absent_module(id, &call);
        let mut words =
            format!("{} {}", call.labels.concat(), call.body.literal("source").unwrap_or_default())
                .replace('-', "_");
        call.body.attributes.iter().for_each(|argument| words.push_str(&argument.name));
        self.project.wiring.cni_is_provided_for |=
            ["cni", "cilium", "calico", "addons"].iter().any(|word| words.contains(word));
        self.found.has_gaps |= words.contains("aws_auth") || words.contains("access_entr");
    }

    pub(super) fn finish_wiring(&mut self) {
        // A stack may only let people into a cluster that another stack makes.
        let grants_access = !self.own_resources(&["aws_eks_access_policy_association"]).is_empty();
        if self.project.groups.is_empty()
            && self.project.wiring.clusters.is_empty()
            && !grants_access
        {
            return;
        }
        self.collect_addons_and_lookups();
        self.collect_cni_installers();
        self.collect_grants();
        self.wire_module_inputs();
        self.build_graph();
        let mentions = |source: &Arc<Module>, words: &[&str]| {
            source.resources.keys().any(|name| words.iter().any(|word| name.contains(word)))
        };
        let wiring = &mut self.project.wiring;
        wiring.cni_is_provided_for |= self.found.sources.iter().any(|source| {
            mentions(
                source,
                &["cilium", "calico", "helm_release.aws_vpc_cni", "helm_release.vpc_cni"],
            )
        });
        // aws-auth is also applied by kubectl, from a manifest or a provisioner.
        wiring.may_map_any_role = self.found.has_gaps
            || self
                .project
                .manifests
                .iter()
                .any(|manifest| manifest.text.shape().contains("aws-auth"))
            || self.found.sources.iter().any(|source| {
                source
                    .locals
                    .values()
                    .any(|local| local.value.span.source().contains("name: aws-auth"))
            })
            || self.found.sources.iter().any(|source| {
                source.resources.keys().any(|name| {
                    name.contains("auth")
                        && !name.starts_with("kubernetes_config_map")
                        && !name.starts_with("data.")
                })
            })
            || self
                .found
                .sources
                .iter()
                .flat_map(|source| source.expressions())
                .flat_map(references)
                .any(|reference| reference.path.contains(&"aws_auth_configmap_yaml"));
        wiring.graph = std::mem::take(&mut self.found.dependencies.graph);
        wiring.has_all_edges = !self.is_plan;
        if self.is_plan {
            let reason = format!(
                "the order of resources in {} was not checked, since a plan omits locals; check \
                 the source too",
                self.project.path
            );
            self.project.unchecked.push(Remark::new(reason, None));
        }
    }
}
