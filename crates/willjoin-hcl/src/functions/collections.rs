//! Functions on lists and maps.

use std::collections::BTreeMap;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;
use willjoin_model::{Hole, Text, limits};

use super::args::{Args, Outcome, Stop, invalid, reserve};
use crate::value::{Entries, Kind, Type, Value, unify_values};

/// A list if `like` is a list or a set, and otherwise a tuple.
fn sequence_like(like: &Value, items: Vec<Value>) -> Value {
    match &like.kind {
        Kind::List(element, _) | Kind::Set(element, _) | Kind::Map(element, _) => {
            Value::list(element.clone(), items)
        }
        _ => Value::tuple(items),
    }
}

/// `anytrue` looks for a `true`, and `alltrue` for anything else.
pub fn truth(args: &Args<'_>, sought: bool) -> Outcome {
    let (_, items) = args.list_of(0, Type::Bool)?;
    if items
        .iter()
        .any(|item| !item.is_unknown() && matches!(item.kind, Kind::Bool(true)) == sought)
    {
        return Ok(sought.into());
    }
    if items.iter().any(Value::is_unknown) { Err(Stop::Unknown) } else { Ok((!sought).into()) }
}

pub fn chunklist(args: &Args<'_>) -> Outcome {
    let (element, items) = args.list_of(0, Type::Any)?;
    let Ok(size) = usize::try_from(args.whole(1)?) else {
        return invalid("the size cannot be negative");
    };
    let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
    let chunks = chunks.map(|chunk| Value::list(element.clone(), chunk.to_vec())).collect();
    Ok(Value::list(Type::List(element.into()), chunks))
}

pub fn coalesce(args: &Args<'_>) -> Outcome {
    let mut values: Vec<Value> = (0..args.len()).map(|index| args.unread(index).clone()).collect();
    // Beside an untyped null, Terraform leaves collections as they are.
    if values.iter().all(|value| value.ty() != Type::Any)
        || values.iter().any(|value| value.ty().is_primitive())
    {
        values = unify_values(values)?.1;
    }
    let is_blank = |value: &Value| value.is_null() || value.as_text().is_some_and(Text::is_empty);
    let mut candidates = values.into_iter().filter(|value| !is_blank(value)).peekable();
    let Some(first) = candidates.next() else {
        return invalid("every argument of `coalesce` is null or empty");
    };
    let may_be_blank = first.may_be_null() || first.as_text().is_some_and(|text| !text.is_filled());
    if may_be_blank && candidates.peek().is_some() { Err(Stop::Unknown) } else { Ok(first) }
}

pub fn coalescelist(args: &Args<'_>) -> Outcome {
    for index in 0..args.len() {
        if !matches!(args.value(index).kind, Kind::Null(Type::List(_)))
            && !args.sequence(index)?.is_empty()
        {
            return Ok(args.value(index).clone());
        }
    }
    invalid("every argument of `coalescelist` is empty")
}

pub fn compact(args: &Args<'_>) -> Outcome {
    let mut kept = Vec::new();
    for item in args.list_of(0, Type::String)?.1.into_iter().filter(|item| !item.is_null()) {
        let text = item.to_text()?;
        if text.is_filled() {
            kept.push(item);
        } else if !text.is_empty() {
            return Err(Stop::Unknown);
        }
    }
    Ok(Value::list(Type::String, kept))
}

pub fn concat(args: &Args<'_>) -> Outcome {
    let mut items = Vec::new();
    for index in 0..args.len() {
        items.extend_from_slice(args.sequence(index)?);
        reserve(items.len() * limits::ELEMENT_BYTES)?;
    }
    let types: Vec<Type> = (0..args.len()).map(|index| args.value(index).ty()).collect();
    let all_lists = types.iter().all(|ty| matches!(ty, Type::List(_)));
    match all_lists.then(|| Type::unify(&types.iter().collect::<Vec<_>>())).flatten() {
        Some(common) => Ok(Value::tuple(items).convert(&common)?),
        None => Ok(Value::tuple(items)),
    }
}

pub fn contains(args: &Args<'_>) -> Outcome {
    let (items, sought) = (args.items(0)?, args.value(1));
    let mut is_open = false;
    for position in args.value(0).candidates_for(sought) {
        match items[position].equals(sought) {
            Some(true) => return Ok(true.into()),
            Some(false) => {}
            None => is_open = true,
        }
    }
    if is_open { Err(Stop::Unknown) } else { Ok(false.into()) }
}

