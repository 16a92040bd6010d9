//! Collects the values of a root module's variables, in Terraform's order.

use std::collections::BTreeMap;
use std::sync::Arc;

use willjoin_model::{EntryKind, FileError, Remark, SourceFile, Span, Text, limits, path};

use super::loader::parse_body_file;
use super::{Loader, Module};
use crate::Settings;
use crate::syntax::{self, Attribute, Expr, ExprKind, Site, Source};
use crate::value::Value;

/// A `--var` or `--var-file` argument.
#[derive(Clone, Debug)]
pub enum VariableArgument {
    Value { name: String, value: String },
    File(String),
}

#[derive(Default)]
pub struct RootValues {
    pub given: BTreeMap<String, Arc<Attribute>>,
    /// Values that a later one overrides, and those in nearby tfvars files that are not loaded.
    pub unused: BTreeMap<String, Vec<Arc<Attribute>>>,
    /// Variables that a nearby, unloaded tfvars file sets, or that an unread one may set, each with that file.
    pub set_elsewhere: BTreeMap<String, String>,
    /// The paths of the var files whose values are used.
    pub loaded: Vec<String>,
    /// The var files that Terraform loads and willjoin cannot, each with a clause that says why.
    pub unread: Vec<(String, &'static str)>,
}

impl RootValues {
    fn give(&mut self, attribute: Arc<Attribute>) {
        self.set_elsewhere.remove(&attribute.name);
        if let Some(earlier) = self.given.insert(attribute.name.clone(), attribute) {
            self.unused.entry(earlier.name.clone()).or_default().push(earlier);
        }
    }

    /// A file that cannot be read may override any value so far.
    fn skip(&mut self, module: &Module, file: String, why: &'static str) {
        self.set_elsewhere.extend(module.variables.keys().map(|name| (name.clone(), file.clone())));
        self.unread.push((file, why));
    }

    fn load(&mut self, loader: &Loader<'_>, module: &Module, file: String) -> Result<(), Remark> {
        match loader.files.read(&file, limits::FILE_BYTES) {
            Err(FileError::Stream) => {
                self.skip(module, file, "is a pipe, which only Terraform may read");
            }
            Ok(bytes) if bytes.starts_with(b"\0GITCRYPT") => {
                self.skip(module, file, "is encrypted with git-crypt");
            }
            Ok(bytes) if bytes.len() <= limits::FILE_BYTES => {
                let source = loader.decode(&file, Ok(bytes))?;
                let body = parse_body_file(&source, syntax::json::parse_variables)?.tree;
                body.attributes.into_iter().for_each(|attribute| self.give(attribute));
                self.loaded.push(file);
            }
            // The loader puts the refusal into words.
            _ => drop(loader.read(&file)?),
        }
        Ok(())
    }

