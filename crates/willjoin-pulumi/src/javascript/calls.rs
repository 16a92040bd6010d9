//! Functions and calls.

use oxc_ast::ast::{
    Argument, ArrowFunctionBody, ArrowFunctionExpression, CallExpression, Expression, Function,
};
use willjoin_model::Span;

use super::Machine;
use crate::javascript::{Body, Closure, Code};
use crate::machine::{Datum, Is, ObjectId, ScopeId};

impl<'a> Machine<'a> {
    pub(super) fn function(
        &mut self,
        function: &'a Function<'a>,
        scope: ScopeId,
        home: Option<ObjectId>,
    ) -> Datum {
        let Some(body) = function.body.as_ref().filter(|_| !function.generator) else {
            return Datum::unfollowed("a generator");
        };
        let closure = Closure {
            parameters: &function.params,
            body: Body::Statements(&body.statements),
            scope,
            is_arrow: false,
            is_async: function.r#async,
            home,
        };
        self.allocate_code(Code::Function(closure))
    }

    pub(super) fn arrow(
        &mut self,
        arrow: &'a ArrowFunctionExpression<'a>,
        scope: ScopeId,
    ) -> Datum {
        let body = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Body::Statements(&body.statements),
            other => other.as_expression().map_or(Body::Statements(&[]), Body::Expression),
        };
        let closure = Closure {
            parameters: &arrow.params,
            body,
            scope,
            is_arrow: true,
            is_async: arrow.r#async,
            home: None,
        };
        self.allocate_code(Code::Function(closure))
    }

    /// With a hole if a list of unknown length is spread among them.
    pub(super) fn arguments(
        &mut self,
        arguments: &'a [Argument<'a>],
        scope: ScopeId,
    ) -> (Vec<Datum>, Option<Datum>) {
        let (mut values, mut gap) = (Vec::new(), None);
        for argument in arguments {
            match argument {
                Argument::SpreadElement(spread) => {
                    self.spread_items(&spread.argument, &mut values, &mut gap, scope)
                }
                other => values.extend(other.as_expression().map(|value| self.eval(value, scope))),
            }
        }
        (values, gap.map(|hole| Is::Unknown(hole).into()))
    }

    /// For a constructor. The parameters that a list of unknown length could reach must not look left out.
    pub(super) fn padded_arguments(
        &mut self,
        arguments: &'a [Argument<'a>],
        scope: ScopeId,
    ) -> Vec<Datum> {
        let (mut values, gap) = self.arguments(arguments, scope);
        values.extend(gap.into_iter().cycle().take(3));
        values
    }

    pub(super) fn call_expression(
        &mut self,
        call: &'a CallExpression<'a>,
        is_for_effect: bool,
        scope: ScopeId,
    ) -> Datum {
        let (callee, site) =
            (call.callee.get_inner_expression(), self.span(scope, call.span).first_line());
        self.outcome.reach.note_call(&site);
        let member = callee.as_member_expression();
        if matches!(member.map_or(callee, |member| member.object()), Expression::Super(_)) {
            let arguments = self.padded_arguments(&call.arguments, scope);
            return self.call_super(
                member.and_then(|member| member.static_property_name()),
                arguments,
                scope,
                &site,
            );
        }
        let (owner, key) = match member {
            Some(member) => self.member_parts(member, scope),
            None => (self.eval(callee, scope), Datum::default()),
        };
        if owner.is_nullish() == Some(true) {
            return Datum::default();
        }
        let (arguments, gap) = self.arguments(&call.arguments, scope);
        if let Some((first, cause)) = arguments
            .first()
            .zip(owner.hole())
            .filter(|_| is_for_effect && !self.is_harmless(&owner))
        {
            self.forget(first, &cause);
        }
        let follow = |this: &mut Self| match (member, &owner.is) {
            (Some(_), _) => this.call_method(&owner, &key, arguments, &site),
            (None, Is::External(path)) if &**path == "global.require" => {
                this.require(arguments.first(), &site)
            }
            (None, _) => this.call(&owner, Datum::default(), arguments, &site),
        };
        let Some(gap) = gap else { return follow(self) };
        let result = self.depending_on(&gap, follow);
        self.either(result, gap.clone(), &gap.cause())
    }

    pub(super) fn call_method(
        &mut self,
        owner: &Datum,
        key: &Datum,
        arguments: Vec<Datum>,
        site: &Span,
    ) -> Datum {
        if let Some(result) =
            key.as_str().and_then(|name| self.library_method(owner, name, &arguments, site))
        {
            return result;
        }
        let method = self.get(owner, key);
        self.call(&method, owner.clone(), arguments, site)
    }

    pub(super) fn call(
        &mut self,
        callee: &Datum,
        this: Datum,
        arguments: Vec<Datum>,
        site: &Span,
    ) -> Datum {
        match (&callee.is, self.code(callee)) {
            (Is::Undefined | Is::Null, _) => Datum::default(),
            (_, Some(Code::Function(closure))) => self.invoke(*closure, this, arguments),
            (Is::External(path), _) => self
                .library_function(path, &arguments, site)
                .unwrap_or_else(|| self.call_unknown(callee, &arguments, site)),
            _ => self.call_unknown(callee, &arguments, site),
        }
    }

    pub(super) fn invoke(
        &mut self,
        closure: Closure<'a>,
        this: Datum,
        arguments: Vec<Datum>,
    ) -> Datum {
        let follow = |machine: &mut Self| machine.run_body(closure, this, arguments.clone());
        match self.enter(closure.scope, closure.parameters.span.start, follow) {
            Some(result) if closure.is_async => Datum::promise(result),
            Some(result) => result,
            None => self.derived("recursion", &arguments),
        }
    }

    fn run_body(&mut self, closure: Closure<'a>, this: Datum, arguments: Vec<Datum>) -> Datum {
        let scope = self.scope_in(closure.scope, true);
        if !closure.is_arrow {
            self.declare(scope, "this", this.clone());
            self.declare(
                scope,
                "%class",
                closure.home.map(|home| Is::Object(home).into()).unwrap_or_default(),
            );
        }
        let mut given = arguments.into_iter();
        for parameter in &closure.parameters.items {
            let value = self.or_default(
                given.next().unwrap_or_default(),
                parameter.initializer.as_deref(),
                scope,
            );
            if let Some(name) = parameter
                .pattern
                .get_identifier_name()
                .filter(|_| parameter.accessibility.is_some() || parameter.readonly)
            {
                self.set(&this, &name.as_str().into(), value.clone());
            }
            self.bind(&parameter.pattern, value, scope);
        }
        if let Some(rest) = &closure.parameters.rest {
            let others = self.array(given.collect(), None);
            self.bind(&rest.rest.argument, others, scope);
        }
        match closure.body {
            Body::Expression(body) => self.eval(body, scope),
            Body::Statements(body) => {
                let exits = self.block(body, scope);
                self.result_of(exits, Datum::default())
            }
        }
    }
}
