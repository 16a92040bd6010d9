//! Classes of the program's own, components among them.

use std::rc::Rc;

use ruff_python_ast::StmtClassDef;
use willjoin_model::{Span, Text, limits};

use super::functions::Binding;
use super::{Arguments, Code, Machine};
use crate::machine::{Cell, Datum, Is, ObjectId, ScopeId, Shape, is_same, part_of};

/// The variable that holds the class in which a method is written.
pub const HOME: &str = "%class";
/// The first variable of the scope of a class's body.
pub const BODY: &str = "%body";

/// Bases that add nothing that is followed.
const EMPTY_BASES: [&str; 4] = ["global.object", "abc.ABC", "typing.Generic", "typing.Protocol"];

/// Its attributes are the entries of its object.
pub struct Class<'a> {
    pub definition: &'a StmtClassDef,
    pub scope: ScopeId,
    /// In the order in which they are asked for an attribute.
    ancestors: Vec<Datum>,
}

impl<'a> Machine<'a> {
    pub(super) fn define_class(&mut self, definition: &'a StmtClassDef, outer: ScopeId) {
        let bases: Vec<Datum> =
            definition.bases().iter().map(|base| self.eval(base, outer)).collect();
        let scope = self.scope_in(outer, true);
        let class = Class { definition, scope, ancestors: self.ancestors_of(&bases) };
        let class = self.allocate_code(Code::Class(Rc::new(class)));
        self.declare(scope, HOME, class.clone());
        let body = self.scope_in(scope, true);
        self.declare(body, BODY, true.into());
        self.block(&definition.body, body);
        for (name, value) in self.scopes[body.0].variables.clone().into_iter().skip(1) {
            self.set(&class, &name.into(), value);
        }
        self.make_enum_members(&class);
        let decorated = self.decorated(class, &definition.decorator_list, outer);
        self.assign_name(outer, &definition.name, decorated);
    }

    /// Depth first, with a shared ancestor in its last place. That is Python's order but for rare hierarchies.
    fn ancestors_of(&mut self, bases: &[Datum]) -> Vec<Datum> {
        let mut ancestors: Vec<Datum> = Vec::new();
        for ancestor in bases.iter().flat_map(|base| self.lineage(base)) {
            ancestors.retain(|earlier| is_same(earlier, &ancestor) != Some(true));
            if !matches!(&ancestor.is, Is::External(path) if EMPTY_BASES.contains(&&**path)) {
                ancestors.push(ancestor);
            }
            if ancestors.len() > limits::NESTING {
                return vec![Datum::unfollowed("a class with so many bases")];
            }
        }
        ancestors
    }

    pub(super) fn is_instance(&self, value: &Datum) -> bool {
        self.object(value).is_some_and(|object| matches!(object.shape, Shape::Instance { .. }))
    }

    /// A class or that of an instance, and then its ancestors.
    pub(super) fn lineage(&self, value: &Datum) -> Vec<Datum> {
        let class = match self.object(value).map(|object| &object.shape) {
            Some(Shape::Instance { class, .. }) => Is::Object(*class).into(),
            _ => value.clone(),
        };
        match self.code(&class) {
            Some(Code::Class(own)) => [std::slice::from_ref(&class), &own.ancestors].concat(),
            _ => vec![class],
        }
    }

    pub(super) fn has_base(&self, value: &Datum, paths: &[&str]) -> bool {
        self.lineage(value)
            .iter()
            .any(|class| matches!(&class.is, Is::External(path) if paths.contains(&&**path)))
    }

    /// What the first of these classes holds under a name, as it is written.
    pub(super) fn inherited(&self, classes: &[Datum], name: &str) -> Option<Datum> {
        let mut entries =
            classes.iter().filter_map(|class| self.object(class)).flat_map(|class| &class.entries);
        entries.find(|(own, _)| own.shape() == name).map(|(_, value)| value.clone())
    }

    pub(super) fn defines(&self, value: &Datum, name: &str) -> bool {
        self.is_instance(value) && self.inherited(&self.lineage(value), name).is_some()
    }

    /// A method such as `__str__`, if the value is an instance that has it.
    pub(super) fn call_special(
        &mut self,
        value: &Datum,
        name: &str,
        arguments: Vec<Datum>,
    ) -> Option<Datum> {
        let site = value.site.clone().filter(|_| self.defines(value, name))?;
        Some(self.call_method(value, name, arguments.into(), &site))
    }

    pub(super) fn setter(&self, owner: &Datum, name: &str) -> Option<Datum> {
        let property = self.inherited(&self.lineage(owner), name)?;
        if let Code::Function(function) = self.code(&property)? {
            function.setter.clone()
        } else {
            None
        }
    }

    /// The instance or class that an attribute is read for, and the classes that are asked for it.
    pub(super) fn receiver_and_classes(&self, owner: &Datum) -> (Datum, Vec<Datum>) {
        let Some(Code::Super(after)) = self.code(owner) else {
            return (owner.clone(), self.lineage(owner));
        };
        let later = self
            .lineage(&after.0)
            .into_iter()
            .skip_while(|class| class.as_object() != after.1.as_object());
        (after.0.clone(), later.skip(1).collect())
    }

