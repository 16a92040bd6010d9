//! The model of @pulumi/eks: what each release refuses, ignores and gets wrong, and the resources that it makes.

mod cluster;
mod identity;
mod image;
mod managed;
mod rejections;
mod release;
pub mod security_groups;
mod self_managed;
mod user_data;

use willjoin_model::{
    BugEffect, Explanation, Fault, FaultKind, Hole, HoleKind, Label, Recipe, Span, Version,
};

pub use image::AMI_TYPES;
pub use release::{LOSES_VPC_CNI, Release};

use super::Expansion;
use crate::kinds;
use crate::stack::Stack;
use willjoin_model::resource::Model;
use willjoin_model::resource::ResourceId;
use willjoin_model::resource::{Kind, Value};

/// The release that made the Node.js classes remote, and brought AL2023 and Bottlerocket.
pub const V3: Version = Version(3, 0, 0);

/// One component, while its children are worked out.
struct Component<'a> {
    stack: &'a mut Stack,
    release: &'a Release,
    id: ResourceId,
    args: Value,
    faults: Vec<Fault>,
}

/// Makes the children that bear on nodes, as a release without bugs would.
pub struct EksComponents;

impl Model<Expansion<'_>, ResourceId> for EksComponents {
    fn emit(&self, expansion: &mut Expansion<'_>, id: ResourceId) -> bool {
        let Expansion { stack, eks_release: release, project } = expansion;
        let make = match &*stack[id].kind {
            kinds::EKS_CLUSTER => Component::cluster,
            kinds::EKS_MANAGED_GROUP => Component::managed_group,
            kinds::EKS_GROUP | kinds::EKS_GROUP_V2 => Component::self_managed_group,
            _ => return false,
        };
        let (args, address) = (stack[id].inputs.clone(), stack.address(id));
        let mut component = Component { stack, release, id, args, faults: Vec::new() };
        make(&mut component);
        for mut fault in component.faults {
            fault.groups.push(address.clone());
            fault.assumes.extend(release.assumes.clone());
            project.faults.push(fault);
        }
        true
    }
}

impl Component<'_> {
    fn is_from(&self, version: Version) -> bool {
        self.release.version >= version
    }

    fn kind(&self) -> &str {
        &self.stack[self.id].kind
    }

    /// The model is worded for Node.js, and has no text of the user's between backticks.
    fn spelt(&self, why: Explanation) -> Explanation {
        let dialect = self.stack.dialect;
        Explanation::new(dialect.own_words(&why.reason), dialect.own_words(&why.cure))
    }

    fn place(&self, value: &Value) -> Option<Span> {
        Some(self.stack[self.id].place(value))
    }

    fn report(&mut self, kind: FaultKind, value: &Value, related: Option<(&Value, &str)>) {
        let mut fault = self.stack[self.id].fault(kind, value);
        let label =
            related.and_then(|(other, message)| Some(Label::new(other.span.clone()?, message)));
        fault.related.extend(label.filter(|label| label.span != fault.span));
        self.faults.push(fault);
    }

    fn reject(
        &mut self,
        value: &Value,
        because_of: &Value,
        reason: impl Into<String>,
        cure: impl Into<String>,
    ) {
        let why = self.spelt(Explanation::new(reason, cure));
        let reason = format!("{} throws: {}", self.stack[self.id], why.reason);
        self.report(
            FaultKind::RejectedOption(Explanation { reason, ..why }),
            value,
            Some((because_of, "because of this")),
        );
    }

    /// A refusal for want of a feature, which a later release of the same major version may add.
    fn reject_for_now(
        &mut self,
        value: &Value,
        because_of: &Value,
        reason: impl Into<String>,
        cure: impl Into<String>,
    ) {
        self.reject(value, because_of, reason, cure);
        if let Some(fault) = self.faults.last_mut() {
            fault.assumes.extend(self.release.assumes_no_addition.clone());
        }
    }

    fn throws(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.kind, FaultKind::RejectedOption(_)))
    }

    fn ignore(&mut self, name: &str, value: &Value, because_of: &Value, why: Explanation) {
        self.report(
            FaultKind::IgnoredOption { name: self.stack.dialect.input(name), why: self.spelt(why) },
            value,
            Some((because_of, "this decides so")),
        );
    }

    /// Reports a bug, if this release has it.
    fn bug(
        &mut self,
        releases: std::ops::Range<Version>,
        effect: BugEffect,
        value: &Value,
        what: &str,
    ) {
        if releases.contains(&self.release.version) {
            let mut cure = format!("upgrade @pulumi/eks to {} or later", releases.end);
            if releases.end.0 > self.release.version.0 {
                cure += ", by its migration guide: a new major version can replace nodes";
            }
            let why =
                Explanation::new(format!("@pulumi/eks {} {what}", self.release.version), cure);
            let pin = Value::default().at(self.release.site.clone());
            self.report(
                FaultKind::PackageBug { effect, why: self.spelt(why) },
                value,
                Some((&pin, "the version is set here")),
            );
        }
    }

    fn child(&mut self, kind: &str, suffix: &str, inputs: Value) -> ResourceId {
        let child = self.stack.add_child(self.id, kind, suffix, inputs);
        self.stack[child].assumes.extend(self.release.assumes.clone());
        child
    }

    /// The cluster that a group is given.
    fn given_cluster(&self) -> GivenCluster {
        let given = self.args.get("cluster");
        let found = self.stack.referents(&given, &[kinds::EKS_CLUSTER, kinds::CLUSTER]);
        let component = found.first().map(|id| self.stack.owner(*id)).filter(|owner| {
            self.stack[*owner].kind == kinds::EKS_CLUSTER
                && found.iter().all(|id| self.stack.owner(*id) == *owner)
        });
        component
            .map_or_else(|| GivenCluster::unseen(&given), |id| GivenCluster::of(self.stack, id))
    }
}

