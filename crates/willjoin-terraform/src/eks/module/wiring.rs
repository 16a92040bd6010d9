//! What the module makes around its groups: the cluster, add-ons, roles and aws-auth.

use willjoin_model::wiring::{
    self, AccessEntry, Addon, Authentication, AwsAuth, GroupWiring, Placed, Principal, Role,
};
use willjoin_model::{Fault, FaultKind, GroupKind, Hole, NodeGroup};

use super::call::{Call, Entry};
use super::cluster::Cluster;
use super::settings::Settings;
use crate::eks::Survey;
use crate::eks::dependencies::{ALL, CLUSTER, GROUPS};
use crate::eks::resources::kubernetes_version;
use crate::eks::wiring::{KnownCluster, authentication, text_of};
use willjoin_hcl::error::Error;
use willjoin_hcl::syntax::ExprKind;
use willjoin_hcl::value::{ModuleId, Value};

fn may_be_true(flag: Option<&Value>, default: bool) -> bool {
    flag.map_or(default, |flag| flag.to_bool().ok() != Some(Some(false)))
}

impl Survey<'_, '_> {
    fn input(&mut self, id: ModuleId, name: &str) -> Option<Value> {
        let unknown = |error: Error| Some(Value::unknown(Hole::derived(name, error.to_string())));
        self.evaluator.argument(id, name).unwrap_or_else(unknown).filter(|value| !value.is_null())
    }

    fn place_in(&mut self, id: ModuleId, call: &Call, name: &str) -> Placed {
        let instance = self.evaluator.module(id);
        let assumes = instance.assumes.iter().cloned().chain(call.assumes.clone()).collect();
        Placed {
            span: self.editable_place(id, &call.block.header),
            node: self.found.dependencies.node(&instance.key, name),
            depends_on: None,
            assumes,
        }
    }

    pub(super) fn wire_cluster(&mut self, id: ModuleId, call: &Call, cluster: &Cluster) {
        let mode = self.input(id, "authentication_mode");
        let auto_mode = self.input(id, call.input("cluster_compute_config", "compute_config"));
        let is_auto = auto_mode
            .is_some_and(|config| may_be_true(self.optional(&config, "enabled").as_ref(), false));
        let has_fargate = self
            .input(id, "fargate_profiles")
            .is_some_and(|profiles| profiles.is_unknown() || profiles.children().next().is_some());
        self.project.wiring.has_other_compute |= is_auto || has_fargate;
        let default_addons = self
            .input(id, "bootstrap_self_managed_addons")
            .map_or(Some(!call.since(21, 0, 0)), |flag| flag.to_bool().ok().flatten());
        let wired = wiring::Cluster {
            place: self.place_in(id, call, CLUSTER),
            name: text_of(Some(&cluster.name)),
            authentication: authentication(
                mode.as_ref(),
                if call.since(20, 0, 0) { Authentication::Both } else { Authentication::ConfigMap },
            ),
            authentication_site: mode.and_then(|mode| mode.span()),
            has_default_addons: default_addons.filter(|_| !is_auto),
        };
        let index = self.project.wiring.clusters.len();
        self.project.wiring.clusters.push(wired);
        let (address, version) = (
            self.evaluator.module(id).address.clone(),
            kubernetes_version(cluster.version.as_ref()),
        );
        self.found.clusters.push(KnownCluster {
            address,
            version,
            service_cidr: text_of(cluster.ipv4_cidr.as_ref()),
        });
        self.wire_addons(id, call, index);
    }

    fn wire_addons(&mut self, id: ModuleId, call: &Call, cluster: usize) {
        let Some(addons) = self.input(id, call.input("cluster_addons", "addons")) else { return };
        self.project.wiring.cni_is_provided_for |= addons.is_unknown();
        for (key, addon) in addons.entries().into_iter().flatten() {
            let name = self
                .optional(addon, "name")
                .and_then(|name| name.as_str().map(str::to_owned))
                .unwrap_or_else(|| key.clone());
            let has_identity = ["service_account_role_arn", "pod_identity_association"]
                .iter()
                .any(|key| self.optional(addon, key).is_some());
            self.project.wiring.cni_is_provided_for |= name == "vpc-cni" && has_identity;
            let mut place = self.place_in(id, call, &format!("(add-on {key})"));
            place.span = addon.span().unwrap_or(place.span);
            let early = self
                .optional(addon, "before_compute")
                .map_or(Some(false), |flag| flag.to_bool().ok().flatten());
            let (after, all) = (
                self.place_in(id, call, if early == Some(true) { CLUSTER } else { GROUPS }),
                self.place_in(id, call, ALL),
            );
            self.found.dependencies.connect(place.node, after.node, None, early.is_some());
            self.found.dependencies.connect(all.node, place.node, None, true);
            let create_timeout = self.create_timeout(addon);
            self.project.wiring.addons.push(Addon {
                place,
                name,
                cluster: Some(cluster),
                in_module: true,
                create_timeout,
            });
        }
    }

