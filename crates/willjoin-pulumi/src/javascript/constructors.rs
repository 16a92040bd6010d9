//! Finds the constructors of node groups in a file, without following it.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use willjoin_model::{SourceFile, Span, limits};

use super::syntax;
use crate::reach::{CLASSES, may_name_constructor};

const FUNCTIONS: [&str; 2] = ["createNodeGroup", "createManagedNodeGroup"];

/// Each with the start of the parameters of the function that holds it.
pub fn of(file: &Arc<SourceFile>) -> Vec<(Span, Option<u32>)> {
    let allocator = Allocator::default();
    let mut finder = Finder { file, functions: Vec::new(), depth: 0, found: Vec::new() };
    if may_name_constructor(&file.text)
        && let Ok(program) = syntax::parse(&allocator, file)
    {
        finder.visit_statements(&program.body);
    }
    finder.found
}

struct Finder<'f> {
    file: &'f Arc<SourceFile>,
    functions: Vec<u32>,
    depth: usize,
    found: Vec<(Span, Option<u32>)>,
}

impl Finder<'_> {
    fn note(&mut self, start: u32, callee: &Expression<'_>, is_new: bool) {
        let span = callee.span();
        let written = &self.file.text[span.start as usize..span.end as usize];
        let (owner, name) = written.rsplit_once('.').unwrap_or(("", written));
        let makes_nodes = match (is_new, name) {
            (false, _) => !owner.is_empty() && FUNCTIONS.contains(&name),
            // That of @pulumi/aws has no group of its own.
            (true, "Cluster") => owner == "eks" && self.file.text.contains("@pulumi/eks"),
            (true, "Group") => owner.ends_with("autoscaling") && self.file.text.contains("eks"),
            (true, _) => CLASSES.contains(&name),
        };
        if makes_nodes {
            let place = Span::new(self.file, start as usize..span.end as usize);
            self.found.push((place, self.functions.last().copied()));
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.depth += 1;
        match kind {
            AstKind::Function(it) => self.functions.push(it.params.span.start),
            AstKind::ArrowFunctionExpression(it) => self.functions.push(it.params.span.start),
            AstKind::NewExpression(it) => self.note(it.span.start, &it.callee, true),
            AstKind::CallExpression(it) => self.note(it.span.start, &it.callee, false),
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.depth -= 1;
        if matches!(kind, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)) {
            self.functions.pop();
        }
    }

    /// A chain of operators or of members can be of any length, and each link costs stack.
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if self.depth < 4 * limits::NESTING {
            walk::walk_expression(self, expression);
        }
    }
}
