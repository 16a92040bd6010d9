//! `str.format`, `%`, and the specification after the colon of a field.

use willjoin_model::{Text, text};

use crate::machine::{Datum, Is, Shape};
use crate::python::operators::{is_float, number_of};
use crate::python::{Arguments, Machine};

/// Wider fields are not followed.
const WIDEST: usize = 1000;

/// `[[fill]align][0][width][.precision][type]`.
#[derive(Default)]
struct Specification {
    fill: Option<char>,
    align: Option<char>,
    width: usize,
    precision: Option<usize>,
    kind: Option<char>,
}

impl Specification {
    fn parse(mut written: &str) -> Option<Self> {
        let mut parsed = Self::default();
        if let Some((at, align)) =
            written.char_indices().take(2).filter(|(_, c)| "<>^".contains(*c)).last()
        {
            (parsed.fill, parsed.align) = (written[..at].chars().next(), Some(align));
            written = &written[at + 1..];
        }
        parsed.kind = written.chars().next_back().filter(char::is_ascii_alphabetic);
        written = &written[..written.len() - usize::from(parsed.kind.is_some())];
        let (width, precision) = written.split_once('.').unwrap_or((written, ""));
        let count = |digits: &str| {
            digits.parse().ok().filter(|count| *count <= WIDEST && !digits.starts_with('+'))
        };
        parsed.fill = parsed.fill.or(width.starts_with('0').then_some('0'));
        parsed.width = if width.is_empty() { 0 } else { count(width)? };
        parsed.precision = if precision.is_empty() { None } else { Some(count(precision)?) };
        Some(parsed)
    }

    fn number(&self, value: &Datum) -> Option<String> {
        // Zeros go between the sign and the digits.
        let number = number_of(value).filter(|number| *number >= 0.0 || self.fill != Some('0'))?;
        match (self.kind, self.precision) {
            (Some('f'), precision) => Some(format!("{number:.*}", precision.unwrap_or(6))),
            (None | Some('d'), None) if !is_float(value) => Some(number.to_string()),
            (Some('x'), None) if !is_float(value) && number >= 0.0 => {
                Some(format!("{:x}", number as u64))
            }
            _ => None,
        }
    }

    fn padded(&self, text: Text, default_align: char) -> Option<Text> {
        if self.width == 0 {
            return Some(text);
        }
        let missing = self.width.saturating_sub(text.known()?.chars().count());
        let before = match self.align.unwrap_or(default_align) {
            '<' => 0,
            '^' => missing / 2,
            _ => missing,
        };
        let fill = self.fill.unwrap_or(' ').to_string();
        Some(text![&*fill.repeat(before), &text, &*fill.repeat(missing - before)])
    }
}

