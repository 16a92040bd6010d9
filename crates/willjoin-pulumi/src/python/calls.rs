//! Calls, of whatever kind of callee.

use std::rc::Rc;

use ruff_python_ast::{Expr, ExprCall};
use willjoin_model::Span;

use super::classes::HOME;
use super::functions::RECEIVER;
use super::{Arguments, Code, Machine};
use crate::machine::{Datum, Is, ScopeId};

impl<'a> Machine<'a> {
    pub(super) fn call_expression(
        &mut self,
        call: &'a ExprCall,
        is_for_effect: bool,
        scope: ScopeId,
    ) -> Datum {
        let site = self.span(scope, &*call.func).first_line();
        self.outcome.reach.note_call(&site);
        if let Expr::Attribute(method) = &*call.func
            && method.attr.as_str() == "update"
            && let Some(instance) = self.owner_of_attributes(&method.value, scope)
        {
            let arguments = self.arguments(&call.arguments, scope);
            self.dictionary_method(&instance, "update", &arguments);
            return Is::Null.into();
        }
        let (owner, method) = match &*call.func {
            Expr::Attribute(attribute) => {
                (self.eval(&attribute.value, scope), Some(attribute.attr.as_str()))
            }
            callee => (self.eval(callee, scope), None),
        };
        let arguments = self.arguments(&call.arguments, scope);
        if matches!(&owner.is, Is::External(path) if &**path == "global.super") {
            return self.super_object(&arguments, scope);
        }
        let is_of_sdk = matches!(&owner.is, Is::External(path) if path.starts_with("@pulumi"));
        if let Some(cause) =
            owner.hole().filter(|_| is_for_effect && !is_of_sdk && !self.is_harmless(&owner))
        {
            self.forget(&arguments.first(), &cause);
        }
        match method {
            Some(name) => self.call_method(&owner, name, arguments, &site),
            None => self.call(&owner, arguments, &site),
        }
    }

    fn super_object(&mut self, arguments: &Arguments, scope: ScopeId) -> Datum {
        let (class, instance) = match &arguments.positional[..] {
            [class, instance] => (class.clone(), instance.clone()),
            _ => (self.own_variable(scope, HOME), self.own_variable(scope, RECEIVER)),
        };
        self.allocate_code(Code::Super(Rc::new((instance, class))))
    }

    pub(super) fn call_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: Arguments,
        site: &Span,
    ) -> Datum {
        if let Some(result) = self.library_method(owner, name, &arguments, site) {
            return result;
        }
        let method = self.required_attribute(owner, name);
        if matches!(self.code(&method), Some(Code::Method(_))) {
            return self.derived(name, &[vec![owner.clone()], arguments.all()].concat());
        }
        self.call(&method, arguments, site)
    }

    pub(super) fn call(&mut self, callee: &Datum, arguments: Arguments, site: &Span) -> Datum {
        // A class, a partial or a built-in function can lead back to itself with no expression in between.
        let result = self.descend(site, |this| this.dispatch(callee, arguments, site));
        result.unwrap_or_else(|| Datum::unfollowed("the rest"))
    }

    fn dispatch(&mut self, callee: &Datum, arguments: Arguments, site: &Span) -> Datum {
        let result = match (&callee.is, self.code(callee).cloned()) {
            (_, Some(Code::Function(function))) => {
                return self.invoke(callee, &function, arguments);
            }
            (_, Some(Code::Class(_))) => return self.instantiate(callee, arguments, site),
            (_, Some(Code::Partial(partial))) => {
                return self.call(&partial.0, arguments.after(&partial.1), site);
            }
            (_, Some(Code::Method(method))) => {
                return self.call_method(&method.0, &method.1, arguments, site);
            }
            (Is::External(path), _) => self.library_function(path, &arguments, site),
            _ if self.defines(callee, "__call__") => {
                return self.call_method(callee, "__call__", arguments, site);
            }
            _ => None,
        };
        result.unwrap_or_else(|| self.call_unknown(callee, &arguments.all(), site))
    }

    pub(super) fn partial(&mut self, callee: Datum, arguments: Arguments) -> Datum {
        self.allocate_code(Code::Partial(Rc::new((callee, arguments))))
    }
}