    /// By the place of each variable's value, the values that it does not take: its default among them.
    pub fn overridden(&self, module: &Module) -> BTreeMap<Span, Vec<Arc<Attribute>>> {
        let mut overridden = BTreeMap::new();
        for (name, declaration) in &module.variables {
            let mut values: Vec<_> = declaration.body.attribute("default").into_iter().collect();
            values.extend(self.given.get(name));
            let Some(taken) = values.pop() else { continue };
            values.extend(self.unused.get(name).into_iter().flatten());
            if !values.is_empty() {
                overridden.insert(taken.value.span.clone(), values.into_iter().cloned().collect());
            }
        }
        overridden
    }
}

/// Folders that commonly hold one tfvars file for each environment are this far below a project.
const NEARBY_DEPTH: usize = 2;

pub fn is_variables_file(name: &str) -> bool {
    name.strip_suffix(".json").unwrap_or(name).ends_with(".tfvars")
}

pub fn collect(
    loader: &Loader<'_>,
    module: &Module,
    settings: &Settings,
) -> Result<RootValues, Remark> {
    let names = loader.file_names(&module.folder)?;
    let fixed = names
        .iter()
        .filter(|name| matches!(name.as_str(), "terraform.tfvars" | "terraform.tfvars.json"));
    let automatic = names
        .iter()
        .filter(|name| name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
    let files =
        fixed.chain(automatic).map(|name| VariableArgument::File(path::join(&module.folder, name)));
    let environment = settings.environment.iter().filter_map(|(name, value)| {
        Some(VariableArgument::Value {
            name: name.strip_prefix("TF_VAR_")?.to_owned(),
            value: value.clone(),
        })
    });

    let mut values = RootValues::default();
    for argument in environment.chain(files).chain(settings.variables.iter().cloned()) {
        match argument {
            VariableArgument::File(file) => values.load(loader, module, path::clean(&file))?,
            VariableArgument::Value { name, value } => {
                if let Some(attribute) = from_string(module, &name, &value)? {
                    values.give(attribute);
                }
            }
        }
    }

    // A user who names a file has chosen among them.
    let chose = settings.variables_are_final
        || settings.variables.iter().any(|argument| matches!(argument, VariableArgument::File(_)));
    let mut nearby = Vec::new();
    if !chose {
        find_variable_files(loader, &module.folder, NEARBY_DEPTH, &mut nearby);
    }
    for file in nearby {
        if values.loaded.contains(&file) || values.unread.iter().any(|(path, _)| *path == file) {
            continue;
        }
        let Ok(parsed) = loader.body(&file, syntax::json::parse_variables) else { continue };
        for attribute in parsed.tree.attributes {
            let name = attribute.name.clone();
            if module.variables.contains_key(&name) && !values.given.contains_key(&name) {
                values.set_elsewhere.entry(name.clone()).or_insert_with(|| file.clone());
            }
            values.unused.entry(name).or_default().push(attribute);
        }
    }
    Ok(values)
}

fn find_variable_files(loader: &Loader<'_>, folder: &str, depth: usize, found: &mut Vec<String>) {
    let mut entries = loader.files.list(folder).unwrap_or_default();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    // A folder with a configuration of its own keeps its tfvars for that.
    if depth < NEARBY_DEPTH && entries.iter().any(|entry| super::is_configuration_file(&entry.name))
    {
        return;
    }
    for entry in entries.iter().filter(|entry| !entry.name.starts_with('.')) {
        let path = path::join(folder, &entry.name);
        match entry.kind {
            EntryKind::Folder if depth > 0 => find_variable_files(loader, &path, depth - 1, found),
            EntryKind::File if is_variables_file(&entry.name) => found.push(path),
            _ => {}
        }
    }
}

/// A value from the command line or the environment: literal text unless the variable's type is complex.
fn from_string(module: &Module, name: &str, value: &str) -> Result<Option<Arc<Attribute>>, Remark> {
    let Some(declaration) = module.variables.get(name) else { return Ok(None) };
    let is_literal = declaration.body.attribute("type").is_none_or(|ty| match &ty.value.kind {
        ExprKind::Name(keyword) => keyword != "any",
        _ => ty.value.as_str() == Some("string"),
    });
    // No file holds the value, so findings about it point at the declaration.
    let span = declaration.header.clone();
    let text = Text::written(value, None);
    let value = if is_literal {
        Expr { kind: ExprKind::Literal(Value::from(text.or_origin(&span))), span: span.clone() }
    } else {
        let nowhere = Span::new(&SourceFile::new(format!("var.{name}"), "", true), 0..0);
        let parsed = syntax::parse_expression(Source { text: &text, fallback: &nowhere });
        let message = |error: syntax::SyntaxError| {
            format!("the value given for `var.{name}` cannot be parsed: {}", error.message)
        };
        Expr {
            span: span.clone(),
            ..parsed.map_err(|error| Remark::new(message(error), span.clone()))?.tree
        }
    };
    Ok(Some(Arc::new(Attribute { name: name.to_owned(), site: Site::new(span, &value), value })))
}
