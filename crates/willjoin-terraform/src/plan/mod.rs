//! Plan JSON. Beside source it fills holes; alone, [`configuration`] makes a module of it.

mod configuration;
mod dependencies;
mod format;
mod links;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde_json::error::Category;
use serde_json::value::RawValue;
use willjoin_model::{Advice, Hole, Interface, Remark, SourceFile, Span, Text};

use crate::survey::dependencies::Dependencies;
use format::{PlanJson, StateModule};
use willjoin_hcl::config::Module;
use willjoin_hcl::eval::Planned;
use willjoin_hcl::syntax::{self, Source};
use willjoin_hcl::value::{Entries, Value};

/// Where a resource's values lie in the file, with the marks of what is unknown and what is secret.
#[derive(Clone)]
struct Ranges {
    values: Range<usize>,
    unknown: Option<Range<usize>>,
    sensitive: Option<Range<usize>>,
}

pub struct Plan {
    file: Arc<SourceFile>,
    resources: HashMap<String, Ranges>,
    /// The addresses of resources that are not about to be created.
    existing: BTreeSet<String>,
    variables: BTreeMap<String, Value>,
    pub(crate) module: Arc<Module>,
    pub(crate) dependencies: Dependencies,
    /// By `address.attribute`, the addresses of the resources that its expression refers to.
    sources: HashMap<String, Vec<String>>,
    errored: bool,
    image_names: OnceLock<HashMap<String, Text>>,
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Plan").field(&self.file.path).finish()
    }
}

impl Plan {
    /// Whether a file that starts with these bytes is a plan in JSON.
    pub fn is_one(start: &str) -> bool {
        let start = start.trim_start_matches('\u{feff}').trim_start();
        // With its keys sorted, a plan starts with its configuration.
        let keys = ["\"format_version\"", "\"applyable\"", "\"provider_config\""];
        start.starts_with('{') && keys.iter().any(|key| start.contains(key))
    }

    pub fn parse(path: &str, text: String, interface: Interface) -> Result<Self, Remark> {
        let file = SourceFile::unquotable(path, text);
        let refusal = |clause: String| Remark::about_file(path, &clause);
        // serde's own message can quote a value.
        let broken = |error: serde_json::Error| {
            let cause = match error.classify() {
                Category::Eof => "it is cut short",
                Category::Data => "a value is missing or has the wrong type",
                _ => "there is a syntax error",
            };
            let (line, column) = (error.line(), error.column());
            refusal(format!("is not valid plan JSON: {cause} at line {line}, column {column}"))
        };
        let json: PlanJson<'_> =
            serde_json::from_str(file.text.trim_start_matches('\u{feff}')).map_err(broken)?;
        if !json.format_version.starts_with("1.") && !json.format_version.starts_with("0.") {
            return Err(refusal(
                "has a plan format that willjoin does not know; it reads versions 0 and 1"
                    .to_owned(),
            ));
        }
        if json.resource_changes.is_empty()
            && json.configuration.root_module.resources.is_empty()
            && !json.errored
            && !file.text.contains("\"configuration\"")
        {
            return Err(refusal(
                "is no plan; make one with `terraform plan -out=FILE` and `terraform show -json \
                 FILE`"
                    .to_owned(),
            ));
        }
        let mut plan = Self {
            file: file.clone(),
            resources: HashMap::default(),
            existing: BTreeSet::new(),
            variables: BTreeMap::new(),
            module: Arc::default(),
            dependencies: dependencies::of(&json.configuration.root_module),
            sources: HashMap::default(),
            errored: json.errored,
            image_names: OnceLock::new(),
        };
        plan.add_data_sources(&json.prior_state.values.root_module);
        for resource in &json.resource_changes {
            let (Ok(address), Some(after)) =
                (serde_json::from_str::<String>(resource.address.get()), resource.change.after)
            else {
                continue;
            };
            let [unknown, sensitive] =
                [resource.change.after_unknown, resource.change.after_sensitive]
                    .map(|raw| raw.map(|raw| plan.range(raw)));
            if !resource.change.actions.iter().any(|action| action == "create") {
                plan.existing.insert(address.clone());
            }
            plan.resources
                .insert(address, Ranges { values: plan.range(after), unknown, sensitive });
        }
        plan.variables = json
            .variables
            .iter()
            .filter_map(|(name, variable)| {
                Some((name.clone(), plan.value(plan.range(variable.value?))?))
            })
            .collect();
        let unknown =
            format!("it is not known until apply; {}", interface.advise(Advice::GivePlanAndSource));
        plan.module = Arc::new(configuration::module(&mut plan, &json, &unknown));
        Ok(plan)
    }