/// What a group takes from its cluster.
struct GivenCluster {
    id: Option<ResourceId>,
    args: Value,
    name: Value,
    endpoint: Value,
    certificate: Value,
    service_cidr: Value,
}

impl GivenCluster {
    /// Those of the control plane, which a managed group gets too.
    fn subnets(&self) -> Value {
        let lists =
            ["subnetIds", "publicSubnetIds", "privateSubnetIds"].map(|key| self.args.get(key));
        let given: Vec<&Value> = lists.iter().filter(|list| !list.is_absent()).collect();
        let is_output = |list: &&Value| matches!(&list.kind, Kind::Unknown(hole) if hole.kind == HoleKind::Computed);
        match given[..] {
            [] => Value::default(),
            [only] => only.clone(),
            [first, ..] if given.iter().all(is_output) => Value {
                from: given.iter().flat_map(|list| list.from.clone()).collect(),
                ..first.clone()
            },
            [first, ..] => Value::list(given.iter().flat_map(|list| list.items()).collect())
                .at(first.span.clone()),
        }
    }

    /// Those of a self-managed group. From a mixed list the component takes the private ones, if there are any.
    fn subnets_for(&self, options: &Value) -> Value {
        let own = options
            .get("nodeSubnetIds")
            .or(self.args.get("privateSubnetIds"))
            .or(self.args.get("publicSubnetIds"));
        let mixed = self.args.get("subnetIds");
        if !own.is_absent() || mixed.is_absent() {
            return own;
        }
        let is_picked_from_sources =
            mixed.find_unknown(|hole| !hole.is_picked_from_sources).is_none();
        let hole = Hole {
            is_picked_from_sources,
            ..Hole::derived("subnet", "the component picks the subnets").made_by(Recipe::Plain)
        };
        Value { from: mixed.sources(), span: mixed.span, ..Value::unknown(hole) }
    }

    fn of(stack: &Stack, id: ResourceId) -> Self {
        let args = stack[id].inputs.clone();
        let given_or_output = |key: &str, output: &str| match args.get(key) {
            given if matches!(given.kind, Kind::String(_)) && given.is_on() => {
                Value { from: vec![id], ..given }
            }
            _ => stack.output(id, output),
        };
        Self {
            id: Some(id),
            name: given_or_output("name", "name"),
            endpoint: stack.output(id, "endpoint"),
            certificate: stack.output(id, "certificateAuthority"),
            service_cidr: given_or_output("kubernetesServiceIpAddressRange", "serviceIpv4Cidr"),
            args,
        }
    }

    fn unseen(given: &Value) -> Self {
        let output = |name: &str| {
            let hole = Hole {
                filled: true,
                ..Hole::input(format!("cluster.{name}"), "the cluster is made elsewhere")
            };
            Value { from: given.sources(), ..willjoin_model::Text::hole(hole).into() }
        };
        Self {
            id: None,
            args: Value::unknown(Hole::derived("cluster", "the cluster is made elsewhere")),
            name: output("name"),
            endpoint: output("endpoint"),
            certificate: output("certificateAuthority"),
            service_cidr: output("serviceIpv4Cidr"),
        }
    }
}

fn unknown(reason: &str) -> Value {
    Value::unknown(Hole::derived("user data", reason))
}
