//! Makes a module out of a plan, so that the code which reads source reads a plan too.
//!
//! Each planned instance becomes a block of literal values. What is unknown becomes a hole that
//! names the resource it comes from, as far as the plan's `configuration` tells. Module calls keep
//! their constant arguments, from which the built-in model can work out what the plan cannot show.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::value::RawValue;
use willjoin_model::{Hole, HoleKind, ResourceType, Span};

use super::Plan;
use super::dependencies::{omitted, references_in};
use super::format::{ConfigModule, ConfigResource, Expression, PlanJson, ResourceChange};
use super::links::{Modules, holds_links, without_defaults};
use willjoin_hcl::config::Module;
use willjoin_hcl::syntax::{Attribute, Block, Body, Expr, ExprKind, Site, Step};
use willjoin_hcl::value::Value;

fn attribute(name: &str, kind: ExprKind, span: &Span) -> Arc<Attribute> {
    let site = match &kind {
        ExprKind::Literal(Value { site: Some(site), .. }) => site.clone(),
        _ => Arc::new(Site { key: span.clone(), value: span.clone() }),
    };
    Arc::new(Attribute {
        name: name.to_owned(),
        value: Expr { kind, span: site.value.clone() },
        site,
    })
}

struct Instance<'p> {
    change: &'p ResourceChange<'p>,
    address: String,
    /// `aws_vpc.main`, as a reference in its own module has it.
    local_name: String,
}

impl Instance<'_> {
    /// `["a"]`, `[0]` or nothing.
    fn key(&self) -> &str {
        self.address.rsplit_once(&self.change.name).map_or("", |(_, key)| key)
    }

    /// The names of the calls that lead to it, each with a dot after it.
    fn calls(&self) -> String {
        let calls = self.change.module_address.split("module.").skip(1);
        calls.flat_map(|call| [call.split(['[', '.']).next().unwrap_or_default(), "."]).collect()
    }
}

/// An instance with its position among all.
type Numbered<'p> = (usize, &'p Instance<'p>);

const ANY_KEY: &str = "*";

fn only<T>(items: Vec<T>) -> Option<T> {
    <[T; 1]>::try_from(items).ok().map(|[item]| item)
}

struct Index<'p> {
    /// By the module's address, a local name or a kind, and an instance's key or `ANY_KEY`.
    instances: HashMap<String, Vec<Numbered<'p>>>,
    /// By the calls that lead to it, and its local name.
    configured: HashMap<String, &'p ConfigResource<'p>>,
    only_cluster: Option<Numbered<'p>>,
    modules: Modules<'p>,
}

