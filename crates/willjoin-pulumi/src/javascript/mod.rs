//! Follows a TypeScript or JavaScript program far enough to learn its resources.

mod calls;
mod classes;
pub mod constructors;
mod expressions;
mod library;
mod literals;
mod modules;
mod nesting;
mod operators;
mod patterns;
mod properties;
mod statements;
pub mod syntax;
pub mod uncalled;

use std::collections::BTreeMap;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Class, Expression, FormalParameters, Statement};
use oxc_span::GetSpan;
use willjoin_model::{Dialect, Span, Text};

use crate::machine::{self, Datum, Language, ObjectId, Outcome, ScopeId};
use crate::program::Surroundings;

type Machine<'a> = machine::Machine<'a, JavaScript<'a>>;

struct JavaScript<'a> {
    allocator: &'a Allocator,
    /// The `module` object of each file that was loaded.
    modules: BTreeMap<String, Datum>,
}

#[derive(Clone)]
enum Code<'a> {
    Function(Closure<'a>),
    Class { class: &'a Class<'a>, scope: ScopeId, base: Datum },
}

#[derive(Clone, Copy)]
struct Closure<'a> {
    parameters: &'a FormalParameters<'a>,
    body: Body<'a>,
    scope: ScopeId,
    is_arrow: bool,
    is_async: bool,
    /// The class that it is a method of.
    home: Option<ObjectId>,
}

#[derive(Clone, Copy)]
enum Body<'a> {
    Statements(&'a [Statement<'a>]),
    Expression(&'a Expression<'a>),
}

pub fn evaluate(main: &str, around: &Surroundings<'_>) -> Outcome {
    let allocator = Allocator::default();
    let mut machine =
        Machine::new(JavaScript { allocator: &allocator, modules: BTreeMap::new() }, around);
    machine.run(main);
    machine.finish()
}

impl<'a> Language<'a> for JavaScript<'a> {
    type Code = Code<'a>;
    const DIALECT: Dialect = Dialect::Pulumi;

    fn describe(code: &Code<'a>) -> &'static str {
        match code {
            Code::Function(_) => "a function",
            Code::Class { .. } => "a class",
        }
    }

    fn is_harmless(path: &str) -> bool {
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
        let mut rests = PLAIN.iter().filter_map(|package| path.strip_prefix(package));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    }

    fn text(machine: &mut Machine<'a>, value: &Datum) -> Text {
        machine.as_text(value)
    }

    fn get(machine: &mut Machine<'a>, owner: &Datum, key: &Datum) -> Datum {
        machine.property(owner, key)
    }

    fn call_back(
        machine: &mut Machine<'a>,
        callback: &Datum,
        arguments: Vec<Datum>,
        site: &Span,
    ) -> Datum {
        machine.call(callback, Datum::default(), arguments, site)
    }

    fn function_source(machine: &Machine<'a>, value: &Datum) -> Option<Span> {
        let Code::Function(closure) = machine.code(value)? else { return None };
        let end = match closure.body {
            Body::Expression(body) => body.span().end,
            Body::Statements(body) => body.last().map_or(0, |last| last.span().end),
        };
        let head = closure.parameters.span;
        Some(machine.place(closure.scope, head.start..end.max(head.end)))
    }
}

impl Machine<'_> {
    fn span(&self, scope: ScopeId, span: oxc_span::Span) -> Span {
        self.place(scope, span.start..span.end)
    }
}
