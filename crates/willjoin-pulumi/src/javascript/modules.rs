//! Loads the project's files, and links their imports and exports.

use oxc_ast::ast::{
    Declaration, ExportDefaultDeclarationKind, ExportSpecifier, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, ModuleDeclaration, Program, Statement, TSImportEqualsDeclaration,
    TSModuleReference, TSNamespaceDeclaration, TSNamespaceDeclarationBody,
};
use std::sync::Arc;
use willjoin_model::{Hole, Remark, SourceFile, Span, Text, path};

use super::{Machine, syntax};
use crate::machine::{Datum, ScopeId};
use crate::program::Import;

impl<'a> Machine<'a> {
    pub(super) fn run(&mut self, main: &str) {
        let exports = self.load(main);
        // Pulumi calls a program that exports a function.
        let default = self.get(&exports, &"default".into());
        let entry = [exports, default].into_iter().find(|value| self.is_function(value));
        if let Some((entry, file)) = entry.zip(self.files.first().cloned()) {
            self.call(&entry, Datum::default(), Vec::new(), &Span::new(&file, 0..0));
        }
    }

    fn parse(&self, file: &Arc<SourceFile>) -> Result<&'a Program<'a>, Remark> {
        Ok(self.language.allocator.alloc(syntax::parse(self.language.allocator, file)?))
    }

    /// What a file exports.
    fn load(&mut self, path: &str) -> Datum {
        if let Some(module) = self.language.modules.get(path).cloned() {
            return self.get(&module, &"exports".into());
        }
        let file = self.around.module(path).map_err(|error| self.halt(error));
        let Some(file) = file.ok().filter(|file| self.affords(file.text.len() / 16)) else {
            return Datum::unfollowed("a file");
        };
        let is_json = path.ends_with(".json");
        // Until the file has ended, an import that leads back to it may miss anything.
        let exports = match is_json {
            true => self.thaw(&crate::parse::parse(&Text::of_file(&file))),
            false => self.plain(Vec::new(), Datum::unfollowed("an import cycle").hole()),
        };
        let module = self.plain(vec![(Text::new("exports"), exports.clone())], None);
        self.language.modules.insert(path.to_owned(), module.clone());
        if let Some(program) =
            (!is_json).then(|| self.parse(&file).map_err(|error| self.halt(error)).ok()).flatten()
        {
            let scope = self.module_scope(file, &module, &exports);

            self.block(&program.body, scope);
            program.body.iter().for_each(|statement| self.export_names(statement, scope));

            // An `export *` of a package is not followed.
            let may_export_more =
                |it: &Statement<'_>| matches!(it, Statement::ExportAllDeclaration(_));
            exports.as_object().into_iter().for_each(|id| {
                self.objects[id.0].gap = Datum::unfollowed("an export")
                    .hole()
                    .filter(|_| program.body.iter().any(may_export_more))
            });
        }
        self.get(&module, &"exports".into())
    }

    fn module_scope(&mut self, file: Arc<SourceFile>, module: &Datum, exports: &Datum) -> ScopeId {
        let own = self.around.files.real_path(&file.path);
        let (folder, url) =
            (Datum::from(&*path::parent(&own)), Datum::from(&*format!("file://{own}")));
        let meta = self.plain(
            vec![(Text::new("dirname"), folder.clone()), (Text::new("url"), url)],
            Datum::unfollowed("import.meta").hole(),
        );
        let variables = vec![
            ("module", module.clone()),
            ("exports", exports.clone()),
            ("%exports", exports.clone()),
            ("%meta", meta),
            ("__dirname", folder),
            ("__filename", Datum::from(&*own)),
        ];
        self.file_scope(file, variables)
    }

    fn import(&mut self, specifier: &str, site: &Span) -> Datum {
        match self.around.resolve(specifier, &site.file().path) {
            Import::File(path) => self.load(&path),
            Import::Package(name) => Datum::external(name),
            Import::Missing(clause) => {
                let shown = Text::new(specifier).quote();
                self.note_unchecked(
                    format!("`{shown}` {clause}, so what it makes was not checked"),
                    site,
                );
                Hole::derived(&shown, format!("`{shown}` {clause}")).into()
            }
        }
    }

    pub(super) fn require(&mut self, specifier: Option<&Datum>, site: &Span) -> Datum {
        match specifier.and_then(Datum::as_str) {
            Some(specifier) => self.import(specifier, site),
            None => self.unknown_module(&specifier.cloned().unwrap_or_default(), site),
        }
    }

    pub(super) fn dynamic_import(&mut self, source: &'a Expression<'a>, scope: ScopeId) -> Datum {
        let specifier = self.eval(source, scope);
        let site = self.span(scope, oxc_span::GetSpan::span(source));
        Datum::promise(self.require(Some(&specifier), &site))
    }

    pub(super) fn import_equals(
        &mut self,
        import: &'a TSImportEqualsDeclaration<'a>,
        scope: ScopeId,
    ) -> Datum {
        match &import.module_reference {
            TSModuleReference::ExternalModuleReference(it) => {
                self.import(it.expression.value.as_str(), &self.span(scope, it.span))
            }
            _ => Datum::unfollowed("an alias"),
        }
    }

