//! Looks for words in the files of a project.

use std::collections::VecDeque;
use std::sync::Arc;

use willjoin_model::{Charset, Entry, EntryKind, Files, SourceFile, Span, path, read_source};
use willjoin_pulumi::PROJECT_FILES;

/// A search ends after this many files and folders.
const MOST_FILES: usize = 2_000;
/// Marks a virtual environment of Python, whose packages have the words of every tool.
const VIRTUAL_ENVIRONMENT: &str = "pyvenv.cfg";

pub fn ending(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, ending)| ending)
}

pub fn read(files: &dyn Files, path: &str) -> Option<Arc<SourceFile>> {
    Some(SourceFile::new(path, Charset::text(read_source(files, path).ok()?)?, false))
}

pub fn place_of(file: &Arc<SourceFile>, signs: &[&str]) -> Option<Span> {
    signs
        .iter()
        .find_map(|sign| file.text.find(sign).map(|at| Span::new(file, at..at + sign.len())))
}

/// The first place that `find` gives for a file with one of these endings, from `top` downwards.
pub fn first_in_project(
    files: &dyn Files,
    top: &str,
    endings: &[&str],
    find: impl Fn(&Arc<SourceFile>) -> Option<Span>,
) -> Option<Span> {
    let mut pending = VecDeque::from([top.to_owned()]);
    let mut seen = 0;
    while let Some(folder) = pending.pop_front().filter(|_| seen < MOST_FILES) {
        let mut entries = files.list(&folder).unwrap_or_default();
        if folder != top && entries.iter().any(marks_other_project) {
            continue;
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        for entry in
            entries.iter().filter(|it| !it.name.starts_with('.') && it.name != "node_modules")
        {
            let path = path::join(&folder, &entry.name);
            if entry.kind == EntryKind::Folder && !files.is_ignored(&path) {
                seen += 1;
                pending.push_back(path);
            } else if endings.contains(&ending(&entry.name)) && !entry.name.starts_with("README.") {
                seen += 1;
                if let Some(place) = read(files, &path).and_then(|file| find(&file)) {
                    return Some(place);
                }
            }
        }
    }
    None
}

/// A Pulumi project is read by itself.
fn marks_other_project(entry: &Entry) -> bool {
    entry.name == VIRTUAL_ENVIRONMENT || PROJECT_FILES.contains(&&*entry.name)
}
