//! Notes which files a check looks at, and keeps those that have a comment for willjoin.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_model::{DIRECTIVE, Entry, EntryKind, FileError, Files, SourceFile};

pub struct Watched<'a> {
    files: &'a dyn Files,
    read: RefCell<BTreeSet<String>>,
    commented: RefCell<BTreeMap<String, Arc<SourceFile>>>,
}

impl<'a> Watched<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, read: RefCell::default(), commented: RefCell::default() }
    }

    /// The paths that were read since the last call.
    pub fn take_read(&self) -> BTreeSet<String> {
        self.read.take()
    }

    pub fn commented(&self, path: &str) -> Option<Arc<SourceFile>> {
        self.commented.borrow().get(path).cloned()
    }
}

impl Files for Watched<'_> {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        self.read.borrow_mut().insert(path.to_owned());
        let bytes = self.files.read(path, limit)?;
        // JSON has no comments, although a plan may quote one.
        let is_json = bytes.trim_ascii_start().starts_with(b"{\"")
            || path.ends_with(".json")
            || bytes.starts_with(b"{\n");
        if let Some(text) = (!is_json)
            .then(|| str::from_utf8(&bytes).ok())
            .flatten()
            .filter(|text| text.contains(DIRECTIVE))
        {
            self.commented
                .borrow_mut()
                .entry(path.to_owned())
                .or_insert_with(|| SourceFile::new(path, text, false));
        }
        Ok(bytes)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        self.files.list(folder)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.files.kind(path)
    }

    fn real_path(&self, path: &str) -> String {
        self.files.real_path(path)
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.files.is_ignored(path)
    }

    fn is_complete(&self) -> bool {
        self.files.is_complete()
    }
}
