//! `open`, and what reading a file gives.

use willjoin_model::{Span, Text};

use super::paths::known_path;
use super::strings::is_plain_encoding;
use crate::machine::{Datum, Is, Shape};
use crate::python::{Arguments, Code, Machine};

impl Machine<'_> {
    pub(super) fn open(&mut self, arguments: &Arguments, site: &Span) -> Option<Datum> {
        let (name, mode) = (arguments.get(0, "file"), arguments.get(1, "mode"));
        let mode = if mode.is_undefined() { "r" } else { mode.as_str()? };
        if mode.contains(['w', 'a', 'x', '+']) {
            self.note_written_file(known_path(&name));
            return None;
        }
        let contents = if mode.contains('b') {
            Datum::bytes(self.read_bytes(&name, site)?)
        } else {
            let (encoding, newline) = (arguments.get(3, "encoding"), arguments.get(5, "newline"));
            self.read_text(&name, &encoding, &newline, site)?.into()
        };
        Some(self.allocate_code(Code::File(contents)))
    }

    pub(super) fn read_bytes(&mut self, name: &Datum, site: &Span) -> Option<Text> {
        known_path(name)?;
        let text = self.file_contents(name, "open", site)?;
        self.language.risks += usize::from(text.known().is_none());
        Some(text)
    }

    pub(super) fn read_text(
        &mut self,
        name: &Datum,
        encoding: &Datum,
        newline: &Datum,
        site: &Span,
    ) -> Option<Text> {
        if !is_plain_encoding(encoding) {
            return None;
        }
        let mut text = self.read_bytes(name, site)?;
        if encoding.as_str().is_some_and(|name| name.to_lowercase().ends_with("sig")) {
            text = text.narrow(text.shape().strip_prefix('\u{feff}').unwrap_or(text.shape()));
        }
        // Unless `newline` is given, Python reads every line end as a line feed.
        if !newline.is_nullish()? {
            return Some(text);
        }
        self.affords(text.shape().matches('\r').count().saturating_mul(64)).then_some(())?;
        let mut parts = Vec::new();
        for (index, part) in text.shape().split('\r').enumerate() {
            parts.extend((index > 0 && !part.starts_with('\n')).then(|| Text::new("\n")));
            parts.push(text.narrow(part));
        }
        Some(parts.into_iter().collect())
    }

    pub(super) fn file_method(
        &mut self,
        file: &Datum,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Datum> {
        let contents = self.take_contents(file)?;
        match name {
            "read" if arguments.positional.is_empty() => Some(contents),
            "readlines" if arguments.positional.is_empty() => self.lines_of(&contents, true),
            "close" => Some(Is::Null.into()),
            _ => None,
        }
    }

    /// What is left to read of an open file. The position in it is not followed, so a later read gives a hole.
    pub(in crate::python) fn take_contents(&mut self, file: &Datum) -> Option<Datum> {
        let Shape::Code(Code::File(contents)) = &mut self.objects[file.as_object()?.0].shape else {
            return None;
        };
        Some(std::mem::replace(contents, Datum::unfollowed("the rest of a file")))
    }
}
