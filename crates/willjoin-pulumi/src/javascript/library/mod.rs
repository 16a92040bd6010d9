//! What the language, Node.js and the Pulumi packages provide. `None` from any of these means "not modelled".

mod arrays;
mod globals;
mod node;
mod pulumi;
mod strings;

use willjoin_model::Span;

use super::Machine;
use crate::javascript::Code;
use crate::machine::{Datum, Is, Shape, nth};
use crate::sdk::package_of;

impl Machine<'_> {
    pub(super) fn library_function(
        &mut self,
        path: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        match (path.strip_prefix("@pulumi/pulumi."), path.strip_prefix("global.")) {
            (Some("jsonStringify"), _) => Some(self.lifted(arguments, Self::stringify)),
            (Some(name), _) => self.sdk_function(name, arguments),
            _ if package_of(path).is_some() => self.package_function(path, arguments, site),
            (_, Some(name)) => self
                .global_function(name, arguments, site)
                .or_else(|| self.node_function(name, arguments, site)),
            _ => self.node_function(path, arguments, site),
        }
    }

    pub(super) fn library_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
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
            (_, Some(Shape::Code(Code::Function(_)))) if name == "call" => Some(self.call(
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
}
