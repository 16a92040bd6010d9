//! The files around a project that a check of it does not read: other roots, other callers and other environments.
//!
//! They are searched as text, so a comment counts too. That errs towards calling a fix unsafe.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_model::{EntryKind, Files, SourceFile, Span, path, read_source};
use willjoin_terraform::is_configuration_file;

/// In a larger repository nothing is shown to be unshared.
const MOST_ENTRIES: usize = 100_000;
const MOST_CODE_BYTES: usize = 64 << 20;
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
    /// The folder of each call of a module or Terragrunt unit, by the real path of its `source`.
    callers: BTreeMap<String, Vec<String>>,
    /// Each source that is a git address or has a function in it, with the folder of its call.
    indirect_sources: Vec<(String, String)>,
    /// The files that a link also leads to, by their real paths.
    linked: OnceCell<BTreeSet<String>>,
    /// `None` if there is too much of it.
    code: OnceCell<Option<Vec<Arc<SourceFile>>>>,
}

impl<'a> Repository<'a> {
    /// `None` if it cannot be searched whole.
    pub fn search(files: &'a dyn Files, top: &str) -> Option<Self> {
        let mut found = Self {
            files,
            top: top.to_owned(),
            paths: Vec::new(),
            modules: BTreeSet::new(),
            callers: BTreeMap::new(),
            indirect_sources: Vec::new(),
            linked: OnceCell::new(),
            code: OnceCell::new(),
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
            for source in sources_in(&self.text(&file)) {
                let source = path::clean(source.split('?').next().unwrap_or_default());
                if source.contains([':', '$']) {
                    self.indirect_sources.push((source, folder.to_owned()));
                } else {
                    let real = self.files.real_path(&path::join(folder, &source));
                    self.callers.entry(real).or_default().push(folder.to_owned());
                }
            }
        }
        self.paths.push(file);
    }

    fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(&read_source(self.files, file).unwrap_or_default()).into_owned()
    }

    /// Whether it holds the file, and under no second name that a link gives it.
    pub fn holds_once(&self, file: &str) -> bool {
        let real = self.files.real_path(file);
        let linked = self.linked.get_or_init(|| {
            let mut seen = BTreeSet::new();
            let real_paths = self.paths.iter().map(|path| self.files.real_path(path));
            real_paths.filter(|real| !seen.insert(real.clone())).collect()
        });
        path::is_within(&real, &self.top) && !linked.contains(&real)
    }

    /// The folder of each call that may be one of the module in `folder`.
    pub fn callers_of(&self, folder: &str) -> Vec<&str> {
        let real = self.files.real_path(folder);
        // A git address or a Terragrunt function may lead back into this repository.
        let from_top = format!("/{}", path::relative(&real, &self.top));
        let indirect =
            self.indirect_sources.iter().filter(|(source, _)| source.ends_with(&from_top));
        let direct = self.callers.get(&real).into_iter().flatten();
        direct.chain(indirect.map(|(_, caller)| caller)).map(String::as_str).collect()
    }

    fn code(&self) -> Option<&[Arc<SourceFile>]> {
        let read = || {
            let mut code = Vec::new();
            let mut bytes = 0;
            for file in self
                .paths
                .iter()
                .filter(|it| CODE.contains(&extension(it.trim_end_matches(".json"))))
            {
                let text = self.text(file);
                bytes += text.len();
                if bytes > MOST_CODE_BYTES {
                    return None;
                }
                code.push(SourceFile::new(file, text, false));
            }
            Some(code)
        };
        self.code.get_or_init(read).as_deref()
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
    pub fn mentions_of(&self, file: &str) -> Option<Vec<Span>> {
        let ending = extension(file);
        let spellings =
            [path::file_name(file).to_owned(), format!("}}.{ending}\""), format!("*.{ending}\"")];
        let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let mut found = Vec::new();
        for source in self.code()? {
            for (at, name) in spellings.iter().flat_map(|it| source.text.match_indices(it)) {
                let span = Span::new(source, at..at + name.len());
                let is_longer =
                    span.lead().ends_with(is_in_name) || span.rest().starts_with(is_in_name);
                let is_comment =
                    ["#", "//"].iter().any(|it| span.lead().trim_start().starts_with(it));
                if !is_comment && (name.ends_with('"') || !is_longer) {
                    found.push(span);
                }
            }
        }
        Some(found)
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
