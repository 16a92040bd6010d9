//! Reading and writing `owner.name`.

use std::rc::Rc;

use ruff_python_ast::Expr;
use willjoin_model::{Dialect, Text};

use super::{Code, Machine};
use crate::machine::{Cell, Datum, Is, ScopeId, Shape, part_of};

impl<'a> Machine<'a> {
    /// A hole where Python would raise.
    pub(super) fn required_attribute(&mut self, owner: &Datum, name: &str) -> Datum {
        let found = self.attribute_of(owner, name);
        if found.is_undefined() { self.derived(name, std::slice::from_ref(owner)) } else { found }
    }

    /// Undefined if the owner is certain not to have it.
    pub(super) fn attribute_of(&mut self, owner: &Datum, name: &str) -> Datum {
        match &owner.is {
            Is::Unknown(hole) => part_of(hole, name).into(),
            Is::External(path) => self.external_member(path, name),
            Is::Resource(id) => self.resource_attribute(*id, name),
            Is::Output(output) => {
                let part = self.required_attribute(&output.0, name);
                self.output(part, output.1.clone())
            }
            Is::Path(path) => self
                .path_attribute(path, name)
                .unwrap_or_else(|| self.derived(name, std::slice::from_ref(owner))),
            // The enums of the Pulumi packages are kept as their values.
            Is::String(_) if name == "value" => owner.clone(),
            Is::String(_) if super::library::is_string_method(name) => self.method(owner, name),
            Is::Null | Is::Undefined => Datum::default(),
            Is::Object(_) => self.object_attribute(owner, name),
            _ => self.derived(name, std::slice::from_ref(owner)),
        }
    }

    fn method(&mut self, owner: &Datum, name: &str) -> Datum {
        self.allocate_code(Code::Method(Rc::new((owner.clone(), name.to_owned()))))
    }

    fn object_attribute(&mut self, owner: &Datum, name: &str) -> Datum {
        let Some(object) = self.object(owner) else { return Datum::default() };
        match object.shape.clone() {
            Shape::Instance { .. } | Shape::Code(Code::Class(_) | Code::Super(_)) => {
                self.member(owner, name)
            }
            Shape::Code(Code::Module { .. }) => self.module_member(owner, name),
            Shape::Plain | Shape::Array | Shape::Set
                if ["get", "append", "add", "update"].contains(&name) =>
            {
                self.method(owner, name)
            }
            Shape::Code(Code::Function(_)) if name == "setter" => self.method(owner, name),
            Shape::Record => {
                let found = self.entry(owner, &Dialect::name_in_node(name).as_str().into());
                if found.is_undefined() { Is::Null.into() } else { found }
            }
            // What the SDK gives back has attributes, where the model has a dictionary with a gap.
            Shape::Plain if object.gap.is_some() => {
                self.entry(owner, &Dialect::name_in_node(name).as_str().into())
            }
            _ => self.derived(name, std::slice::from_ref(owner)),
        }
    }

    /// The instance `x`, if the expression is `x.__dict__` or `vars(x)`. Its attributes are its entries.
    pub(super) fn owner_of_attributes(
        &mut self,
        written: &'a Expr,
        scope: ScopeId,
    ) -> Option<Datum> {
        let owner = match written {
            Expr::Attribute(it) if it.attr.as_str() == "__dict__" => &*it.value,
            Expr::Call(it) if it.func.as_name_expr()?.id == "vars" => it.arguments.args.first()?,
            _ => return None,
        };
        let owner = self.variable(scope, &owner.as_name_expr()?.id);
        self.is_instance(&owner).then_some(owner)
    }

    pub(super) fn set_attribute(&mut self, owner: &Datum, name: &'a str, value: Datum) {
        if name == "__dict__" {
            return self.forget(owner, &Datum::unfollowed("a new `__dict__`").cause());
        }
        if self.defines(owner, "__setattr__") {
            return self.set_entry(owner, name, Datum::unfollowed("`__setattr__`"));
        }
        match self.code(owner) {
            Some(Code::Module { scope, .. }) => self.assign_name(*scope, name, value),
            _ => self.set_named_attribute(owner, name, value),
        }
    }

    pub(super) fn set_named_attribute(&mut self, owner: &Datum, name: &str, value: Datum) {
        let Some((id, object)) = owner.as_object().zip(self.object(owner)) else { return };
        if let Shape::Record = object.shape {
            return self.write(Cell::Entry(id, Text::new(&Dialect::name_in_node(name))), value);
        }
        match (self.setter(owner, name), value.site.clone()) {
            (Some(setter), Some(site)) => {
                drop(self.call(&setter, vec![owner.clone(), value].into(), &site))
            }
            _ => self.write(Cell::Entry(id, Text::new(name)), value),
        }
    }
}