impl<'p> Index<'p> {
    fn new(all: &'p [Instance<'p>], root: &'p ConfigModule<'p>) -> Self {
        let clusters =
            all.iter().enumerate().filter(|(_, it)| it.local_name.starts_with("aws_eks_cluster."));
        let only_cluster = only(clusters.collect());
        let mut index = Self {
            instances: HashMap::default(),
            configured: HashMap::default(),
            only_cluster,
            modules: Modules::new(root),
        };
        for (number, instance) in all.iter().enumerate() {
            for name in [&instance.local_name, &instance.change.kind] {
                for key in [ANY_KEY, instance.key()] {
                    index
                        .instances
                        .entry([&instance.change.module_address, name.as_str(), key].join(" "))
                        .or_default()
                        .push((number, instance));
                }
            }
        }
        let mut pending = vec![(String::new(), root)];
        while let Some((calls, module)) = pending.pop() {
            index.configured.extend(
                module
                    .resources
                    .iter()
                    .map(|resource| (format!("{calls}{}", resource.address), resource)),
            );
            pending.extend(
                module
                    .module_calls
                    .iter()
                    .map(|(name, call)| (format!("{calls}{name}."), &call.module)),
            );
        }
        index
    }

    /// The other instance in the same module that a name stands for: the only one, or that with the same key.
    fn sibling(&self, of: &'p Instance<'p>, name: &str) -> Option<Numbered<'p>> {
        let (name, own_key) = name.split_at(name.find('[').unwrap_or(name.len()));
        let keys = if own_key.is_empty() { [ANY_KEY, of.key()] } else { [own_key; 2] };
        keys.into_iter().find_map(|key| {
            let named = self.instances.get(&[&of.change.module_address, name, key].join(" "))?;
            only(
                named
                    .iter()
                    .filter(|(_, other)| other.address != of.address)
                    .take(2)
                    .copied()
                    .collect(),
            )
        })
    }

    fn named(&self, module: &str, name: &str, key: &str) -> &[Numbered<'p>] {
        self.instances.get(&[module, name, key].join(" ")).map_or(&[], Vec::as_slice)
    }

    /// The resources whose ids an attribute may hold, and the kind of hole that it is if it holds no others.
    fn linked(
        &self,
        of: &'p Instance<'p>,
        name: &str,
        expression: &RawValue,
        for_each: Option<&RawValue>,
    ) -> (Vec<Numbered<'p>>, Option<HoleKind>) {
        let own_module = &of.change.module_address;
        let followed = self.modules.follow(own_module, expression, for_each);
        // Modules keep the id of their VPC in a local.
        if name == "vpc_id" && followed.targets.is_empty() && followed.is_cut_short {
            return (self.named(own_module, "aws_vpc", ANY_KEY).to_vec(), Some(HoleKind::Derived));
        }
        let mut found = Vec::new();
        for (module, target) in &followed.targets {
            let (target, key) = target.split_at(target.find('[').unwrap_or(target.len()));
            let all = self.named(module, target, if key.is_empty() { ANY_KEY } else { key });
            // Two blocks that are repeated equally often are taken to pair up.
            let is_paired = followed.is_indexed
                && all.len() == self.named(own_module, &of.local_name, ANY_KEY).len();
            let pair = self.named(module, target, of.key());
            found.extend(if is_paired && key.is_empty() && !pair.is_empty() { pair } else { all });
        }
        // A value that is unknown is no constant, but a list may hold constants beside it.
        let may_hold_others =
            followed.is_cut_short || (followed.has_constants && !name.ends_with("_id"));
        let is_all = !followed.is_indexed
            && !followed.has_constants
            && !["route", "ingress", "egress"].contains(&name);
        let kind = if is_all || found.len() == 1 { HoleKind::Computed } else { HoleKind::Derived };
        let is_picked = !may_hold_others && !found.is_empty();
        (found, is_picked.then_some(kind))
    }

    /// The resources that an attribute refers to. A reference through a local leads nowhere, since a plan omits locals.
    fn referred(
        &self,
        of: &'p Instance<'p>,
        name: &str,
        expression: Option<&RawValue>,
    ) -> Vec<Numbered<'p>> {
        let references = expression.map(references_in).unwrap_or_default();
        // Of `a.b["key"]` and `a.b`, the longer says more.
        let is_keyed = |name: &str| {
            references
                .iter()
                .any(|it| it.strip_prefix(name).is_some_and(|rest| rest.starts_with('[')))
        };
        let exact = references.iter().filter(|it| !is_keyed(it));
        let mut found: Vec<_> = exact.filter_map(|it| self.sibling(of, it)).collect();
        found.sort_by_key(|(number, _)| *number);
        found.dedup_by_key(|(number, _)| *number);
        let is_hidden =
            expression.is_none() || references.iter().any(|it| it.starts_with("local."));
        if found.is_empty()
            && is_hidden
            && matches!(name, "launch_template" | "mixed_instances_policy")
        {
            found.extend(self.sibling(of, "aws_launch_template"));
        }
        found
    }
}

/// `unknown` is the reason to give for what the plan does not know.
pub fn module(plan: &mut Plan, json: &PlanJson<'_>, unknown: &str) -> Module {
    let instances = json.resource_changes.iter().filter_map(|change| {
        let ResourceChange { mode, kind, name, address, .. } = change;
        let local_name = format!("{}{kind}.{name}", if mode == "data" { "data." } else { "" });
        let is_read =
            local_name.rsplit_once('.').and_then(|(kind, _)| ResourceType::named(kind)).is_some();
        let is_wanted = is_read || kind.ends_with("cloudinit_config");
        Some(Instance {
            change,
            address: serde_json::from_str(address.get()).ok().filter(|_| is_wanted)?,
            local_name,
        })
    });
    let instances: Vec<Instance<'_>> = instances.collect();
    let index = Index::new(&instances, &json.configuration.root_module);
    let mut module = Module::new(".");
    for (number, instance) in instances.iter().enumerate() {
        let Some(body) = body(plan, instance, &index, unknown) else {
            continue;
        };
        let (kind, label) =
            (instance.local_name.rsplit_once('.').map_or("", |(kind, _)| kind), label(number));
        let block = Block {
            kind: "resource".to_owned(),
            labels: vec![label.clone()],
            end: None,
            header: plan.span(instance.change.address),
            body,
        };
        module.resources.insert(format!("{kind}.{label}"), Arc::new(block));
        module.addresses.insert(format!("{kind}.{label}"), instance.address.clone());
    }
    for (name, call) in &json.configuration.root_module.module_calls {
        let Some(source) =
            call.source.filter(|source| source.get().contains("terraform-aws-modules/"))
        else {
            continue;
        };
        let header = plan.span(source);
        let literal = |raw: &RawValue| plan.value(plan.range(raw));
        let argument = |expression: &Expression<'_>| {
            expression
                .constant_value
                .and_then(literal)
                .unwrap_or_else(|| Value::unknown(Hole::derived("argument", unknown)))
        };
        let own = [("source", Some(source)), ("version", call.version_constraint)]
            .into_iter()
            .filter_map(|(name, raw)| Some((name, literal(raw?)?)));
        let arguments = own.chain(
            call.expressions.iter().map(|(name, expression)| (name.as_str(), argument(expression))),
        );
        let attributes = arguments
            .map(|(name, value)| attribute(name, ExprKind::Literal(value), &header))
            .collect();
        if call.count_expression.or(call.for_each_expression).is_none() {
            let body = Body { attributes, blocks: Vec::new() };
            module.calls.insert(
                name.clone(),
                Arc::new(Block {
                    kind: "module".to_owned(),
                    labels: vec![name.clone()],
                    end: None,
                    header,
                    body,
                }),
            );
        }
    }
    module
}

