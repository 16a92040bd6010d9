//! Functions of the program's own.

use std::rc::Rc;

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, Decorator, Expr, ExprLambda, Parameters, Stmt, StmtFunctionDef};
use ruff_text_size::TextRange;
use willjoin_model::Text;

use super::classes::BODY;
use super::{Arguments, Code, Machine};
use crate::machine::{Cell, Datum, Gap, Is, ScopeId, Shape};

/// The variable that holds what a generator has given so far.
const YIELDED: &str = "%yielded";
/// The variable that holds a function's first argument, for `super()`.
pub const RECEIVER: &str = "%self";

#[derive(Clone)]
pub struct Function<'a> {
    pub range: TextRange,
    pub scope: ScopeId,
    pub binding: Binding,
    /// Of a property.
    pub setter: Option<Datum>,
    /// Under `functools.cache` and its kin it runs once for the same arguments.
    pub is_cached: bool,
    parameters: Option<&'a Parameters>,
    /// One for each parameter that is not variadic.
    defaults: Vec<Datum>,
    body: Body<'a>,
}

/// What reading a function from an instance or its class gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Method,
    Static,
    Class,
    Property,
}

#[derive(Clone, Copy)]
enum Body<'a> {
    Expression(&'a Expr),
    Statements(&'a [Stmt]),
    Coroutine(&'a [Stmt]),
    Generator(&'a [Stmt]),
}

/// What a function's own body holds.
#[derive(Default)]
struct Contents {
    has_yield: bool,
    has_while: bool,
}

impl<'a> SourceOrderVisitor<'a> for Contents {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        match node {
            AnyNodeRef::StmtFunctionDef(_) | AnyNodeRef::ExprLambda(_) => {
                return TraversalSignal::Skip;
            }
            AnyNodeRef::ExprYield(_) | AnyNodeRef::ExprYieldFrom(_) => self.has_yield = true,
            AnyNodeRef::StmtWhile(_) => self.has_while = true,
            _ => {}
        }
        TraversalSignal::Traverse
    }
}

impl<'a> Machine<'a> {
    pub(super) fn define_function(&mut self, it: &'a StmtFunctionDef, scope: ScopeId) {
        let mut contents = Contents::default();
        self.spend(usize::from(it.range.len()) / 16);
        if self.span(scope, it).source().contains("yield") {
            contents.visit_body(&it.body);
        }
        let body = if contents.has_yield {
            Body::Generator(&it.body)
        } else if it.is_async {
            Body::Coroutine(&it.body)
        } else {
            Body::Statements(&it.body)
        };
        // A generator is worked out at once, and such a one may never end.
        let function = if contents.has_yield && contents.has_while {
            Datum::unfollowed("a generator with `while`")
        } else {
            self.function(it.range, Some(&it.parameters), body, scope)
        };
        let decorated = self.decorated(function, &it.decorator_list, scope);
        self.assign_name(scope, &it.name, decorated);
    }

    pub(super) fn lambda(&mut self, it: &'a ExprLambda, scope: ScopeId) -> Datum {
        self.function(it.range, it.parameters.as_deref(), Body::Expression(&it.body), scope)
    }

    fn function(
        &mut self,
        range: TextRange,
        parameters: Option<&'a Parameters>,
        body: Body<'a>,
        scope: ScopeId,
    ) -> Datum {
        let mut defaults = Vec::new();
        for parameter in parameters.iter().flat_map(|all| all.iter_non_variadic_params()) {
            defaults
                .push(parameter.default().map(|value| self.eval(value, scope)).unwrap_or_default());
        }
        // A method does not see the names of its class's body.
        let own = &self.scopes[scope.0];
        let is_in_class = own.variables.first().is_some_and(|(name, _)| *name == BODY);
        let scope = own.parent.filter(|_| is_in_class).unwrap_or(scope);
        let function = Function {
            range,
            scope,
            binding: Binding::Method,
            setter: None,
            is_cached: false,
            parameters,
            defaults,
            body,
        };
        self.allocate_code(Code::Function(Rc::new(function)))
    }

    pub(super) fn decorated(
        &mut self,
        mut value: Datum,
        decorators: &'a [Decorator],
        scope: ScopeId,
    ) -> Datum {
        for written in decorators.iter().rev() {
            let decorator = self.eval(&written.expression, scope);
            value = self.call(&decorator, vec![value].into(), &self.span(scope, written));
        }
        value
    }

    /// A copy of a function, as a built-in decorator makes it.
    pub(super) fn changed_function(
        &mut self,
        value: &Datum,
        change: impl FnOnce(&mut Function<'a>),
    ) -> Option<Datum> {
        let Code::Function(function) = self.code(value)? else { return None };
        let mut changed = Function::clone(function);
        change(&mut changed);
        Some(self.allocate_code(Code::Function(Rc::new(changed))))
    }

    pub(super) fn invoke(
        &mut self,
        callee: &Datum,
        function: &Function<'a>,
        arguments: Arguments,
    ) -> Datum {
        let memory = if function.is_cached { self.memory_for(callee, &arguments) } else { None };
        if let Some(known) =
            memory.as_ref().map(|cell| self.read(cell)).filter(|known| !known.is_undefined())
        {
            return known;
        }
        let follow = |this: &mut Self| this.run_body(function, &arguments);
        let result = self.enter(function.scope, function.range.start().into(), follow);
        let result = result.unwrap_or_else(|| self.derived("recursion", &arguments.all()));
        memory.into_iter().for_each(|cell| self.write(cell, result.clone()));
        result
    }

    /// Where a cached function keeps its result for these arguments. `None` if one of them is unknown.
    fn memory_for(&mut self, function: &Datum, arguments: &Arguments) -> Option<Cell> {
        let mut parts: Vec<Text> = arguments.named.iter().map(|(name, _)| name.clone()).collect();
        for argument in arguments.all() {
            parts.push(self.key_of(&argument).as_str()?.into());
        }
        Some(Cell::Entry(function.as_object()?, Text::joined(parts, "\n")))
    }

    fn run_body(&mut self, function: &Function<'a>, arguments: &Arguments) -> Datum {
        let scope = self.scope_in(function.scope, true);
        if let Some(parameters) = function.parameters {
            self.bind_parameters(parameters, &function.defaults, arguments, scope);
        }
        match function.body {
            Body::Expression(body) => self.eval(body, scope),
            Body::Statements(body) | Body::Coroutine(body) => {
                let exits = self.block(body, scope);
                let result = self.result_of(exits, Is::Null.into());
                if matches!(function.body, Body::Coroutine(_)) {
                    Datum::promise(result)
                } else {
                    result
                }
            }
            Body::Generator(body) => {
                let generator = self.allocate_code(Code::Iterable("a generator"));
                self.declare(scope, YIELDED, generator.clone());
                self.block(body, scope);
                generator
            }
        }
    }

    fn bind_parameters(
        &mut self,
        parameters: &'a Parameters,
        defaults: &[Datum],
        arguments: &Arguments,
        scope: ScopeId,
    ) {
        let positional = parameters.posonlyargs.len() + parameters.args.len();
        self.spend(defaults.len() * (4 + arguments.named.len() / 8));
        for (index, (parameter, default)) in
            parameters.iter_non_variadic_params().zip(defaults).enumerate()
        {
            let name = parameter.name().as_str();
            let given =
                if index < positional { arguments.get(index, name) } else { arguments.named(name) };
            let value = [given, default.clone()].into_iter().find(|value| !value.is_undefined());
            self.declare(
                scope,
                name,
                value.unwrap_or_else(|| Datum::unfollowed("a missing argument")),
            );
        }
        self.declare(scope, RECEIVER, arguments.first());
        if let Some(rest) = &parameters.vararg {
            let others = arguments.positional.iter().skip(positional).cloned().collect();
            let others = self.allocate(Shape::Tuple, Vec::new(), others, arguments.gap.clone());
            self.declare(scope, &rest.name, others);
        }
        if let Some(rest) = &parameters.kwarg {
            let is_taken = |name: &str| {
                parameters.iter_non_variadic_params().any(|it| it.name().as_str() == name)
            };
            let others = arguments
                .named
                .iter()
                .filter(|(name, _)| !is_taken(name.shape()))
                .cloned()
                .collect();
            let others = self.plain(others, arguments.more_named.clone());
            self.declare(scope, &rest.name, others);
        }
    }

    pub(super) fn note_yielded(&mut self, items: (Vec<Datum>, Gap), scope: ScopeId) -> Datum {
        let generator = self.own_variable(scope, YIELDED);
        self.extend(&generator, items);
        Is::Null.into()
    }
}
