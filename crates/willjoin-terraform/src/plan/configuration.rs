//! Makes a module out of a plan, so that the code which reads source reads a plan too.
//!
//! Each planned instance becomes a block of literal values. What is unknown becomes a hole that
//! names the resource it comes from, as far as the plan's `configuration` tells. Module calls keep
//! their constant arguments, from which the built-in model can work out what the plan cannot show.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::value::RawValue;
use willjoin_model::{Hole, Span};

use super::Plan;
use super::format::{ConfigModule, ConfigResource, Expression, PlanJson, ResourceChange};
use crate::eks::matters;
use willjoin_hcl::config::Module;
use willjoin_hcl::syntax::{Attribute, Block, Body, Expr, ExprKind, Site, Step};
use willjoin_hcl::value::Value;

const UNKNOWN: &str = "it is not known until apply; check the source, or pass both with --plan";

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

struct Index<'p> {
    /// By the module's address, by a local name or a kind, and by an instance's key or `None` for all.
    instances: HashMap<(&'p str, &'p str, Option<&'p str>), Vec<Numbered<'p>>>,
    /// By the calls that lead to it, and its local name.
    configured: HashMap<String, &'p ConfigResource<'p>>,
}

impl<'p> Index<'p> {
    fn new(all: &'p [Instance<'p>], root: &'p ConfigModule<'p>) -> Self {
        let mut index = Self { instances: HashMap::new(), configured: HashMap::new() };
        for (number, instance) in all.iter().enumerate() {
            for name in [&instance.local_name, &instance.change.kind] {
                for key in [None, Some(instance.key())] {
                    index
                        .instances
                        .entry((&instance.change.module_address, name, key))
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

    /// Up to two of the other instances in the same module that have one of these names, which tells one from many.
    fn siblings(
        &self,
        of: &'p Instance<'p>,
        names: &[&'p str],
        key: Option<&'p str>,
    ) -> Vec<Numbered<'p>> {
        let named = names
            .iter()
            .filter_map(|name| self.instances.get(&(&*of.change.module_address, *name, key)));
        named.flatten().filter(|(_, other)| other.address != of.address).take(2).copied().collect()
    }
}

pub fn module(plan: &Plan, json: &PlanJson<'_>) -> Module {
    let instances = json.resource_changes.iter().filter_map(|change| {
        let ResourceChange { mode, kind, name, address, .. } = change;
        let local_name = format!("{}{kind}.{name}", if mode == "data" { "data." } else { "" });
        let is_wanted = matters(&local_name) || kind.ends_with("cloudinit_config");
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
        let Some(body) = body(plan, instance, &index) else {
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
                .unwrap_or_else(|| Value::unknown(Hole::derived("argument", UNKNOWN)))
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

fn body<'p>(plan: &Plan, instance: &'p Instance<'p>, index: &Index<'p>) -> Option<Body> {
    let configured = index.configured.get(&(instance.calls() + &instance.local_name));
    let configured = configured.map(|resource| resource.expressions());
    let expression = |name: &str| Some(configured.as_ref()?.get(name)?.get());

    // The resource that an attribute refers to. A reference through a local leads nowhere, since a plan omits locals.
    let referred = |name: &str| {
        let mut names: Vec<&str> = expression(name)
            .into_iter()
            .flat_map(|text| text.split('"'))
            .filter(|word| word.contains('.'))
            .collect();
        names.sort_unstable();
        names.dedup();
        let is_template = matches!(name, "launch_template" | "mixed_instances_policy");
        if is_template
            && index.siblings(instance, &names, None).is_empty()
            && expression(name).is_none_or(|text| text.contains("\"local."))
        {
            names = vec!["aws_launch_template"];
        }
        [None, Some(instance.key())].into_iter().find_map(|key| {
            Some(<[_; 1]>::try_from(index.siblings(instance, &names, key)).ok()?[0])
        })
    };
    let unknown = |name: &str| match referred(name)
        .filter(|_| !name.starts_with("user_data") && name != "part")
    {
        Some((_, other)) => {
            Value::unknown(Hole::computed(other.address.clone(), &other.address, false))
        }
        None => Value::unknown(Hole::derived(name, UNKNOWN)),
    };

    let header = plan.span(instance.change.address);
    let mut attributes = Vec::new();
    for (name, value) in plan.attributes(&instance.address, &unknown)? {
        let kind = match referred(&name).filter(|(_, other)| {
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
            // Unknown and not configured means that the provider fills it in.
            None if value.is_unknown()
                && configured.is_some()
                && expression(&name).is_none()
                && name != "access_config" =>
            {
                continue;
            }
            None => ExprKind::Literal(value),
        };
        attributes.push(attribute(&name, kind, &header));
    }
    Some(Body { attributes, blocks: Vec::new() })
}
