//! Numeric functions.

use super::args::{Args, Outcome, Stop, invalid};
use crate::value::{Number, Type, Value};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

pub fn abs(args: &Args<'_>) -> Outcome {
    Ok(args.number(0)?.abs().into())
}

pub fn signum(args: &Args<'_>) -> Outcome {
    Ok(Number::from(args.whole(0)?.signum()).into())
}

/// Terraform, too, works these out in 64-bit floats.
pub fn float(args: &Args<'_>, operation: fn(f64, f64) -> f64) -> Outcome {
    let result = operation(args.number(0)?.to_f64(), args.number(1)?.to_f64());
    Number::from_f64(result).map(Value::from).ok_or(Stop::Unknown)
}

pub fn extreme(args: &Args<'_>, pick: fn(Number, Number) -> Number) -> Outcome {
    let first = args.number(0)?;
    (1..args.len())
        .try_fold(first, |best, index| Ok(pick(best, args.number(index)?)))
        .map(Value::from)
}

pub fn parseint(args: &Args<'_>) -> Outcome {
    if matches!(args.value(0).ty(), Type::Number | Type::Bool) {
        return invalid("`parseint` takes a string");
    }
    let (text, base) = (args.str(0)?, args.whole(1)?);
    if !(2..=62).contains(&base) {
        return invalid("the base must be from 2 to 62");
    }
    let digits = text.shape().strip_prefix(['-', '+']).unwrap_or(text.shape());
    let mut total = Number::from(0);
    for c in digits.chars() {
        // Past base 36, capitals are digits of their own.
        let capital = if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 };
        match c.to_digit(36).map(|digit| i128::from(digit) + capital) {
            Some(digit) if digit < base => {
                total = total
                    .times(base.into())
                    .and_then(|n| n.plus(digit.into()))
                    .ok_or(Stop::Unknown)?;
            }
            _ => return invalid("the string is not a number in that base"),
        }
    }
    if digits.is_empty() {
        return invalid("the string has no digits");
    }
    Ok(if text.shape().starts_with('-') { total.negated() } else { total }.into())
}

pub fn range(args: &Args<'_>) -> Outcome {
    let (start, end) = match args.len() {
        1 => (Number::from(0), args.number(0)?),
        _ => (args.number(0)?, args.number(1)?),
    };
    let step = if args.len() == 3 {
        args.number(2)?
    } else {
        Number::from(if end < start { -1 } else { 1 })
    };
    let descends = step.is_negative();
    if (descends && end > start) || (!descends && end < start) {
        return invalid("the step leads away from the end");
    }
    let (mut items, mut next) = (Vec::new(), start);
    while if descends { next > end } else { next < end } {
        if items.len() == LONGEST_RANGE {
            return invalid("`range` gives at most 1024 values");
        }
        items.push(next.into());
        next = next.plus(step).ok_or(Stop::Unknown)?;
    }
    Ok(Value::list(Type::Number, items))
}

pub fn sum(args: &Args<'_>) -> Outcome {
    let items = args.items(0)?;
    if items.is_empty() {
        return invalid("an empty list has no sum");
    }
    let add = |total: Number, item: &Value| {
        item.to_number()?.and_then(|n| total.plus(n)).ok_or(Stop::Unknown)
    };
    items.iter().try_fold(Number::from(0), add).map(Value::from)
}
