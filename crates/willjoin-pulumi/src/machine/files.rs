//! The files that a program reads, and the encoding that it gives them.

use willjoin_model::{Encoding, Fault, FaultKind, Hole, Span, Text, limits};

use super::{Datum, Is, Language, Machine};
use crate::program::Unread;

/// How the names start of the functions, in Node.js or Python, that write files, run programs or change the working directory.
const MAKERS_OF_FILES: &str = "child_process. contextlib.chdir execa fs-extra.copy fs-extra.move \
    fs-extra.output fs-extra.write fs.append fs.copy fs.cp fs.createWriteStream fs.promises.copy \
    fs.promises.write fs.rename fs.symlink fs.write os.chdir os.popen os.rename os.replace \
    os.symlink os.system process.chdir shutil. subprocess. urllib.request.urlretrieve";

pub fn in_base64(text: &Text, is_gzipped: bool, site: &Span) -> Option<Text> {
    // Each layer of base64 holds on to the one beneath it.
    if text.layers() > 8 || text.weight() > limits::VALUE_BYTES {
        return None;
    }
    let encoding = if is_gzipped { Encoding::Base64Gzip } else { Encoding::Base64 };
    Some(text.encode(encoding).or_origin(site))
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    /// Takes note of a call that is not followed.
    pub fn note_maker_of_files(&mut self, callee: &Datum) {
        if let Is::External(path) = &callee.is {
            let is_maker = MAKERS_OF_FILES.split(' ').any(|start| path.starts_with(start));
            self.may_have_made_files |= is_maker;
        }
    }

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
                if is_absent && !self.may_have_made_files {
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