    /// An attribute of an instance, of a class or of `super()`.
    pub(super) fn member(&mut self, owner: &Datum, name: &str) -> Datum {
        if let Some(id) = owner.as_object().filter(|_| self.is_instance(owner))
            && let Some(own) = self.own_entry(id, &Text::new(name))
        {
            return own;
        }
        let (receiver, classes) = self.receiver_and_classes(owner);
        self.spend(
            classes
                .iter()
                .filter_map(|class| self.object(class))
                .map(|it| 1 + it.entries.len() / 32)
                .sum(),
        );
        // A base that is not followed may have set any attribute, as pydantic's does.
        let gap = self.object(&receiver).and_then(|object| object.gap.clone());
        match self.inherited(&classes, name) {
            Some(found) if self.is_function(&found) => return self.bound(found, &receiver),
            Some(found) if gap.is_none() => return found,
            _ => {}
        }
        match (name, self.code(&receiver)) {
            ("__class__", None) => return self.lineage(&receiver).swap_remove(0),
            ("__name__", Some(Code::Class(class))) => return class.definition.name.as_str().into(),
            _ => {}
        }
        if let Some(id) = self.resource_of(&receiver) {
            return self.resource_attribute(id, name);
        }
        match gap.or(classes.iter().find_map(Datum::hole)) {
            Some(hole) => part_of(&hole, name).into(),
            None if name.starts_with("__") || self.defines(&receiver, "__getattr__") => {
                self.derived(name, &[receiver])
            }
            None => Datum::default(),
        }
    }

    fn bound(&mut self, found: Datum, receiver: &Datum) -> Datum {
        let Some(Code::Function(function)) = self.code(&found).cloned() else { return found };
        let is_of_instance = self.is_instance(receiver);
        match function.binding {
            Binding::Class => {
                let class = self.lineage(receiver).swap_remove(0);
                self.partial(found, vec![class].into())
            }
            Binding::Method if is_of_instance => self.partial(found, vec![receiver.clone()].into()),
            Binding::Property if is_of_instance => {
                let site = self.span(function.scope, &function.range);
                self.call(&found, vec![receiver.clone()].into(), &site)
            }
            _ => found,
        }
    }

    pub(super) fn instantiate(
        &mut self,
        class: &Datum,
        arguments: Arguments,
        site: &Span,
    ) -> Datum {
        let classes = self.lineage(class);
        if self.has_base(class, &["typing.TypedDict", "typing_extensions.TypedDict"]) {
            return self.call(&Datum::external("global.dict"), arguments, site);
        }
        if self.is_enum(class) {
            return self.enum_member(class, &arguments.first());
        }
        let Some(id) = class.as_object().filter(|_| self.inherited(&classes, "__new__").is_none())
        else {
            return self.unknown_object(class, &arguments.all(), site);
        };
        let shape = Shape::Instance { class: id, resource: None };
        let instance = self.allocate(shape, Vec::new(), Vec::new(), None).at(site.clone());
        let first = self.outcome.stack.resources.len();
        self.language.instantiations.push(site.clone());
        self.initialize(&instance, &classes, arguments, site);
        self.language.instantiations.pop();
        self.note_made(&instance, first);
        instance
    }

    /// Runs the `__init__` of the first of these classes that has one.
    pub(super) fn initialize(
        &mut self,
        instance: &Datum,
        classes: &[Datum],
        arguments: Arguments,
        site: &Span,
    ) {
        for class in classes {
            if let Some(own) = self.inherited(std::slice::from_ref(class), "__init__") {
                let receiver = vec![instance.clone()].into();
                return drop(self.call(&own, arguments.after(&receiver), site));
            }
            if self.is_data_class(class) {
                return self.fill_fields(instance, class, &arguments, site);
            }
            if class.as_object().is_none() {
                return self.initialize_foreign(instance, class, &arguments, site);
            }
        }
    }

    fn initialize_foreign(
        &mut self,
        instance: &Datum,
        base: &Datum,
        arguments: &Arguments,
        site: &Span,
    ) {
        let site = self.language.instantiations.last().unwrap_or(site).clone();
        let made = match &base.is {
            Is::External(path) => self.sdk_call(path, arguments, &site),
            _ => None,
        };
        // A model of pydantic's only holds what it is given, so it is no package that may make nodes.
        let is_model = matches!(&base.is, Is::External(path) if path.starts_with("pydantic"));
        let base = &if is_model { Is::Unknown(base.cause()).into() } else { base.clone() };
        let made = made.unwrap_or_else(|| self.unknown_object(base, &arguments.all(), &site));
        let (id, Some(ObjectId(index))) = (self.resource_of(&made), instance.as_object()) else {
            return;
        };
        self.objects[index].gap = id.is_none().then(|| made.cause());
        if let Shape::Instance { resource, .. } = &mut self.objects[index].shape {
            *resource = id;
        }
    }

    pub(super) fn set_entry(&mut self, owner: &Datum, name: &str, value: Datum) {
        owner
            .as_object()
            .into_iter()
            .for_each(|id| self.write(Cell::Entry(id, Text::new(name)), value.clone()));
    }
}