    /// Runs once every cluster and role in the project is known.
    pub(super) fn wire_modelled_group(
        &mut self,
        settings: &Settings,
        cluster_name: &Value,
        group: &mut NodeGroup,
    ) {
        let (id, call) = (settings.module, &settings.call);
        let cluster = self.cluster_named(Some(cluster_name));
        group.cluster = self.cluster_facts(cluster);
        group.cluster.name = group
            .cluster
            .name
            .take()
            .or_else(|| text_of(Some(cluster_name)))
            .filter(|name| !name.is_empty());
        group.kubernetes_version =
            group.kubernetes_version.or_else(|| self.found.clusters[cluster?].version);
        if self.is_plan {
            return;
        }
        let place = Placed {
            span: group.declared.clone(),
            assumes: group.assumes.clone(),
            ..self.place_in(id, call, GROUPS)
        };
        let get = |key: &str| settings.get(key).ok().flatten();
        let is_managed = group.kind == GroupKind::Managed;
        let makes_role = may_be_true(
            get(if is_managed { "create_iam_role" } else { "create_iam_instance_profile" })
                .as_ref(),
            true,
        );
        let given = get("iam_role_arn").filter(|_| !makes_role || !call.since(18, 0, 0));
        let mut role = self.role_named(given.as_ref());
        let switch =
            if call.since(18, 0, 0) { "manage_aws_auth_configmap" } else { "manage_aws_auth" };
        let (maps_role, advice) = match call.since(20, 0, 0) {
            true => (
                may_be_true(get("create_access_entry").as_ref(), true),
                "leave `create_access_entry` on",
            ),
            false => (
                call.entry == Entry::Root
                    && may_be_true(self.input(id, switch).as_ref(), !call.since(18, 0, 0)),
                "set `manage_aws_auth_configmap = true`, after listing in `aws_auth_roles` and \
                 `aws_auth_users` all that a live aws-auth holds, since the module overwrites it; \
                 a new cluster with no managed group also needs `create_aws_auth_configmap = \
                 true`; before v18.20.0, add the role from the `aws_auth_configmap_yaml` output",
            ),
        };
        if !is_managed && makes_role && !maps_role && call.since(18, 0, 0) {
            role = Some(self.project.wiring.roles.len());
            let policies = vec![wiring::Policy { place: place.clone(), managed_name: None }];
            self.project.wiring.roles.push(Role {
                place: place.clone(),
                policies,
                mapping_advice: Some(advice),
            });
        }
        match (!is_managed && maps_role, call.since(20, 0, 0)) {
            (true, true) => self.project.wiring.access_entries.push(AccessEntry {
                place: place.clone(),
                cluster,
                principal: role.map_or(Principal::Other, Principal::Role),
                principal_arn: None,
                kind: None,
                kind_site: None,
            }),
            (true, false) => self.project.wiring.aws_auth.push(AwsAuth {
                place: place.clone(),
                creates: false,
                mapped: role.map(Principal::Role).into_iter().collect(),
            }),
            (false, _) => {}
        }
        let (address, cluster_site, role_site) =
            (group.address.clone(), cluster_name.span(), given.and_then(|role| role.span()));
        self.project.wiring.groups.push(GroupWiring {
            place,
            address,
            is_managed,
            cluster,
            cluster_site,
            role,
            role_site,
        });
    }

    /// The roles that a root module's call lets in through its own inputs.
    pub(super) fn wire_module_grants(&mut self, id: ModuleId, call: &Call) {
        let inputs = [
            "aws_auth_roles",
            "aws_auth_node_iam_role_arns_non_windows",
            "aws_auth_node_iam_role_arns_windows",
            "map_roles",
        ];
        let given: Vec<Value> =
            inputs.into_iter().filter_map(|name| self.input(id, name)).collect();
        let mapped = given.iter().flat_map(|roles| self.principals(roles)).collect();
        let place = self.place_in(id, call, ALL);
        self.project.wiring.aws_auth.push(AwsAuth { place: place.clone(), creates: false, mapped });
        let Some(entries) = self.input(id, "access_entries") else { return };
        for principal in
            self.principals(&entries).into_iter().filter(|principal| *principal != Principal::Other)
        {
            let entry = AccessEntry {
                place: place.clone(),
                cluster: None,
                principal,
                principal_arn: None,
                kind: None,
                kind_site: None,
            };
            self.project.wiring.access_entries.push(entry);
        }
    }

    /// `depends_on` on the call, or on one around it, puts off every data source inside until apply.
    pub(super) fn check_deferral(&mut self, id: ModuleId, call: &Call, groups: &[String]) {
        let callers = std::iter::successors(Some(id), |id| self.evaluator.module(*id).parent);
        let lists = callers.filter_map(|id| {
            self.evaluator.module(id).call.as_ref()?.0.body.attribute("depends_on")
        });
        let Some(list) = lists
            .filter(
                |list| !matches!(&list.value.kind, ExprKind::Tuple(entries) if entries.is_empty()),
            )
            .last()
        else {
            return;
        };
        let is_root = call.entry == Entry::Root;
        let plan_error = match () {
            () if !call.since(18, 0, 0) || (groups.is_empty() && call.since(19, 0, 0)) => return,
            () if !call.since(20, 8, 3) => Some("Invalid for_each argument"),
            () if call.since(21, 0, 0) && is_root => Some("Invalid count argument"),
            () => None,
        };
        let mut fault = Fault::new(
            FaultKind::DeferredModule { module: call.to_string(), plan_error },
            list.site.span(),
        );
        fault.groups = groups.to_vec();
        self.project.faults.push(fault);
    }
}
