//! Reads and parses each file once, however many modules and projects use it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use willjoin_model::{
    Charset, EntryKind, Files, Remark, SourceFile, Span, Text, path, read_source, unreadable,
};

use super::module::{Module, configuration_files};
use crate::syntax::{self, Body, Expr, Parsed, Source, SyntaxError};

type Parser<T> = fn(Source<'_>) -> Result<Parsed<T>, SyntaxError>;

/// A folder's module, and the paths of its files.
type Loaded = (Result<Arc<Module>, Vec<Remark>>, Vec<String>);

/// What is parsed, for all the loaders of one call.
pub struct Cache {
    /// Whether `.tofu` files count, as they do for OpenTofu and do not for Terraform.
    tofu: bool,
    modules: Memo<Loaded>,
    templates: Memo<Result<Arc<Parsed<Expr>>, SyntaxError>>,
}

impl Cache {
    pub fn new(tofu: bool) -> Self {
        Self { tofu, modules: Memo::default(), templates: Memo::default() }
    }
}

/// Works out each path's value once, while other threads that want it wait.
struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    fn get(&self, path: &str, make: impl FnOnce() -> T) -> T {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.entry(path.to_owned()).or_default().clone();
        drop(slots);
        slot.get_or_init(make).clone()
    }
}

pub struct Loader<'a> {
    pub files: &'a dyn Files,
    cache: &'a Cache,
    /// What the configuration asked for, and an incomplete set of files could not answer.
    pub missing: BTreeSet<String>,
    /// The files of each module that was asked for, whether it was then read or remembered.
    pub used: BTreeSet<String>,
    /// Folders of downloaded modules, beside those named `.terraform`.
    data_folders: Vec<String>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files, cache: &'a Cache) -> Self {
        Self {
            files,
            cache,
            missing: BTreeSet::new(),
            used: BTreeSet::new(),
            data_folders: Vec::new(),
        }
    }

    /// Whether the project may hold more at `path` than the files do. If so, it is noted as missing.
    pub fn may_lack(&mut self, path: &str) -> bool {
        if !self.files.is_complete() {
            self.missing.insert(path.to_owned());
        }
        !self.files.is_complete()
    }

    pub fn add_data_folder(&mut self, folder: String) {
        self.data_folders.push(folder);
    }

    /// The error is a clause to put after the file's name.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        read_source(self.files, path)
    }

    pub fn is_installed(&self, path: &str) -> bool {
        path.split('/').any(|part| part == ".terraform")
            || self.data_folders.iter().any(|folder| path::is_within(path, folder))
    }

    pub fn source_file(&self, path: &str, text: String) -> Arc<SourceFile> {
        SourceFile::new(path, text, self.is_installed(path))
    }

    pub fn read(&self, path: &str) -> Result<Arc<SourceFile>, Remark> {
        self.decode(path, self.bytes(path))
    }

    pub(super) fn decode(
        &self,
        path: &str,
        bytes: Result<Vec<u8>, String>,
    ) -> Result<Arc<SourceFile>, Remark> {
        let start = || Span::new(&self.source_file(path, String::new()), 0..0);
        let bytes = bytes.map_err(|clause| Remark::new(format!("{path} {clause}"), start()))?;
        String::from_utf8(bytes).map(|text| self.source_file(path, text)).map_err(|error| {
            let (bytes, valid) = (error.as_bytes(), error.utf8_error().valid_up_to());
            let encoding =
                if Charset::of(bytes) == Charset::Utf8 { "is not UTF-8" } else { "is UTF-16" };
            let before =
                self.source_file(path, String::from_utf8_lossy(&bytes[..valid]).into_owned());
            let message = format!(
                "{path} {encoding}, and Terraform reads only UTF-8: save it again as UTF-8"
            );
            Remark::new(message, Span::new(&before, valid..valid))
        })
    }

    pub fn body(&self, path: &str, json: Parser<Body>) -> Result<Parsed<Body>, Remark> {
        parse_body_file(&self.read(path)?, json)
    }

    pub fn template(&self, file: &Arc<SourceFile>) -> Result<Arc<Parsed<Expr>>, SyntaxError> {
        self.cache
            .templates
            .get(&file.path, || parse_file(file, syntax::parse_template).map(Arc::new))
    }

    pub fn module(&mut self, folder: &str) -> Result<Arc<Module>, Vec<Remark>> {
        let (module, files) = self.cache.modules.get(folder, || self.load_module(folder));
        self.used.extend(files);
        module
    }

    /// A module that may play no part in the project, and so does not count as used.
    pub fn peek_module(&self, folder: &str) -> Option<Arc<Module>> {
        self.files.kind(folder)?;
        self.cache.modules.get(folder, || self.load_module(folder)).0.ok()
    }

    /// The names of the files in a folder, sorted.
    pub fn file_names(&self, folder: &str) -> Result<Vec<String>, Remark> {
        let entries = self.files.list(folder).map_err(|error| {
            Remark::new(format!("{folder} {}", unreadable(folder, &error)), None)
        })?;
        let mut names: Vec<String> =
            entries.into_iter().filter(|e| e.kind == EntryKind::File).map(|e| e.name).collect();
        names.sort();
        Ok(names)
    }

    fn load_module(&self, folder: &str) -> Loaded {
        let names = match self.file_names(folder) {
            Ok(names) => names,
            Err(error) => return (Err(vec![error]), Vec::new()),
        };
        let (mut module, mut errors, mut paths) = (Module::new(folder), Vec::new(), Vec::new());
        for (name, overrides) in configuration_files(&names, self.cache.tofu) {
            let path = path::join(folder, name);
            match self.body(&path, syntax::json::parse_configuration) {
                Ok(parsed) => errors.extend(module.add(parsed, overrides)),
                Err(error) => errors.push(error),
            }
            paths.push(path);
        }
        (if errors.is_empty() { Ok(Arc::new(module)) } else { Err(errors) }, paths)
    }
}

/// Parses a file with `json` if its name ends in `.json`, and otherwise as native syntax.
pub(super) fn parse_body_file(
    file: &Arc<SourceFile>,
    json: Parser<Body>,
) -> Result<Parsed<Body>, Remark> {
    let parser = if file.path.ends_with(".json") { json } else { syntax::parse_body };
    parse_file(file, parser).map_err(|error| {
        Remark::naming_file("", error.span, &format!(" cannot be parsed: {}", error.message))
    })
}

fn parse_file<T>(file: &Arc<SourceFile>, parser: Parser<T>) -> Result<Parsed<T>, SyntaxError> {
    parser(Source { text: &Text::of_file(file), fallback: &Span::new(file, 0..0) })
}
