//! Operators, and how values turn into strings.

use oxc_ast::ast::{BinaryOperator, UnaryExpression, UnaryOperator};
use willjoin_model::{Hole, Text};

use super::Machine;
use crate::machine::{Datum, Is, ScopeId, Shape, is_same, to_number};
use crate::survey::stringified::BY_TO_STRING;

fn is_alike(a: &Datum, b: &Datum) -> Option<bool> {
    match (a.is_nullish(), b.is_nullish()) {
        (Some(true), other) | (other, Some(true)) => other,
        _ if std::mem::discriminant(&a.is) == std::mem::discriminant(&b.is) => is_same(a, b),
        _ => None,
    }
}

impl<'a> Machine<'a> {
    pub(super) fn as_text(&mut self, value: &Datum) -> Text {
        let text =
            match &value.is {
                Is::String(text) | Is::Buffer { text, is_gzipped: false } => return text.clone(),
                Is::Undefined => Text::new("undefined"),
                Is::Null => Text::new("null"),
                Is::Bool(flag) => Text::new(&flag.to_string()),
                // Outside this range JavaScript writes an exponent.
                Is::Number(number) if *number == 0.0 || (1e-6..1e21).contains(&number.abs()) => {
                    Text::new(&(number + 0.0).to_string())
                }
                Is::Output(_) => Text::new(BY_TO_STRING),
                Is::Object(_) if self.is_array(value) => {
                    let site = value.site.clone();
                    let joined = site.and_then(|site| {
                        self.descend(&site, |this| {
                            this.call_method(value, &"join".into(), Vec::new(), &site)
                        })
                    });
                    self.text(&joined.unwrap_or_else(|| Datum::unfollowed("an array as a string")))
                }
                _ => Text::hole(value.hole().unwrap_or_else(|| {
                    self.derived("toString", std::slice::from_ref(value)).cause()
                })),
            };
        value.site.as_ref().map_or(text.clone(), |site| text.or_origin(site))
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &Datum,
        right: &Datum,
    ) -> Datum {
        use BinaryOperator as Op;
        let operands = [left.clone(), right.clone()];
        let numbers = to_number(left).zip(to_number(right));
        let is_text =
            |value: &Datum| matches!(value.is, Is::String(_) | Is::Output(_) | Is::Buffer { .. });
        let truth = match (operator, numbers) {
            (Op::Addition, _) if is_text(left) || is_text(right) => {
                let texts = vec![self.text(left), self.text(right)];
                return self.joined(texts, &Text::default());
            }
            (Op::Addition, Some((a, b))) => return Is::Number(a + b).into(),
            (Op::Subtraction, Some((a, b))) => return Is::Number(a - b).into(),
            (Op::Multiplication, Some((a, b))) => return Is::Number(a * b).into(),
            (Op::Division, Some((a, b))) => return Is::Number(a / b).into(),
            (Op::Remainder, Some((a, b))) => return Is::Number(a % b).into(),
            (Op::StrictEquality, _) => is_same(left, right),
            (Op::StrictInequality, _) => is_same(left, right).map(|same| !same),
            (Op::Equality, _) => is_alike(left, right),
            (Op::Inequality, _) => is_alike(left, right).map(|same| !same),
            (Op::LessThan | Op::LessEqualThan | Op::GreaterThan | Op::GreaterEqualThan, _) => {
                numbers.filter(|_| !is_text(left) || !is_text(right)).map(|(a, b)| match operator {
                    Op::LessThan => a < b,
                    Op::LessEqualThan => a <= b,
                    Op::GreaterThan => a > b,
                    _ => a >= b,
                })
            }
            (Op::In, _) => self.has_key(right, left),
            _ => return self.derived(operator.as_str(), &operands),
        };
        self.decided(truth, &operands)
    }

    pub(super) fn unary(&mut self, it: &'a UnaryExpression<'a>, scope: ScopeId) -> Datum {
        if let Some(member) = it
            .argument
            .get_inner_expression()
            .as_member_expression()
            .filter(|_| it.operator == UnaryOperator::Delete)
        {
            let (owner, key) = self.member_parts(member, scope);
            self.delete(&owner, &key);
            return true.into();
        }
        let value = self.eval(&it.argument, scope);
        match (it.operator, to_number(&value)) {
            (UnaryOperator::LogicalNot, _) => {
                self.decided(value.truth().map(|holds| !holds), &[value])
            }
            (UnaryOperator::UnaryNegation, Some(number)) => Is::Number(-number).into(),
            (UnaryOperator::UnaryPlus, Some(number)) => Is::Number(number).into(),
            (UnaryOperator::Void, _) => Datum::default(),
            (UnaryOperator::Typeof, _) => {
                match (&value.is, self.object(&value).map(|object| &object.shape)) {
                    (Is::Undefined, _) => "undefined".into(),
                    (Is::Bool(_), _) => "boolean".into(),
                    (Is::Number(_), _) => "number".into(),
                    (Is::String(_), _) => "string".into(),
                    (_, Some(Shape::Code(_))) => "function".into(),
                    _ => value.hole().map_or_else(
                        || "object".into(),
                        |hole| Hole { filled: false, ..hole.through("typeof") }.into(),
                    ),
                }
            }
            (operator, _) => self.derived(operator.as_str(), &[value]),
        }
    }
}
