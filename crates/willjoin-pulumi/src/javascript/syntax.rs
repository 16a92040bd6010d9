//! Parses a file, and makes its outline.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, CallExpression, Expression, Program, TemplateElement, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};
use willjoin_model::{Remark, SourceFile, Span, limits};

use super::nesting;
use crate::outline::{Outline, Role};

pub fn parse<'a>(allocator: &'a Allocator, file: &Arc<SourceFile>) -> Result<Program<'a>, Remark> {
    let refusal = |clause: &str, at: usize| {
        Remark::naming_file("", Span::new(file, at..at), &format!(" {clause}"))
    };
    if let Some(at) = nesting::first_too_deep(&file.text) {
        return Err(refusal(&format!("nests past the limit of {} levels", limits::NESTING), at));
    }
    let source_type = SourceType::from_path(&file.path)
        .unwrap_or_else(|_| SourceType::ts())
        .with_unambiguous(true);
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let text = allocator.alloc_str(&file.text);
    let parsed = Parser::new(allocator, text, source_type).with_options(options).parse();
    // The parser also recovers from what only TypeScript's checker or a strict mode would object to.
    match parsed.diagnostics.errors().next().filter(|_| parsed.panicked) {
        Some(error) => Err(refusal(
            &format!("cannot be parsed: {}", error.message),
            error.labels.first().map_or(0, |label| label.offset() as usize),
        )),
        None => Ok(parsed.program),
    }
}

pub fn outline(file: &Arc<SourceFile>) -> Outline {
    let mut outline = Outline::default();
    let allocator = Allocator::default();
    if let Ok(program) = parse(&allocator, file) {
        outline.visit_statements(&program.body);
    }
    outline
}

impl Outline {
    fn note_constant(&mut self, declarator: &VariableDeclarator<'_>) {
        let is_text = match &declarator.init {
            Some(Expression::CallExpression(call)) => reads_named_file(call),
            Some(Expression::TemplateLiteral(_) | Expression::TaggedTemplateExpression(_)) => true,
            other => matches!(other, Some(Expression::StringLiteral(_))),
        };
        if let Some(name) = declarator.id.get_identifier_name()
            && is_text
        {
            self.note_text(&name);
        }
    }
}

fn reads_named_file(call: &CallExpression<'_>) -> bool {
    call.callee_name() == Some("readFileSync")
        && matches!(call.arguments.first(), Some(Argument::StringLiteral(_)))
}

impl<'a> Visit<'a> for Outline {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let role = match kind {
            AstKind::NewExpression(_) => Role::New,
            AstKind::StringLiteral(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::TaggedTemplateExpression(_) => Role::Text,
            AstKind::CallExpression(call) if reads_named_file(call) => Role::Text,
            AstKind::VariableDeclaration(declaration) if declaration.kind.is_const() => Role::Plain,
            AstKind::VariableDeclarator(declarator) => {
                self.note_constant(declarator);
                Role::Plain
            }
            AstKind::ArrayExpression(_)
            | AstKind::CallExpression(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::IdentifierReference(_)
            | AstKind::IdentifierName(_)
            | AstKind::ObjectExpression(_)
            | AstKind::ObjectProperty(_)
            | AstKind::StaticMemberExpression(_) => Role::Plain,
            _ if kind.is_module_declaration() => Role::Plain,
            _ => Role::Other,
        };
        self.enter(kind.span().start as usize..kind.span().end as usize, role);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.leave();
    }

    /// A chain of operators or of members can be of any length, and each link costs stack.
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if self.depth() < 4 * limits::NESTING {
            walk::walk_expression(self, expression);
        }
    }

    /// The usual order has all of the text before the first substitution, and nodes must be in file order.
    fn visit_template_element(&mut self, _: &TemplateElement<'a>) {}
}
