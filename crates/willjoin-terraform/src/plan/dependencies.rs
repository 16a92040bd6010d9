//! The dependency graph, from the references in a plan's `configuration`.
//!
//! A plan omits locals and dynamic blocks, so whatever uses one may wait for more than it shows.

use serde_json::Value as Json;
use serde_json::value::RawValue;
use willjoin_hcl::config::child_key;
use willjoin_model::{NodeId, Unknown};

use super::format::ConfigModule;
use crate::survey::dependencies::{ALL, Dependencies, START, without_keys};

pub fn omitted(what: &str) -> Unknown {
    Unknown::beyond_files(format!("a plan omits {what}"))
}

/// The references anywhere in some expressions. Each comes in every length: `a.b.id`, and `a.b`.
pub fn references_in(expressions: &RawValue) -> Vec<String> {
    let mut found = Vec::new();
    let mut pending: Vec<Json> = serde_json::from_str(expressions.get()).into_iter().collect();
    while let Some(json) = pending.pop() {
        match json {
            Json::Object(mut entries) => {
                entries.remove("constant_value");
                pending.extend(entries.into_iter().map(|(_, value)| value));
            }
            Json::Array(items) => pending.extend(items),
            Json::String(reference) => found.push(reference),
            _ => {}
        }
    }
    found
}

pub fn of(root: &ConfigModule<'_>) -> Dependencies {
    let mut dependencies = Dependencies::default();
    let mut pending = vec![(String::new(), root)];
    while let Some((key, module)) = pending.pop() {
        let mut linker = Linker { dependencies: &mut dependencies, key: &key };
        for resource in &module.resources {
            let node = linker.dependencies.declare(&key, &resource.address);
            linker.link(node, resource.expressions);
            linker.link(node, resource.provisioners);
            linker.link(node, resource.count_expression.or(resource.for_each_expression));
            linker.link_names(node, &resource.depends_on);
        }
        for (name, output) in &module.outputs {
            let node = linker.dependencies.declare(&key, &format!("output.{name}"));
            linker.link(node, output.expression);
            linker.link_names(node, &output.depends_on);
        }
        for (name, call) in &module.module_calls {
            let child = child_key(&key, name);
            let [own_start, own_all] =
                [START, ALL].map(|name| linker.dependencies.node(&key, name));
            let [start, all] = [START, ALL].map(|name| linker.dependencies.node(&child, name));
            linker.dependencies.connect(start, own_start, None, true);
            linker.dependencies.connect(own_all, all, None, true);
            linker.link(start, call.count_expression.or(call.for_each_expression));
            linker.link_names(start, &call.depends_on);
            for (input, expression) in &call.expressions {
                let variable = linker.dependencies.node(&child, &format!("var.{input}"));
                linker.link(variable, expression.references);
            }
            pending.push((child, &call.module));
        }
    }
    dependencies
}

/// Adds the edges of one module.
struct Linker<'a> {
    dependencies: &'a mut Dependencies,
    key: &'a str,
}

impl Linker<'_> {
    fn link(&mut self, from: NodeId, expressions: Option<&RawValue>) {
        self.link_names(from, &expressions.map(references_in).unwrap_or_default());
    }

    fn link_names(&mut self, from: NodeId, references: &[String]) {
        let paths: Vec<String> =
            references.iter().map(|reference| without_keys(reference)).collect();
        for path in &paths {
            let to = match path.split('.').collect::<Vec<_>>()[..] {
                ["local", ..] => {
                    self.dependencies.graph.add_unseen_edges(from, omitted("locals"));
                    continue;
                }
                ["module", call, output, ..] => {
                    self.dependencies.node(&child_key(self.key, call), &format!("output.{output}"))
                }
                // Beside a longer form, this is only the start of that reference.
                ["module", _]
                    if paths.iter().any(|other| other.starts_with(&format!("{path}."))) =>
                {
                    continue;
                }
                ["module", call] => self.dependencies.node(&child_key(self.key, call), ALL),
                ["data", _, _] | [_, _] => self.dependencies.node(self.key, path),
                _ => continue,
            };
            self.dependencies.connect(from, to, None, true);
        }
    }
}
