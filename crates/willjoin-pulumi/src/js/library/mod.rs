//! What the language, Node.js and the Pulumi packages provide. `None` from any of these means "not modelled".

mod arrays;
mod attributes;
mod config;
mod globals;
mod node;
mod outputs;
mod resources;
mod secrets;
mod strings;

use willjoin_model::Span;

use super::Machine;
use super::heap::{Is, Js, Shape};

/// The argument at `index`, which is undefined if it is left out.
fn nth(arguments: &[Js], index: usize) -> Js {
    arguments.get(index).cloned().unwrap_or_default()
}

impl Machine<'_> {
    pub(super) fn library_function(
        &mut self,
        path: &str,
        arguments: &[Js],
        site: &Span,
    ) -> Option<Js> {
        match (path.strip_prefix("@pulumi/pulumi."), path.strip_prefix("global.")) {
            (Some(name), _) => self.sdk_function(name, arguments),
            _ if resources::package_of(path).is_some() => {
                self.package_function(path, arguments, site)
            }
            (_, Some(name)) => self
                .global_function(name, arguments, site)
                .or_else(|| self.node_function(name, arguments, site)),
            _ => self.node_function(path, arguments, site),
        }
    }

    pub(super) fn library_method(
        &mut self,
        owner: &Js,
        name: &str,
        arguments: &[Js],
        site: &Span,
    ) -> Option<Js> {
        match (&owner.is, self.object(owner).map(|object| &object.shape)) {
            (Is::String(text), _) => self.string_method(text, name, arguments, site),
            (Is::Buffer { text, is_gzipped }, _) if name == "toString" => {
                node::buffer_to_string(text, *is_gzipped, &nth(arguments, 0), site)
            }
            (Is::Number(_) | Is::Bool(_), _) if name == "toString" && arguments.is_empty() => {
                Some(self.text(owner).into())
            }
            (Is::Config(namespace), _) => self.config_method(namespace, name, arguments),
            (Is::Resource(id), _) => self.resource_method(*id, name, arguments, site),
            (Is::Output(_) | Is::Promise(_), _) => {
                self.deferred_method(owner, name, arguments, site)
            }
            (Is::Unknown(_), _) => self
                .deferred_method(owner, name, arguments, site)
                .or_else(|| self.array_method(owner, name, arguments, site)),
            (_, Some(Shape::Array)) => self.array_method(owner, name, arguments, site),
            (_, Some(Shape::Set | Shape::Map)) => {
                self.collection_method(owner, name, arguments, site)
            }
            (_, Some(Shape::Function(_))) if name == "call" => Some(self.call(
                owner,
                nth(arguments, 0),
                arguments.iter().skip(1).cloned().collect(),
                site,
            )),
            (_, Some(Shape::Plain)) if name == "hasOwnProperty" => {
                let has = self.has_key(owner, &nth(arguments, 0));
                Some(self.decided(has, arguments))
            }
            _ => None,
        }
    }

    /// Whether a function that is not followed is known to leave its arguments alone.
    pub(super) fn is_harmless(&self, callee: &Js) -> bool {
        const PLAIN: [&str; 8] = [
            "global",
            "@pulumi/pulumi",
            "@pulumi/aws",
            "fs",
            "fs-extra",
            "path",
            "assert",
            "process",
        ];
        let is_plain = |path: &str| {
            let mut rests = PLAIN.iter().filter_map(|package| path.strip_prefix(package));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
        };
        matches!(&callee.is, Is::External(path) if is_plain(path))
    }
}
