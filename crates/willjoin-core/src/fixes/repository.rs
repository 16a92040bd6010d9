//! The files around a project that a check of it does not read: other roots, other callers and other environments.
//!
//! They are searched as text, so a comment counts too. That errs towards calling a fix unsafe.

use std::collections::{BTreeMap, BTreeSet};

use willjoin_model::{EntryKind, Files, SourceFile, Span, path, read_source};
use willjoin_terraform::is_configuration_file;

/// In a larger repository nothing is shown to be unshared.
const MOST_ENTRIES: usize = 100_000;
/// Of the files that can name a module or a script.
const CODE: [&str; 14] = [
    "tf", "tofu", "tfvars", "hcl", "ts", "mts", "cts", "js", "mjs", "cjs", "py", "go", "yaml",
    "yml",
];

pub struct Repository<'a> {
    files: &'a dyn Files,
    /// As a real path.
    top: String,
    /// Each file, by a path from the working directory.
    paths: Vec<String>,
    /// The folders of Terraform files.
    modules: BTreeSet<String>,
    /// Each `source` of a module or of a Terragrunt unit, with the folder that it is written in.
    sources: Vec<(String, String)>,
}

impl<'a> Repository<'a> {
    /// `None` if it cannot be searched whole.
    pub fn search(files: &'a dyn Files, top: &str) -> Option<Self> {
        let mut found = Self {
            files,
            top: top.to_owned(),
            paths: Vec::new(),
            modules: BTreeSet::new(),
            sources: Vec::new(),
        };
        let mut pending = vec![path::relative(top, &files.real_path("."))];
        let mut entries = 0;
        while let Some(folder) = pending.pop() {
            let listed = files.list(&folder).ok()?;
            entries += listed.len();
            if entries > MOST_ENTRIES {
                return None;
            }
            for entry in listed.into_iter().filter(|entry| !entry.name.starts_with('.')) {
                let path = path::join(&folder, &entry.name);
                if entry.kind == EntryKind::File {
                    found.add_file(&folder, path);
                    continue;
                }
                // What a link leads to is searched under its own name.
                let is_link =
                    files.real_path(&path) != path::join(&files.real_path(&folder), &entry.name);
                if entry.name != "node_modules" && !is_link && !files.is_ignored(&path) {
                    pending.push(path);
                }
            }
        }
        Some(found)
    }

    fn add_file(&mut self, folder: &str, file: String) {
        let is_terraform = is_configuration_file(path::file_name(&file));
        if is_terraform {
            self.modules.insert(folder.to_owned());
        }
        if is_terraform || file.ends_with(".hcl") {
            let text = self.text(&file);
            self.sources.extend(sources_in(&text).map(|it| (folder.to_owned(), it.to_owned())));
        }
        self.paths.push(file);
    }

    fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(&read_source(self.files, file).unwrap_or_default()).into_owned()
    }

    /// Whether it holds the file, and under no second name that a link gives it.
    pub fn holds_once(&self, file: &str) -> bool {
        let real = self.files.real_path(file);
        let ending = extension(file);
        let alike = self.paths.iter().filter(|other| extension(other) == ending);
        path::is_within(&real, &self.top)
            && alike.filter(|other| self.files.real_path(other) == real).count() <= 1
    }

    /// The folder of each call that may be one of the module in `folder`.
    pub fn callers_of(&self, folder: &str) -> Vec<&str> {
        let real = self.files.real_path(folder);
        let from_top = format!("/{}", path::relative(&real, &self.top));
        let calls = |(caller, source): &&(String, String)| {
            let source = path::clean(source.split('?').next().unwrap_or_default());
            // A git address or a Terragrunt function may lead back into this repository.
            let is_indirect = source.contains([':', '$']);
            if is_indirect {
                source.ends_with(&from_top)
            } else {
                self.files.real_path(&path::join(caller, &source)) == real
            }
        };
        self.sources.iter().filter(calls).map(|(caller, _)| caller.as_str()).collect()
    }

    /// The files that may belong to the project in `folder`: those in no folder of Terraform files but that one.
    pub fn files_of(&self, folder: &str) -> impl Iterator<Item = &str> {
        let real = self.files.real_path(folder);
        let mut is_own = BTreeMap::new();
        self.paths.iter().map(String::as_str).filter(move |file| {
            *is_own.entry(path::parent(file)).or_insert_with_key(|parent| {
                let above = |it: &String| (!it.ends_with('.')).then(|| path::parent(it));
                let mut folders = std::iter::successors(Some(parent.clone()), above);
                let nearest = folders.find(|it| self.modules.contains(it));
                nearest.is_none_or(|module| self.files.real_path(&module) == real)
            })
        })
    }

    /// Each place in code that has the file's name, or a pattern that ends as the name does.
    pub fn mentions_of(&self, file: &str) -> Vec<Span> {
        let ending = extension(file);
        let spellings =
            [path::file_name(file).to_owned(), format!("}}.{ending}\""), format!("*.{ending}\"")];
        let is_code = |it: &&String| CODE.contains(&extension(it.trim_end_matches(".json")));
        let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let mut found = Vec::new();
        for other in self.paths.iter().filter(is_code) {
            let source = SourceFile::new(other, self.text(other), false);
            for (at, name) in spellings.iter().flat_map(|it| source.text.match_indices(it)) {
                let span = Span::new(&source, at..at + name.len());
                let is_longer =
                    span.lead().ends_with(is_in_name) || span.rest().starts_with(is_in_name);
                let is_comment =
                    ["#", "//"].iter().any(|it| span.lead().trim_start().starts_with(it));
                if !is_comment && (name.ends_with('"') || !is_longer) {
                    found.push(span);
                }
            }
        }
        found
    }
}

fn extension(file: &str) -> &str {
    path::file_name(file).rsplit_once('.').map_or("", |(_, ending)| ending)
}

/// The text between the quotes of each `source = "..."` or `"source": "..."`.
fn sources_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("source").skip(1).filter_map(|rest| {
        let value = rest.trim_start_matches(['"', ' ', '\t']).strip_prefix(['=', ':'])?;
        let line = value.trim_start().strip_prefix('"')?.lines().next()?;
        // Within a Terragrunt function's arguments, a quote does not end the string.
        let inner = line.rfind(")}").unwrap_or(0);
        Some(&line[..inner + line[inner..].find('"')?])
    })
}
