//! What git ignores, worked out through [`Files`], so that every host agrees.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use willjoin_core::{EntryKind, Files};

const LARGEST_FILE: usize = 1 << 20;

/// The patterns of each folder's `.gitignore`, read once.
#[derive(Default)]
pub struct GitIgnores(Mutex<HashMap<String, Vec<Pattern>>>);

impl GitIgnores {
    /// Whether the path, or a folder that it lies in, is ignored. It need not exist.
    pub fn covers(&self, files: &dyn Files, path: &str) -> bool {
        let real = files.real_path(path);
        let slashes: Vec<usize> = real.match_indices('/').map(|(slash, _)| slash).collect();
        let is_repository = |end: &usize| files.kind(&format!("{}/.git", &real[..*end])).is_some();
        let Some(top) = slashes.iter().rposition(is_repository) else { return false };
        (top..slashes.len()).any(|depth| {
            let (end, is_folder) = match slashes.get(depth + 1) {
                Some(slash) => (*slash, true),
                None => (real.len(), files.kind(&real) == Some(EntryKind::Folder)),
            };
            let verdict = |slash: &usize| {
                self.verdict(files, &real[..*slash], &real[slash + 1..end], is_folder)
            };
            slashes[top..=depth].iter().rev().find_map(verdict).unwrap_or(false)
        })
    }

    /// What the last pattern in the folder's file that matches says of a path below it.
    fn verdict(
        &self,
        files: &dyn Files,
        folder: &str,
        path: &str,
        is_folder: bool,
    ) -> Option<bool> {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let patterns = cache.entry(folder.to_owned()).or_insert_with(|| {
            let bytes =
                files.read(&format!("{folder}/.gitignore"), LARGEST_FILE).unwrap_or_default();
            gix_ignore::parse(&bytes, false).map(|(pattern, ..)| pattern).collect()
        });
        let (name_start, mode) =
            (path.rfind('/').map(|slash| slash + 1), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        let matches = |pattern: &&Pattern| {
            pattern.matches_repo_relative_path(
                path.into(),
                name_start,
                Some(is_folder),
                Case::Sensitive,
                mode,
            )
        };
        patterns.iter().rfind(matches).map(|pattern| !pattern.is_negative())
    }
}
