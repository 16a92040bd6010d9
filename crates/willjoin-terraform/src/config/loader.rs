//! Reads and parses each file once, however many modules and projects use it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use willjoin_model::{EntryKind, Files, Remark, SourceFile, Span, Text, path, read_source};

use super::module::{Module, configuration_files};
use crate::syntax::{self, Body, Expr, Parsed, Source, SyntaxError};

type Parser<T> = fn(Source<'_>) -> Result<Parsed<T>, SyntaxError>;

pub struct Loader<'a> {
    pub files: &'a dyn Files,
    /// What the configuration asked for, and an incomplete set of files could not answer.
    pub missing: BTreeSet<String>,
    /// The files of each module that was asked for, whether it was then read or remembered.
    pub used: BTreeSet<String>,
    /// Whether `.tofu` files count, as they do for OpenTofu and do not for Terraform.
    tofu: bool,
    /// Folders of downloaded modules, beside those named `.terraform`.
    data_folders: Vec<String>,
    modules: HashMap<String, Result<Arc<Module>, Vec<Remark>>>,
    module_files: HashMap<String, Vec<String>>,
    templates: HashMap<String, Result<Arc<Parsed<Expr>>, SyntaxError>>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files, tofu: bool) -> Self {
        Self {
            files,
            missing: BTreeSet::new(),
            used: BTreeSet::new(),
            tofu,
            data_folders: Vec::new(),
            modules: HashMap::new(),
            module_files: HashMap::new(),
            templates: HashMap::new(),
        }
    }

    /// Whether the project may hold more at `path` than the files do. If so, it is noted as missing.
    pub(crate) fn may_lack(&mut self, path: &str) -> bool {
        if !self.files.is_complete() {
            self.missing.insert(path.to_owned());
        }
        !self.files.is_complete()
    }

    pub(crate) fn add_data_folder(&mut self, folder: String) {
        self.data_folders.push(folder);
    }

    /// The error is a clause to put after the file's name.
    pub(crate) fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        read_source(self.files, path)
    }

    pub fn is_installed(&self, path: &str) -> bool {
        path.split('/').any(|part| part == ".terraform")
            || self.data_folders.iter().any(|folder| path::is_within(path, folder))
    }

    pub(crate) fn source_file(&self, path: &str, text: String) -> Arc<SourceFile> {
        SourceFile::new(path, text, self.is_installed(path))
    }

    pub(crate) fn read(&self, path: &str) -> Result<Arc<SourceFile>, Remark> {
        let start = || Span::new(&self.source_file(path, String::new()), 0..0);
        let bytes =
            self.bytes(path).map_err(|clause| Remark::new(format!("{path} {clause}"), start()))?;
        String::from_utf8(bytes).map(|text| self.source_file(path, text)).map_err(|error| {
            let (bytes, valid) = (error.as_bytes(), error.utf8_error().valid_up_to());
            let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
            let encoding = if is_utf16 { "is UTF-16" } else { "is not UTF-8" };
            let before =
                self.source_file(path, String::from_utf8_lossy(&bytes[..valid]).into_owned());
            let message = format!(
                "{path} {encoding}, and Terraform reads only UTF-8: save it again as UTF-8"
            );
            Remark::new(message, Span::new(&before, valid..valid))
        })
    }

    /// Parses a file with `json` if its name ends in `.json`, and otherwise as native syntax.
    pub(crate) fn body(&self, path: &str, json: Parser<Body>) -> Result<Parsed<Body>, Remark> {
        let parser = if path.ends_with(".json") { json } else { syntax::parse_body };
        let file = self.read(path)?;
        parse_file(&file, parser).map_err(|error| {
            Remark::new(format!("{path} cannot be parsed: {}", error.message), error.span)
        })
    }

    pub(crate) fn template(
        &mut self,
        file: &Arc<SourceFile>,
    ) -> Result<Arc<Parsed<Expr>>, SyntaxError> {
        let parse = || parse_file(file, syntax::parse_template).map(Arc::new);
        self.templates.entry(file.path.clone()).or_insert_with(parse).clone()
    }

    pub fn module(&mut self, folder: &str) -> Result<Arc<Module>, Vec<Remark>> {
        if !self.modules.contains_key(folder) {
            let names = self.file_names(folder).unwrap_or_default();
            let files = configuration_files(&names, self.tofu)
                .into_iter()
                .map(|(name, _)| path::join(folder, name));
            self.module_files.insert(folder.to_owned(), files.collect());
            let module = self.load_module(folder).map(Arc::new);
            self.modules.insert(folder.to_owned(), module);
        }
        self.used.extend(self.module_files[folder].iter().cloned());
        self.modules[folder].clone()
    }

    /// The names of the files in a folder, sorted.
    pub(crate) fn file_names(&self, folder: &str) -> Result<Vec<String>, Remark> {
        let entries = self
            .files
            .list(folder)
            .map_err(|error| Remark::new(format!("{folder} cannot be read: {error}"), None))?;
        let mut names: Vec<String> =
            entries.into_iter().filter(|e| e.kind == EntryKind::File).map(|e| e.name).collect();
        names.sort();
        Ok(names)
    }

    fn load_module(&self, folder: &str) -> Result<Module, Vec<Remark>> {
        let names = self.file_names(folder).map_err(|error| vec![error])?;
        let (mut module, mut errors) = (Module::new(folder), Vec::new());
        for (name, overrides) in configuration_files(&names, self.tofu) {
            match self.body(&path::join(folder, name), syntax::json::parse_configuration) {
                Ok(parsed) => errors.extend(module.add(parsed, overrides)),
                Err(error) => errors.push(error),
            }
        }
        if errors.is_empty() { Ok(module) } else { Err(errors) }
    }
}

fn parse_file<T>(file: &Arc<SourceFile>, parser: Parser<T>) -> Result<Parsed<T>, SyntaxError> {
    parser(Source { text: &Text::of_file(file), fallback: &Span::new(file, 0..0) })
}
