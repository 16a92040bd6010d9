//! Terraform's types, and how several of them are brought to one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Kind, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    Object(Arc<BTreeMap<String, Type>>),
}

impl Value {
    /// Whether a hole hides part of its type, which other values then say nothing about.
    pub fn has_unknown_type(&self) -> bool {
        !self.is_known() && self.ty().contains_any()
    }

    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) | Kind::Unknown(ty, _) => ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::Handle(..) => Type::Any,
            Kind::List(element, _) => Type::List(element.clone().into()),
            Kind::Set(element, _) => Type::Set(element.clone().into()),
            Kind::Map(element, _) => Type::Map(element.clone().into()),
            Kind::Tuple(items) => Type::Tuple(items.iter().map(Self::ty).collect()),
            Kind::Object(entries) => Type::Object(Arc::new(
                entries.iter().map(|(key, value)| (key.clone(), value.ty())).collect(),
            )),
        }
    }
}

impl Type {
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// The types of the elements or attributes.
    pub fn children(&self) -> Vec<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(elements) => elements.iter().collect(),
            Self::Object(attributes) => attributes.values().collect(),
            _ => Vec::new(),
        }
    }

    pub fn contains_any(&self) -> bool {
        *self == Self::Any || self.children().into_iter().any(Self::contains_any)
    }

    /// The type that all of `types` convert to. `Any` fits with everything.
    pub fn unify(types: &[&Type]) -> Option<Type> {
        let types: Vec<&Type> = types.iter().copied().filter(|ty| **ty != Self::Any).collect();
        let Some(&first) = types.first() else { return Some(Self::Any) };
        let all = |test: &dyn Fn(&Type) -> bool| types.iter().all(|ty| test(ty));
        if all(&|ty| ty == first) {
            return Some(first.clone());
        }
        if all(&Self::is_primitive) {
            return types.contains(&&Self::String).then_some(Self::String);
        }
        let children: Vec<Vec<&Type>> = types.iter().map(|ty| ty.children()).collect();
        let column =
            |index: usize| Self::unify(&children.iter().map(|row| row[index]).collect::<Vec<_>>());
        let element = || Self::unify(&children.concat()).map(Arc::new);
        match first {
            Self::Tuple(shape)
                if all(&|ty| matches!(ty, Self::Tuple(other) if other.len() == shape.len())) =>
            {
                (0..shape.len()).map(column).collect::<Option<_>>().map(Self::Tuple)
            }
            Self::Object(shape)
                if all(
                    &|ty| matches!(ty, Self::Object(other) if other.keys().eq(shape.keys())),
                ) =>
            {
                let attributes = shape
                    .keys()
                    .enumerate()
                    .map(|(index, name)| Some((name.clone(), column(index)?)));
                attributes
                    .collect::<Option<_>>()
                    .map(|attributes| Self::Object(Arc::new(attributes)))
            }
            _ if all(&|ty| matches!(ty, Self::Object(_) | Self::Map(_))) => {
                element().map(Self::Map)
            }
            _ if all(&|ty| matches!(ty, Self::Tuple(_) | Self::List(_) | Self::Set(_))) => {
                let has_order = !all(&|ty| !matches!(ty, Self::List(_)))
                    || all(&|ty| matches!(ty, Self::Tuple(_)));
                element().map(if has_order { Self::List } else { Self::Set })
            }
            _ => None,
        }
    }
}
