//! The files that a program reads, and the encoding that it gives them.

use willjoin_model::{Encoding, Fault, FaultKind, Hole, Span, Text, limits};

use super::{Datum, Is, Language, Machine};
use crate::program::Unread;

/// How the names start of the functions that write the file which their first argument names.
const WRITERS: &str = "fs-extra.append fs-extra.output fs-extra.write fs.append fs.createWriteStream \
    fs.promises.append fs.promises.write fs.write";

/// The same for the functions, in Node.js or Python, that copy files, run programs or change the working directory.
const MAKERS_OF_FILES: &str = "child_process. contextlib.chdir execa fs-extra.copy fs-extra.move \
    fs.copy fs.cp fs.promises.copy fs.rename fs.symlink os.chdir os.popen os.rename os.replace \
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
    pub fn note_maker_of_files(&mut self, callee: &Datum, arguments: &[Datum]) {
        let Is::External(path) = &callee.is else { return };
        let is_among = |starts: &str| starts.split(' ').any(|start| path.starts_with(start));
        if is_among(WRITERS) {
            self.note_written_file(arguments.first().and_then(Datum::as_str));
        } else if is_among(MAKERS_OF_FILES) {
            self.may_have_made_files = true;
        }
    }

    /// Takes `None` for a name that is unknown.
    pub fn note_written_file(&mut self, name: Option<&str>) {
        match name {
            Some(name) => self.written_files.extend(self.around.located(name)),
            None => self.may_have_made_files = true,
        }
    }

    fn has_written(&self, name: &str) -> bool {
        self.around.located(name).is_some_and(|path| self.written_files.contains(&path))
    }

    /// `None` if that depends on what the program has done, or on where it runs.
    pub fn file_exists(&self, name: &str) -> Option<bool> {
        let exists = self.around.exists(name)?;
        let may_be_made = self.may_have_made_files || self.has_written(name);
        (exists || !may_be_made).then_some(exists)
    }

    /// A hole that is named after `reader`, if the file cannot be read. `None` if its name is unknown.
    pub fn file_contents(&mut self, name: &Datum, reader: &str, site: &Span) -> Option<Text> {
        let written = Some(self.text(name)).filter(|written| written.known().is_some())?;
        let read = if self.has_written(written.shape()) {
            Err(Unread { clause: "is written by the program".to_owned(), is_absent: false })
        } else {
            self.around.read(written.shape())
        };
        let text = match read {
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