    /// A failed plan lacks resources, so it must never pass for a clean one.
    pub fn failure(&self) -> Option<Remark> {
        let message = format!(
            "{} is of a plan that failed, so it is incomplete; check the source to find out why",
            self.file.path
        );
        self.errored.then(|| Remark::new(message, Span::new(&self.file, 0..0)))
    }

    pub(crate) fn path(&self) -> &str {
        &self.file.path
    }

    fn add_data_sources(&mut self, module: &StateModule<'_>) {
        for resource in module.resources.iter().filter(|resource| resource.mode == "data") {
            let sensitive = resource.sensitive_values.map(|raw| self.range(raw));
            let planned = resource.values.map(|values| Ranges {
                values: self.range(values),
                unknown: None,
                sensitive,
            });
            self.resources.extend(planned.map(|planned| (resource.address.clone(), planned)));
        }
        module.child_modules.iter().for_each(|child| self.add_data_sources(child));
    }

    fn range(&self, raw: &RawValue) -> Range<usize> {
        let start = raw.get().as_ptr().addr() - self.file.text.as_ptr().addr();
        start..start + raw.get().len()
    }

    fn span(&self, raw: &RawValue) -> Span {
        Span::new(&self.file, self.range(raw))
    }

    fn value(&self, range: Range<usize>) -> Option<Value> {
        let span = Span::new(&self.file, range);
        let text = Text::written(span.source(), Some(span.clone()));
        syntax::json::parse_value(Source { text: &text, fallback: &span })
            .ok()
            .map(|expr| syntax::json::constant(&expr))
    }

    pub(crate) fn exists(&self, address: &str) -> bool {
        self.existing.contains(address)
    }

    /// A resource's attributes. `unknown` is given the attribute's name, and makes the hole for what is not known.
    fn attributes(&self, address: &str, unknown: &dyn Fn(&str) -> Value) -> Option<Entries> {
        let planned = self.resources.get(address)?;
        let [open, secret] = [&planned.unknown, &planned.sensitive]
            .map(|range| range.clone().and_then(|range| self.value(range)));
        let mut attributes = self.value(planned.values.clone())?.entries()?.clone();
        for (name, marks) in open.iter().flat_map(Value::entries).flatten() {
            let known = attributes.remove(name).unwrap_or_else(Value::null);
            attributes.insert(name.clone(), marked(known, marks, &|_| unknown(name)));
        }
        for (name, marks) in secret.iter().flat_map(Value::entries).flatten() {
            attributes.entry(name.clone()).and_modify(|value| {
                *value = marked(value.clone(), marks, &|value| value.with_sensitivity(true))
            });
        }
        Some(attributes)
    }

    /// The name or the SSM path that a data source found this image by.
    pub(crate) fn image_name(&self, image: &str) -> Option<Text> {
        let names = self.image_names.get_or_init(|| {
            let is_lookup = |address: &&String| {
                address.contains("data.aws_ami.") || address.contains("data.aws_ssm_parameter.")
            };
            // Where several give one image, the first address has the last word.
            let lookups: BTreeSet<&String> = self.resources.keys().filter(is_lookup).collect();
            let named = lookups.into_iter().rev().flat_map(|address| {
                ["id", "value"].into_iter().filter_map(|attribute| {
                    let image = self.attribute(address, attribute)?.as_str()?.to_owned();
                    Some((image, self.attribute(address, "name")?.as_text()?.clone()))
                })
            });
            named.collect()
        });
        names.get(image).cloned()
    }
}

impl Planned for Plan {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.variables.get(name)
    }

    fn attribute(&self, address: &str, name: &str) -> Option<Value> {
        let unknown = |name: &str| {
            Value::unknown(Hole::computed(format!("{address}.{name}"), address, false))
        };
        self.attributes(address, &unknown)?
            .remove(name)
            .filter(|value| !value.is_unknown() && !value.is_null())
    }
}

/// `marks` has the shape of `value`, with `true` wherever `change` applies.
fn marked(value: Value, marks: &Value, change: &dyn Fn(Value) -> Value) -> Value {
    if marks.equals(&true.into()) == Some(true) {
        return change(value);
    }
    let kind = match (value.items(), marks.items(), value.entries(), marks.entries()) {
        (Some(items), Some(marks), ..) if items.len() == marks.len() => {
            Value::tuple(
                items
                    .iter()
                    .zip(marks)
                    .map(|(item, marks)| marked(item.clone(), marks, change))
                    .collect(),
            )
            .kind
        }
        (.., Some(entries), Some(marks)) => {
            let mut entries = entries.clone();
            for (name, marks) in marks {
                let known = entries.remove(name).unwrap_or_else(Value::null);
                entries.insert(name.clone(), marked(known, marks, change));
            }
            Value::object(entries).kind
        }
        _ => return value,
    };
    value.with_kind(kind)
}
