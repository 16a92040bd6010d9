//! Type constraints, with `optional()` and its defaults.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Evaluator, Scope};
use crate::error::{Error, Result};
use crate::syntax::{Expr, ExprKind, ObjectItem};
use crate::value::{Kind, Type, Value};

pub struct Constraint {
    pub ty: Type,
    inside: Inside,
}

enum Inside {
    Nothing,
    Each(Box<Constraint>),
    Positions(Vec<Constraint>),
    /// With the value that an optional attribute takes when it is left out or null.
    Attributes(BTreeMap<String, (Constraint, Option<Value>)>),
}

impl Constraint {
    pub fn parse(evaluator: &mut Evaluator<'_, '_>, expr: &Expr) -> Result<Self> {
        let invalid = || Error::invalid("this is not a type").at(&expr.span);
        let call = match &expr.kind {
            ExprKind::Call(call) => call,
            ExprKind::Name(keyword) => return Self::keyword(keyword).ok_or_else(invalid),
            _ => return expr.as_str().and_then(Self::keyword).ok_or_else(invalid),
        };
        let [argument] = &call.arguments[..] else { return Err(invalid()) };
        match (call.name.as_str(), &argument.kind) {
            ("object", ExprKind::Object(items)) => Self::object(evaluator, items),
            ("tuple", ExprKind::Tuple(items)) => {
                let items = items
                    .iter()
                    .map(|item| Self::parse(evaluator, item))
                    .collect::<Result<Vec<_>>>()?;
                let ty = Type::Tuple(items.iter().map(|item| item.ty.clone()).collect());
                Ok(Self { ty, inside: Inside::Positions(items) })
            }
            (name, _) => {
                let element = Self::parse(evaluator, argument)?;
                let ty = collection(name, element.ty.clone()).ok_or_else(invalid)?;
                Ok(Self { ty, inside: Inside::Each(Box::new(element)) })
            }
        }
    }

    fn keyword(keyword: &str) -> Option<Self> {
        let ty = match keyword {
            "any" => Type::Any,
            "bool" => Type::Bool,
            "number" => Type::Number,
            "string" => Type::String,
            bare => collection(bare, Type::Any)?,
        };
        Some(Self { ty, inside: Inside::Nothing })
    }

    fn object(evaluator: &mut Evaluator<'_, '_>, items: &[ObjectItem]) -> Result<Self> {
        let mut attributes = BTreeMap::new();
        for item in items {
            let attribute = match &item.value.kind {
                ExprKind::Call(call)
                    if call.name == "optional" && (1..=2).contains(&call.arguments.len()) =>
                {
                    let constraint = Self::parse(evaluator, &call.arguments[0])?;
                    let default = match call.arguments.get(1) {
                        Some(default) => {
                            evaluator.eval(default, &Scope::default())?.bound_at(&item.site)
                        }
                        None => Value::null(),
                    };
                    let default = constraint.apply(&default)?;
                    (constraint, Some(default))
                }
                _ => (Self::parse(evaluator, &item.value)?, None),
            };
            attributes.insert(item.key.as_str().unwrap_or_default().to_owned(), attribute);
        }
        let types =
            attributes.iter().map(|(name, (constraint, _))| (name.clone(), constraint.ty.clone()));
        Ok(Self {
            ty: Type::Object(Arc::new(types.collect())),
            inside: Inside::Attributes(attributes),
        })
    }

    pub fn apply(&self, value: &Value) -> Result<Value> {
        self.with_defaults(value).convert(&self.ty)
    }

    /// The result has tuples and objects in place of collections, whose element types no longer hold.
    fn with_defaults(&self, value: &Value) -> Value {
        let kind = match (&self.inside, value.items(), value.entries()) {
            (Inside::Each(element), ..) if matches!(element.inside, Inside::Nothing) => {
                return value.clone();
            }
            (Inside::Each(element), Some(items), _) => Kind::Tuple(
                items.iter().map(|item| element.with_defaults(item)).collect::<Vec<_>>().into(),
            ),
            (Inside::Each(element), _, Some(entries)) => {
                Value::object(
                    entries
                        .iter()
                        .map(|(key, item)| (key.clone(), element.with_defaults(item)))
                        .collect(),
                )
                .kind
            }
            (Inside::Positions(positions), Some(items), _) if positions.len() == items.len() => {
                Value::tuple(
                    positions
                        .iter()
                        .zip(items)
                        .map(|(inner, item)| inner.with_defaults(item))
                        .collect(),
                )
                .kind
            }
            (Inside::Attributes(attributes), _, Some(entries)) => {
                let attribute =
                    |(name, (inner, default)): (&String, &(Constraint, Option<Value>))| {
                        let given =
                            entries.get(name).filter(|given| default.is_none() || !given.is_null());
                        Some((
                            name.clone(),
                            given
                                .map(|given| inner.with_defaults(given))
                                .or_else(|| default.clone())?,
                        ))
                    };
                Value::object(attributes.iter().filter_map(attribute).collect()).kind
            }
            _ => return value.clone(),
        };
        value.with_kind(kind)
    }
}

fn collection(name: &str, element: Type) -> Option<Type> {
    match name {
        "list" => Some(Type::List(element.into())),
        "set" => Some(Type::Set(element.into())),
        "map" => Some(Type::Map(element.into())),
        _ => None,
    }
}
