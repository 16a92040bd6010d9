//! Classes of the program's own, components among them.

use oxc_ast::ast::{Class, ClassElement, MethodDefinition, MethodDefinitionKind, NewExpression};
use oxc_span::GetSpan;
use willjoin_model::{Span, Text, limits};

use super::Machine;
use crate::javascript::Code;
use crate::machine::{Datum, Is, ObjectId, ScopeId, Shape, part_of};
use willjoin_model::resource::ResourceId;

impl<'a> Machine<'a> {
    pub(super) fn class(&mut self, class: &'a Class<'a>, outer: ScopeId) -> Datum {
        let base = class
            .heritage
            .as_ref()
            .map(|heritage| self.eval(&heritage.expression, outer))
            .unwrap_or_default();
        let scope = self.scope_in(outer, false);
        let value = self.allocate_code(Code::Class { class, scope, base });
        class.id.iter().for_each(|id| self.declare(scope, id.name.as_str(), value.clone()));
        self.set_fields(&value, &value, true);
        value
    }

    fn definition(&self, class: &Datum) -> Option<(&'a Class<'a>, ScopeId, Datum)> {
        if let Code::Class { class, scope, base } = self.code(class)? {
            Some((class, *scope, base.clone()))
        } else {
            None
        }
    }

    fn set_fields(&mut self, class: &Datum, this: &Datum, are_static: bool) {
        let Some((definition, outer, _)) = self.definition(class) else { return };
        let scope = self.scope_in(outer, true);
        self.declare(scope, "this", this.clone());
        for element in &definition.body.body {
            if let ClassElement::PropertyDefinition(field) = element
                && let Some(value) = field.value.as_ref().filter(|_| field.r#static == are_static)
            {
                let (key, value) = (self.key(&field.key, scope), self.eval(value, scope));
                self.set(this, &key, value);
            }
        }
    }

    fn own_method(
        definition: &'a Class<'a>,
        name: &str,
        is_static: bool,
    ) -> Option<&'a MethodDefinition<'a>> {
        let methods = definition.body.body.iter().filter_map(|element| {
            if let ClassElement::MethodDefinition(it) = element { Some(&**it) } else { None }
        });
        let mut usable = methods.filter(|it| {
            it.r#static == is_static
                && it.kind != MethodDefinitionKind::Set
                && it.value.body.is_some()
        });
        usable.find(|it| it.key.name().is_some_and(|own| own == name))
    }

    /// A method, or what a getter gives, from a class or one that it extends. Failing that, the first base that is not the program's own.
    fn inherited(&mut self, class: &Datum, name: &str, this: &Datum) -> Result<Datum, Datum> {
        let (mut class, is_static) = (class.clone(), self.definition(this).is_some());
        for _ in 0..limits::NESTING {
            let Some((definition, scope, base)) = self.definition(&class) else { break };
            if let Some(method) = Self::own_method(definition, name, is_static) {
                let (function, site) = (
                    self.function(&method.value, scope, class.as_object()),
                    self.span(scope, method.span),
                );
                let is_getter = method.kind == MethodDefinitionKind::Get;
                return Ok(if is_getter {
                    self.call(&function, this.clone(), Vec::new(), &site)
                } else {
                    function
                });
            }
            if let Some(field) = class
                .as_object()
                .filter(|_| is_static)
                .and_then(|id| self.own_entry(id, &Text::new(name)))
            {
                return Ok(field);
            }
            class = base;
        }
        Err(class)
    }

    /// What an instance or a class has, beyond its own entries.
    pub(super) fn class_member(&mut self, owner: &Datum, name: &Text) -> Datum {
        let class = match self.object(owner).map(|object| &object.shape) {
            Some(Shape::Instance { class, .. }) => Is::Object(*class).into(),
            _ => owner.clone(),
        };
        let gap = self.object(owner).and_then(|object| object.gap.clone());
        self.inherited(&class, name.shape(), owner).unwrap_or_else(|base| {
            match (self.resource_of(owner), gap.or(base.hole())) {
                (Some(id), _) => self.attribute(id, &name.quote()),
                (None, Some(hole)) => part_of(&hole, &name.quote()).into(),
                (None, None)
                    if name.shape() == "constructor" || self.definition(owner).is_some() =>
                {
                    Datum::unfollowed("a class's own properties")
                }
                (None, None) => Datum::default(),
            }
        })
    }

    pub(super) fn new_expression(&mut self, it: &'a NewExpression<'a>, scope: ScopeId) -> Datum {
        let (class, arguments) =
            (self.eval(&it.callee, scope), self.padded_arguments(&it.arguments, scope));
        let site = self.span(scope, oxc_span::Span::new(it.span.start, it.callee.span().end));
        self.outcome.reach.note_call(&site);
        let Some(id) = class.as_object().filter(|_| self.definition(&class).is_some()) else {
            return self.library_constructor(&class, &arguments, &site);
        };
        let this = self
            .allocate(Shape::Instance { class: id, resource: None }, Vec::new(), Vec::new(), None)
            .at(site.clone());
        let first = self.outcome.stack.resources.len();
        self.construct(&class, &this, arguments, &site);
        self.note_made(&this, first);
        this
    }

    fn construct(&mut self, class: &Datum, this: &Datum, arguments: Vec<Datum>, site: &Span) {
        let Some((definition, scope, base)) = self.definition(class) else {
            return self.construct_foreign(class, this, &arguments, site);
        };
        let constructor = Self::own_method(definition, "constructor", false);
        if constructor.is_none() && !base.is_undefined() {
            self.descend(site, |machine| machine.construct(&base, this, arguments.clone(), site));
        }
        if constructor.is_none() || base.is_undefined() {
            self.set_fields(class, this, false);
        }
        if let Some(constructor) = constructor {
            let function = self.function(&constructor.value, scope, class.as_object());
            self.call(&function, this.clone(), arguments, site);
        }
    }

    fn construct_foreign(&mut self, base: &Datum, this: &Datum, arguments: &[Datum], site: &Span) {
        let (made, Some(ObjectId(index))) = (
            self.library_constructor(base, arguments, this.site.as_ref().unwrap_or(site)),
            this.as_object(),
        ) else {
            return;
        };
        let id: Option<ResourceId> = self.resource_of(&made);
        self.objects[index].gap = id.is_none().then(|| made.cause());
        let Shape::Instance { class, resource } = &mut self.objects[index].shape else { return };
        let class = Datum::from(Is::Object(*class));
        *resource = id;
        // A component's constructor calls this, and `getData` gives the result.
        if let Ok(initialize) = self
            .inherited(&class, "initialize", this)
            .and_then(|found| id.map(|_| found).ok_or_else(Datum::default))
        {
            self.call(
                &initialize,
                this.clone(),
                arguments.get(2).cloned().into_iter().collect(),
                site,
            );
        }
    }

    pub(super) fn call_super(
        &mut self,
        method: Option<&str>,
        arguments: Vec<Datum>,
        scope: ScopeId,
        site: &Span,
    ) -> Datum {
        let (this, class) = (self.variable(scope, "this"), self.variable(scope, "%class"));
        let base = self.definition(&class).map(|(_, _, base)| base).unwrap_or_default();
        let Some(name) = method else {
            self.construct(&base, &this, arguments, site);
            self.set_fields(&class, &this, false);
            return this;
        };
        match self.inherited(&base, name, &this) {
            Ok(method) => self.call(&method, this, arguments, site),
            Err(_) => self.derived(name, &arguments),
        }
    }
}
