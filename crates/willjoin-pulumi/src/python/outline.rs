//! Makes the outline of a file.

use std::sync::Arc;

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, Expr, StmtAssign};
use ruff_text_size::Ranged;
use willjoin_model::SourceFile;

use super::syntax;
use crate::outline::{Outline, Role};

pub fn of(file: &Arc<SourceFile>) -> Outline {
    let mut outline = Outline::default();
    if let Ok(module) = syntax::parse(file) {
        outline.visit_body(&module.body);
    }
    outline
}

fn text_target(assignment: &StmtAssign) -> Option<&str> {
    match (&assignment.targets[..], &*assignment.value) {
        ([Expr::Name(name)], Expr::StringLiteral(_) | Expr::FString(_)) => Some(&name.id),
        _ => None,
    }
}

/// Python has no `new`, but a resource's class starts with a capital and is given a name.
fn makes_resource(callee: &Expr) -> bool {
    let name = match callee {
        Expr::Attribute(attribute) => attribute.attr.as_str(),
        Expr::Name(name) => name.id.as_str(),
        _ => return false,
    };
    name.starts_with(char::is_uppercase) && !name.ends_with("Args") && !name.ends_with("Options")
}

impl<'a> SourceOrderVisitor<'a> for Outline {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        let role = match node {
            AnyNodeRef::ExprCall(call) if makes_resource(&call.func) => Role::New,
            AnyNodeRef::ExprStringLiteral(_)
            | AnyNodeRef::ExprFString(_)
            | AnyNodeRef::ExprBytesLiteral(_) => Role::Text,
            AnyNodeRef::StmtImport(_) | AnyNodeRef::StmtImportFrom(_) => Role::Import,
            AnyNodeRef::StmtAssign(assignment) => {
                text_target(assignment).into_iter().for_each(|name| self.note_text(name));
                Role::Plain
            }
            AnyNodeRef::Arguments(_)
            | AnyNodeRef::ExprAttribute(_)
            | AnyNodeRef::ExprCall(_)
            | AnyNodeRef::ExprDict(_)
            | AnyNodeRef::ExprList(_)
            | AnyNodeRef::ExprName(_)
            | AnyNodeRef::Identifier(_)
            | AnyNodeRef::Keyword(_)
            | AnyNodeRef::StmtAnnAssign(_)
            | AnyNodeRef::StmtExpr(_) => Role::Plain,
            _ => Role::Other,
        };
        self.enter(node.range().into(), role);
        match role {
            Role::Text | Role::Import => TraversalSignal::Skip,
            _ => TraversalSignal::Traverse,
        }
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.leave();
    }
}
