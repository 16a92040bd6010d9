//! Traces a string that a parser has read back to the text that it was read from.

use super::{Text, TextBuilder};

impl Text {
    /// `content`, which a YAML or TOML parser made of this text, with each character traced to its place here.
    /// `escaped` says that a backslash starts an escape.
    pub fn realigned(&self, content: &str, escaped: bool) -> Text {
        if let Some(at) = self.shape().find(content).filter(|_| !content.contains('\n')) {
            return self.slice(at..at + content.len());
        }
        let (mut builder, mut at) =
            (TextBuilder::default(), usize::from(escaped && self.shape().starts_with('"')));
        for wanted in content.chars() {
            let (length, is_same) = loop {
                let rest = &self.shape()[at..];
                match (rest.chars().next(), rest.as_bytes().get(1)) {
                    (None, _) => break (0, false),
                    (Some('\\'), Some(b'\n' | b'\r')) if escaped => at += 1,
                    (Some('\\'), Some(letter)) if escaped => {
                        let digits = [(b'x', 2), (b'u', 4), (b'U', 8)]
                            .iter()
                            .find(|(name, _)| name == letter)
                            .map_or(0, |(_, digits)| *digits);
                        break (rest.ceil_char_boundary(2 + digits), false);
                    }
                    (Some(found), _) if found == wanted => break (found.len_utf8(), true),
                    (Some('\n'), _) if wanted == ' ' => break (1, false),
                    (Some(found), _) => at += found.len_utf8(),
                }
            };
            match (is_same, length) {
                (true, _) => builder.push_slice(self, at..at + length),
                (false, 0) => builder.push(&self.rewritten(&wanted.to_string())),
                (false, _) => {
                    builder.push(&self.slice(at..at + length).rewritten(&wanted.to_string()))
                }
            }
            at += length;
        }
        builder.finish()
    }
}
