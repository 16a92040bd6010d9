//! The files of a program's folder that hold its own code.

use std::sync::Arc;

use willjoin_model::{EntryKind, SourceFile, limits, path};

use super::Surroundings;

const NOT_SOURCE: [&str; 8] =
    ["venv", "env", "vendor", "node_modules", "bin", "obj", "site-packages", "__pycache__"];

const BUILT_OR_TESTS: [&str; 7] = ["build", "dist", "out", "sdk", "test", "tests", "__tests__"];

/// Without what a build makes of it, and without its tests.
pub fn of_node_program(around: &Surroundings<'_>) -> Vec<Arc<SourceFile>> {
    let is_own = |file: &str| {
        let below = file.strip_prefix(&around.folder).unwrap_or(file);
        let has_source =
            file.strip_suffix(".js").is_some_and(|stem| around.is_file(&format!("{stem}.ts")));
        [".ts", ".mts", ".js", ".mjs"].iter().any(|ending| file.ends_with(ending))
            && ![".d.ts", ".test.", ".spec."].iter().any(|mark| file.contains(mark))
            && !below.split('/').any(|folder| BUILT_OR_TESTS.contains(&folder))
            && !has_source
    };
    sources(around, &is_own)
}

pub fn of_python_program(around: &Surroundings<'_>) -> Vec<Arc<SourceFile>> {
    let is_own = |file: &str| {
        let below = file.strip_prefix(&around.folder).unwrap_or(file);
        let is_test = path::file_name(file).starts_with("test_") || file.ends_with("_test.py");
        file.ends_with(".py")
            && !is_test
            && !below.split('/').any(|folder| BUILT_OR_TESTS.contains(&folder))
    };
    sources(around, &is_own)
}

pub fn sources(
    around: &Surroundings<'_>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Arc<SourceFile>> {
    let (mut pending, mut found) = (vec![(around.folder.clone(), 0)], Vec::new());
    while let Some((folder, depth)) = pending.pop() {
        for entry in around.files.list(&folder).unwrap_or_default() {
            let path = path::join(&folder, &entry.name);
            let is_link = || {
                around.files.real_path(&path)
                    != path::join(&around.files.real_path(&folder), &entry.name)
            };
            let is_other_project =
                || super::PROJECT_FILES.iter().any(|name| around.is_file(&path::join(&path, name)));
            if entry.kind == EntryKind::Folder {
                let is_skipped = entry.name.starts_with('.')
                    || NOT_SOURCE.contains(&&*entry.name)
                    || depth > limits::MODULE_DEPTH;
                pending.extend(
                    (!is_skipped
                        && !is_link()
                        && !is_other_project()
                        && !around.files.is_ignored(&path))
                    .then_some((path.clone(), depth + 1)),
                );
            } else if is_wanted(&path) {
                found.extend(around.source(&path).ok());
            }
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}
