//! Arithmetic, and the operators of strings and collections.

use ruff_python_ast::{ExprUnaryOp, Operator, UnaryOp};
use willjoin_model::{Span, Text, limits};

use super::Machine;
use super::literals::{float, whole};
use crate::machine::{Datum, Is, ScopeId, Shape};

/// Unlike JavaScript, Python takes no string for a number.
pub fn number_of(value: &Datum) -> Option<f64> {
    match value.is {
        Is::Number(number) | Is::WholeFloat(number) => Some(number),
        Is::Bool(flag) => Some(flag.into()),
        _ => None,
    }
}

pub fn is_float(value: &Datum) -> bool {
    matches!(value.is, Is::WholeFloat(_))
        || number_of(value).is_some_and(|number| number.fract() != 0.0)
}

fn arithmetic(operator: Operator, left: &Datum, right: &Datum) -> Option<Datum> {
    let (a, b) = (number_of(left)?, number_of(right)?);
    let has_float = is_float(left) || is_float(right);
    let result = match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::Div => return float(a / b),
        Operator::FloorDiv if !has_float => (a / b).floor(),
        Operator::Mod if !has_float => a - b * (a / b).floor(),
        Operator::Pow if !has_float && (0.0..64.0).contains(&b) => a.powi(b as i32),
        Operator::LShift if !has_float && (0.0..64.0).contains(&b) => a * 2f64.powi(b as i32),
        _ => return None,
    };
    if has_float { float(result) } else { whole(result) }
}

impl<'a> Machine<'a> {
    pub(super) fn unary(&mut self, it: &'a ExprUnaryOp, scope: ScopeId) -> Datum {
        let value = self.eval(&it.operand, scope);
        let result = match it.op {
            UnaryOp::Not => {
                let condition = self.as_bool(&value);
                Some(condition.truth().map_or(condition, |holds| (!holds).into()))
            }
            UnaryOp::USub if is_float(&value) => {
                number_of(&value).and_then(|number| float(-number))
            }
            UnaryOp::USub => arithmetic(Operator::Sub, &0.into(), &value),
            UnaryOp::UAdd => arithmetic(Operator::Add, &0.into(), &value),
            UnaryOp::Invert => None,
        };
        result.unwrap_or_else(|| self.derived(it.op.as_str(), &[value]))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &Datum,
        right: &Datum,
        site: &Span,
    ) -> Datum {
        let (left, right) = (self.without_enum(left), self.without_enum(right));
        let result = arithmetic(operator, &left, &right)
            .or_else(|| self.text_operation(operator, &left, &right, site))
            .or_else(|| self.collection_operation(operator, &left, &right));
        result.unwrap_or_else(|| self.derived(operator.as_str(), &[left, right]))
    }

    fn text_operation(
        &mut self,
        operator: Operator,
        left: &Datum,
        right: &Datum,
        site: &Span,
    ) -> Option<Datum> {
        let may_be_text =
            |value: &Datum| matches!(value.is, Is::String(_)) || value.hole().is_some();
        match (operator, &left.is, &right.is) {
            (Operator::Add, Is::Output(_), Is::String(_))
            | (Operator::Add, Is::String(_), Is::Output(_)) => {
                Some(self.refuse_output("`+`", site))
            }
            (Operator::Add, Is::String(_), _) | (Operator::Add, _, Is::String(_))
                if may_be_text(left) && may_be_text(right) =>
            {
                let texts = vec![self.text(left), self.text(right)];
                Some(self.joined(texts, &Text::default()))
            }
            (
                Operator::Add,
                Is::Buffer { text: a, is_gzipped: false },
                Is::Buffer { text: b, is_gzipped: false },
            ) => {
                let joined = self.joined(vec![a.clone(), b.clone()], &Text::default());
                Some(Datum::bytes(self.text(&joined)))
            }
            (Operator::Mod, Is::String(pattern), _) => self.percent_format(pattern, right),
            (Operator::Mult, Is::String(text), Is::Number(_)) => {
                self.repeated(text, right.as_index()?.max(0) as usize).map(Datum::from)
            }
            (Operator::Mult, Is::Number(_), Is::String(_)) => {
                self.text_operation(operator, right, left, site)
            }
            (Operator::Div, Is::Path(_), _) | (Operator::Div, _, Is::Path(_)) => {
                self.path_of(&[left.clone(), right.clone()], site)
            }
            _ => None,
        }
    }

    fn collection_operation(
        &mut self,
        operator: Operator,
        left: &Datum,
        right: &Datum,
    ) -> Option<Datum> {
        let either = self.object(left).or(self.object(right))?;
        match (operator, either.shape.clone()) {
            (Operator::Add, shape @ (Shape::Array | Shape::Tuple)) => {
                let sum = self.allocate(shape, Vec::new(), Vec::new(), None);
                for side in [left, right] {
                    let items = self.iterate(side);
                    self.extend(&sum, items);
                }
                Some(sum)
            }
            (Operator::Mult, shape @ (Shape::Array | Shape::Tuple)) => {
                let (count, (items, gap)) = (right.as_index()?.max(0) as usize, self.iterate(left));
                let length = count.saturating_mul(items.len());
                self.affords(length.saturating_mul(limits::ELEMENT_BYTES)).then_some(())?;
                Some(self.allocate(
                    shape,
                    Vec::new(),
                    items.iter().cycle().take(length).cloned().collect(),
                    gap,
                ))
            }
            (Operator::BitOr, Shape::Plain) => {
                let merged = self.plain(Vec::new(), None);
                self.copy_entries(&merged, left);
                self.copy_entries(&merged, right);
                Some(merged)
            }
            _ => None,
        }
    }

    /// `+=` of a list and `|=` of a dictionary change the object itself. Returns whether this was one of those.
    pub(super) fn change_in_place(
        &mut self,
        operator: Operator,
        owner: &Datum,
        change: &Datum,
        site: &Span,
    ) -> bool {
        let method = match (operator, self.object(owner).map(|object| &object.shape)) {
            (Operator::Add, Some(Shape::Array)) => "extend",
            (Operator::BitOr, Some(Shape::Plain | Shape::Set)) => "update",
            _ => return false,
        };
        self.call_method(owner, method, vec![change.clone()].into(), site);
        true
    }
}
