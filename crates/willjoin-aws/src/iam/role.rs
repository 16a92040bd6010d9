//! `aws_iam_role`, with the policies that any resource gives it.

use std::collections::BTreeSet;

use willjoin_model::resource::{Place, ResourceId, Value};
use willjoin_model::{Fact, ResourceType, Unknown};

use super::principal::Principals;
use crate::eks::group::Group;
use crate::inventory::Inventory;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoleId(pub(crate) usize);

pub struct Role {
    pub place: Place,
    /// Read only for the role of a node group.
    pub policies: Vec<Policy>,
}

pub struct Policy {
    pub place: Place,
    /// The name of one of AWS's own policies. Any other is unknown, as it could allow anything.
    pub name: Fact<String>,
}

/// A policy that nodes need.
pub struct NodePolicy {
    pub name: &'static str,
    /// How the names of the policies that serve in its place start.
    family: &'static str,
}

pub const NODE_POLICIES: [NodePolicy; 3] = [
    NodePolicy { name: "AmazonEKSWorkerNodePolicy", family: "AmazonEKSWorkerNode" },
    NodePolicy { name: "AmazonEC2ContainerRegistryPullOnly", family: "AmazonEC2ContainerRegistry" },
    NodePolicy { name: "AmazonEKS_CNI_Policy", family: "AmazonEKS_CNI" },
];
const BROAD_POLICIES: [&str; 3] = ["AdministratorAccess", "PowerUserAccess", "AmazonEC2FullAccess"];

/// Each type of resource that gives a role a policy, with the attributes that name the roles and the policies.
const ATTACHMENTS: [(ResourceType, &str, &str); 4] = [
    (ResourceType::RolePolicyAttachment, "role", "policy_arn"),
    (ResourceType::PolicyAttachment, "roles", "policy_arn"),
    (ResourceType::ExclusiveAttachments, "role_name", "policy_arns"),
    (ResourceType::InlinePolicy, "role", ""),
];

impl NodePolicy {
    pub fn is_met_by(&self, name: &Fact<String>) -> bool {
        name.known().is_some_and(|name| name.starts_with(self.family))
    }
}

impl Role {
    pub fn has(&self, needed: &NodePolicy) -> bool {
        let is_broad = |policy: &Policy| BROAD_POLICIES.iter().any(|name| policy.name.is(*name));
        self.policies.iter().any(|policy| needed.is_met_by(&policy.name) || is_broad(policy))
    }
}

fn own_policy(value: &Value) -> Fact<String> {
    let reason = "willjoin does not read a policy of your own";
    Fact::Unknown(Unknown::new(reason, value.span.clone()))
}

fn managed_name(arn: &Value) -> Fact<String> {
    let text = arn.text().unwrap_or_default();
    match text.shape().split_once(":iam::aws:policy/") {
        Some((_, path)) if path.is_ascii() => {
            Fact::Known(path.rsplit('/').next().unwrap_or(path).to_owned())
        }
        _ => arn.why_opaque().map_or_else(|| own_policy(arn), Fact::Unknown),
    }
}

fn policy_names(
    inventory: &mut Inventory<'_>,
    id: ResourceId,
    attribute: &str,
) -> Vec<Fact<String>> {
    if attribute.is_empty() {
        return vec![own_policy(&Value::default())];
    }
    inventory.attribute(id, attribute).items().iter().map(managed_name).collect()
}

fn node_roles(groups: &[Group]) -> BTreeSet<RoleId> {
    groups.iter().filter_map(|group| group.role.known().copied()).collect()
}

pub fn read(inventory: &mut Inventory<'_>, groups: &[Group]) -> Vec<Role> {
    let ids = inventory.all(ResourceType::Role);
    let mut roles: Vec<Role> =
        ids.iter().map(|id| Role { place: inventory.place(*id), policies: Vec::new() }).collect();
    let node_roles = node_roles(groups);
    if node_roles.is_empty() {
        return roles;
    }
    for role in &node_roles {
        let mut names = policy_names(inventory, ids[role.0], "managed_policy_arns");
        names.extend(
            inventory.attribute(ids[role.0], "inline_policy").items().iter().map(own_policy),
        );
        let Role { place, policies } = &mut roles[role.0];
        policies.extend(names.into_iter().map(|name| Policy { place: place.clone(), name }));
    }
    // One attachment that may be for any role is enough to put each in doubt.
    let mut for_any_role = None;
    for (kind, role_attribute, policy_attribute) in ATTACHMENTS {
        for id in inventory.all(kind) {
            let named = inventory.attribute(id, role_attribute);
            let principals = Principals::of(inventory, &named);
            let place = inventory.place(id);
            if let Some(unknown) = principals.unknown {
                let name = Fact::Unknown(unknown.hiding("the role of a policy attachment"));
                for_any_role.get_or_insert((place.clone(), name));
            }
            for role in principals.roles.into_iter().filter(|role| node_roles.contains(role)) {
                for name in policy_names(inventory, id, policy_attribute) {
                    roles[role.0].policies.push(Policy { place: place.clone(), name });
                }
            }
        }
    }
    if let Some((place, name)) = for_any_role {
        for role in &node_roles {
            roles[role.0].policies.push(Policy { place: place.clone(), name: name.clone() });
        }
    }
    let is_lacking = |id: &RoleId| NODE_POLICIES.iter().any(|needed| !roles[id.0].has(needed));
    if node_roles.iter().any(is_lacking) {
        add_policies_of_unread_modules(inventory, &mut roles);
    }
    roles
}

fn add_policies_of_unread_modules(inventory: &mut Inventory<'_>, roles: &mut [Role]) {
    for id in inventory.all(ResourceType::Unread) {
        let arguments = inventory.arguments(id);
        for role in Principals::of(inventory, &arguments).roles {
            let place = inventory.place(id);
            let reason = format!("{} is given the role, and is not read", inventory.name(id));
            let name = Fact::Unknown(Unknown::new(reason, place.span.clone()));
            roles[role.0].policies.push(Policy { place, name });
        }
    }
}

/// Whether a policy is attached to some role that is no node's.
pub fn is_given_to_others(
    inventory: &mut Inventory<'_>,
    groups: &[Group],
    policy: &NodePolicy,
) -> bool {
    let node_roles = node_roles(groups);
    for (kind, role_attribute, policy_attribute) in ATTACHMENTS {
        for id in inventory.all(kind) {
            if !policy_names(inventory, id, policy_attribute)
                .iter()
                .any(|name| policy.is_met_by(name))
            {
                continue;
            }
            let named = inventory.attribute(id, role_attribute);
            let Principals { roles, unknown, .. } = Principals::of(inventory, &named);
            if unknown.is_none() && roles.iter().all(|role| !node_roles.contains(role)) {
                return true;
            }
        }
    }
    false
}
