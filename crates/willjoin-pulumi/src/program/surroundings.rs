//! What a program can see of the files around it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_model::{
    Charset, EntryKind, Files, Interface, Remark, SourceFile, Text, path, read_source,
};

use super::config::Config;
use crate::components::eks::Release;
use willjoin_model::resource::Value;

const NOT_GIVEN: &str = "is not among the files that were given";
const NOT_UTF8: &str = "is not UTF-8: save it again as UTF-8";

pub struct Surroundings<'a> {
    pub files: &'a dyn Files,
    /// Where the program runs.
    pub folder: String,
    /// As real paths.
    pub readable: Vec<String>,
    pub interface: Interface,
    pub config: Config,
    pub release: Release,
    pub has_classic_awsx: bool,
    /// From tsconfig.json: a pattern of imports, and the path that it stands for.
    pub aliases: Vec<(String, String)>,
    /// The folders of the repository's own packages, by name, once an import asks.
    pub packages: OnceCell<BTreeMap<String, String>>,
    /// The folders from which Python may have the repository's own packages installed, once an import asks.
    pub python_roots: OnceCell<Vec<String>>,
    pub missing: RefCell<BTreeSet<String>>,
    /// Files that could not be used, and that the check can go on without.
    pub unused: RefCell<Vec<Remark>>,
}

/// Why a file that a program reads is a hole.
pub struct Unread {
    pub clause: String,
    /// It is certain not to exist.
    pub is_absent: bool,
}

impl Surroundings<'_> {
    pub fn working_directory(&self) -> String {
        self.files.real_path(&self.folder)
    }

    pub fn is_readable(&self, path: &str) -> bool {
        let real = self.files.real_path(path);
        self.readable.iter().any(|folder| path::is_within(&real, folder))
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.files.kind(path) == Some(EntryKind::File) && self.is_readable(path)
    }

    /// Whether the project may hold more at `path` than the files do. If so, it is noted as missing.
    pub fn may_lack(&self, path: &str) -> bool {
        if !self.files.is_complete() {
            self.missing.borrow_mut().insert(path.to_owned());
        }
        willjoin_model::may_lack(self.files, path)
    }

    /// A clause that says why an import leads to no file.
    pub fn why_missing(&self, path: &str) -> String {
        if !self.is_readable(path) {
            self.interface.outside_root()
        } else if self.may_lack(path) {
            NOT_GIVEN.to_owned()
        } else {
            "does not exist".to_owned()
        }
    }

    /// The program's folder, and those above it that may be read.
    pub fn folders(&self) -> impl Iterator<Item = String> {
        let above = |folder: &String| {
            let next = path::join(folder, "..");
            (self.files.real_path(&next) != self.files.real_path(folder) && self.is_readable(&next))
                .then_some(next)
        };
        std::iter::successors(Some(self.folder.clone()), above)
    }

    /// A manifest or a lock file. pip and YAML read UTF-16, which is how PowerShell saves `pip freeze`.
    pub fn source(&self, path: &str) -> Result<Arc<SourceFile>, Remark> {
        let text = read_source(self.files, path)
            .and_then(|bytes| Charset::text(bytes).ok_or_else(|| NOT_UTF8.to_owned()));
        let text = text.map_err(|clause| Remark::about_file(path, &clause))?;
        Ok(SourceFile::among(self.files, path, text, false))
    }

    pub fn module(&self, path: &str) -> Result<Arc<SourceFile>, Remark> {
        let text = self.text(path).map_err(|clause| Remark::about_file(path, &clause))?;
        Ok(SourceFile::among(self.files, path, text, false))
    }

    /// As Node reads a file with `utf8`.
    fn text(&self, path: &str) -> Result<String, String> {
        let bytes = read_source(self.files, path)?;
        let refusal = if Charset::of(&bytes) == Charset::Utf8 {
            NOT_UTF8
        } else {
            "is UTF-16: save it again as UTF-8"
        };
        String::from_utf8(bytes).map_err(|_| refusal.to_owned())
    }

    /// A file of YAML or JSON.
    pub fn data(&self, path: &str) -> Result<Value, Remark> {
        crate::parse::try_parse(&Text::of_file(&self.source(path)?)).map_err(|error| {
            Remark::new(format!("{path} cannot be parsed: {}", error.message), error.line.span())
        })
    }

    pub fn located(&self, written: &str) -> Option<String> {
        let found = match path::is_absolute(written) {
            true => path::relative(&path::clean(written), &self.files.real_path(".")),
            false => path::join(&self.folder, written),
        };
        self.is_readable(&found).then_some(found)
    }

    /// `None` if it may exist only where the program runs.
    pub fn exists(&self, written: &str) -> Option<bool> {
        let found = self.located(written)?;
        let exists = self.files.kind(&found).is_some();
        (exists
            || (!willjoin_model::may_lack(self.files, &found) && !self.files.is_ignored(&found)))
        .then_some(exists)
    }

    pub fn read(&self, written: &str) -> Result<Arc<SourceFile>, Unread> {
        let unread = |clause: &str, is_absent| Unread { clause: clause.to_owned(), is_absent };
        let found =
            self.located(written).ok_or_else(|| unread(&self.interface.outside_root(), false))?;
        match self.files.kind(&found) {
            Some(_) => self
                .text(&found)
                .map(|text| SourceFile::among(self.files, &found, text, false))
                .map_err(|clause| unread(&clause, false)),
            None if self.may_lack(&found) => Err(unread(NOT_GIVEN, false)),
            None if self.files.is_ignored(&found) => {
                Err(unread("is absent and ignored by git, so it may be generated", false))
            }
            None => Err(unread("does not exist", true)),
        }
    }
}
