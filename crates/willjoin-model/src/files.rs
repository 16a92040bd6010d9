//! The only way from the core to anything outside it.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Pasted, limits, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryKind {
    File,
    Folder,
}

/// One name in a folder. A symbolic link has the kind of its target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
}

impl Entry {
    pub fn new(name: impl Into<String>, kind: EntryKind) -> Self {
        Self { name: name.into(), kind }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileError {
    NotFound,
    /// With the system's reason.
    Unreadable(String),
    /// A pipe or a device, which was left unopened. Reading it could block, or take what another program is to read.
    Stream,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound => f.write_str("no such file or folder"),
            Self::Unreadable(reason) => f.write_str(reason),
            Self::Stream => f.write_str("it is a pipe or a device"),
        }
    }
}

impl std::error::Error for FileError {}

/// Read-only access to files. Paths use `/` and are absolute or relative to the working directory.
pub trait Files {
    /// The file's bytes. Reading may stop once there are more than `limit` of them.
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError>;

    /// As [`read`](Self::read), but it also drains a pipe. It is called once, and only for a file that the user names.
    fn read_stream(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        self.read(path, limit)
    }

    /// The entries of a folder, in any order.
    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError>;

    /// What is at `path`, following symbolic links.
    fn kind(&self, path: &str) -> Option<EntryKind>;

    /// The absolute path, with symbolic links resolved as far as the path exists.
    fn real_path(&self, path: &str) -> String;

    /// Whether git ignores the path, which need not exist.
    fn is_ignored(&self, _path: &str) -> bool {
        false
    }

    /// Whether a file that is absent here is absent from the project.
    fn is_complete(&self) -> bool {
        true
    }

    /// Those of the files that the core itself has made of pasted text.
    #[doc(hidden)]
    fn pasted(&self) -> Option<&Pasted> {
        None
    }

    /// May run `task` on up to `most` threads at once, the caller's among them, and wait for all. Each needs 64 MiB
    /// of stack. The core starts no thread itself, and does on the caller's whatever is left undone.
    fn on_threads(&self, _most: usize, _task: &(dyn Fn(&dyn Files) + Sync)) {}

    /// Frees what a check has parsed. A host may do that on another thread, so that the report need not wait.
    #[doc(hidden)]
    fn discard(&self, garbage: Box<dyn Send>) {
        drop(garbage);
    }
}

/// A clause to put after the path.
pub fn unreadable(path: &str, error: &FileError) -> String {
    match error {
        // A listing spells such a name with this character, and nothing is found by that spelling.
        FileError::NotFound if path.contains(char::REPLACEMENT_CHARACTER) => {
            "cannot be read: its name is not UTF-8".to_owned()
        }
        _ => format!("cannot be read: {error}"),
    }
}

/// The bytes of a source file. The error is a clause to put after the file's name.
pub fn read_source(files: &dyn Files, path: &str) -> Result<Vec<u8>, String> {
    let bytes = files.read(path, limits::FILE_BYTES).map_err(|error| unreadable(path, &error))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(format!(
            "is past the limit of {} MiB for a source file",
            limits::FILE_BYTES >> 20
        ));
    }
    Ok(bytes)
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    by_real_path: BTreeMap<String, Vec<u8>>,
    is_partial: bool,
}

impl MemoryFiles {
    const WORKING_DIRECTORY: &str = "/project";

    pub fn insert(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.by_real_path.insert(self.real_path(path), contents.into());
    }

    /// If they are not complete, an absent file is a hole, and the report lists it as missing.
    pub fn set_complete(&mut self, complete: bool) {
        self.is_partial = !complete;
    }

    /// As [`insert`](Self::insert), for a path that has not been vetted.
    pub fn try_insert(&mut self, path: &str, contents: Vec<u8>) -> Result<(), String> {
        let real = self.real_path(path);
        let mut folders = real.match_indices('/').map(|(slash, _)| &real[..slash]);
        let is_below_file = folders.any(|folder| self.by_real_path.contains_key(folder));
        match self.kind(path) {
            Some(EntryKind::File) => Err(format!("the file `{path}` is given twice")),
            Some(EntryKind::Folder) => Err(format!("`{path}` names a folder, not a file")),
            None if is_below_file => Err(format!("a folder of `{path}` is given as a file")),
            None => {
                self.by_real_path.insert(real, contents);
                Ok(())
            }
        }
    }

    fn paths_below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", self.real_path(folder).trim_end_matches('/'));
        let later = self.by_real_path.range(prefix.clone()..);
        later.map_while(move |(path, _)| path.strip_prefix(&prefix))
    }
}

impl<P: AsRef<str>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(entries: I) -> Self {
        let mut files = Self::default();
        entries.into_iter().for_each(|(path, contents)| files.insert(path.as_ref(), contents));
        files
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str, _limit: usize) -> Result<Vec<u8>, FileError> {
        self.by_real_path.get(&self.real_path(path)).cloned().ok_or(FileError::NotFound)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        let entry = |rest: &str| match rest.split_once('/') {
            Some((name, _)) => Entry::new(name, EntryKind::Folder),
            None => Entry::new(rest, EntryKind::File),
        };
        let mut entries: Vec<Entry> = self.paths_below(folder).map(entry).collect();
        entries.dedup();
        self.kind(folder).map(|_| entries).ok_or(FileError::NotFound)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        let real = self.real_path(path);
        if self.by_real_path.contains_key(&real) {
            return Some(EntryKind::File);
        }
        let is_folder = real == Self::WORKING_DIRECTORY || self.paths_below(path).next().is_some();
        is_folder.then_some(EntryKind::Folder)
    }

    fn real_path(&self, path: &str) -> String {
        path::join(Self::WORKING_DIRECTORY, path)
    }

    fn is_complete(&self) -> bool {
        !self.is_partial
    }
}
