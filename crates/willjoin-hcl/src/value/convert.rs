//! Terraform's type conversions.

use std::sync::Arc;

use willjoin_model::Text;

use super::{Entries, Kind, Number, Type, Value};
use crate::error::{Error, Result};

/// Converts `values` to the one type that fits them all.
pub fn unify_values(values: Vec<Value>) -> Result<(Type, Vec<Value>)> {
    let types: Vec<Type> = values.iter().map(Value::ty).collect();
    let common = Type::unify(&types.iter().collect::<Vec<_>>())
        .ok_or_else(|| Error::not_unified("the elements do not all have the same type", &types))?;
    let convert = |(value, ty): (Value, Type)| {
        if ty == common || value.has_unknown_type() { Ok(value) } else { value.convert(&common) }
    };
    let values = values.into_iter().zip(types).map(convert).collect::<Result<_>>()?;
    Ok((common, values))
}

impl Value {
    pub fn convert(&self, to: &Type) -> Result<Value> {
        let unknown = || Kind::Unknown(to.clone(), Self::hole_of("convert", [self]));
        let kind = match (&self.kind, to) {
            (_, Type::Any) => return Ok(self.clone()),
            (Kind::Null(_), _) => Kind::Null(to.clone()),
            (Kind::Unknown(from, hole), _)
                if *from == Type::Any || from.is_primitive() == to.is_primitive() =>
            {
                let converted = self.with_kind(Kind::Unknown(to.clone(), hole.clone()));
                return Ok(converted.with_known_part(self.known_part_as(to)));
            }
            (Kind::Handle(..), Type::Object(_) | Type::Map(_))
            | (Kind::Bool(_), Type::Bool)
            | (Kind::Number(_), Type::Number)
            | (Kind::String(_), Type::String) => return Ok(self.clone()),
            (Kind::Bool(_) | Kind::Number(_), Type::String) => Kind::String(self.to_text()?),
            (Kind::String(text), Type::Bool | Type::Number) => {
                let kind = match (text.known(), to) {
                    (None, _) => unknown(),
                    (Some("true" | "1"), Type::Bool) => Kind::Bool(true),
                    (Some("false" | "0"), Type::Bool) => Kind::Bool(false),
                    (Some(digits), Type::Number) if Number::parse(digits).is_some() => {
                        Self::numeral(digits).kind
                    }
                    _ => return Err(self.mismatch(to.describe())),
                };
                return Ok(self.with_kind(kind).sensitive_if(text.is_sensitive()));
            }
            _ => self.convert_collection(to)?,
        };
        // As in Terraform, a secret element makes all of a set secret, which keeps it out of addresses.
        let is_secret = matches!(kind, Kind::Set(..)) && self.has_secrets();
        Ok(self.with_kind(kind).sensitive_if(is_secret))
    }

    fn convert_collection(&self, to: &Type) -> Result<Kind> {
        let elements = |element: &Type| {
            let converted =
                self.children().map(|child| child.convert(element)).collect::<Result<Vec<_>>>()?;
            match &self.kind {
                _ if !element.contains_any() => Ok((element.clone(), converted)),
                Kind::List(own, _) | Kind::Set(own, _) | Kind::Map(own, _)
                    if *element == Type::Any =>
                {
                    Ok((own.clone(), converted))
                }
                _ if converted.is_empty() => Ok((element.clone(), converted)),
                _ => unify_values(converted),
            }
        };
        Ok(match (to, self.items(), self.entries()) {
            (Type::List(element), Some(_), _) => {
                let (element, items) = elements(element)?;
                Kind::List(element, items.into())
            }
            (Type::Set(element), Some(_), _) => {
                let (element, items) = elements(element)?;
                Self::set(element, items).kind
            }
            (Type::Tuple(types), Some(items), _) if types.len() == items.len() => {
                let items = items.iter().zip(types.iter()).map(|(item, ty)| item.convert(ty));
                Kind::Tuple(items.collect::<Result<Vec<_>>>()?.into())
            }
            (Type::Map(element), _, Some(entries)) => {
                let (element, values) = elements(element)?;
                Kind::Map(element, entries.keys().cloned().zip(values).collect::<Entries>().into())
            }
            (Type::Object(attributes), _, Some(entries)) => {
                let attribute = |(name, ty): (&String, &Type)| match entries.get(name) {
                    Some(value) => Ok((name.clone(), value.convert(ty)?)),
                    None => Err(Error::invalid(format!("the attribute `{name}` is required"))),
                };
                Kind::Object(attributes.iter().map(attribute).collect::<Result<Entries>>()?.into())
            }
            _ => return Err(self.mismatch(to.describe())),
        })
    }

    /// The text that a template would get for this value.
    pub fn to_text(&self) -> Result<Text> {
        let text = match &self.kind {
            Kind::String(text) => return Ok(text.clone()),
            Kind::Bool(value) => Text::new(if *value { "true" } else { "false" }),
            Kind::Number(number) => {
                number.decimal().map_or_else(|| Text::hole(Number::inexact()), |d| Text::new(&d))
            }
            Kind::Unknown(ty, hole) if *ty == Type::Any || ty.is_primitive() => {
                Text::hole(Arc::clone(hole))
            }
            _ => return Err(self.mismatch("a string")),
        };
        Ok(if self.sensitive { text.with_sensitivity(true) } else { text })
    }

    /// `None` if it is unknown.
    pub fn to_bool(&self) -> Result<Option<bool>> {
        match self.convert(&Type::Bool)?.kind {
            Kind::Bool(value) => Ok(Some(value)),
            Kind::Unknown(..) => Ok(None),
            _ => Err(self.mismatch("a bool")),
        }
    }

    /// `None` if it is unknown.
    pub fn to_number(&self) -> Result<Option<Number>> {
        match self.convert(&Type::Number)?.kind {
            Kind::Number(number) => Ok(Some(number)),
            Kind::Unknown(..) => Ok(None),
            _ => Err(self.mismatch("a number")),
        }
    }

    pub fn mismatch(&self, wanted: &str) -> Error {
        Error::invalid(format!("{wanted} is required, but this is {}", self.describe()))
    }
}
