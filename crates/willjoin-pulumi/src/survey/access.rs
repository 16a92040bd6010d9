//! Node roles, their policies, and what lets them into a cluster.

use willjoin_model::wiring::{
    AccessEntry, AwsAuth, Policy, PolicyAssociation, Principal, Role, names_role,
};

use super::Survey;
use crate::kinds;
use crate::stack::ResourceId;
use crate::value::{Kind, Value};

/// Each kind of resource that gives a role a policy, with the inputs that name the roles and the policies.
const ATTACHMENTS: [(&str, &str, &str); 4] = [
    ("aws:iam/rolePolicyAttachment:RolePolicyAttachment", "role", "policyArn"),
    ("aws:iam/policyAttachment:PolicyAttachment", "roles", "policyArn"),
    (
        "aws:iam/rolePolicyAttachmentsExclusive:RolePolicyAttachmentsExclusive",
        "roleName",
        "policyArns",
    ),
    ("aws:iam/rolePolicy:RolePolicy", "role", "policy"),
];

fn policy_name(arn: &Value) -> Option<String> {
    Policy::name_in(&arn.text().filter(|text| text.shape().starts_with("arn:"))?)
}

impl Survey {
    /// Which of the roles created here a value could stand for.
    fn principals(&self, value: &Value) -> Vec<Principal> {
        let (sources, mut texts) = (value.sources(), Vec::new());
        value.visit(&mut |part| {
            texts.extend(if let Kind::String(text) = &part.kind {
                Some(text.clone())
            } else {
                None
            })
        });
        let is_meant = |id: ResourceId| {
            let is_named = self.stack[id].identifiers.iter().any(|own| {
                texts.iter().any(|text| {
                    text.is_same_as(own)
                        || (own.known().is_some() && names_role(text.shape(), own.shape()))
                })
            });
            sources.contains(&id) || is_named
        };
        let mut found: Vec<_> = (0..self.roles.len())
            .filter(|index| is_meant(self.roles[*index]))
            .map(Principal::Role)
            .collect();
        // An instance profile and a component hand on roles that were given to them.
        let hands_on = |id: &ResourceId| {
            !self.stack[*id].is_custom || self.stack[*id].kind == kinds::INSTANCE_PROFILE
        };
        let is_unknown = value.is_opaque()
            || sources.iter().any(|id| hands_on(id) && !self.stack[*id].is_external);
        found.extend(if is_unknown {
            Some(Principal::Unknown)
        } else {
            found.is_empty().then_some(Principal::Other)
        });
        found
    }

    pub(super) fn role_named(&self, value: &Value) -> Option<usize> {
        match self.principals(value)[..] {
            [Principal::Role(role)] => Some(role),
            _ => None,
        }
    }

    pub(super) fn collect_roles(&mut self) {
        for id in self.created(kinds::ROLE) {
            let (resource, place) = (&self.stack[id], self.placed(id));
            let own = ["managedPolicyArns", "inlinePolicies"]
                .into_iter()
                .flat_map(|key| resource.inputs.get(key).items());
            let names =
                own.map(|arn| policy_name(&arn)).chain(resource.has_escaped.then_some(None));
            let policies =
                names.map(|managed_name| Policy { place: place.clone(), managed_name }).collect();
            self.project.wiring.may_map_any_role |= resource.has_escaped;
            self.project.wiring.roles.push(Role { place, policies, mapping_advice: None });
            self.roles.push(id);
        }
    }

    pub(super) fn collect_grants(&mut self) {
        if self.project.wiring.groups.iter().any(|group| group.role.is_some()) {
            self.collect_attachments();
            self.collect_aws_auth();
        }
        for id in self.created(kinds::ACCESS_ENTRY) {
            let [cluster, arn, kind] =
                ["clusterName", "principalArn", "type"].map(|key| self.stack[id].inputs.get(key));
            let entry = AccessEntry {
                place: self.placed(id),
                cluster: self.cluster_named(&cluster),
                principal: if let [only] = self.principals(&arn)[..] {
                    only
                } else {
                    Principal::Unknown
                },
                principal_arn: arn.text(),
                kind_site: kind.span.clone(),
                kind: kind.or("STANDARD".into()).as_str().map(str::to_owned),
            };
            self.project.wiring.access_entries.push(entry);
        }
        for id in self.created(kinds::POLICY_ASSOCIATION) {
            // Two unknown values in resource data look alike, whatever they stand for.
            let arn = self.stack[id].inputs.get("principalArn");
            let principal_arn = arn.text().filter(|_| arn.gap().is_none());
            self.project
                .wiring
                .policy_associations
                .push(PolicyAssociation { place: self.placed(id), principal_arn });
        }
    }

    fn collect_attachments(&mut self) {
        for (kind, role_key, policy_key) in ATTACHMENTS {
            for id in self.created(kind) {
                let inputs = &self.stack[id].inputs;
                let names: Vec<_> =
                    inputs.get(policy_key).items().iter().map(policy_name).collect();
                let (place, principals) = (self.placed(id), self.principals(&inputs.get(role_key)));
                self.project.wiring.attach(&place, &principals, &names);
            }
        }
    }

    fn collect_aws_auth(&mut self) {
        for id in
            [kinds::CONFIG_MAP, kinds::CONFIG_MAP_PATCH].map(|kind| self.created(kind)).concat()
        {
            let resource = &self.stack[id];
            if resource.inputs.get("metadata.name").as_str() == Some("aws-auth") {
                let is_forced = !resource
                    .inputs
                    .get("metadata.annotations")
                    .entry("pulumi.com/patchForce")
                    .is_off();
                let creates =
                    resource.kind == kinds::CONFIG_MAP && !is_forced && self.stack.owner(id) == id;
                let mapped = self.principals(&resource.inputs.get("data"));
                self.project.wiring.aws_auth.push(AwsAuth {
                    place: self.placed(id),
                    creates,
                    mapped,
                });
            }
        }
        // aws-auth is also applied from a manifest, or by a command.
        self.project.wiring.may_map_any_role |= self.stack.resources.iter().any(|resource| {
            resource.name.to_lowercase().contains("auth")
                && !resource.kind.starts_with(kinds::CONFIG_MAP)
                && !resource.kind.starts_with("aws:")
        });
    }
}