pub fn element(args: &Args<'_>) -> Outcome {
    match (args.sequence(0)?, args.whole(1)?) {
        ([], _) => invalid("`element` cannot take from an empty list"),
        (items, index) => Ok(items[index.rem_euclid(items.len() as i128) as usize].clone()),
    }
}

pub fn flatten(args: &Args<'_>) -> Outcome {
    fn collect(items: &[Value], flat: &mut Vec<Value>) -> Outcome<()> {
        for item in items {
            match (&item.kind, item.items()) {
                (_, Some(inner)) => collect(inner, flat)?,
                (
                    Kind::Unknown(Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_), hole),
                    _,
                ) if !hole.filled => {
                    return Err(Stop::Unknown);
                }
                _ => flat.push(item.clone()),
            }
        }
        Ok(())
    }
    let mut flat = Vec::new();
    collect(args.items(0)?, &mut flat)?;
    Ok(Value::tuple(flat))
}

pub fn index(args: &Args<'_>) -> Outcome {
    let (items, sought) = (args.sequence(0)?, args.value(1));
    for position in args.value(0).candidates_for(sought) {
        if items[position].equals(sought).ok_or(Stop::Unknown)? {
            return Ok(position.into());
        }
    }
    invalid("the list does not hold that value")
}

pub fn keys(args: &Args<'_>) -> Outcome {
    let keys = args.entries(0)?.iter().map(|(key, value)| value.key_text(key));
    Ok(match args.value(0).kind {
        Kind::Map(..) => Value::strings(keys),
        _ => Value::tuple(keys.map(Value::from).collect()),
    })
}

pub fn values(args: &Args<'_>) -> Outcome {
    Ok(sequence_like(args.value(0), args.entries(0)?.values().cloned().collect()))
}

pub fn length(args: &Args<'_>) -> Outcome {
    let value = args.value(0);
    // A filled number is at least 1, which is all that `length(x) > 0` needs to know.
    let unknown = |filled| {
        Kind::Unknown(
            Type::Number,
            Arc::new(Hole { filled, ..(*Value::hole_of("length", [value])).clone() }),
        )
    };
    let length: Value = match &value.kind {
        Kind::String(text) => text
            .known()
            .map_or_else(|| unknown(text.is_filled()).into(), |t| t.graphemes(true).count().into()),
        Kind::Unknown(_, hole) => unknown(hole.filled).into(),
        Kind::Handle(..) => unknown(true).into(),
        Kind::Tuple(items) | Kind::List(_, items) | Kind::Set(_, items) => items.len().into(),
        Kind::Object(entries) | Kind::Map(_, entries) => entries.len().into(),
        _ => return invalid("`length` takes a string or a collection"),
    };
    Ok(length.sensitive_if(value.is_sensitive()))
}

pub fn lookup(args: &Args<'_>) -> Outcome {
    let (entries, key) = (args.entries(0)?, args.str(1)?);
    let default = match &args.value(0).kind {
        _ if args.len() < 3 => None,
        Kind::Map(element, _) => Some(args.converted(2, element)?),
        _ => Some(args.unread(2).clone()),
    };
    entries
        .get(key.shape())
        .cloned()
        .or(default)
        .map_or_else(|| invalid("the map has no such key"), Ok)
}

pub fn matchkeys(args: &Args<'_>) -> Outcome {
    let (element, values) = args.list_of(0, Type::Any)?;
    let (_, keys) = args.list_of(1, Type::Any)?;
    if values.len() != keys.len() {
        return invalid("the values and the keys differ in number");
    }
    let (_, all) = unify_values([keys, args.list_of(2, Type::Any)?.1].concat())?;
    let (keys, wanted) = all.split_at(values.len());
    reserve(keys.len().saturating_mul(wanted.len()))?;
    if !all.iter().all(Value::is_known) {
        return Err(Stop::Unknown);
    }
    let is_wanted = |key: &Value| wanted.iter().any(|other| other.equals(key) == Some(true));
    Ok(Value::list(
        element,
        values.into_iter().zip(keys).filter(|(_, key)| is_wanted(key)).map(|(v, _)| v).collect(),
    ))
}

