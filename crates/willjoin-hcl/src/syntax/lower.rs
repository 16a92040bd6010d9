//! Turns `hcl-edit`'s tree into ours, taking names and literals from the unmasked source.

use std::ops::Range;
use std::sync::Arc;

use hcl::edit::expr::{Expression, ObjectKey, TraversalOperator};
use hcl::edit::structure::{self, Structure};
use hcl::edit::{Decorated, Ident};
use willjoin_model::{Hole, Span, Text, limits};

use super::template::{self, Form};
use super::unescape::{Escapes, unescape};
use super::{
    Attribute, Block, Body, Call, Expr, ExprKind, For, Loop, ObjectItem, Site, Source, Step,
};
use crate::value::{Number, Value};

pub struct Lowering<'a> {
    pub source: Source<'a>,
}

fn range(node: &impl hcl::edit::Span) -> Range<usize> {
    node.span().unwrap_or_default()
}

impl Lowering<'_> {
    fn span(&self, node: &impl hcl::edit::Span) -> Span {
        self.source.span(range(node))
    }

    fn written(&self, node: &impl hcl::edit::Span) -> &str {
        self.source.text.shape().get(range(node)).unwrap_or_default()
    }

    pub fn body(&self, body: &structure::Body) -> Body {
        let mut lowered = Body::default();
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => {
                    let (name, value) =
                        (attribute.key.as_str().to_owned(), self.expr(&attribute.value));
                    let site = Site::new(self.span(&attribute.key), &value);
                    lowered.attributes.push(Arc::new(Attribute { name, value, site }));
                }
                Structure::Block(block) => lowered.blocks.push(Arc::new(self.block(block))),
            }
        }
        lowered
    }

    fn block(&self, block: &structure::Block) -> Block {
        let kind = self.span(&block.ident);
        Block {
            kind: block.ident.as_str().to_owned(),
            labels: block.labels.iter().map(|label| label.as_str().to_owned()).collect(),
            header: block.labels.last().map_or(kind.clone(), |label| kind.to(&self.span(label))),
            end: range(block).end.checked_sub(1).map(|brace| self.source.span(brace..brace + 1)),
            body: self.body(&block.body),
        }
    }

    pub fn expr(&self, expr: &Expression) -> Expr {
        let kind = match expr {
            Expression::Null(_) | Expression::Bool(_) | Expression::Variable(_) => {
                match self.written(expr) {
                    "null" => ExprKind::Literal(Value::null()),
                    "true" => ExprKind::Literal(Value::from(true)),
                    "false" => ExprKind::Literal(Value::from(false)),
                    name => ExprKind::Name(name.to_owned()),
                }
            }
            Expression::Number(_) => {
                ExprKind::Literal(Value::numeral(&self.written(expr).replace([' ', '\t'], "")))
            }
            Expression::String(_) => ExprKind::Literal(Value::from(self.string(range(expr)))),
            Expression::StringTemplate(elements) => {
                template::lower(self, elements.iter(), Form::Quoted)
            }
            Expression::HeredocTemplate(heredoc) => {
                let indented = self.written(expr).starts_with("<<-");
                let form = if indented { Form::IndentedHeredoc } else { Form::Heredoc };
                template::lower(self, heredoc.template.iter(), form)
            }
            Expression::Array(items) if self.written(expr).starts_with('{') => {
                self.large_object(&items.iter().collect::<Vec<_>>())
            }
            Expression::Array(items) => {
                ExprKind::Tuple(items.iter().map(|item| self.expr(item)).collect())
            }
            Expression::Object(items) => ExprKind::Object(
                items
                    .iter()
                    .map(|(key, value)| ObjectItem::new(self.key(key), self.expr(value.expr())))
                    .collect(),
            ),
            Expression::Parenthesis(inner) => self.expr(inner.inner()).kind,
            Expression::Conditional(parts) => ExprKind::Conditional(Box::new(
                [&parts.cond_expr, &parts.true_expr, &parts.false_expr].map(|part| self.expr(part)),
            )),
            Expression::FuncCall(call) => ExprKind::Call(Box::new(Call {
                name: self
                    .written(expr)
                    .split('(')
                    .next()
                    .unwrap_or_default()
                    .trim_end()
                    .to_owned(),
                arguments: call.args.iter().map(|argument| self.expr(argument)).collect(),
                expands: call.args.expand_final(),
            })),
            // Each splat nests the steps after it, which the parser's own limit does not see.
            Expression::Traversal(traversal) if traversal.operators.len() > limits::NESTING => {
                let reason = format!("a reference is past the limit of {} steps", limits::NESTING);
                ExprKind::Literal(Value::unknown(Hole::derived("reference", reason)))
            }
            Expression::Traversal(traversal) => ExprKind::Traversal(
                Box::new(self.expr(&traversal.expr)),
                self.steps(&traversal.operators),
            ),
            Expression::UnaryOp(unary) => {
                ExprKind::Unary(*unary.operator.value(), Box::new(self.expr(&unary.expr)))
            }
            Expression::BinaryOp(binary) => ExprKind::Binary(
                *binary.operator.value(),
                Box::new([self.expr(&binary.lhs_expr), self.expr(&binary.rhs_expr)]),
            ),
            Expression::ForExpr(parts) => ExprKind::For(Box::new(For {
                over: self.head(
                    parts.intro.key_var.as_ref(),
                    &parts.intro.value_var,
                    &parts.intro.collection_expr,
                ),
                key: parts.key_expr.as_ref().map(|key| self.expr(key)),
                value: self.expr(&parts.value_expr),
                groups: parts.grouping,
                condition: parts.cond.as_ref().map(|condition| self.expr(&condition.expr)),
            })),
        };
        Expr { kind, span: self.span(expr) }
    }

    pub fn head(
        &self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &Expression,
    ) -> Loop {
        Loop {
            key: key.map(|key| key.as_str().to_owned()),
            value: value.as_str().to_owned(),
            collection: self.expr(collection),
        }
    }

    fn string(&self, quoted: Range<usize>) -> Text {
        let raw = self.source.text.slice(quoted.start + 1..quoted.end.saturating_sub(1));
        unescape(&raw, Escapes { backslash: true, template: true })
    }

    /// An object that [`super::large_objects`] had parsed as a tuple of its keys and values.
    fn large_object(&self, elements: &[&Expression]) -> ExprKind {
        let (pairs, left_over) = elements.as_chunks();
        let is_binding = |[key, value]: &[&Expression; 2]| {
            let between = self.source.text.shape().get(range(*key).end..range(*value).start);
            between.is_some_and(|between| between.contains('='))
        };
        if !left_over.is_empty() || !pairs.iter().all(is_binding) {
            let hole = Hole::derived("object", "an item of an object is not `key = value`");
            return ExprKind::Literal(Value::unknown(hole));
        }
        let item = |[key, value]: &[&Expression; 2]| {
            ObjectItem::new(self.key_expression(key), self.expr(value))
        };
        ExprKind::Object(pairs.iter().map(item).collect())
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => self.bare_key(range(name)),
            ObjectKey::Expression(expr) => self.key_expression(expr),
        }
    }

    fn key_expression(&self, key: &Expression) -> Expr {
        match key {
            Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_) => {
                self.bare_key(range(key))
            }
            _ => self.expr(key),
        }
    }

    fn bare_key(&self, bare: Range<usize>) -> Expr {
        let name = Value::from(self.source.text.slice(bare.clone()));
        Expr { kind: ExprKind::Literal(name), span: self.source.span(bare) }
    }

    fn steps(&self, mut operators: &[Decorated<TraversalOperator>]) -> Vec<Step> {
        let mut steps = Vec::new();
        while let [operator, rest @ ..] = operators {
            operators = rest;
            steps.push(match operator.value() {
                TraversalOperator::GetAttr(name) => Step::Attribute(name.as_str().to_owned()),
                TraversalOperator::Index(index) => Step::Index(self.expr(index)),
                TraversalOperator::LegacyIndex(index) => {
                    let index = Value::from(Number::from(i128::from(*index.value())));
                    Step::Index(Expr { kind: ExprKind::Literal(index), span: self.span(operator) })
                }
                TraversalOperator::FullSplat(_) => {
                    Step::Splat(self.steps(std::mem::take(&mut operators)))
                }
                // The old splat covers only the dotted steps that follow it.
                TraversalOperator::AttrSplat(_) => {
                    let is_dotted = |operator: &&Decorated<TraversalOperator>| {
                        matches!(
                            operator.value(),
                            TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                        )
                    };
                    let (each, after) = rest.split_at(rest.iter().take_while(is_dotted).count());
                    operators = after;
                    Step::Splat(self.steps(each))
                }
            });
        }
        steps
    }
}