impl Machine<'_> {
    /// As `format(value, specification)`.
    pub(in crate::python) fn formatted(&mut self, value: &Datum, specification: &str) -> Text {
        if specification.is_empty()
            || (value.hole().is_some() && ["s", "d"].contains(&specification))
        {
            return self.text(value);
        }
        let text = Specification::parse(specification).and_then(|specification| match &value.is {
            Is::String(text)
                if specification.precision.is_none()
                    && specification.kind.is_none_or(|kind| kind == 's') =>
            {
                specification.padded(text.clone(), '<')
            }
            _ => specification.padded(Text::new(&specification.number(value)?), '>'),
        });
        let text = text.unwrap_or_else(|| {
            Text::hole(self.derived("format", std::slice::from_ref(value)).cause())
        });
        value.site.as_ref().map_or(text.clone(), |site| text.or_origin(site))
    }

    pub(in crate::python) fn format(
        &mut self,
        pattern: &Text,
        arguments: &Arguments,
    ) -> Option<Datum> {
        let (mut parts, mut rest, mut next) = (Vec::new(), pattern.shape(), 0);
        while let Some(at) = rest.find(['{', '}']) {
            self.affords(256).then_some(())?;
            let is_doubled = rest[at..].starts_with("{{") || rest[at..].starts_with("}}");
            parts.push(pattern.narrow(&rest[..at + usize::from(is_doubled)]));
            if is_doubled {
                rest = &rest[at + 2..];
                continue;
            }
            let (field, after) = rest[at..].strip_prefix('{')?.split_once('}')?;
            parts.push(self.format_field(field, arguments, &mut next)?);
            rest = after;
        }
        parts.push(pattern.narrow(rest));
        Some(self.joined(parts, &Text::default()))
    }

    /// `None` where Python would raise, as for a shell's `${NAME}` that is not doubled.
    fn format_field(
        &mut self,
        field: &str,
        arguments: &Arguments,
        next: &mut usize,
    ) -> Option<Text> {
        let (field, specification) = field.split_once(':').unwrap_or((field, ""));
        let (way, conversion) = field.split_once('!').unwrap_or((field, ""));
        let (name, mut steps) = way.split_at(way.find(['.', '[']).unwrap_or(way.len()));
        let mut value = match name.parse() {
            Ok(position) => arguments.get(position, ""),
            Err(_) if name.is_empty() => arguments.get(std::mem::replace(next, *next + 1), ""),
            Err(_) => arguments.named(name),
        };
        while !steps.is_empty() && !self.is_halted {
            self.spend(8);
            if let Some(inside) = steps.strip_prefix('[') {
                let (key, after) = inside.split_once(']')?;
                let key = key.parse::<usize>().map_or_else(|_| key.into(), Datum::from);
                (value, steps) = (self.item(&value, &key), after);
            } else {
                let step = steps.strip_prefix('.')?;
                let (name, after) = step.split_at(step.find(['.', '[']).unwrap_or(step.len()));
                (value, steps) = (self.required_attribute(&value, name), after);
            }
        }
        let value = match conversion {
            _ if value.is_undefined() || specification.contains('{') => return None,
            "" => value,
            "s" => self.text(&value).into(),
            "r" => self.repr(&value).into(),
            _ => return None,
        };
        Some(self.formatted(&value, specification))
    }

    pub(in crate::python) fn percent_format(
        &mut self,
        pattern: &Text,
        values: &Datum,
    ) -> Option<Datum> {
        let is_tuple =
            self.object(values).is_some_and(|object| matches!(object.shape, Shape::Tuple));
        let (items, None) =
            (if is_tuple { self.iterate(values) } else { (vec![values.clone()], None) })
        else {
            return None;
        };
        let (mut parts, mut rest, mut items) = (Vec::new(), pattern.shape(), items.into_iter());
        while let Some((before, mut after)) = rest.split_once('%') {
            self.affords(256).then_some(())?;
            if let Some(after) = after.strip_prefix('%') {
                parts.push(pattern.narrow(&rest[..=before.len()]));
                rest = after;
                continue;
            }
            let value = match after.strip_prefix('(') {
                Some(named) => {
                    let key;
                    (key, after) = named.split_once(')')?;
                    self.item(values, &key.into())
                }
                None => items.next()?,
            };
            let end = after.find(|c: char| !c.is_ascii_digit() && !"-.".contains(c))?;
            parts.extend([
                pattern.narrow(before),
                self.percent_field(&value, &after[..end], after.get(end..=end)?)?,
            ]);
            rest = &after[end + 1..];
        }
        parts.push(pattern.narrow(rest));
        Some(self.joined(parts, &Text::default()))
    }

    fn percent_field(&mut self, value: &Datum, flags: &str, kind: &str) -> Option<Text> {
        let aligned = match flags.strip_prefix('-') {
            Some(rest) => format!("<{}", rest.trim_start_matches('0')),
            None if flags.is_empty() || flags.starts_with(['0', '.']) => flags.to_owned(),
            None => format!(">{flags}"),
        };
        let (value, kind) = match kind {
            "s" if !flags.starts_with('0') => (self.text(value).into(), ""),
            "r" if !flags.starts_with('0') => (self.repr(value).into(), ""),
            "d" | "i" => (value.clone(), "d"),
            "f" | "x" => (value.clone(), kind),
            _ => return None,
        };
        Some(self.formatted(&value, &format!("{aligned}{kind}")))
    }
}
