//! How Python calls what the Pulumi packages offer.

mod inputs;
mod names;

use willjoin_model::resource::ResourceId;
use willjoin_model::spelling::camel_case;
use willjoin_model::{Dialect, Fault, FaultKind, Hole, Span, Text};

pub use names::package_path;

use super::{Arguments, Machine};
use crate::machine::{Datum, Is, Shape, sources_of};
use crate::sdk::package_of;

/// The parameters of `ResourceOptions` that anybody gives by position.
const FIRST_OPTIONS: [&str; 2] = ["parent", "depends_on"];

impl Machine<'_> {
    pub(super) fn sdk_call(
        &mut self,
        path: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let (package, way) = package_of(path)?;
        let (owner, name) = way.rsplit_once('.').unwrap_or(("", way));
        if package == "pulumi" {
            return self.core_call(way, arguments, site);
        }
        if name.ends_with("ArgsDict") {
            return self.library_function("global.dict", arguments, site);
        }
        if name.ends_with("Args") || name.ends_with("Opts") {
            return Some(self.record(arguments));
        }
        if names::is_enum(package, way) {
            return Some(arguments.first());
        }
        let resource_name = arguments.get(0, "resource_name");
        if name.starts_with(char::is_uppercase) {
            let (inputs, options) = self.inputs_and_options(arguments, site);
            let resource_name = resource_name
                .hole()
                .map_or_else(|| self.without_enum(&resource_name), |hole| Is::Unknown(hole).into());
            return self.sdk_constructor(path, &[resource_name, inputs, options], site);
        }
        let given = match name {
            "get" => vec![resource_name, arguments.get(1, "id")],
            _ => vec![self.lookup_inputs(arguments, site)],
        };
        let dot = if owner.is_empty() { "" } else { "." };
        let path = format!("@pulumi/{package}.{owner}{dot}{}", camel_case(name));
        // A lookup waits for its answer.
        let result = self.package_function(&path, &given, site)?;
        Some(if let Is::Promise(answer) = &result.is { Datum::clone(answer) } else { result })
    }

    fn core_call(&mut self, way: &str, arguments: &Arguments, site: &Span) -> Option<Datum> {
        let path = format!("@pulumi/pulumi.{way}");
        let first = arguments.first();
        match way {
            "export" => Some(Is::Null.into()),
            "Config" => {
                let name = arguments.get(0, "name");
                self.sdk_constructor(
                    &path,
                    &[if name.is_nullish()? { Datum::default() } else { name }],
                    site,
                )
            }
            "StackReference" => self.sdk_constructor(&path, &[arguments.get(0, "name")], site),
            "ComponentResource" | "CustomResource" | "dynamic.Resource" => {
                let inputs = self.sdk_value(&arguments.get(2, "props"), site);
                let options = self.sdk_options(&arguments.get(3, "opts"));
                self.sdk_constructor(
                    &path,
                    &[arguments.get(0, "t"), arguments.get(1, "name"), inputs, options],
                    site,
                )
            }
            "ResourceOptions" => {
                let mut all = arguments.clone();
                all.named.retain(|(name, _)| !FIRST_OPTIONS.contains(&name.shape()));
                for (position, name) in FIRST_OPTIONS.into_iter().enumerate() {
                    let value = arguments.get(position, name);
                    all.named.push((
                        Text::new(name),
                        if value.is_undefined() { Is::Null.into() } else { value },
                    ));
                }
                Some(self.record(&all))
            }
            "InvokeOptions" | "InvokeOutputOptions" | "CustomTimeouts" | "Alias" => {
                Some(self.record(arguments))
            }
            "ResourceOptions.merge" => {
                self.merged_options(&arguments.get(0, "opts1"), &arguments.get(1, "opts2"))
            }
            "Output.all" => {
                let whole = match arguments.named.is_empty() && arguments.more_named.is_none() {
                    true => self.array(arguments.positional.clone(), arguments.gap.clone()),
                    false => self.plain(arguments.named.clone(), arguments.more_named.clone()),
                };
                self.sdk_function("all", &[whole])
            }
            "Output.from_input" | "Output.unsecret" => self.sdk_function("output", &[first]),
            "Output.secret" => self.sdk_function("secret", &[first]),
            "Output.concat" => {
                let parts: Vec<Datum> = arguments
                    .only_positional()?
                    .iter()
                    .map(|part| self.without_enum(part))
                    .collect();
                self.sdk_function("concat", &parts)
            }
            "Output.json_loads" => self.sdk_function("jsonParse", &[first]),
            "Output.json_dumps" => Some(
                self.lifted(&[first], |this, plain| this.dump_json(&plain[0], arguments, site)),
            ),
            "Output.format" if arguments.gap.is_none() => {
                Some(self.lifted(&arguments.all(), |this, plain| {
                    let (pattern, values) = plain.split_first()?;
                    let (positional, named) =
                        values.split_at(arguments.positional.len().checked_sub(1)?);
                    let named = arguments
                        .named
                        .iter()
                        .zip(named)
                        .map(|((name, _), value)| (name.clone(), value.clone()));
                    let Is::String(pattern) = &pattern.is else { return None };
                    this.format(
                        pattern,
                        &Arguments {
                            positional: positional.to_vec(),
                            named: named.collect(),
                            ..arguments.clone()
                        },
                    )
                }))
            }
            _ => self.sdk_function(&camel_case(way), &arguments.all()),
        }
    }

    fn merged_options(&mut self, earlier: &Datum, later: &Datum) -> Option<Datum> {
        let given = [earlier, later].map(|options| self.sdk_options(options));
        let merged = self.sdk_function("mergeOptions", &given)?;
        self.objects[merged.as_object()?.0].shape = Shape::Record;
        Some(merged)
    }

    pub(super) fn sdk_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let is_record =
            self.object(owner).is_some_and(|object| matches!(object.shape, Shape::Record));
        let callback = arguments.get(0, "func");
        match (&owner.is, name) {
            (_, "merge") if is_record => self.merged_options(owner, &arguments.get(0, "opts")),
            (Is::Config(namespace), _) => self.config_value(namespace, name, arguments),
            (Is::Output(output), "apply") => {
                Some(self.apply(output.0.clone(), output.1.clone(), &callback, site))
            }
            (Is::Unknown(hole), "apply") => {
                Some(self.apply(owner.clone(), sources_of(hole).collect(), &callback, site))
            }
            (
                Is::Output(_),
                "all" | "concat" | "format" | "from_input" | "json_dumps" | "secret" | "unsecret",
            ) => self.core_call(&format!("Output.{name}"), arguments, site),
            (Is::Output(_), _) if super::library::is_string_method(name) => {
                Some(self.refuse_output(&format!("`{name}()`"), site))
            }
            (Is::Resource(id), _) => {
                let modelled =
                    self.resource_method(*id, &camel_case(name), &[arguments.get(0, "name")], site);
                modelled.or_else(|| {
                    Some(self.call_unknown(
                        &Datum::unfollowed("a method of a resource"),
                        &arguments.all(),
                        site,
                    ))
                })
            }
            (_, "register_outputs") if !self.defines(owner, name) => Some(Is::Null.into()),
            _ => None,
        }
    }

    fn apply(
        &mut self,
        value: Datum,
        awaited: Vec<ResourceId>,
        callback: &Datum,
        site: &Span,
    ) -> Datum {
        let result = self.once_ready(value, &awaited, callback, site);
        self.output(result, awaited)
    }

    /// `get_secret_int` is what Node.js calls `getSecretNumber`.
    fn config_value(
        &mut self,
        namespace: &str,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Datum> {
        let in_node = camel_case(name)
            .replace("Bool", "Boolean")
            .replace("Int", "Number")
            .replace("Float", "Number");
        let mut value = self.config_method(namespace, &in_node, &[arguments.get(0, "key")])?;
        if let (Is::Number(number), true) = (&value.is, name.ends_with("float")) {
            value = super::literals::float(*number)?;
        }
        if !value.is_undefined() {
            return Some(value);
        }
        let default = arguments.get(1, "default");
        Some(match default.is_nullish() {
            Some(true) => Is::Null.into(),
            _ if name.contains("secret") => self.secret(&default),
            _ => default,
        })
    }

    pub(super) fn resource_attribute(&mut self, id: ResourceId, name: &str) -> Datum {
        let own_name = &self.outcome.stack[id].name;
        match name {
            // A name that holds a hole, or is long, is kept only as messages show it.
            "_name" | "pulumi_resource_name" if !own_name.contains(['«', '…']) => {
                own_name.as_str().into()
            }
            _ if name.starts_with('_') || name.starts_with("pulumi_") => {
                Datum::unfollowed("the SDK's own attributes")
            }
            _ => self.attribute(id, &Dialect::name_in_node(name)),
        }
    }

    /// Notes the `TypeError` that an operation on strings raises for an Output.
    pub(super) fn refuse_output(&mut self, operation: &str, site: &Span) -> Datum {
        let fault = Fault::new(
            FaultKind::OutputAsString { operation: operation.to_owned() },
            site.first_line(),
        );
        let is_new = self.outcome.project.faults.last().is_none_or(|last| last.span != fault.span);
        if self.is_uncaught() && is_new {
            self.outcome.project.faults.push(Fault { assumes: self.assumptions(), ..fault });
        }
        Hole::derived(
            "Output in a plain string",
            "the program raises on an Output that it takes for a string",
        )
        .into()
    }
}
