//! Functions that order elements or tell equal ones apart.

use std::collections::BTreeSet;

use willjoin_model::limits;

use super::args::{Args, Outcome, Stop, invalid, reserve};
use crate::value::{Kind, Type, Value};

fn require_known(items: &[Value]) -> Outcome<()> {
    if items.iter().all(Value::is_known) { Ok(()) } else { Err(Stop::Unknown) }
}

pub fn distinct(args: &Args<'_>) -> Outcome {
    let (element, mut items) = args.list_of(0, Type::Any)?;
    if items.len() > 1 {
        require_known(&items)?;
    }
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.fingerprint()));
    Ok(Value::list(element, items))
}

pub fn sort(args: &Args<'_>) -> Outcome {
    let mut texts =
        args.items(0)?.iter().map(|item| args.known_text(item)).collect::<Outcome<Vec<_>>>()?;
    texts.sort_by(|a, b| a.shape().cmp(b.shape()));
    Ok(Value::strings(texts))
}

/// Each argument's elements, converted to the type that fits them all.
fn unified_sets(args: &Args<'_>) -> Outcome<(Type, Vec<Vec<Value>>)> {
    let lists =
        (0..args.len()).map(|index| args.list_of(index, Type::Any)).collect::<Outcome<Vec<_>>>()?;
    let Some(element) = Type::unify(&lists.iter().map(|(element, _)| element).collect::<Vec<_>>())
    else {
        return invalid("the sets do not have the same element type");
    };
    let convert = |(_, items): (Type, Vec<Value>)| {
        require_known(&items)?;
        items.iter().map(|item| Ok(item.convert(&element)?)).collect()
    };
    let sets = lists.into_iter().map(convert).collect::<Outcome<_>>()?;
    Ok((element, sets))
}

pub fn setunion(args: &Args<'_>) -> Outcome {
    let (element, sets) = unified_sets(args)?;
    Ok(Value::set(element, sets.concat()))
}

/// The elements of the first set that are in all of the others (`shared`), or in none.
pub fn combine(args: &Args<'_>, shared: bool) -> Outcome {
    let (element, mut sets) = unified_sets(args)?;
    let mut kept = sets.remove(0);
    for other in sets {
        let other: BTreeSet<String> = other.iter().map(Value::fingerprint).collect();
        kept.retain(|item| other.contains(&item.fingerprint()) == shared);
    }
    Ok(Value::set(element, kept))
}

pub fn setproduct(args: &Args<'_>) -> Outcome {
    let (mut types, mut rows) = (Vec::new(), vec![Vec::new()]);
    let mut row_weight = 0usize;
    for index in 0..args.len() {
        let (element, items) = args.list_of(index, Type::Any)?;
        row_weight +=
            limits::ELEMENT_BYTES + args.value(index).measure().weight / items.len().max(1);
        reserve(rows.len().saturating_mul(items.len()).saturating_mul(row_weight))?;
        let extend = |row: &Vec<Value>| {
            items
                .iter()
                .map(|item| [&row[..], std::slice::from_ref(item)].concat())
                .collect::<Vec<_>>()
        };
        rows = rows.iter().flat_map(extend).collect();
        types.push(element);
    }
    let (element, rows) = (Type::Tuple(types.into()), rows.into_iter().map(Value::tuple).collect());
    let unordered = (0..args.len()).any(|index| matches!(args.value(index).kind, Kind::Set(..)));
    Ok(if unordered { Value::set(element, rows) } else { Value::list(element, rows) })
}
