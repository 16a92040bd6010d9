//! Numbers and strings as they are written.

use ruff_python_ast::{
    BytesLiteralValue, ConversionFlag, FStringPart, FStringValue, InterpolatedElement,
    InterpolatedStringElement, Number, StringLiteral, StringLiteralValue,
};
use willjoin_model::{Span, Text, TextBuilder};

use super::Machine;
use crate::machine::{Datum, Is, ScopeId};

/// Larger whole numbers are not exact as the machine keeps them.
const LARGEST: f64 = (1u64 << 53) as f64;

pub fn whole(number: f64) -> Option<Datum> {
    // Adding zero turns -0 into 0.
    (number.abs() < LARGEST).then(|| Is::Number(number + 0.0).into())
}

pub fn float(number: f64) -> Option<Datum> {
    let is = if number.fract() == 0.0 { Is::WholeFloat(number) } else { Is::Number(number) };
    number.is_finite().then(|| is.into())
}

pub fn number(written: &Number) -> Datum {
    let known = match written {
        Number::Int(int) => int.as_u64().and_then(|int| whole(int as f64)),
        Number::Float(number) => float(*number),
        Number::Complex { .. } => None,
    };
    known.unwrap_or_else(|| Datum::unfollowed("such a number"))
}

#[derive(Clone, Copy, Default)]
struct Prefix {
    is_raw: bool,
    is_format: bool,
    is_bytes: bool,
}

/// The length of the escape that `rest` starts with, and what it stands for. `None` for what is not followed.
fn escape(rest: &str, prefix: Prefix) -> (usize, Option<String>) {
    let coded = |digits: std::ops::Range<usize>, radix: u32| {
        let code =
            rest.get(digits.clone()).and_then(|digits| u32::from_str_radix(digits, radix).ok());
        let character =
            code.and_then(char::from_u32).filter(|it| !prefix.is_bytes || it.is_ascii());
        (rest.floor_char_boundary(digits.end), character.map(String::from))
    };
    let simple = |character: char| (2, Some(character.to_string()));
    match rest.as_bytes()[1..] {
        [b'\r', b'\n', ..] => (3, Some(String::new())),
        [b'\n' | b'\r', ..] => (2, Some(String::new())),
        [same @ (b'\\' | b'\'' | b'"'), ..] => simple(same.into()),
        [b'a', ..] => simple('\x07'),
        [b'b', ..] => simple('\x08'),
        [b'f', ..] => simple('\x0c'),
        [b'n', ..] => simple('\n'),
        [b'r', ..] => simple('\r'),
        [b't', ..] => simple('\t'),
        [b'v', ..] => simple('\x0b'),
        [b'0'..=b'7', ..] => {
            let digits =
                rest.bytes().skip(1).take(3).take_while(|byte| (b'0'..=b'7').contains(byte));
            coded(1..1 + digits.count(), 8)
        }
        [b'x', ..] => coded(2..4, 16),
        [b'u', ..] if !prefix.is_bytes => coded(2..6, 16),
        [b'U', ..] if !prefix.is_bytes => coded(2..10, 16),
        [b'N', ..] if !prefix.is_bytes => (rest.find('}').map_or(rest.len(), |end| end + 1), None),
        _ => (1, Some("\\".to_owned())),
    }
}

/// What stands between a literal's quotes, with each stretch traced to its place.
fn traced(written: &Span, prefix: Prefix) -> Text {
    let (source, mut out, mut at) = (written.source(), TextBuilder::default(), 0);
    while let Some(rest) = source.get(at..).filter(|rest| !rest.is_empty()) {
        let (length, text) = match rest.as_bytes() {
            // Python reads every line end of a source as a line feed.
            [b'\r', b'\n', ..] => (1, Some(String::new())),
            [b'\r', ..] => (1, Some("\n".to_owned())),
            [b'\\', ..] if !prefix.is_raw => escape(rest, prefix),
            [b'{', b'{', ..] | [b'}', b'}', ..] if prefix.is_format => {
                (2, Some(rest[..1].to_owned()))
            }
            _ => {
                let first = rest.ceil_char_boundary(1);
                let plain = rest[first..]
                    .find(['\\', '\r', '{', '}'])
                    .map_or(rest.len(), |end| first + end);
                (plain, Some(rest[..plain].to_owned()))
            }
        };
        let place = written.narrow(at..at + length);
        out.push(&match text {
            Some(text) => Text::written(&text, Some(place)),
            None => Text::hole(Datum::unfollowed("this escape").cause()).or_origin(&place),
        });
        at += length;
    }
    out.finish()
}

impl<'a> Machine<'a> {
    fn string_part(&mut self, literal: &StringLiteral, scope: ScopeId) -> Text {
        let prefix = Prefix { is_raw: literal.flags.prefix().is_raw(), ..Prefix::default() };
        traced(&self.span(scope, &literal.content_range()), prefix)
    }

    pub(super) fn string(&mut self, literal: &StringLiteralValue, scope: ScopeId) -> Datum {
        let parts = literal.iter().map(|part| self.string_part(part, scope)).collect();
        self.joined(parts, &Text::default())
    }

    pub(super) fn bytes(&mut self, literal: &BytesLiteralValue, scope: ScopeId) -> Datum {
        let mut parts = Vec::new();
        for part in literal {
            let prefix =
                Prefix { is_raw: part.flags.prefix().is_raw(), is_bytes: true, is_format: false };
            parts.push(traced(&self.span(scope, &part.content_range()), prefix));
        }
        let joined = self.joined(parts, &Text::default());
        Datum::bytes(self.text(&joined))
    }

    pub(super) fn f_string(&mut self, literal: &'a FStringValue, scope: ScopeId) -> Datum {
        let mut parts = Vec::new();
        for part in literal {
            match part {
                FStringPart::Literal(plain) => parts.push(self.string_part(plain, scope)),
                FStringPart::FString(format) => {
                    let is_raw = format.flags.prefix().is_raw();
                    parts.extend(self.interpolated(&format.elements, is_raw, scope));
                }
            }
        }
        self.joined(parts, &Text::default())
    }

    fn interpolated(
        &mut self,
        elements: &'a [InterpolatedStringElement],
        is_raw: bool,
        scope: ScopeId,
    ) -> Vec<Text> {
        let prefix = Prefix { is_raw, is_format: true, is_bytes: false };
        let part = |element: &'a InterpolatedStringElement| match element {
            InterpolatedStringElement::Literal(plain) => traced(&self.span(scope, plain), prefix),
            InterpolatedStringElement::Interpolation(field) => self.field(field, scope),
        };
        elements.iter().map(part).collect()
    }

    fn field(&mut self, field: &'a InterpolatedElement, scope: ScopeId) -> Text {
        let mut value = self.eval(&field.expression, scope);
        match field.conversion {
            _ if field.debug_text.is_some() => value = self.derived("=", &[value]),
            ConversionFlag::None => {}
            ConversionFlag::Str => value = self.text(&value).into(),
            ConversionFlag::Repr => value = self.repr(&value).into(),
            ConversionFlag::Ascii => value = self.derived("ascii", &[value]),
        }
        let specification: Text = match &field.format_spec {
            Some(written) => {
                self.interpolated(&written.elements, false, scope).into_iter().collect()
            }
            None => Text::default(),
        };
        self.formatted(&value, specification.shape())
    }
}
