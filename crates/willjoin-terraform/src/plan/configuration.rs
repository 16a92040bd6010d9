//! Makes a module out of a plan, so that the code which reads source reads a plan too.
//!
//! Each planned instance becomes a block of literal values. What is unknown becomes a hole that
//! names the resource it comes from, as far as the plan's `configuration` tells. Module calls keep
//! their constant arguments, from which the built-in model can work out what the plan cannot show.

use std::sync::Arc;

use serde_json::value::RawValue;
use willjoin_model::{Hole, Span};

use super::Plan;
use super::format::{ConfigModule, Expression, PlanJson, ResourceChange};
use crate::config::Module;
use crate::eks::matters;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, Site, Step};
use crate::value::Value;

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
    let mut module = Module::new(".");
    for (index, instance) in instances.iter().enumerate() {
        let Some(body) = body(plan, instance, &instances, &json.configuration.root_module) else {
            continue;
        };
        let (kind, label) =
            (instance.local_name.rsplit_once('.').map_or("", |(kind, _)| kind), label(index));
        let block = Block {
            kind: "resource".to_owned(),
            labels: vec![label.clone()],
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

fn body(
    plan: &Plan,
    instance: &Instance<'_>,
    all: &[Instance<'_>],
    root: &ConfigModule<'_>,
) -> Option<Body> {
    let calls = instance
        .change
        .module_address
        .split("module.")
        .skip(1)
        .map(|call| call.split(['[', '.']).next().unwrap_or_default());
    let configuration = calls
        .into_iter()
        .try_fold(root, |module, call| Some(&module.module_calls.get(call)?.module));
    let configured = configuration.and_then(|module| {
        module.resources.iter().find(|resource| resource.address == instance.local_name)
    });
    let expression = |name: &str| Some(configured?.expressions.get(name)?.get());
    let siblings = || {
        all.iter().enumerate().filter(|(_, other)| {
            other.change.module_address == instance.change.module_address
                && other.address != instance.address
        })
    };

    // The resource that an attribute refers to. A reference through a local leads nowhere, since a plan omits locals.
    let referred = |name: &str| {
        let is_named = |other: &Instance<'_>| {
            expression(name).is_some_and(|text| text.contains(&format!("\"{}\"", other.local_name)))
        };
        let is_template = |other: &Instance<'_>| {
            matches!(name, "launch_template" | "mixed_instances_policy")
                && other.change.kind == "aws_launch_template"
        };
        let mut found: Vec<_> = siblings().filter(|(_, other)| is_named(other)).collect();
        if found.is_empty() && expression(name).is_none_or(|text| text.contains("\"local.")) {
            found = siblings().filter(|(_, other)| is_template(other)).collect();
        }
        let key = |instance: &Instance<'_>| {
            instance.address.rsplit_once(&instance.change.name).map(|(_, key)| key.to_owned())
        };
        if found.len() > 1 {
            found.retain(|(_, other)| key(other) == key(instance));
        }
        <[_; 1]>::try_from(found).ok().map(|[only]| only)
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
