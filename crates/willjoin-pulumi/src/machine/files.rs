//! The files that a program reads, and the encoding that it gives them.

use willjoin_model::{Encoding, Fault, FaultKind, Hole, Span, Text, limits};

use super::{Datum, Language, Machine};
use crate::program::Unread;

pub fn in_base64(text: &Text, is_gzipped: bool, site: &Span) -> Option<Text> {
    // Each layer of base64 holds on to the one beneath it.
    if text.layers() > 8 || text.weight() > limits::VALUE_BYTES {
        return None;
    }
    let encoding = if is_gzipped { Encoding::Base64Gzip } else { Encoding::Base64 };
    Some(text.encode(encoding).or_origin(site))
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    /// A hole that is named after `reader`, if the file cannot be read. `None` if its name is unknown.
    pub fn file_contents(&mut self, name: &Datum, reader: &str, site: &Span) -> Option<Text> {
        let written = Some(self.text(name)).filter(|written| written.known().is_some())?;
        let text = match self.around.read(written.shape()) {
            Ok(file) => Some(Text::of_file(&file)).filter(|text| self.affords(text.len()))?,
            Err(Unread { clause, is_absent }) => {
                let hole = Hole::derived(
                    format!("{reader}({})", written.quote()),
                    format!("`{}` {clause}", written.quote()),
                );
                if is_absent {
                    let fault = Fault::new(
                        FaultKind::MissingFile { path: written, found_at: None },
                        site.clone(),
                    );
                    self.outcome
                        .absent_files
                        .push((hole.name.clone(), Fault { assumes: self.assumptions(), ..fault }));
                }
                Text::hole(hole)
            }
        };
        Some(text)
    }
}
