//! Loads the project's files, and binds what they import.

use std::sync::Arc;

use ruff_python_ast::{Alias, ModModule, StmtImportFrom};
use willjoin_model::{Hole, SourceFile, Span, limits, path};

use super::names::STAR;
use super::{Code, Machine, syntax};
use crate::machine::{Datum, Is, Scope, ScopeId};
use crate::program::PythonModule;

impl<'a> Machine<'a> {
    pub(super) fn run(&mut self, main: &str) {
        let folder = self.around.working_directory();
        self.language.search_path = self.array(vec![folder.as_str().into()], None);
        self.load(&PythonModule::File(main.to_owned()));
    }

    fn load(&mut self, found: &PythonModule) -> Datum {
        if let Some(module) = self.language.modules.get(found.path()) {
            return module.clone();
        }
        let folder = found.folder().map(Into::into);
        let (scope, tree) = match found {
            PythonModule::File(path) => {
                let Some((file, tree)) = self.parse(path) else {
                    return Datum::unfollowed("a file");
                };
                // Only the last part of a module's name is kept. What matters is that it is not `__main__`.
                let stem = path::file_name(path).trim_end_matches(".py");
                let name = if self.files.is_empty() { "__main__" } else { stem }.into();
                let own_path = self.around.files.real_path(path).as_str().into();
                (
                    self.file_scope(file, vec![("__name__", name), ("__file__", own_path)]),
                    Some(tree),
                )
            }
            PythonModule::Folder(_) => {
                self.scopes.push(Scope {
                    variables: Vec::new(),
                    parent: None,
                    file: 0,
                    is_function: true,
                });
                (ScopeId(self.scopes.len() - 1), None)
            }
        };
        let module = self.allocate_code(Code::Module { scope, folder });
        self.language.modules.insert(found.path().to_owned(), module.clone());
        tree.into_iter().for_each(|tree| drop(self.block(&tree.body, scope)));
        module
    }

    fn parse(&mut self, path: &str) -> Option<(Arc<SourceFile>, &'a ModModule)> {
        let file = self.around.module(path).map_err(|error| self.halt(error)).ok()?;
        let Some(place) = self.language.trees.get(self.files.len()) else {
            self.refuse(&format!("is past the limit of {} files", limits::INSTANCES));
            return None;
        };
        self.affords(file.text.len() / 16).then_some(())?;
        let tree = syntax::parse(&file).map_err(|error| self.halt(error)).ok()?;
        Some((file, place.get_or_init(|| Box::new(tree))))
    }

    /// A module that is not the project's own stands for a package.
    fn top_module(&mut self, name: &str) -> Datum {
        let (entries, _) = self.items_of(&self.language.search_path.clone());
        let search_path: Vec<&str> = entries.iter().filter_map(Datum::as_str).collect();
        self.spend(64 * search_path.len());
        match self.around.python_module(name, &search_path) {
            Some(found) => self.load(&found),
            None => {
                self.language.risks += 1;
                Datum::external(super::sdk::package_path(name))
            }
        }
    }

    fn submodule(&mut self, package: &Datum, name: &str) -> Option<Datum> {
        let Code::Module { folder: Some(folder), .. } = self.code(package)? else { return None };
        let found = self.around.python_module_in(folder, name)?;
        self.spend(64);
        Some(self.load(&found))
    }

    /// Goes down from a package by the names of a dotted path.
    fn module_below<'n>(
        &mut self,
        mut module: Datum,
        names: impl Iterator<Item = &'n str>,
        site: &Span,
    ) -> Datum {
        for name in names {
            module = match self.submodule(&module, name) {
                Some(inner) => inner,
                None if module.as_object().is_none() => self.attribute_of(&module, name),
                None => self.missing_module(&module, name, site),
            };
        }
        module
    }

    fn missing_module(&mut self, package: &Datum, name: &str, site: &Span) -> Datum {
        self.language.risks += 1;
        let folder = match self.code(package) {
            Some(Code::Module { folder: Some(folder), .. }) => folder.to_string(),
            _ => self.around.folder.clone(),
        };
        let clause = self.around.why_missing(&path::join(&folder, &format!("{name}.py")));
        if self.is_uncaught() {
            self.note_unchecked(
                format!("`{name}` {clause}, so what it makes was not checked"),
                site,
            );
        }
        Hole::derived(name, format!("`{name}` {clause}")).into()
    }

    /// `importlib.import_module`, and the loading that an `import` statement does.
    pub(super) fn import_module(&mut self, dotted: &str, site: &Span) -> Datum {
        let mut names = dotted.split('.');
        let top = self.top_module(names.next().unwrap_or_default());
        self.module_below(top, names, site)
    }

    pub(super) fn import(&mut self, alias: &'a Alias, scope: ScopeId) {
        let module = self.import_module(&alias.name, &self.span(scope, alias));
        if let Some(name) = &alias.asname {
            return self.assign_name(scope, name, module);
        }
        let first = alias.name.split('.').next().unwrap_or_default();
        let top = if first == alias.name.as_str() { module } else { self.top_module(first) };
        self.assign_name(scope, first, top);
    }

    pub(super) fn import_from(&mut self, import: &'a StmtImportFrom, scope: ScopeId) {
        let site = self.span(scope, import).first_line();
        let dotted = import.module.as_ref().map_or("", |name| name.as_str());
        let module = if import.level == 0 {
            self.import_module(dotted, &site)
        } else {
            let up = "../".repeat(import.level as usize - 1);
            let package =
                self.around.python_package(&path::join(&path::parent(&site.file().path), &up));
            let package = self.load(&package);
            self.module_below(package, dotted.split_terminator('.'), &site)
        };
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                self.import_all(&module, scope);
                continue;
            }
            let mut value = self.attribute_of(&module, &alias.name);
            if value.is_undefined() {
                value = self.missing_module(&module, &alias.name, &site);
            }
            self.assign_name(scope, alias.asname.as_ref().unwrap_or(&alias.name), value);
        }
    }

    fn import_all(&mut self, module: &Datum, into: ScopeId) {
        let Some(Code::Module { scope, .. }) = self.code(module).cloned() else {
            let earlier = self.own_variable(into, STAR);
            let package = if earlier.is_undefined() {
                module.clone()
            } else {
                Datum::unfollowed("a second `import *`")
            };
            return self.assign_name(into, STAR, package);
        };
        let listed = self.own_variable(scope, "__all__");
        for (name, value) in self.scopes[scope.0].variables.clone() {
            let is_public = match listed.is {
                Is::Undefined => !name.starts_with('_'),
                _ => self.contains(&listed, &name.into()) != Some(false),
            };
            if is_public {
                self.assign_name(into, name, value);
            }
        }
    }

    /// A variable of a module, or a module of a package.
    pub(super) fn module_member(&mut self, module: &Datum, name: &str) -> Datum {
        let Some(Code::Module { scope, .. }) = self.code(module).cloned() else {
            return Datum::default();
        };
        let own = self.own_variable(scope, name);
        if !own.is_undefined() {
            return own;
        }
        self.submodule(module, name).unwrap_or_else(|| {
            let package = self.own_variable(scope, STAR);
            self.attribute_of(&package, name)
        })
    }
}
