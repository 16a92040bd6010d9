//! Finds the part of a value that Terraform cannot convert to a type constraint.
//!
//! It errs on the side of fitting: what is unknown fits, and so does whatever an `any` would have to unify.

use willjoin_model::Span;

use crate::syntax::{Expr, ExprKind, ObjectItem};
use crate::value::{Kind, Type, Value};

pub struct Misfit {
    /// The innermost place that writes the value.
    pub span: Option<Span>,
    /// The innermost attribute of the type that holds it. A map's keys are the user's, and may be secret.
    pub attribute: Option<String>,
    /// It is an element of that attribute, and not the attribute itself.
    pub is_element: bool,
    pub problem: Problem,
}

pub enum Problem {
    Kind { wanted: &'static str, given: &'static str },
    Lacks(String),
}

/// The name and the first argument of `list(...)`, `optional(...)` and their kin.
fn constructor(ty: &Expr) -> Option<(&str, &Expr)> {
    let ExprKind::Call(call) = &ty.kind else { return None };
    Some((&call.name, call.arguments.first()?))
}

/// The attributes of the objects in `map(object({ ... }))`.
pub fn attributes_of_elements(ty: &Expr) -> Option<&[ObjectItem]> {
    let ("map", element) = constructor(ty)? else { return None };
    match constructor(element)? {
        ("object", Expr { kind: ExprKind::Object(attributes), .. }) => Some(attributes),
        _ => None,
    }
}

pub fn find(value: &Value, ty: &Expr) -> Option<Misfit> {
    let is_one_hole = value.as_text().is_some_and(|text| text.pieces().all(|p| p.hole().is_some()))
        && !value.is_known();
    if matches!(value.kind, Kind::Null(_) | Kind::Unknown(..) | Kind::Handle(..)) || is_one_hole {
        return None;
    }
    let mut misfit = match (&ty.kind, constructor(ty)) {
        (ExprKind::Name(keyword), _) => primitive(value, keyword),
        (_, Some(("optional", inner))) => find(value, inner),
        (_, Some(("list" | "set", _))) if value.items().is_none() => wrong_kind(value, "a list"),
        (_, Some(("map", _))) if value.entries().is_none() => wrong_kind(value, "a map"),
        (_, Some(("list" | "set" | "map", element))) => {
            let misfit = value.children().find_map(|child| find(child, element))?;
            let is_element = misfit.is_element || misfit.attribute.is_none();
            Some(Misfit { is_element, ..misfit })
        }
        (_, Some(("object", Expr { kind: ExprKind::Object(attributes), .. }))) => {
            object(value, attributes)
        }
        _ => None,
    }?;
    misfit.span = misfit.span.or_else(|| value.span());
    Some(misfit)
}

fn here(problem: Problem) -> Option<Misfit> {
    Some(Misfit { span: None, attribute: None, is_element: false, problem })
}

fn wrong_kind(value: &Value, wanted: &'static str) -> Option<Misfit> {
    let given = match value.kind {
        Kind::Tuple(_) => "a list",
        Kind::Object(_) => "a map",
        _ => value.describe(),
    };
    here(Problem::Kind { wanted, given })
}

fn primitive(value: &Value, keyword: &str) -> Option<Misfit> {
    let wanted = match keyword {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        _ => return None,
    };
    if value.convert(&wanted).is_ok() { None } else { wrong_kind(value, wanted.describe()) }
}

fn object(value: &Value, attributes: &[ObjectItem]) -> Option<Misfit> {
    let Some(entries) = value.entries() else { return wrong_kind(value, "an object") };
    attributes.iter().find_map(|attribute| {
        let name = attribute.key.as_str()?;
        let is_optional = matches!(constructor(&attribute.value), Some(("optional", _)));
        match entries.get(name) {
            Some(given) => {
                let mut misfit = find(given, &attribute.value)?;
                misfit.attribute.get_or_insert_with(|| name.to_owned());
                Some(misfit)
            }
            None if is_optional => None,
            None => here(Problem::Lacks(name.to_owned())),
        }
    })
}