    fn import_names(&mut self, import: &'a ImportDeclaration<'a>, scope: ScopeId) {
        let module =
            self.import(import.source.value.as_str(), &self.span(scope, import.source.span));
        for specifier in import.specifiers.iter().flatten() {
            let value = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    self.get(&module, &it.imported.name().as_str().into())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => module
                    .as_object()
                    .and_then(|id| self.own_entry(id, &Text::new("default")))
                    .unwrap_or_else(|| module.clone()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module.clone(),
            };
            self.declare(scope, specifier.local().name.as_str(), value);
        }
    }

    /// What a namespace exports. A second one of the same name adds to the first.
    pub(super) fn namespace(
        &mut self,
        it: &'a TSNamespaceDeclaration<'a>,
        scope: ScopeId,
    ) -> Datum {
        let mut own = self.scopes[scope.0].variables.iter();
        let earlier =
            own.rfind(|(name, _)| *name == it.id.name.as_str()).map(|(_, value)| value.clone());
        let exports = earlier.unwrap_or_else(|| self.plain(Vec::new(), None));
        let inner = self.scope_in(scope, true);
        self.declare(inner, "%exports", exports.clone());
        match &it.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                self.block(&block.body, inner);
                block.body.iter().for_each(|statement| self.export_names(statement, inner));
            }
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(nested) => {
                let site = self.span(scope, nested.span);
                let value = self.descend(&site, |this| this.namespace(nested, inner));
                self.export(nested.id.name.as_str(), value.unwrap_or_default(), inner);
            }
        }
        exports
    }

    fn export(&mut self, name: &str, value: Datum, scope: ScopeId) {
        let exports = self.variable(scope, "%exports");
        self.set(&exports, &name.into(), value);
    }

    /// Once the file has ended, so that each name has its last value.
    fn export_names(&mut self, statement: &'a Statement<'a>, scope: ScopeId) {
        let same =
            |id: &'a oxc_ast::ast::BindingIdentifier<'a>| (id.name.as_str(), id.name.as_str());
        let renamed =
            |it: &'a ExportSpecifier<'a>| (it.local.name().as_str(), it.exported.name().as_str());
        let names: Vec<(&str, &str)> = match statement {
            Statement::ExportNamedDeclaration(it) => it.specifiers.iter().map(renamed).collect(),
            Statement::ExportDeclaration(it) => match &it.declaration {
                Declaration::VariableDeclaration(it) => it
                    .declarations
                    .iter()
                    .flat_map(|it| it.id.get_binding_identifiers())
                    .map(same)
                    .collect(),
                Declaration::TSNamespaceDeclaration(it) => vec![same(&it.id)],
                other => other.id().into_iter().map(same).collect(),
            },
            _ => return,
        };
        for (local, exported) in names {
            let value = self.variable(scope, local);
            self.export(exported, value, scope);
        }
    }

    pub(super) fn import_or_export(
        &mut self,
        declaration: &'a ModuleDeclaration<'a>,
        scope: ScopeId,
    ) {
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) if it.import_kind.is_value() => {
                self.import_names(it, scope)
            }
            ModuleDeclaration::ExportDeclaration(it) => self.declaration(&it.declaration, scope),
            ModuleDeclaration::ExportFromDeclaration(it) if it.export_kind.is_value() => {
                let module =
                    self.import(it.source.value.as_str(), &self.span(scope, it.source.span));
                for specifier in &it.specifiers {
                    let value = self.get(&module, &specifier.local.name().as_str().into());
                    self.export(specifier.exported.name().as_str(), value, scope);
                }
            }
            ModuleDeclaration::ExportAllDeclaration(it) if it.export_kind.is_value() => {
                let module =
                    self.import(it.source.value.as_str(), &self.span(scope, it.source.span));
                let entries = match &it.exported {
                    Some(name) => vec![(Text::new(name.name().as_str()), module)],
                    None => self
                        .object(&module)
                        .map(|object| object.entries.clone())
                        .unwrap_or_default(),
                };
                entries
                    .into_iter()
                    .for_each(|(name, value)| self.export(name.shape(), value, scope));
            }
            ModuleDeclaration::ExportDefaultDeclaration(it) => {
                let (value, id) = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                        (self.function(function, scope, None), &function.id)
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                        (self.class(class, scope), &class.id)
                    }
                    other => (
                        other
                            .as_expression()
                            .map(|value| self.eval(value, scope))
                            .unwrap_or_default(),
                        &None,
                    ),
                };
                id.iter().for_each(|id| self.declare(scope, id.name.as_str(), value.clone()));
                self.export("default", value, scope);
            }
            ModuleDeclaration::TSExportAssignment(it) => {
                let (module, value) =
                    (self.variable(scope, "module"), self.eval(&it.expression, scope));
                self.set(&module, &"exports".into(), value);
            }
            _ => {}
        }
    }
}
