//! Asks the host only once what is at a path. Each project looks into the same folders above it.

use willjoin_model::{Entry, EntryKind, FileError, Files, Memo, Pasted};

/// They hold for one call, in which nothing is written.
#[derive(Default)]
pub struct Answers {
    kinds: Memo<Option<EntryKind>>,
    real_paths: Memo<String>,
}

pub struct RememberingFiles<'a> {
    pub files: &'a dyn Files,
    pub answers: &'a Answers,
}

impl Files for RememberingFiles<'_> {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        self.files.read(path, limit)
    }

    fn read_stream(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        self.files.read_stream(path, limit)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        self.files.list(folder)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.answers.kinds.get(path, || self.files.kind(path))
    }

    fn real_path(&self, path: &str) -> String {
        self.answers.real_paths.get(path, || self.files.real_path(path))
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.files.is_ignored(path)
    }

    fn pasted(&self) -> Option<&Pasted> {
        self.files.pasted()
    }

    fn is_complete(&self) -> bool {
        self.files.is_complete()
    }

    fn on_threads(&self, most: usize, task: &(dyn Fn(&dyn Files) + Sync)) {
        let answers = self.answers;
        self.files.on_threads(most, &|files| task(&RememberingFiles { files, answers }));
    }
}
