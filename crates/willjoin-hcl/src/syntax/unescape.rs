//! Resolves escapes in literal text, so that every other byte keeps its exact origin.

use willjoin_model::{Text, TextBuilder};

#[derive(Clone, Copy)]
pub struct Escapes {
    /// `\n` and its kin, in HCL and JSON strings.
    pub backslash: bool,
    /// `$${` and `%%{`.
    pub template: bool,
}

pub fn unescape(text: &Text, escapes: Escapes) -> Text {
    let shape = text.shape();
    let mut builder = TextBuilder::default();
    let (mut copied, mut at) = (0, 0);
    while let Some(found) = shape[at..].bytes().position(|b| matches!(b, b'\\' | b'$' | b'%')) {
        at += found;
        let rest = &shape[at..];
        let escape = match rest.as_bytes() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] if escapes.template => {
                Some((3, rest[1..3].to_owned()))
            }
            [b'\\', ..] if escapes.backslash => {
                backslash(rest).map(|(length, c)| (length, c.to_string()))
            }
            _ => None,
        };
        let Some((length, meaning)) = escape else {
            at += 1;
            continue;
        };
        builder.push_slice(text, copied..at);
        builder.push(&text.slice(at..at + length).rewritten(&meaning));
        at += length;
        copied = at;
    }
    if copied == 0 {
        return text.clone();
    }
    builder.push_slice(text, copied..shape.len());
    builder.finish()
}

/// The length and the meaning of the escape that `text` starts with.
fn backslash(text: &str) -> Option<(usize, char)> {
    let hex = |range| u32::from_str_radix(text.get(range)?, 16).ok();
    Some(match text.as_bytes().get(1)? {
        b'n' => (2, '\n'),
        b'r' => (2, '\r'),
        b't' => (2, '\t'),
        b'b' => (2, '\u{8}'),
        b'f' => (2, '\u{c}'),
        &same @ (b'"' | b'\\' | b'/') => (2, same.into()),
        b'U' => (10, char::from_u32(hex(2..10)?)?),
        b'u' => match (hex(2..6)?, text.get(6..8), hex(8..12)) {
            (high @ 0xd800..0xdc00, Some("\\u"), Some(low @ 0xdc00..0xe000)) => {
                (12, char::from_u32(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00))?)
            }
            (code, ..) => (6, char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)),
        },
        _ => return None,
    })
}
