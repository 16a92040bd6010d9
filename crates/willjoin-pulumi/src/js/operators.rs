//! Operators, and how values turn into strings.

use oxc_ast::ast::{BinaryOperator, UnaryExpression, UnaryOperator};
use willjoin_model::{Hole, Text};

use super::Machine;
use super::heap::{Is, Js, ScopeId, Shape};
use crate::survey::stringified::BY_TO_STRING;

/// As `===`. `None` if that is unknown.
pub fn is_same(a: &Js, b: &Js) -> Option<bool> {
    match (&a.is, &b.is) {
        (Is::External(one), Is::External(other)) if one == other => Some(true),
        (Is::Undefined | Is::Null, Is::Unknown(_)) => b.is_nullish(),
        (Is::Unknown(_), Is::Undefined | Is::Null) => a.is_nullish(),
        (Is::Unknown(_) | Is::External(_), _) | (_, Is::Unknown(_) | Is::External(_)) => None,
        (Is::Undefined, Is::Undefined) | (Is::Null, Is::Null) => Some(true),
        (Is::Bool(one), Is::Bool(other)) => Some(one == other),
        (Is::Number(one), Is::Number(other)) => Some(one == other),
        (Is::String(one), Is::String(other)) => match (one.known(), other.known()) {
            (Some(one), Some(other)) => Some(one == other),
            (Some(""), _) => other.is_filled().then_some(false),
            (_, Some("")) => one.is_filled().then_some(false),
            _ => None,
        },
        (Is::Object(one), Is::Object(other)) => Some(one == other),
        (Is::Resource(one), Is::Resource(other)) => Some(one == other),
        _ => (std::mem::discriminant(&a.is) != std::mem::discriminant(&b.is)).then_some(false),
    }
}

fn is_alike(a: &Js, b: &Js) -> Option<bool> {
    match (a.is_nullish(), b.is_nullish()) {
        (Some(true), other) | (other, Some(true)) => other,
        _ if std::mem::discriminant(&a.is) == std::mem::discriminant(&b.is) => is_same(a, b),
        _ => None,
    }
}

pub fn to_number(value: &Js) -> Option<f64> {
    match &value.is {
        Is::Number(number) => Some(*number),
        Is::Bool(flag) => Some(f64::from(*flag)),
        Is::String(text) if !text.is_sensitive() => {
            text.known()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
        }
        _ => None,
    }
}

impl<'a> Machine<'a> {
    pub(super) fn text(&mut self, value: &Js) -> Text {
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
                    self.text(&joined.unwrap_or_else(|| Js::unfollowed("an array as a string")))
                }
                _ => Text::hole(value.hole().unwrap_or_else(|| {
                    self.derived("toString", std::slice::from_ref(value)).cause()
                })),
            };
        value.site.as_ref().map_or(text.clone(), |site| text.or_origin(site))
    }

    pub(super) fn decided(&mut self, truth: Option<bool>, operands: &[Js]) -> Js {
        truth.map_or_else(
            || {
                let unknown = operands.iter().find(|operand| {
                    operand.hole().is_some()
                        || matches!(&operand.is, Is::String(text) if text.known().is_none())
                });
                Is::Unknown(super::doubt::unsure(&unknown.cloned().unwrap_or_default().cause()))
                    .into()
            },
            Js::from,
        )
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, left: &Js, right: &Js) -> Js {
        use BinaryOperator as Op;
        let operands = [left.clone(), right.clone()];
        let numbers = to_number(left).zip(to_number(right));
        let is_text =
            |value: &Js| matches!(value.is, Is::String(_) | Is::Output(_) | Is::Buffer { .. });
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

    pub(super) fn unary(&mut self, it: &'a UnaryExpression<'a>, scope: ScopeId) -> Js {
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
            (UnaryOperator::Void, _) => Js::default(),
            (UnaryOperator::Typeof, _) => {
                match (&value.is, self.object(&value).map(|object| &object.shape)) {
                    (Is::Undefined, _) => "undefined".into(),
                    (Is::Bool(_), _) => "boolean".into(),
                    (Is::Number(_), _) => "number".into(),
                    (Is::String(_), _) => "string".into(),
                    (_, Some(Shape::Function(_) | Shape::Class { .. })) => "function".into(),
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
