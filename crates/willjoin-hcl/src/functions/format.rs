//! `format` and `formatlist`.

use unicode_segmentation::UnicodeSegmentation;
use willjoin_model::{Text, TextBuilder, text};

use super::args::{Args, Outcome, Stop, invalid, reserve};
use super::json;
use crate::value::{Kind, Number, Type, Value};

pub fn format(args: &Args<'_>) -> Outcome {
    let values: Vec<&Value> = (1..args.len()).map(|index| args.unread(index)).collect();
    Ok(apply(&args.text(0)?, &values)?.into())
}

pub fn formatlist(args: &Args<'_>) -> Outcome {
    let pattern = args.text(0)?;
    let values: Vec<&Value> = (1..args.len()).map(|index| args.value(index)).collect();
    if values.iter().any(|value| value.is_unknown() && !value.ty().is_primitive()) {
        return Err(Stop::Unknown);
    }
    let mut lengths = values.iter().filter_map(|value| value.items()).map(<[_]>::len);
    let rows = lengths.next().unwrap_or(1);
    if lengths.any(|length| length != rows) {
        return invalid("the lists differ in length");
    }
    let (mut lines, mut weight) = (Vec::new(), 0);
    for row in 0..rows {
        let row: Vec<&Value> =
            values.iter().map(|value| value.items().map_or(*value, |items| &items[row])).collect();
        let line = apply(&pattern, &row)?;
        weight += line.weight();
        reserve(weight)?;
        lines.push(line);
    }
    Ok(Value::strings(lines))
}

fn apply(pattern: &Text, values: &[&Value]) -> Outcome<Text> {
    // A hole that the user fills could hold verbs of its own.
    if pattern.holes().iter().any(|hole| !hole.filled) {
        return Err(Stop::Unknown);
    }
    let mut result = TextBuilder::default();
    let (mut copied, mut next, mut used) = (0, 0, 0);
    while let Some(found) = pattern.shape()[copied..].find('%') {
        let at = copied + found;
        let after = &pattern.shape()[at + 1..];
        if after.starts_with('%') {
            result.push_slice(pattern, copied..at + 1);
            copied = at + 2;
            continue;
        }
        let Some((verb, rest)) = Verb::parse(after) else {
            return invalid("the format has an unfinished verb");
        };
        let index = verb.position.map_or(next, |position| position - 1);
        let Some(value) = values.get(index) else {
            return invalid("the format has more verbs than arguments");
        };
        result.push_slice(pattern, copied..at);
        let written = verb.write(value)?;
        result.push(&if value.has_secrets() && !written.is_sensitive() {
            written.with_sensitivity(true)
        } else {
            written
        });
        reserve(result.weight())?;
        (copied, next, used) = (pattern.len() - rest.len(), index + 1, used.max(index + 1));
    }
    if used < values.len() {
        return invalid("the format has fewer verbs than arguments");
    }
    result.push_slice(pattern, copied..pattern.len());
    Ok(result.finish())
}

/// `%[flags][width][.precision][[position]]letter`
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

fn leading_number(text: &str) -> (usize, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    (if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }, rest)
}

