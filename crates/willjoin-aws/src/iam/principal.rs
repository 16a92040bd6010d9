//! Which of the roles created here a name, an ARN or a document stands for.

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::{Fact, ResourceType, Unknown};

use super::role::RoleId;
use crate::inventory::Inventory;

#[derive(Default)]
pub struct Principals {
    pub roles: Vec<RoleId>,
    /// Set if other roles may be meant too.
    pub unknown: Option<Unknown>,
    /// The roles that `unknown` is limited to, if it is.
    pub only_among: Option<Vec<RoleId>>,
}

impl Principals {
    pub(crate) fn of(inventory: &mut Inventory<'_>, value: &Value) -> Self {
        if inventory.is_without(ResourceType::Role) {
            return Self::default();
        }
        let roles = roles_in(inventory, value);
        let sources = value.sources();
        // Such as `element(aws_iam_role.node[*].arn, 0)`.
        let is_from_one_role = sources.len() == 1 && !roles.is_empty();
        let is_output =
            matches!(sources[..], [only] if inventory.type_of(only) == Some(ResourceType::Unread));
        let mut unknown = if is_from_one_role || is_output { None } else { value.why_opaque() };
        for source in sources {
            if unknown.is_none() && may_hand_on_roles(inventory, source) {
                let reason = format!("it comes out of {}", inventory.name(source));
                unknown = Some(Unknown::new(reason, value.span.clone()));
            }
        }
        Self { roles, unknown, only_among: None }
    }

    /// Absent if the role is certain not to be among them.
    pub fn include(&self, role: RoleId) -> Fact<()> {
        let is_ruled_out = self.only_among.as_ref().is_some_and(|roles| !roles.contains(&role));
        match &self.unknown {
            _ if self.roles.contains(&role) => Fact::Known(()),
            Some(unknown) if !is_ruled_out => Fact::Unknown(unknown.clone()),
            _ => Fact::Absent,
        }
    }

    /// The one role that is meant. It is absent if that is none of those created here.
    pub fn only(&self) -> Fact<RoleId> {
        match (&self.roles[..], &self.unknown) {
            (_, Some(unknown)) => Fact::Unknown(unknown.clone()),
            ([], None) => Fact::Absent,
            ([only], None) => Fact::Known(*only),
            _ => Fact::Unknown(Unknown::new("several roles could be meant", None)),
        }
    }
}

fn roles_in(inventory: &mut Inventory<'_>, value: &Value) -> Vec<RoleId> {
    let mut found = Vec::new();
    value.visit(&mut |part| {
        // A collection's own sources count here, and those of its items when they are visited.
        let own = if part.text().is_some() { part.clone() } else { part.without_contents() };
        found.extend(inventory.named_by(&own, ResourceType::Role));
    });
    let positions = found.into_iter().filter_map(|id| inventory.position(ResourceType::Role, id));
    let mut roles: Vec<RoleId> = positions.map(RoleId).collect();
    roles.sort();
    roles.dedup();
    roles
}

/// An instance profile and an unread module can give back a role that they were given.
fn may_hand_on_roles(inventory: &mut Inventory<'_>, id: ResourceId) -> bool {
    let given = match inventory.type_of(id) {
        Some(ResourceType::InstanceProfile) => inventory.attribute(id, "role"),
        Some(ResourceType::Unread) => inventory.arguments(id),
        _ => return false,
    };
    !roles_in(inventory, &given).is_empty()
}
