//! Finds the projects under the paths that the user names, and has a front end read each.

use std::collections::{BTreeMap, BTreeSet};

use willjoin_model::{EntryKind, Files, Project, Remark, path};
use willjoin_terraform::{Loader, RootModule, is_configuration_file};

use crate::Options;

pub struct Workspace<'a> {
    files: &'a dyn Files,
    options: &'a Options,
    loader: Loader<'a>,
    /// The folders of root modules, in order, each with the path that led to it.
    pub roots: Vec<(String, String)>,
    pub errors: Vec<Remark>,
    pub unchecked: Vec<Remark>,
}

/// A project, and the means to read it again with less assumed.
pub struct Reading {
    pub project: Project,
    root: Option<RootModule>,
}

impl<'a> Workspace<'a> {
    pub fn discover(files: &'a dyn Files, paths: &[impl AsRef<str>], options: &'a Options) -> Self {
        let loader = Loader::new(files, !options.ignore_tofu_files);
        let mut workspace = Self {
            files,
            options,
            loader,
            roots: Vec::new(),
            errors: Vec::new(),
            unchecked: Vec::new(),
        };
        let (mut folders, mut seen) = (BTreeMap::new(), BTreeSet::new());
        for given in paths {
            let mut start = path::clean(given.as_ref());
            if path::is_absolute(&start) {
                start = path::relative(&files.real_path(&start), &files.real_path("."));
            }
            let refusal = match files.kind(&start) {
                Some(EntryKind::Folder) => {
                    workspace.walk(&start, &mut seen, &mut folders);
                    continue;
                }
                Some(_) if is_configuration_file(path::file_name(&start)) => {
                    folders.insert(path::parent(&start), path::parent(&start));
                    continue;
                }
                Some(_) => "is neither a folder nor a Terraform file",
                None => "does not exist",
            };
            workspace.errors.push(Remark::new(format!("{} {refusal}", given.as_ref()), None));
        }
        workspace.roots = workspace.without_called_modules(folders);
        workspace
    }

    fn walk(
        &mut self,
        start: &str,
        seen: &mut BTreeSet<String>,
        found: &mut BTreeMap<String, String>,
    ) {
        let top = self.files.real_path(start);
        let mut pending = vec![start.to_owned()];
        while let Some(folder) = pending.pop() {
            // A link is followed only if it stays below the start, and no folder is entered twice.
            let real = self.files.real_path(&folder);
            if !path::is_within(&real, &top) || !seen.insert(real.clone()) {
                continue;
            }
            let folder = path::join(start, &path::relative(&real, &top));
            let entries = self.files.list(&folder).unwrap_or_else(|error| {
                self.errors.push(Remark::new(format!("{folder} cannot be read: {error}"), None));
                Vec::new()
            });
            for entry in entries {
                let path = path::join(&folder, &entry.name);
                match entry.kind {
                    EntryKind::Folder
                        if entry.name.starts_with('.') || entry.name == "node_modules" => {}
                    EntryKind::Folder => {
                        pending.extend(Some(path).filter(|path| !self.files.is_ignored(path)))
                    }
                    _ if is_configuration_file(&entry.name) => {
                        drop(found.insert(folder.clone(), start.to_owned()))
                    }
                    _ if entry.name == "terragrunt.hcl" => {
                        let reason = format!(
                            "{path} is not read; run willjoin from a Terragrunt hook, which passes the inputs as TF_VAR_*"
                        );
                        self.unchecked.push(Remark::new(reason, None));
                    }
                    _ => {}
                }
            }
        }
    }

    /// A folder that another calls as a module is checked through its callers.
    fn without_called_modules(
        &mut self,
        folders: BTreeMap<String, String>,
    ) -> Vec<(String, String)> {
        let mut reached_from: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for folder in folders.keys() {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![folder.clone()]);
            while let Some(caller) = pending.pop() {
                let calls = self
                    .loader
                    .module(&caller)
                    .map(|module| module.local_calls().collect::<Vec<_>>());
                pending.extend(
                    calls
                        .into_iter()
                        .flatten()
                        .filter(|called| reached.insert(self.files.real_path(called))),
                );
            }
            reached_from.insert(folder, reached);
        }
        let real: BTreeMap<&str, String> =
            folders.keys().map(|folder| (folder.as_str(), self.files.real_path(folder))).collect();
        let calls = |caller: &str, called: &str| reached_from[caller].contains(&real[called]);
        // Of modules that call one another in a ring, the first is taken as the root.
        let is_root = |folder: &str| {
            !real.keys().any(|other| {
                *other != folder
                    && calls(other, folder)
                    && (!calls(folder, other) || *other < folder)
            })
        };
        folders
            .iter()
            .filter(|(folder, _)| is_root(folder))
            .map(|(folder, start)| (folder.clone(), start.clone()))
            .collect()
    }

    /// The repository that holds the folder, or else the working directory and the path that the user named.
    fn readable_from(&self, folder: &str, start: &str) -> Vec<String> {
        let real = self.files.real_path(folder);
        let mut ancestors = std::iter::successors(Some(real), |folder| {
            Some(path::parent(folder)).filter(|parent| parent != folder)
        });
        let repository =
            || ancestors.find(|folder| self.files.kind(&path::join(folder, ".git")).is_some());
        self.options
            .root
            .clone()
            .or_else(repository)
            .map_or_else(|| vec![".".to_owned(), start.to_owned()], |root| vec![root])
    }

    pub fn read(&mut self, folder: &str, start: &str) -> Reading {
        let mut settings = self.options.terraform.clone();
        settings.readable = self.readable_from(folder, start);
        match RootModule::load(&mut self.loader, folder, &settings) {
            Ok(root) => {
                Reading { project: root.survey(&mut self.loader, Vec::new()), root: Some(root) }
            }
            Err(errors) => Reading {
                project: Project { path: folder.to_owned(), errors, ..Project::default() },
                root: None,
            },
        }
    }

    /// The project with the variables unknown that a nearby tfvars file would set, and what that assumes away.
    pub fn read_without_defaults(&mut self, reading: &Reading) -> Option<(Project, String)> {
        let root = reading.root.as_ref()?;
        let file = root.set_elsewhere().values().next()?;
        let assumption = format!(
            "variables keep their defaults, although {file} may set them; load it with --var-file"
        );
        Some((
            root.survey(&mut self.loader, root.set_elsewhere().keys().cloned().collect()),
            assumption,
        ))
    }
}
