//! Expressions.

use std::rc::Rc;

use oxc_ast::ast::{
    AssignmentExpression, AssignmentOperator, BinaryExpression, BinaryOperator, ChainElement,
    Expression, LogicalOperator, MemberExpression, UpdateOperator,
};
use oxc_span::GetSpan;

use super::Machine;
use crate::machine::{Datum, Is, ScopeId};

impl<'a> Machine<'a> {
    pub(super) fn eval(&mut self, expression: &'a Expression<'a>, scope: ScopeId) -> Datum {
        let site = self.span(scope, expression.span());
        let value =
            self.descend(&site, |this| this.expression(expression.get_inner_expression(), scope));
        value.unwrap_or_else(|| Datum::unfollowed("the rest")).at(site)
    }

    /// For a call whose result is not used: a function that is not followed must have changed something.
    pub(super) fn for_effect(&mut self, expression: &'a Expression<'a>, scope: ScopeId) {
        let Expression::CallExpression(call) = expression.get_inner_expression() else {
            return drop(self.eval(expression, scope));
        };
        let site = self.span(scope, call.span);
        self.descend(&site, |this| this.call_expression(call, true, scope));
    }

    fn expression(&mut self, expression: &'a Expression<'a>, scope: ScopeId) -> Datum {
        match expression {
            Expression::BooleanLiteral(it) => it.value.into(),
            Expression::NullLiteral(_) => Is::Null.into(),
            Expression::NumericLiteral(it) => Is::Number(it.value).into(),
            Expression::StringLiteral(it) => self.string(it, scope).into(),
            Expression::RegExpLiteral(it) => Is::Regex(Rc::new((
                it.regex.pattern.text.as_str().to_owned(),
                it.regex.flags.to_string(),
            )))
            .into(),
            Expression::TemplateLiteral(it) => self.template(it, None, scope),
            Expression::TaggedTemplateExpression(it) => {
                self.template(&it.quasi, Some(&it.tag), scope)
            }
            Expression::Identifier(it) => self.variable(scope, it.name.as_str()),
            Expression::ThisExpression(_) => self.variable(scope, "this"),
            Expression::ImportMeta(_) => self.variable(scope, "%meta"),
            Expression::ArrayExpression(it) => self.array_literal(it, scope),
            Expression::ObjectExpression(it) => self.object_literal(it, scope),
            Expression::ArrowFunctionExpression(it) => self.arrow(it, scope),
            Expression::FunctionExpression(it) => self.function(it, scope, None),
            Expression::ClassExpression(it) => self.class(it, scope),
            Expression::CallExpression(it) => self.call_expression(it, false, scope),
            Expression::NewExpression(it) => self.new_expression(it, scope),
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(call) => self.call_expression(call, false, scope),
                ChainElement::TSNonNullExpression(inner) => self.eval(&inner.expression, scope),
                other => self.member(other.as_member_expression(), scope),
            },
            Expression::AwaitExpression(it) => self.awaited(&it.argument, scope),
            Expression::ImportExpression(it) => self.dynamic_import(&it.source, scope),
            Expression::AssignmentExpression(it) => self.assignment(it, scope),
            Expression::UpdateExpression(it) => {
                let operator = if it.operator == UpdateOperator::Increment {
                    BinaryOperator::Addition
                } else {
                    BinaryOperator::Subtraction
                };
                let (old, new) = self.update(&it.argument, scope, &mut |this, old| {
                    this.binary(operator, &old, &1.into())
                });
                if it.prefix { new } else { old }
            }
            Expression::UnaryExpression(it) => self.unary(it, scope),
            Expression::BinaryExpression(it) => self.binary_chain(it, scope),
            Expression::LogicalExpression(it) => {
                let left = self.eval(&it.left, scope);
                self.logical(it.operator, left, &it.right, scope)
            }
            Expression::ConditionalExpression(it) => {
                self.conditional(&it.test, [&it.consequent, &it.alternate], scope)
            }
            Expression::SequenceExpression(it) => {
                it.expressions.iter().fold(Datum::default(), |_, part| self.eval(part, scope))
            }
            other => self.member(other.as_member_expression(), scope),
        }
    }

    fn member(&mut self, member: Option<&'a MemberExpression<'a>>, scope: ScopeId) -> Datum {
        let Some(member) = member else { return Datum::unfollowed("this kind of expression") };
        let (owner, key) = self.member_parts(member, scope);
        self.get(&owner, &key)
    }

    pub(super) fn member_parts(
        &mut self,
        member: &'a MemberExpression<'a>,
        scope: ScopeId,
    ) -> (Datum, Datum) {
        let owner = self.eval(member.object(), scope);
        let key = match member {
            MemberExpression::ComputedMemberExpression(it) => self.eval(&it.expression, scope),
            MemberExpression::StaticMemberExpression(it) => it.property.name.as_str().into(),
            MemberExpression::PrivateFieldExpression(it) => it.field.name.as_str().into(),
        };
        (owner, key)
    }

    fn awaited(&mut self, argument: &'a Expression<'a>, scope: ScopeId) -> Datum {
        let value = self.eval(argument, scope);
        if let Is::Promise(inner) = &value.is { Datum::clone(inner) } else { value }
    }

    fn conditional(
        &mut self,
        test: &'a Expression<'a>,
        arms: [&'a Expression<'a>; 2],
        scope: ScopeId,
    ) -> Datum {
        let condition = self.eval(test, scope);
        if let Some(holds) = condition.truth() {
            return self.eval(arms[usize::from(!holds)], scope);
        }
        let [a, b] = arms.map(|arm| self.depending_on(&condition, |this| this.eval(arm, scope)));
        self.either(a, b, &condition.cause())
    }

    fn logical(
        &mut self,
        operator: LogicalOperator,
        left: Datum,
        right: &'a Expression<'a>,
        scope: ScopeId,
    ) -> Datum {
        let goes_right = match operator {
            LogicalOperator::And => left.truth(),
            LogicalOperator::Or => left.truth().map(|holds| !holds),
            LogicalOperator::Coalesce => left.is_nullish(),
        };
        match goes_right {
            Some(true) => self.eval(right, scope),
            Some(false) => left,
            None => {
                let (cause, other) =
                    (left.cause(), self.depending_on(&left, |this| this.eval(right, scope)));
                let is_filled = operator == LogicalOperator::Or && other.truth() == Some(true);
                let merged = self.either(left, other, &cause);
                if is_filled {
                    willjoin_model::Hole { filled: true, ..(*merged.cause()).clone() }.into()
                } else {
                    merged
                }
            }
        }
    }

    /// A script that is added up line by line nests to the left, as deep as it is long.
    fn binary_chain(&mut self, last: &'a BinaryExpression<'a>, scope: ScopeId) -> Datum {
        let before = |it: &&'a BinaryExpression<'a>| {
            if let Expression::BinaryExpression(left) = &it.left { Some(&**left) } else { None }
        };
        let chain: Vec<_> = std::iter::successors(Some(last), before).collect();
        let first = self.eval(&chain.last().unwrap_or(&last).left, scope);
        chain.into_iter().rev().fold(first, |left, link| {
            let right = self.eval(&link.right, scope);
            self.binary(link.operator, &left, &right)
        })
    }

    fn assignment(&mut self, it: &'a AssignmentExpression<'a>, scope: ScopeId) -> Datum {
        let Some(target) = it
            .left
            .as_simple_assignment_target()
            .filter(|_| it.operator != AssignmentOperator::Assign)
        else {
            let value = self.eval(&it.right, scope).at(self.span(scope, it.span).first_line());
            self.assign(&it.left, value.clone(), scope);
            return value;
        };
        let mut change = |this: &mut Self, old: Datum| match (
            it.operator.to_logical_operator(),
            it.operator.to_binary_operator(),
        ) {
            (Some(operator), _) => this.logical(operator, old, &it.right, scope),
            (_, operator) => {
                let right = this.eval(&it.right, scope);
                this.binary(operator.unwrap_or(BinaryOperator::In), &old, &right)
            }
        };
        self.update(target, scope, &mut change).1
    }
}
