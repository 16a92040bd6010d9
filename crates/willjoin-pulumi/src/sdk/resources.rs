//! Constructors and functions of the Pulumi packages, which are what makes resources.

use crate::machine::{Datum, Is, Language, Machine, nth, source_names};
use willjoin_model::{Hole, HoleKind, Span, limits};

use super::secrets::written_secrets;
use crate::components::awsx;
use crate::components::eks::security_groups;
use crate::kinds::{self, PLAIN_PROVIDERS, is_custom};
use crate::stack::Resource;
use willjoin_model::resource::ResourceId;
use willjoin_model::resource::{Kind, Value};

/// A package of resources, and the way to something in it.
pub fn package_of(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix("@pulumi/").or_else(|| path.strip_prefix("@pulumiverse/"))?.split_once('.')
}

/// The type token of a class, as far as its name shows it.
fn type_token(package: &str, way: &str) -> String {
    let (module, class) = way.rsplit_once('.').unwrap_or(("index", way));
    match (package, module) {
        (_, "index") if class == "Provider" => format!("{}{package}", kinds::PROVIDERS),
        ("kubernetes", _) => {
            format!("kubernetes:{}:{class}", module.replace('.', "/").replace("helm/", "helm.sh/"))
        }
        ("aws" | "cloudinit", _) => {
            let (first, rest) = class.split_at(class.ceil_char_boundary(1));
            format!("{package}:{module}/{}{rest}:{class}", first.to_lowercase())
        }
        _ => format!("{package}:{module}:{class}"),
    }
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    /// A transformation is not followed. One that only sets tags, as most do, changes nothing that is checked.
    pub fn transformation_assumption(&mut self, callbacks: &Datum) -> Option<String> {
        const WORDS: [&str; 6] = ["eks", "ec2", "iam", "userdata", "dependson", "autoscaling"];
        let callbacks = if self.is_array(callbacks) {
            self.items_of(callbacks).0
        } else {
            vec![callbacks.clone()]
        };
        let may_matter = |callback: &Datum| match L::function_source(self, callback) {
            Some(function) => {
                let source = function.source().to_lowercase().replace('_', "");
                WORDS.iter().any(|word| source.contains(word))
            }
            None => matches!(callback.is, Is::External(_)),
        };
        callbacks
            .iter()
            .any(may_matter)
            .then(|| "no transformation changes this resource".to_owned())
    }

    pub fn register(
        &mut self,
        kind: &str,
        name: &Datum,
        inputs: &Datum,
        options: &Datum,
        site: &Span,
    ) -> ResourceId {
        if self.outcome.stack.resources.len() >= limits::INSTANCES {
            self.refuse(&format!("is past the limit of {} resources", limits::INSTANCES));
        }
        let mut resource =
            Resource::new(kind, self.text(name).quote(), site.clone(), self.freeze(inputs));
        resource.options = self.freeze(options);
        self.outcome.project.implied_secrets.extend(written_secrets(kind, &resource.inputs));
        let given = resource.inputs.get("name");
        resource.identifiers.extend(given.text().filter(|_| given.is_on()));
        let parent = resource.options.entry("parent");
        resource.parent = if let Kind::Resource(id) = parent.kind { Some(id) } else { None };
        (resource.is_custom, resource.after) = (is_custom(kind), self.awaited.clone());
        resource.is_late = self.awaited.iter().any(|id| !self.outcome.stack[*id].is_external);
        let transformations =
            ["transformations", "transforms"].map(|key| self.get(options, &key.into()));
        let own =
            transformations.iter().find_map(|callbacks| self.transformation_assumption(callbacks));
        resource.assumes =
            self.assumptions().into_iter().chain(own.or(self.transformed.clone())).collect();
        if kind == "kubernetes:apiextensions:CustomResource" {
            let [version, name] = ["apiVersion", "kind"]
                .map(|key| resource.inputs.get(key).text().unwrap_or_default().quote());
            resource.kind = format!("kubernetes:{version}:{name}");
        }
        self.outcome.stack.add(resource)
    }

    fn mark_escaped(&mut self, value: &Value) -> Vec<ResourceId> {
        let given = value.sources();
        given.iter().for_each(|id| self.outcome.stack[*id].has_escaped = true);
        given
    }

    /// Notes that code which is not followed gets these values.
    pub fn escape(&mut self, callee: &Datum, arguments: &[Datum], site: &Span) {
        let all = Value::list(arguments.iter().map(|argument| self.freeze(argument)).collect());
        let given = self.mark_escaped(&all);
        let Is::External(path) = &callee.is else { return };
        let gets_cluster =
            given.iter().any(|id| self.outcome.stack[*id].kind == kinds::EKS_CLUSTER);
        if gets_cluster
            || ["eks", "nodegroup", "karpenter"]
                .iter()
                .any(|word| path.to_lowercase().contains(word))
                && !path.starts_with("@pulumi/")
        {
            self.note_unchecked(
                format!(
                    "`{path}` is from a package that willjoin does not read, and may make node \
                     groups"
                ),
                site,
            );
        }
    }

    /// `None` if `path` is no class of a Pulumi package that is modelled.
    pub fn sdk_constructor(
        &mut self,
        path: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| nth(arguments, index));
        match package_of(path)? {
            ("pulumi", "Config") => {
                let namespace = if first.is_undefined() {
                    Some(&*self.around.config.project)
                } else {
                    first.as_str()
                };
                namespace.map(|namespace| Is::Config(namespace.into()).into())
            }
            ("pulumi", name @ ("ComponentResource" | "CustomResource")) => {
                let (kind, is_custom) = (self.text(&first).quote(), name == "CustomResource");
                let no_inputs = Datum::default();
                // The inputs of a component are only recorded, and its children do not wait for them.
                let id = self.register(
                    &kind,
                    &second,
                    if is_custom { &third } else { &no_inputs },
                    &fourth,
                    site,
                );
                self.outcome.stack[id].is_custom = is_custom;
                Some(Is::Resource(id).into())
            }
            ("pulumi", "dynamic.Resource") => Some(
                Is::Resource(self.register(
                    "pulumi-nodejs:dynamic:Resource",
                    &second,
                    &third,
                    &fourth,
                    site,
                ))
                .into(),
            ),
            ("pulumi", "StackReference") => Some(
                Is::Resource(self.look_up("pulumi:pulumi:StackReference", &first, &second, site))
                    .into(),
            ),
            ("pulumi", _) => None,
            (package, way) if matches!(first.is, Is::String(_) | Is::Unknown(_)) => {
                Some(self.create(&type_token(package, way), &first, &second, &third, site))
            }
            _ => None,
        }
    }

    /// An object of a class that is not followed.
    pub fn unknown_object(&mut self, class: &Datum, arguments: &[Datum], site: &Span) -> Datum {
        if !self.is_harmless(class) {
            self.escape(class, arguments, site);
        }
        let hole = self.derived("new", &[std::slice::from_ref(class), arguments].concat()).cause();
        Hole { filled: true, ..Hole::clone(&hole) }.into()
    }

    /// Tells a component of the program's own what its constructor made, from the resource at `first` on.
    pub fn note_made(&mut self, instance: &Datum, first: usize) {
        let Some(own) = self.resource_of(instance) else { return };
        let stack = &mut self.outcome.stack;
        let later = stack.ids().skip(first);
        stack[own].made = later.filter(|made| *made != own && !stack[*made].is_external).collect();
    }

    fn create(
        &mut self,
        kind: &str,
        name: &Datum,
        inputs: &Datum,
        options: &Datum,
        site: &Span,
    ) -> Datum {
        let id = self.register(kind, name, inputs, options, site);
        // A component from a package may attach policies to a role that it is given, or map it.
        if !is_custom(kind) && !kind.starts_with("eks:") && !kind.starts_with("kubernetes:") {
            self.mark_escaped(&self.outcome.stack[id].inputs.clone());
        }
        if kind == kinds::EKS_CLUSTER {
            let own = &self.outcome.stack[id];
            let inputs = Value::map(vec![
                ("name", own.inputs.get("name")),
                ("version", own.inputs.get("version")),
            ]);
            let inner = Resource::new(
                kinds::CLUSTER,
                format!("{}-eksCluster", own.name),
                site.clone(),
                inputs,
            );
            self.outcome.stack.add(Resource {
                parent: Some(id),
                is_custom: true,
                after: vec![id],
                ..inner
            });
            security_groups::make_for_cluster(&mut self.outcome.stack, id);
        }
        if kind == kinds::AWSX_VPC && !self.around.has_classic_awsx {
            awsx::make_vpc(&mut self.outcome.stack, id);
        }
        Is::Resource(id).into()
    }

    fn look_up(&mut self, kind: &str, name: &Datum, inputs: &Datum, site: &Span) -> ResourceId {
        let id = self.register(kind, name, inputs, &Datum::default(), site);
        self.outcome.stack[id].is_external = true;
        id
    }

    pub fn package_function(
        &mut self,
        path: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let (package, way) = package_of(path)?;
        let (owner, name) = way.rsplit_once('.').unwrap_or(("", way));
        let [first, second, third] = [0, 1, 2].map(|index| nth(arguments, index));
        if (package, name) == ("eks", "createManagedNodeGroup") {
            let options = self.plain(vec![("parent".into(), third)], None);
            return Some(self.create(kinds::EKS_MANAGED_GROUP, &first, &second, &options, site));
        }
        if (package, name) == ("aws", "assumeRolePolicyForPrincipal") {
            let statement =
                vec![("Principal".into(), first), ("Action".into(), "sts:AssumeRole".into())];
            let statement = self.plain(statement, None);
            return Some(self.plain(vec![("Statement".into(), statement)], None));
        }
        if name == "get" {
            let inputs = self.plain(
                vec![("name".into(), second)],
                Datum::unfollowed("a resource that is read").hole(),
            );
            return Some(
                Is::Resource(self.look_up(&type_token(package, owner), &first, &inputs, site))
                    .into(),
            );
        }
        let function = Some(name.trim_end_matches("Output"))
            .filter(|name| name.starts_with("get") && PLAIN_PROVIDERS.contains(&package))?;
        let id =
            self.look_up(&format!("{package}:{owner}:{function}"), &function.into(), &first, site);
        let reason = format!("`{function}` is answered only when the program runs");
        let hole = Hole {
            kind: HoleKind::Computed,
            filled: true,
            sources: source_names(&[id]),
            recipe: self.outcome.stack[id].inputs.recipe(),
            ..Hole::input(format!("{function}()"), reason)
        };
        let result = match self.cloudinit_document(id) {
            Some(rendered) => self.plain(vec![("rendered".into(), rendered)], Some(hole.into())),
            None => hole.into(),
        };
        Some(if name.ends_with("Output") {
            self.output(result, vec![id])
        } else {
            Datum::promise(result)
        })
    }

    pub fn resource_method(
        &mut self,
        id: ResourceId,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        match (&*self.outcome.stack[id].kind, name) {
            (kinds::EKS_CLUSTER, "createNodeGroup") => {
                let inputs = self.plain(Vec::new(), None);
                self.copy_entries(&inputs, &nth(arguments, 1));
                self.set(&inputs, &"cluster".into(), Is::Resource(id).into());
                let options = self.plain(vec![("parent".into(), Is::Resource(id).into())], None);
                Some(self.create(kinds::EKS_GROUP, &nth(arguments, 0), &inputs, &options, site))
            }
            ("pulumi:pulumi:StackReference", "getOutput" | "requireOutput") => {
                let key = self.text(&nth(arguments, 0)).quote();
                let hole = Hole {
                    filled: name == "requireOutput",
                    ..Hole::input(&key, format!("`{key}` is an output of another stack"))
                };
                Some(self.output(hole.into(), vec![id]))
            }
            _ => None,
        }
    }
}