impl<'a> Verb<'a> {
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let rest = text.trim_start_matches(['0', '#', '-', '+', ' ']);
        let flags = &text[..text.len() - rest.len()];
        let (width, rest) = leading_number(rest);
        let (precision, rest) =
            rest.strip_prefix('.').map(leading_number).map_or((None, rest), |(n, r)| (Some(n), r));
        let (position, rest) = match rest.strip_prefix('[').map(leading_number) {
            Some((0, _)) => return None,
            Some((position, rest)) => (Some(position), rest.strip_prefix(']')?),
            None => (None, rest),
        };
        let letter = rest.chars().next().filter(char::is_ascii_alphabetic)?;
        Some((Self { flags, width, precision, position, letter }, &rest[1..]))
    }

    fn write(&self, value: &Value) -> Outcome<Text> {
        reserve(self.width.max(self.precision.unwrap_or(0)))?;
        let hole = || Text::hole(Value::hole_of("format", [value]));
        let text = match (self.letter, &value.kind) {
            ('v', Kind::String(text)) if !self.flags.contains('#') => text.clone(),
            ('v', Kind::Number(number)) if !self.flags.contains('#') => {
                Text::new(&shortest(*number)?)
            }
            ('v', Kind::Unknown(..)) if !self.flags.contains('#') => {
                value.to_text().unwrap_or_else(|_| hole())
            }
            ('v', _) => json::encode(value)?,
            ('t', _) => return Ok(value.convert(&Type::Bool)?.to_text()?),
            ('s', _) => self.truncate(value.to_text()?)?,
            ('q', _) => json::encode(&self.truncate(value.to_text()?)?.into())?,
            ('b' | 'd' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G', _) => {
                return value
                    .to_number()?
                    .map_or_else(|| Ok(hole()), |number| Ok(Text::new(&self.number(number)?)));
            }
            _ => return invalid("the format has an unknown verb"),
        };
        match text.known() {
            _ if self.width == 0 => Ok(text),
            None => Ok(hole()),
            Some(known) => {
                let filler = if self.flags.contains('0') { "0" } else { " " };
                let padding =
                    filler.repeat(self.width.saturating_sub(known.graphemes(true).count()));
                Ok(if self.flags.contains('-') {
                    text![text, &*padding]
                } else {
                    text![&*padding, text]
                })
            }
        }
    }

    fn truncate(&self, text: Text) -> Outcome<Text> {
        let Some(length) = self.precision.filter(|length| *length > 0) else { return Ok(text) };
        let end = text.known().ok_or(Stop::Unknown)?.grapheme_indices(true).nth(length);
        Ok(text.slice(0..end.map_or(text.len(), |(at, _)| at)))
    }

    fn number(&self, number: Number) -> Outcome<String> {
        let size = number.abs();
        let digits = match self.letter {
            'e' | 'E' | 'f' | 'g' | 'G' => self.fraction(size)?,
            _ => self.whole(size)?,
        };
        let digits = if self.letter.is_ascii_uppercase() { digits.to_uppercase() } else { digits };
        let sign = match ["+", " "].into_iter().find(|flag| self.flags.contains(flag)) {
            _ if number.is_negative() => "-",
            flag => flag.unwrap_or_default(),
        };
        let missing = self.width.saturating_sub(sign.len() + digits.len());
        let pads_with_zeros =
            self.flags.contains('0') && (self.precision.is_none() || "eEfgG".contains(self.letter));
        Ok(match (self.flags.contains('-'), pads_with_zeros) {
            (true, _) => format!("{sign}{digits}{}", " ".repeat(missing)),
            (false, true) => format!("{sign}{}{digits}", "0".repeat(missing)),
            (false, false) => format!("{}{sign}{digits}", " ".repeat(missing)),
        })
    }

    fn whole(&self, size: Number) -> Outcome<String> {
        let Some(size) = size.whole() else { return invalid("that verb takes a whole number") };
        let (prefix, digits) = match self.letter {
            'b' => ("0b", format!("{size:b}")),
            'o' => ("0", format!("{size:o}")),
            'd' => ("", size.to_string()),
            _ => ("0x", format!("{size:x}")),
        };
        let prefix = if self.flags.contains('#') { prefix } else { "" };
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        Ok(format!("{prefix}{zeros}{digits}"))
    }

    /// Only where a 64-bit float gives the digits that Terraform's longer one does.
    fn fraction(&self, size: Number) -> Outcome<String> {
        const SURE_DIGITS: usize = 15;
        let (float, precision) = (size.to_f64(), self.precision.unwrap_or(6));
        let whole_digits = format!("{float:.0}").len();
        let decimals =
            size.decimal().and_then(|text| text.split_once('.').map(|(_, tail)| tail.to_owned()));
        let may_tie =
            decimals.is_some_and(|tail| tail.ends_with('5') && tail.len() == precision + 1);
        match self.letter {
            'g' | 'G' if self.precision.is_none() => shortest(size),
            'f' if whole_digits + precision <= SURE_DIGITS && !may_tie => {
                Ok(format!("{float:.precision$}"))
            }
            'e' | 'E' if precision < SURE_DIGITS && !may_tie => {
                Ok(with_go_exponent(&format!("{float:.precision$e}")))
            }
            _ => Err(Stop::Unknown),
        }
    }
}

/// Go's `%g`: the fewest digits, with an exponent for very large and very small numbers.
fn shortest(number: Number) -> Outcome<String> {
    let decimal = number.decimal().ok_or(Stop::Unknown)?;
    let (sign, unsigned) = decimal.split_at(usize::from(decimal.starts_with('-')));
    let all_digits = unsigned.replace('.', "");
    let digits = all_digits.trim_start_matches('0');
    let exponent = unsigned.find('.').unwrap_or(unsigned.len()) as i64
        - (all_digits.len() - digits.len()) as i64
        - 1;
    if number.is_zero() || (-4..6).contains(&exponent) {
        return Ok(decimal);
    }
    let (first, rest) = digits.trim_end_matches('0').split_at(1);
    let point = if rest.is_empty() { "" } else { "." };
    Ok(with_go_exponent(&format!("{sign}{first}{point}{rest}e{exponent}")))
}

fn with_go_exponent(text: &str) -> String {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    format!("{mantissa}e{:+03}", exponent.parse::<i64>().unwrap_or_default())
}