fn label(index: usize) -> String {
    format!("planned{index:07}")
}

/// Whether an unknown attribute is one that the provider fills in, because it is not set or is set to null.
fn is_left_to_provider(instance: &Instance<'_>, name: &str, expression: Option<&RawValue>) -> bool {
    // Modules pass these on from variables that are null, and hardly ever from what an apply makes.
    const OFTEN_NULL: [&str; 5] =
        ["ami_type", "version", "release_version", "disk_size", "instance_types"];
    let Some(expression) = expression else { return true };
    let is_plain_value = |reference: &String| {
        ["var.", "local.", "each.", "data.aws_ssm_parameter."]
            .iter()
            .any(|start| reference.starts_with(start))
    };
    instance.change.kind == "aws_eks_node_group"
        && OFTEN_NULL.contains(&name)
        && references_in(expression).iter().all(is_plain_value)
}

fn body<'p>(
    plan: &mut Plan,
    instance: &'p Instance<'p>,
    index: &Index<'p>,
    reason: &str,
) -> Option<Body> {
    let configured = index.configured.get(&(instance.calls() + &instance.local_name));
    let for_each = configured.and_then(|resource| resource.for_each_expression);
    let configured = configured.map(|resource| resource.expressions());
    let expression = |name: &str| configured.as_ref()?.get(name).copied();
    let linked = |name: &str| {
        let expression = expression(name).filter(|_| holds_links(name))?;
        Some(index.linked(instance, name, expression, for_each))
    };
    let referred = |name: &str| match linked(name) {
        Some((found, _)) => found,
        None => index.referred(instance, name, expression(name)),
    };
    // The plan is its source, since these files do not leave it open.
    let of_plan =
        |name: &str| Hole { sources: vec!["the plan".into()], ..Hole::derived(name, reason) };
    let unknown = |name: &str| {
        if let Some((_, kind)) = linked(name) {
            let (is_picked_from_sources, kind) =
                (kind.is_some(), kind.unwrap_or(HoleKind::Derived));
            return Value::unknown(Hole { kind, is_picked_from_sources, ..of_plan(name) });
        }
        let mut source = only(referred(name));
        // Only a cluster that is yet to be made has an unknown name.
        if name == "cluster_name" {
            source = source.or(index.only_cluster);
        }
        Value::unknown(match source {
            Some((_, other)) if !name.starts_with("user_data") && name != "part" => {
                Hole::computed(other.address.clone(), &other.address, name == "image_id")
            }
            _ => of_plan(name),
        })
    };

    let node = plan.dependencies.node_at(&instance.address);
    if configured.is_none() {
        plan.dependencies.graph.add_unseen_edges(node, omitted("the configuration of a resource"));
    }

    let header = plan.span(instance.change.address);
    let mut values = plan.attributes(&instance.address, &unknown)?;
    // Tags are most of a small resource, and would be most of the memory that a large plan takes.
    if !ResourceType::named(&instance.change.kind).is_some_and(ResourceType::has_telling_tags) {
        values.retain(|name, _| name != "tags" && name != "tags_all");
    }
    let mut attributes = Vec::new();
    for (name, value) in values {
        let mut sources = Vec::new();
        if expression(&name).is_some() {
            sources = referred(&name);
        } else if value.children().any(|block| block.entries().is_some()) {
            plan.dependencies.graph.add_unseen_edges(node, omitted("dynamic blocks"));
        }
        if !sources.is_empty() {
            let addresses = sources.iter().map(|(_, other)| other.address.clone()).collect();
            plan.sources.insert(format!("{}.{name}", instance.address), addresses);
        }
        let kind = match only(sources).filter(|(_, other)| {
            name == "user_data"
                && value.is_unknown()
                && other.change.kind.ends_with("cloudinit_config")
        }) {
            // The parts that are known survive in the plan, even though the document does not.
            Some((index, other)) => {
                let steps = [other.change.kind.clone(), label(index), "rendered".to_owned()]
                    .map(Step::Attribute);
                ExprKind::Traversal(
                    Box::new(Expr {
                        kind: ExprKind::Name("data".to_owned()),
                        span: header.clone(),
                    }),
                    steps.into(),
                )
            }
            // A launch template needs base64, so a call that the plan does not show must add it.
            None if name == "base64_encode" => ExprKind::Literal(true.into()),
            None if value.is_unknown()
                && configured.is_some()
                && is_left_to_provider(instance, &name, expression(&name)) =>
            {
                continue;
            }
            None => ExprKind::Literal(without_defaults(&name, value, expression(&name))),
        };
        attributes.push(attribute(&name, kind, &header));
    }
    Some(Body { attributes, blocks: Vec::new() })
}
