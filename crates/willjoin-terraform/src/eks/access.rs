//! Node roles, their policies, and what lets them into a cluster.

use std::collections::BTreeSet;

use willjoin_model::HoleKind;
use willjoin_model::wiring::{AccessEntry, AwsAuth, Policy, PolicyAssociation, Principal, Role};

use super::Survey;
use super::wiring::text_of;
use willjoin_hcl::value::{BlockId, Handle, Value};

/// Each kind of resource that gives a role a policy, with the attributes that name the roles and the policies.
const ATTACHMENTS: [(&str, &str, &str); 4] = [
    ("aws_iam_role_policy_attachment", "role", "policy_arn"),
    ("aws_iam_policy_attachment", "roles", "policy_arn"),
    ("aws_iam_role_policy_attachments_exclusive", "role_name", "policy_arns"),
    ("aws_iam_role_policy", "role", "policy"),
];
const CONFIG_MAPS: [&str; 3] =
    ["kubernetes_config_map", "kubernetes_config_map_v1", "kubernetes_config_map_v1_data"];

fn managed_name(arn: &Value) -> Option<String> {
    Policy::name_in(arn.as_text()?)
}

impl Survey<'_, '_> {
    /// Which of the roles created here a name or an ARN could be.
    pub(super) fn principals(&mut self, value: &Value) -> Vec<Principal> {
        let mut found: Vec<_> =
            self.found.roles.meant_by(value).into_iter().map(Principal::Role).collect();
        let holes = value.holes();
        let is_opaque = holes.iter().any(|hole| {
            hole.kind == HoleKind::Derived && (hole.sources.len() != 1 || found.is_empty())
        });
        found.extend(if is_opaque {
            Some(Principal::Unknown)
        } else {
            found.is_empty().then_some(Principal::Other)
        });
        found
    }

    pub(super) fn role_named(&mut self, value: Option<&Value>) -> Option<usize> {
        match self.principals(value?)[..] {
            [Principal::Role(role)] => Some(role),
            _ => None,
        }
    }

    /// The role of the instance profile that a launch template or configuration names.
    pub(super) fn role_of_instances(&mut self, settings: BlockId) -> Option<Value> {
        let settings = self.evaluator.handle(Handle::Block(settings));
        let profile = self.blocks(&settings, "iam_instance_profile").pop()?;
        let references = match profile.as_text().is_some() || profile.is_unknown() {
            true => vec![profile],
            false => ["name", "arn"]
                .into_iter()
                .filter_map(|name| self.optional(&profile, name))
                .collect(),
        };
        let profile = self.find_resource(&references, |kind| kind == "aws_iam_instance_profile")?;
        let mut role = self.optional(&self.evaluator.handle(Handle::Block(profile)), "role")?;
        role.site = references.first().and_then(|reference| reference.site.clone());
        Some(role)
    }

    pub(super) fn collect_roles(&mut self) {
        for (id, role) in self.own_resources(&["aws_iam_role"]) {
            let place = self.placed(id);
            let own =
                [self.blocks(&role, "managed_policy_arns"), self.blocks(&role, "inline_policy")]
                    .concat();
            let policies = own
                .iter()
                .map(|arn| Policy { place: place.clone(), managed_name: managed_name(arn) })
                .collect();
            let name = self.optional(&role, "name").and_then(|name| name.to_text().ok());
            self.found.roles.add(
                self.project.wiring.roles.len(),
                self.evaluator.block(id).address.clone(),
                name,
            );
            self.project.wiring.roles.push(Role { place, policies, mapping_advice: None });
        }
    }

    /// Runs once the groups are known, since only their roles matter.
    pub(super) fn collect_grants(&mut self) {
        let node_roles: BTreeSet<usize> =
            self.project.wiring.groups.iter().filter_map(|group| group.role).collect();
        self.found.roles.keep_only(&node_roles);
        for (kind, role_attribute, policy_attribute) in
            ATTACHMENTS.into_iter().filter(|_| !node_roles.is_empty())
        {
            for (id, attachment) in self.own_resources(&[kind]) {
                let Some(roles) = self.optional(&attachment, role_attribute) else { continue };
                let names: Vec<_> = match kind {
                    "aws_iam_role_policy" => vec![None],
                    _ => self
                        .blocks(&attachment, policy_attribute)
                        .iter()
                        .map(managed_name)
                        .collect(),
                };
                let (place, principals) = (self.placed(id), self.principals(&roles));
                self.project.wiring.attach(&place, &principals, &names);
            }
        }
        self.collect_access_entries();
        self.collect_aws_auth();
    }

    fn collect_access_entries(&mut self) {
        for (id, entry) in self.own_resources(&["aws_eks_access_entry"]) {
            let [cluster_name, arn, kind] =
                ["cluster_name", "principal_arn", "type"].map(|name| self.optional(&entry, name));
            let principals = arn.as_ref().map(|arn| self.principals(arn)).unwrap_or_default();
            let entry = AccessEntry {
                place: self.placed(id),
                cluster: self.cluster_named(cluster_name.as_ref()),
                principal: if let [only] = principals[..] { only } else { Principal::Unknown },
                principal_arn: text_of(arn.as_ref()),
                kind: kind.as_ref().map_or(Some("STANDARD"), Value::as_str).map(str::to_owned),
                kind_site: kind.and_then(|kind| kind.span()),
            };
            self.project.wiring.access_entries.push(entry);
        }
        for (id, association) in self.own_resources(&["aws_eks_access_policy_association"]) {
            let association = PolicyAssociation {
                place: self.placed(id),
                principal_arn: text_of(self.optional(&association, "principal_arn").as_ref()),
            };
            self.project.wiring.policy_associations.push(association);
        }
    }

    fn collect_aws_auth(&mut self) {
        for (id, map) in self.own_resources(&CONFIG_MAPS) {
            if self
                .values_at(&map, &["metadata", "name"])
                .iter()
                .any(|name| name.as_str() == Some("aws-auth"))
            {
                let mapped = self
                    .optional(&map, "data")
                    .map(|data| self.mapped_by(&data))
                    .unwrap_or_default();
                let aws_auth = AwsAuth {
                    place: self.placed(id),
                    creates: !self.evaluator.block(id).kind.ends_with("_data"),
                    mapped,
                };
                self.project.wiring.aws_auth.push(aws_auth);
            }
        }
    }

    /// What comes from a module's output could be any role, that module's own included.
    pub(super) fn mapped_by(&mut self, data: &Value) -> Vec<Principal> {
        let from_module = data
            .holes()
            .iter()
            .any(|hole| hole.kind != HoleKind::Computed || hole.name.starts_with("module."));
        self.principals(data).into_iter().chain(from_module.then_some(Principal::Unknown)).collect()
    }
}
