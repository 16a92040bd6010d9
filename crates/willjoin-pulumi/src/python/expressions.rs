//! Expressions.

use ruff_python_ast::{BoolOp, Expr, ExprBinOp, ExprDict, ExprIf};
use ruff_text_size::{Ranged, TextRange};
use willjoin_model::Hole;

use super::{Code, Machine};
use crate::machine::{Datum, Is, ScopeId, Shape};

impl<'a> Machine<'a> {
    pub(super) fn eval(&mut self, expression: &'a Expr, scope: ScopeId) -> Datum {
        let site = self.span(scope, expression);
        let value = self.descend(&site, |this| this.expression(expression, scope));
        let value = value.unwrap_or_else(|| Datum::unfollowed("the rest"));
        if matches!(value.is, Is::Unknown(_)) && !expression.is_name_expr() {
            self.language.risks += 1;
        }
        value.at(site)
    }

    /// For a call whose result is not used: a function that is not followed must have changed something.
    pub(super) fn for_effect(&mut self, expression: &'a Expr, scope: ScopeId) {
        match expression {
            Expr::Call(call) => {
                let result = self.call_expression(call, true, scope);
                self.language.risks += usize::from(matches!(result.is, Is::Unknown(_)));
            }
            // A docstring.
            Expr::StringLiteral(_) => {}
            _ => drop(self.eval(expression, scope)),
        }
    }

    /// `True`, `False` or a hole.
    pub(super) fn condition(&mut self, test: &'a Expr, scope: ScopeId) -> Datum {
        let value = self.eval(test, scope);
        self.as_bool(&value)
    }

    fn expression(&mut self, expression: &'a Expr, scope: ScopeId) -> Datum {
        match expression {
            Expr::NoneLiteral(_) => Is::Null.into(),
            Expr::BooleanLiteral(it) => it.value.into(),
            Expr::NumberLiteral(it) => super::literals::number(&it.value),
            Expr::StringLiteral(it) => self.string(&it.value, scope),
            Expr::BytesLiteral(it) => self.bytes(&it.value, scope),
            Expr::FString(it) => self.f_string(&it.value, scope),
            Expr::List(it) => self.sequence(Shape::Array, &it.elts, scope),
            Expr::Tuple(it) => self.sequence(Shape::Tuple, &it.elts, scope),
            Expr::Set(it) => {
                let items = self.sequence(Shape::Array, &it.elts, scope);
                self.set_of(&items)
            }
            Expr::Dict(it) => self.dictionary(it, scope),
            Expr::ListComp(it) => self.comprehension(Shape::Array, &it.elt, &it.generators, scope),
            Expr::SetComp(it) => {
                let items = self.comprehension(Shape::Array, &it.elt, &it.generators, scope);
                self.set_of(&items)
            }
            Expr::Generator(it) => self.comprehension(
                Shape::Code(Code::Iterable("a generator")),
                &it.elt,
                &it.generators,
                scope,
            ),
            Expr::DictComp(it) => self.dictionary_comprehension(it, scope),
            Expr::Name(it) => self.variable(scope, &it.id),
            Expr::Named(it) => {
                let value = self.eval(&it.value, scope);
                self.assign(&it.target, value.clone(), scope);
                value
            }
            Expr::Attribute(it) => {
                let owner = self.eval(&it.value, scope);
                self.required_attribute(&owner, &it.attr)
            }
            Expr::Subscript(it) => self.subscript(it, scope),
            Expr::Call(it) => self.call_expression(it, false, scope),
            Expr::Lambda(it) => self.lambda(it, scope),
            Expr::If(it) => self.conditional(it, scope),
            Expr::BoolOp(it) => self.logical(it.op, &it.values, scope),
            Expr::BinOp(it) => self.binary_chain(it, scope),
            Expr::UnaryOp(it) => self.unary(it, scope),
            Expr::Compare(it) => self.comparison(it, scope),
            Expr::Await(it) => {
                let value = self.eval(&it.value, scope);
                if let Is::Promise(inner) = &value.is { Datum::clone(inner) } else { value }
            }
            Expr::Yield(it) => {
                let value =
                    it.value.as_ref().map_or(Is::Null.into(), |value| self.eval(value, scope));
                self.note_yielded((vec![value], None), scope)
            }
            Expr::YieldFrom(it) => {
                let inner = self.eval(&it.value, scope);
                let items = self.iterate(&inner);
                self.note_yielded(items, scope)
            }
            _ => Datum::unfollowed("this kind of expression"),
        }
    }

    fn sequence(&mut self, shape: Shape<Code<'a>>, elements: &'a [Expr], scope: ScopeId) -> Datum {
        let (mut items, mut gap) = (Vec::new(), None);
        for element in elements {
            let (more, unsure) = self.element(element, scope);
            items.extend(more);
            gap = gap.or(unsure);
        }
        self.allocate(shape, Vec::new(), items, gap)
    }

    fn dictionary(&mut self, it: &'a ExprDict, scope: ScopeId) -> Datum {
        let made = self.plain(Vec::new(), None);
        for item in &it.items {
            let Some(key) = &item.key else {
                let other = self.eval(&item.value, scope);
                self.copy_entries(&made, &other);
                continue;
            };
            let site = self.span(scope, &TextRange::new(key.start(), item.value.end()));
            let (key, value) = (self.eval(key, scope), self.eval(&item.value, scope));
            self.note_flow(&site, &value);
            self.set_item(&made, &key, value.at(site));
        }
        made
    }

    fn conditional(&mut self, it: &'a ExprIf, scope: ScopeId) -> Datum {
        let condition = self.condition(&it.test, scope);
        if let Some(holds) = condition.truth() {
            return self.eval(if holds { &it.body } else { &it.orelse }, scope);
        }
        let [a, b] = [&it.body, &it.orelse]
            .map(|arm| self.depending_on(&condition, |this| this.eval(arm, scope)));
        self.either(a, b, &condition.cause())
    }

    fn logical(&mut self, operator: BoolOp, operands: &'a [Expr], scope: ScopeId) -> Datum {
        let mut value = Datum::default();
        // The truth at which the rest is skipped.
        let stop = operator == BoolOp::Or;
        for (index, operand) in operands.iter().enumerate() {
            let condition = if index == 0 { (!stop).into() } else { self.as_bool(&value) };
            match condition.truth() {
                Some(truth) if truth == stop => break,
                Some(_) => value = self.eval(operand, scope),
                None => {
                    let other = self.depending_on(&condition, |this| this.eval(operand, scope));
                    let is_filled = stop && self.truth(&other) == Some(true);
                    value = self.either(value, other, &condition.cause());
                    if let Some(hole) = value.hole().filter(|_| is_filled) {
                        value = Hole { filled: true, ..Hole::clone(&hole) }.into();
                    }
                }
            }
        }
        value
    }

    /// A script that is added up line by line nests to the left, as deep as it is long.
    fn binary_chain(&mut self, last: &'a ExprBinOp, scope: ScopeId) -> Datum {
        let chain: Vec<&'a ExprBinOp> =
            std::iter::successors(Some(last), |it| it.left.as_bin_op_expr()).collect();
        let mut value = self.eval(&chain.last().unwrap_or(&last).left, scope);
        for link in chain.into_iter().rev() {
            let right = self.eval(&link.right, scope);
            value = self.binary(link.op, &value, &right, &self.span(scope, link));
        }
        value
    }
}
