//! Follows a plan's references through variables and outputs, to the resources that an unknown id comes from.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use willjoin_hcl::value::Value;
use willjoin_model::limits;

use super::dependencies::references_in;
use super::format::ConfigModule;
use crate::survey::dependencies::without_keys;

/// The blocks in which ids of the network lie, and whose unset attributes a plan marks as unknown.
const BLOCKS: [&str; 9] = [
    "block_device_mappings",
    "compute_config",
    "egress",
    "ingress",
    "kubernetes_network_config",
    "metadata_options",
    "network_interfaces",
    "route",
    "vpc_config",
];

/// Whether an attribute holds ids of the network, or of a key.
pub fn holds_links(name: &str) -> bool {
    let is_of_image = ["image_id", "source_ami_id"].contains(&name);
    let is_id = (name.ends_with("_id") || name.ends_with("_ids")) && !is_of_image;
    is_id || BLOCKS.contains(&name) || ["vpc_zone_identifier", "security_groups"].contains(&name)
}

/// A resource as a reference names it: the address of its module, and `aws_vpc.main` with any key.
pub type Target = (String, String);

#[derive(Default)]
pub struct Followed {
    pub targets: BTreeSet<Target>,
    /// A local or `each.value` was on the way, and a plan omits those.
    pub is_cut_short: bool,
    /// A variable was on the way that holds no resource's attribute, and so may hold a literal id.
    pub has_constants: bool,
    /// It goes by the key of the resource that refers to it.
    pub is_indexed: bool,
}

pub struct Modules<'p> {
    /// By their addresses, without keys.
    by_path: HashMap<String, &'p ConfigModule<'p>>,
}

fn child_address(parent: &str, call: &str) -> String {
    if parent.is_empty() { format!("module.{call}") } else { format!("{parent}.module.{call}") }
}

impl<'p> Modules<'p> {
    pub fn new(root: &'p ConfigModule<'p>) -> Self {
        let mut by_path = HashMap::default();
        let mut pending = vec![(String::new(), root)];
        while let Some((path, module)) = pending.pop() {
            let calls = module.module_calls.iter();
            pending.extend(calls.map(|(name, call)| (child_address(&path, name), &call.module)));
            by_path.insert(path, module);
        }
        Self { by_path }
    }

    /// `for_each` is that of the resource which has the expression.
    pub fn follow(
        &self,
        module: &str,
        expression: &RawValue,
        for_each: Option<&RawValue>,
    ) -> Followed {
        let mut followed = Followed::default();
        let mut references = references_in(expression);
        followed.is_indexed =
            references.iter().any(|it| it == "count.index" || it.starts_with("each."));
        if let (true, Some(for_each)) = (references.iter().any(|it| it == "each.value"), for_each) {
            references.retain(|it| !it.starts_with("each."));
            references.extend(references_in(for_each));
        }
        self.add(&mut followed, module, &references, 0, &mut BTreeSet::new());
        followed
    }

    fn add(
        &self,
        followed: &mut Followed,
        module: &str,
        references: &[String],
        depth: usize,
        seen: &mut BTreeSet<Target>,
    ) {
        for reference in references {
            // Each reference comes in every length, and `a.b["key"]` says more than `a.b`.
            let has_key = |other: &String| {
                other.strip_prefix(&**reference).is_some_and(|it| it.starts_with('['))
            };
            if references.iter().any(has_key)
                || !seen.insert((module.to_owned(), reference.clone()))
            {
                continue;
            }
            let path = without_keys(reference);
            let next = match path.split('.').collect::<Vec<_>>()[..] {
                ["var", name] => self.argument(module, name),
                ["module", call, output] => {
                    let (instance, _) = reference.rsplit_once('.').unwrap_or_default();
                    let child = child_address(module, instance.trim_start_matches("module."));
                    let config = self.by_path.get(&child_address(&without_keys(module), call));
                    config.and_then(|it| Some((child, it.outputs.get(output)?.expression?)))
                }
                ["local", _] | ["each", "value"] => {
                    followed.is_cut_short = true;
                    continue;
                }
                ["var" | "local" | "module" | "each" | "count" | "data" | "path", ..]
                | [_, _, _, ..] => continue,
                _ => {
                    followed.targets.insert((module.to_owned(), reference.clone()));
                    continue;
                }
            };
            let references = next.as_ref().map(|(_, it)| references_in(it)).unwrap_or_default();
            match next.filter(|_| !references.is_empty()) {
                Some(_) if depth > limits::NESTING => followed.is_cut_short = true,
                Some((module, _)) => self.add(followed, &module, &references, depth + 1, seen),
                None => followed.has_constants = true,
            }
        }
    }

    /// The module that calls this one, and the references in what it gives for a variable.
    fn argument(&self, module: &str, name: &str) -> Option<(String, &'p RawValue)> {
        let (parent, call) = module.rsplit_once("module.")?;
        let parent = parent.trim_end_matches('.');
        let call =
            self.by_path.get(&without_keys(parent))?.module_calls.get(&without_keys(call))?;
        Some((parent.to_owned(), call.expressions.get(name)?.references?))
    }
}

/// Takes out of nested blocks what is unknown only because the provider fills it in.
pub fn without_defaults(name: &str, value: Value, expression: Option<&RawValue>) -> Value {
    let written = expression.filter(|_| BLOCKS.contains(&name));
    match written.and_then(|raw| serde_json::from_str(raw.get()).ok()) {
        Some(written) => as_written(&value, &written),
        None => value,
    }
}

fn as_written(blocks: &Value, written: &Json) -> Value {
    let (Some(items), Some(expressions)) = (blocks.items(), written.as_array()) else {
        return blocks.clone();
    };
    let prune = |block: &Value| {
        let Some(entries) = block.entries() else { return block.clone() };
        let mut kept = willjoin_hcl::value::Entries::new();
        for (name, value) in entries {
            match expressions.iter().find_map(|it| it.get(name)) {
                Some(expression) => drop(kept.insert(name.clone(), as_written(value, expression))),
                None if value.is_unknown() => {}
                None => drop(kept.insert(name.clone(), value.clone())),
            }
        }
        block.with_kind(Value::object(kept).kind)
    };
    blocks.with_kind(Value::tuple(items.iter().map(prune).collect()).kind)
}
