//! Calls that lead into the functions and classes of an excerpt, whose own callers are not at hand.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Class, Expression, FormalParameters, Function, FunctionBody, VariableDeclarator,
};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;
use willjoin_model::SourceFile;

use super::syntax;

/// No program declares it, so its properties are unknown values.
const CALLER: &str = "$caller";

pub fn calls(file: &Arc<SourceFile>) -> Vec<(String, String)> {
    let allocator = Allocator::default();
    let mut finder = Finder { text: &file.text, calls: Vec::new() };
    if let Ok(program) = syntax::parse(&allocator, file) {
        finder.visit_statements(&program.body);
    }
    finder.calls
}

struct Finder<'t> {
    text: &'t str,
    calls: Vec<(String, String)>,
}

impl Finder<'_> {
    fn word_at(&self, start: u32) -> &str {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        self.text[start as usize..].split(|c| !is_word(c)).next().unwrap_or_default()
    }

    fn note(&mut self, name_start: u32, parameters: &FormalParameters<'_>) {
        let argument = |start: u32| match self.word_at(start) {
            "" => format!("{CALLER}.args"),
            name => format!("{CALLER}.{name}"),
        };
        let arguments: Vec<String> =
            parameters.items.iter().map(|it| argument(it.span().start)).collect();
        let name = self.word_at(name_start).to_owned();
        self.calls.push((name.clone(), format!("{name}({})", arguments.join(", "))));
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        if let AstKind::Function(Function { id: Some(id), params, .. }) = kind {
            self.note(id.span.start, params);
        }
    }

    fn visit_function_body(&mut self, _: &FunctionBody<'a>) {}

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let Some(Expression::ArrowFunctionExpression(function)) = &declarator.init {
            self.note(declarator.span.start, &function.params);
        }
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        if let Some(id) = &class.id {
            let name = self.word_at(id.span.start).to_owned();
            self.calls.push((name.clone(), format!("new {name}(\"pasted\", {CALLER}.args)")));
        }
    }

    /// What an expression holds is not at the top of the file.
    fn visit_expression(&mut self, _: &Expression<'a>) {}
}
