//! Truth, equality, order and membership. `None` from any of these means "unknown".

use ruff_python_ast::{CmpOp, ExprCompare};
use willjoin_model::limits;

use super::operators::number_of;
use super::{Code, Machine};
use crate::machine::{Datum, Is, ScopeId, Shape, is_same, unsure};

pub fn any(answers: &[Option<bool>]) -> Option<bool> {
    if answers.contains(&Some(true)) {
        Some(true)
    } else {
        (!answers.contains(&None)).then_some(false)
    }
}

pub fn all(answers: &[Option<bool>]) -> Option<bool> {
    if answers.contains(&Some(false)) {
        Some(false)
    } else {
        (!answers.contains(&None)).then_some(true)
    }
}

/// What a value is ordered by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The bits of a number, which are ordered as numbers are if it is not negative.
    Number(i64),
    Text(String),
    List(Vec<Rank>),
    /// A later member of a tuple, which has no order that is known.
    Unknown,
}

impl Rank {
    /// Whether which of the two comes first is known.
    pub fn is_comparable(&self, other: &Rank) -> bool {
        match (self, other) {
            (Rank::Number(_), Rank::Number(_)) | (Rank::Text(_), Rank::Text(_)) => true,
            (Rank::List(a), Rank::List(b)) => {
                let deciding = a.iter().zip(b).find(|(x, y)| x != y || **x == Rank::Unknown);
                deciding.is_none_or(|(x, y)| x.is_comparable(y))
            }
            _ => false,
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn truth(&self, value: &Datum) -> Option<bool> {
        let Some(object) = self.object(value) else {
            return match &value.is {
                Is::Buffer { text, is_gzipped: false } => Datum::from(text.clone()).truth(),
                _ => value.truth(),
            };
        };
        match object.shape {
            Shape::Code(Code::Iterable("a generator" | "an iterator")) => Some(true),
            Shape::Array | Shape::Tuple | Shape::Set | Shape::Code(Code::Iterable(_)) => {
                object.gap.is_none().then_some(!object.items.is_empty())
            }
            Shape::Plain if object.entries.is_empty() => object.gap.is_none().then_some(false),
            Shape::Plain => object.unsure_keys.is_none().then_some(true),
            Shape::Instance { .. }
                if self.defines(value, "__bool__") || self.defines(value, "__len__") =>
            {
                None
            }
            _ => Some(true),
        }
    }

    /// `True`, `False` or a hole that names the cause.
    pub(super) fn as_bool(&mut self, value: &Datum) -> Datum {
        let value = self.without_enum(value);
        match (self.truth(&value), self.object(&value).and_then(|object| object.gap.clone())) {
            (None, Some(gap)) => Is::Unknown(unsure(&gap)).into(),
            (truth, _) => self.decided(truth, &[value]),
        }
    }

    pub(super) fn comparison(&mut self, it: &'a ExprCompare, scope: ScopeId) -> Datum {
        let mut operands = vec![self.eval(&it.left, scope)];
        let mut answers = Vec::new();
        for (index, (operator, right)) in it.ops.iter().zip(&it.comparators).enumerate() {
            operands.push(self.eval(right, scope));
            answers.push(self.compare(*operator, &operands[index], &operands[index + 1]));
            if answers[index] == Some(false) {
                break;
            }
        }
        self.decided(all(&answers), &operands)
    }

    fn compare(&mut self, operator: CmpOp, left: &Datum, right: &Datum) -> Option<bool> {
        match operator {
            CmpOp::Eq => self.equal(left, right),
            CmpOp::Is => is_same(left, right),
            CmpOp::In => self.contains(right, left),
            CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn => {
                self.compare(operator.negate(), left, right).map(|holds| !holds)
            }
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE => {
                let (a, b) = (self.rank(left), self.rank(right));
                a.is_comparable(&b).then(|| match operator {
                    CmpOp::Lt => a < b,
                    CmpOp::LtE => a <= b,
                    CmpOp::Gt => a > b,
                    _ => a >= b,
                })
            }
        }
    }

    pub(super) fn rank(&mut self, value: &Datum) -> Rank {
        match self.object(value).filter(|object| object.gap.is_none() && self.is_array(value)) {
            Some(object) => {
                let items = object.items.clone();
                Rank::List(items.iter().map(|item| self.scalar_rank(item)).collect())
            }
            None => self.scalar_rank(value),
        }
    }

    fn scalar_rank(&mut self, value: &Datum) -> Rank {
        self.spend(1 + value.as_str().map_or(0, str::len) / 16);
        match (number_of(value), value.as_str()) {
            (Some(number), _) if number < 0.0 => Rank::Number(-((-number).to_bits() as i64)),
            (Some(number), _) => Rank::Number(number.abs().to_bits() as i64),
            (_, Some(text)) => Rank::Text(text.to_owned()),
            _ => Rank::Unknown,
        }
    }

    pub(super) fn equal(&mut self, a: &Datum, b: &Datum) -> Option<bool> {
        self.equal_within(a, b, 0)
    }

    fn equal_within(&mut self, a: &Datum, b: &Datum, depth: usize) -> Option<bool> {
        self.spend(1);
        let (a, b) = (self.without_enum(a), self.without_enum(b));
        if let (Some(one), Some(other)) = (number_of(&a), number_of(&b)) {
            return Some(one == other);
        }
        if self.defines(&a, "__eq__") || self.defines(&b, "__eq__") {
            return None;
        }
        let (Some(one), Some(other), Some(false)) =
            (self.object(&a), self.object(&b), is_same(&a, &b))
        else {
            return is_same(&a, &b);
        };
        if one.gap.is_some() || other.gap.is_some() || depth > limits::NESTING || self.is_halted {
            return None;
        }
        let pairs: Vec<(Datum, Datum)> = match (&one.shape, &other.shape) {
            (Shape::Array, Shape::Array) | (Shape::Tuple, Shape::Tuple) => {
                if one.items.len() != other.items.len() {
                    return Some(false);
                }
                one.items.iter().cloned().zip(other.items.iter().cloned()).collect()
            }
            (Shape::Plain, Shape::Plain) => {
                let keys: Vec<Datum> = one
                    .entries
                    .iter()
                    .chain(&other.entries)
                    .map(|(key, _)| key.clone().into())
                    .collect();
                keys.iter().map(|key| (self.entry(&a, key), self.entry(&b, key))).collect()
            }
            (Shape::Array, Shape::Tuple | Shape::Plain)
            | (Shape::Tuple | Shape::Plain, Shape::Array) => return Some(false),
            _ if self.is_enum_member(&a) => return Some(false),
            _ => return None,
        };
        let answers: Vec<_> =
            pairs.iter().map(|(x, y)| self.equal_within(x, y, depth + 1)).collect();
        all(&answers)
    }

    pub(super) fn contains(&mut self, whole: &Datum, part: &Datum) -> Option<bool> {
        if let Is::String(text) = &whole.is {
            self.spend(text.len() / 16);
            let is_seen = text.shape().contains(self.without_enum(part).as_str()?);
            return (is_seen || text.known().is_some()).then_some(is_seen);
        }
        if let Shape::Plain = self.object(whole)?.shape {
            let (key, is_sure) = (self.key_of(part), self.object(whole)?.unsure_keys.is_none());
            let name = self.text(&key);
            let is_listed = self.own_entry(whole.as_object()?, &name).is_some();
            return if is_listed && is_sure { Some(true) } else { self.has_key(whole, &key) };
        }
        let (items, gap) = self.iterate(whole);
        let answers: Vec<_> = items.iter().map(|item| self.equal(item, part)).collect();
        any(&answers).filter(|_| gap.is_none())
    }
}
