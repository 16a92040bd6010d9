//! Finds the constructors of node groups in a file, without following it.

use std::sync::Arc;

use ruff_python_ast::AnyNodeRef;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_text_size::Ranged;
use willjoin_model::{SourceFile, Span};

use super::syntax;
use crate::reach::{CLASSES, may_name_constructor};

/// Each with the start of the function that holds it.
pub fn of(file: &Arc<SourceFile>) -> Vec<(Span, Option<u32>)> {
    let mut finder = Finder { file, functions: Vec::new(), found: Vec::new() };
    if may_name_constructor(&file.text)
        && file.text.contains("pulumi")
        && let Ok(module) = syntax::parse(file)
    {
        finder.visit_body(&module.body);
    }
    finder.found
}

struct Finder<'f> {
    file: &'f Arc<SourceFile>,
    functions: Vec<u32>,
    found: Vec<(Span, Option<u32>)>,
}

fn makes_nodes(callee: &Span) -> bool {
    let source = &callee.file().text;
    let (owner, name) = callee.source().rsplit_once('.').unwrap_or(("", callee.source()));
    match name {
        // That of pulumi_aws has no group of its own.
        "Cluster" => {
            owner == "pulumi_eks"
                || (!owner.is_empty() && source.contains(&format!("pulumi_eks as {owner}")))
        }
        "Group" => owner.ends_with("autoscaling") && source.contains("eks"),
        _ => CLASSES.contains(&name),
    }
}

impl<'a> SourceOrderVisitor<'a> for Finder<'_> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        match node {
            AnyNodeRef::StmtFunctionDef(_) | AnyNodeRef::ExprLambda(_) => {
                self.functions.push(node.start().into())
            }
            AnyNodeRef::ExprCall(call) => {
                let callee = Span::new(self.file, call.func.range().into());
                if makes_nodes(&callee) {
                    self.found.push((callee, self.functions.last().copied()));
                }
            }
            _ => {}
        }
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, node: AnyNodeRef<'a>) {
        if matches!(node, AnyNodeRef::StmtFunctionDef(_) | AnyNodeRef::ExprLambda(_)) {
            self.functions.pop();
        }
    }
}