pub fn merge(args: &Args<'_>) -> Outcome {
    let mut merged = Entries::new();
    for index in (0..args.len()).filter(|&index| !args.value(index).is_null()) {
        merged.extend(args.entries(index)?.iter().map(|(key, value)| (key.clone(), value.clone())));
    }
    let element_of = |index| match &args.value(index).kind {
        Kind::Map(element, _) => Some(element.clone()),
        Kind::Null(Type::Map(element)) => Some(Type::clone(element)),
        _ => None,
    };
    let mut elements = (0..args.len()).map(element_of);
    match elements.next().flatten() {
        Some(first) if elements.all(|other| other.as_ref() == Some(&first)) => {
            Ok(Value::map(first, merged))
        }
        _ => Ok(Value::object(merged)),
    }
}

pub fn one(args: &Args<'_>) -> Outcome {
    match (args.items(0)?, &args.value(0).kind) {
        ([], Kind::List(element, _) | Kind::Set(element, _)) => {
            Ok(Kind::Null(element.clone()).into())
        }
        ([], _) => Ok(Value::null()),
        ([only], _) => Ok(only.clone()),
        _ => invalid("`one` takes at most one element"),
    }
}

pub fn reverse(args: &Args<'_>) -> Outcome {
    Ok(sequence_like(args.value(0), args.items(0)?.iter().rev().cloned().collect()))
}

pub fn slice(args: &Args<'_>) -> Outcome {
    let items = args.sequence(0)?;
    let bounds = usize::try_from(args.whole(1)?).ok().zip(usize::try_from(args.whole(2)?).ok());
    match bounds.and_then(|(start, end)| items.get(start..end)) {
        Some(part) => Ok(sequence_like(args.value(0), part.to_vec())),
        None => invalid("the slice lies outside the list"),
    }
}

pub fn transpose(args: &Args<'_>) -> Outcome {
    let lists = Type::List(Type::String.into());
    args.entries(0)?;
    let converted = args.converted(0, &Type::Map(lists.clone().into()))?;
    let mut transposed: BTreeMap<String, Vec<Text>> = BTreeMap::new();
    for (key, list) in converted.entries().into_iter().flatten() {
        if list.is_null() {
            return invalid("`transpose` cannot take a null list");
        }
        for item in list.items().ok_or(Stop::Unknown)? {
            transposed
                .entry(args.known_text(item)?.shape().to_owned())
                .or_default()
                .push(list.key_text(key));
        }
    }
    Ok(Value::map(
        lists,
        transposed.into_iter().map(|(key, list)| (key, Value::strings(list))).collect(),
    ))
}

pub fn zipmap(args: &Args<'_>) -> Outcome {
    let (keys, values) = (args.items(0)?, args.sequence(1)?);
    if keys.len() != values.len() {
        return invalid("the keys and the values differ in number");
    }
    let entries = zipped(args, keys.iter().zip(values))?;
    Ok(match &args.value(1).kind {
        Kind::List(element, _) => Value::map(element.clone(), entries),
        _ => Value::object(entries),
    })
}

fn zipped<'a>(
    args: &Args<'_>,
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
) -> Outcome<Entries> {
    pairs
        .map(|(key, value)| Ok((args.known_text(key)?.shape().to_owned(), value.clone())))
        .collect()
}

pub fn legacy_list(args: &Args<'_>) -> Outcome {
    let (element, items) =
        unify_values((0..args.len()).map(|index| args.unread(index).clone()).collect())?;
    Ok(Value::list(element, items))
}

pub fn legacy_map(args: &Args<'_>) -> Outcome {
    if !args.len().is_multiple_of(2) {
        return invalid("`map` takes pairs of a key and a value");
    }
    let pairs =
        (0..args.len()).step_by(2).map(|index| (args.unread(index), args.unread(index + 1)));
    Ok(Value::object(zipped(args, pairs)?).convert(&Type::Map(Type::Any.into()))?)
}

pub fn issensitive(args: &Args<'_>) -> Outcome {
    match args.unread(0) {
        value if value.is_unknown() && !value.is_sensitive() => Err(Stop::Unknown),
        value => Ok(value.is_sensitive().into()),
    }
}
