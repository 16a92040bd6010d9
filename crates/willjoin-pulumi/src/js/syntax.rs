//! Parses a file, and says what comments and fixes need to know of it as it is written.

use std::ops::Range;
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

/// The nodes of one file's syntax tree, each before those inside it.
#[derive(Default)]
pub struct Outline {
    nodes: Vec<Node>,
    /// The nodes around the one that is being visited.
    open: Vec<usize>,
    /// The constants at the top of the file whose value is written out as text.
    constant_texts: Vec<String>,
}

struct Node {
    range: Range<usize>,
    parent: Option<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The making of a resource.
    New,
    /// A string, a template with its tag, or the contents of a named file.
    Text,
    /// It runs once, and uses what it holds in one place: a statement, a property or a list.
    Plain,
    /// A function, a loop, a condition, or anything else.
    Other,
}

impl Outline {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        let mut outline = Self::default();
        let allocator = Allocator::default();
        if let Ok(program) = parse(&allocator, file) {
            outline.visit_statements(&program.body);
        }
        outline
    }

    /// The ranges of its statements, properties and expressions. A template counts as one, whatever it holds.
    pub fn extents(&self) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut last_text = 0..0;
        for node in &self.nodes {
            if last_text.contains(&node.range.start) {
                continue;
            }
            found.push(node.range.clone());
            if node.role == Role::Text {
                last_text = node.range.clone();
            }
        }
        found
    }

    /// The nodes that hold an offset or end at it, from the innermost on.
    fn around(&self, offset: usize) -> impl Iterator<Item = &Node> {
        let started = self.nodes.partition_point(|node| node.range.start <= offset);
        let indexes = std::iter::successors(started.checked_sub(1), |at| self.nodes[*at].parent);
        indexes.map(|at| &self.nodes[at]).filter(move |node| offset <= node.range.end)
    }

    /// Whether `place` is written in the arguments of one resource, which is made once and under no condition.
    pub fn has_one_reader(&self, place: &Span) -> bool {
        let roles: Vec<Role> = self.around(place.range().start).map(|node| node.role).collect();
        roles.contains(&Role::New) && !roles.contains(&Role::Other)
    }

    /// Whether an edit here goes around an expression that could give other text, or none.
    pub fn wraps_varying_value(&self, place: &Span) -> bool {
        let start = place.range().start;
        let Some(wrapped) = self.around(start).filter(|node| node.range.start == start).last()
        else {
            return false;
        };
        let written = &place.file().text[wrapped.range.clone()];
        wrapped.role != Role::Text && !self.constant_texts.iter().any(|name| name == written)
    }

    fn note_constant(&mut self, declarator: &VariableDeclarator<'_>) {
        let is_text = match &declarator.init {
            Some(Expression::CallExpression(call)) => reads_named_file(call),
            Some(Expression::TemplateLiteral(_) | Expression::TaggedTemplateExpression(_)) => true,
            other => matches!(other, Some(Expression::StringLiteral(_))),
        };
        let is_at_top = self.open.iter().all(|at| self.nodes[*at].role == Role::Plain);
        if let Some(name) = declarator.id.get_identifier_name()
            && is_text
            && is_at_top
        {
            self.constant_texts.push(name.to_string());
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
        let range = kind.span().start as usize..kind.span().end as usize;
        self.nodes.push(Node { range, parent: self.open.last().copied(), role });
        self.open.push(self.nodes.len() - 1);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.open.pop();
    }

    /// A chain of operators or of members can be of any length, and each link costs stack.
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if self.open.len() < 4 * limits::NESTING {
            walk::walk_expression(self, expression);
        }
    }

    /// The usual order has all of the text before the first substitution, and nodes must be in file order.
    fn visit_template_element(&mut self, _: &TemplateElement<'a>) {}
}
