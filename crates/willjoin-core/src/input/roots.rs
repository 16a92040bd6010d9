//! Which of the folders that a search finds are applied by themselves, and which only through others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_manifests::kustomize;
use willjoin_model::{Files, Remark, path};
use willjoin_terraform::terragrunt::{STACK_FILE, UNIT_FILE, Unit};
use willjoin_terraform::{Loader, Sources, is_configuration_file, is_variables_file};

use super::dependents::{Dependent, Dependents};
use super::recording::RecordingFiles;
use super::workspace::Workspace;
use super::{Input, parallel, settings};
use crate::config::Config;

type ConfigAt<'a> = &'a mut dyn FnMut(&str) -> Arc<Config>;

/// Each with the path that led to it.
#[derive(Default)]
pub struct Candidates {
    /// Folders of Terraform files.
    modules: BTreeMap<String, String>,
    /// The files that were found in those.
    module_files: Vec<String>,
    /// Folders with a terragrunt.hcl.
    units: BTreeMap<String, String>,
    stacks: BTreeMap<String, String>,
    kustomizations: BTreeMap<String, String>,
}

impl Candidates {
    /// Says whether the file is of a kind that belongs here.
    pub fn add(&mut self, file: &str, start: &str) -> bool {
        let (list, key) = match path::file_name(file) {
            UNIT_FILE => (&mut self.units, path::parent(file)),
            STACK_FILE => (&mut self.stacks, file.to_owned()),
            name if is_configuration_file(name) => {
                self.module_files.push(file.to_owned());
                (&mut self.modules, path::parent(file))
            }
            name if kustomize::FILE_NAMES.contains(&name) => {
                (&mut self.kustomizations, file.to_owned())
            }
            _ => return false,
        };
        list.insert(key, start.to_owned());
        true
    }

    pub fn count(&self) -> usize {
        self.modules.len() + self.units.len() + self.stacks.len() + self.kustomizations.len()
    }

    /// What cannot be read of a stack is noted in the workspace.
    pub fn roots(
        mut self,
        files: &dyn Files,
        workspace: &mut Workspace<'_>,
        config_at: ConfigAt<'_>,
    ) -> Vec<Input> {
        if workspace.options.ignores_environments {
            self =
                Self { modules: self.modules, module_files: self.module_files, ..Self::default() };
        }
        // Terraform itself knows nothing of a terragrunt.hcl beside its files.
        if workspace.options.is_one_project && !self.modules.is_empty() {
            self.units.clear();
        }
        let mut units = self.units_of_stacks(files, workspace, config_at);
        let own = self.units.iter().map(|(folder, start)| (Unit::at(folder), start.clone()));
        units.extend(own.map(|(unit, start)| Input::Unit { unit, start }));
        let (mut inputs, sources) = live_units(files, workspace, units, config_at);
        inputs.extend(self.root_modules(files, workspace, &sources, config_at));
        inputs.extend(self.overlays(files));
        inputs
    }

    fn units_of_stacks(
        &self,
        files: &dyn Files,
        workspace: &mut Workspace<'_>,
        config_at: ConfigAt<'_>,
    ) -> Vec<Input> {
        let stacks: Vec<_> = self
            .stacks
            .iter()
            .map(|(file, start)| (file, start, config_at(&path::parent(file))))
            .collect();
        let outlines = parallel::map(files, &stacks, |files, (file, start, config)| {
            let input =
                Input::Unit { unit: Unit::at(&path::parent(file)), start: (*start).clone() };
            let files = RecordingFiles::new(files, &workspace.commented);
            let context = settings::terragrunt(&files, workspace, &input, config);
            context.units_of(&mut Loader::new(&files, &workspace.cache), file)
        });
        let templates: BTreeSet<String> =
            outlines.iter().flat_map(|it| it.nested.clone()).collect();
        let mut inputs = Vec::new();
        for ((file, start, _), outline) in stacks.into_iter().zip(outlines) {
            workspace.errors.extend(outline.errors);
            if !templates.contains(file) {
                workspace.unchecked.extend(outline.unchecked);
                inputs.extend(
                    outline
                        .units
                        .into_iter()
                        .map(|unit| Input::Unit { unit, start: start.clone() }),
                );
            }
        }
        inputs
    }

    /// A folder that another calls as a module is checked through its callers, unless it has a backend or values of
    /// its own. `sources` are the real paths of the modules of Terragrunt's units.
    fn root_modules(
        &self,
        files: &dyn Files,
        workspace: &Workspace<'_>,
        sources: &BTreeSet<String>,
        config_at: ConfigAt<'_>,
    ) -> Vec<Input> {
        // Folder by folder, one thread would parse a large module while its callers' threads wait.
        parallel::map(files, &self.module_files, |files, file| {
            let files = RecordingFiles::new(files, &workspace.commented);
            _ = Loader::new(&files, &workspace.cache).shared_body(file);
        });
        let folders: Vec<_> =
            self.modules.keys().map(|folder| (folder, config_at(folder))).collect();
        let modules = parallel::map(files, &folders, |files, (folder, config)| {
            let files = RecordingFiles::new(files, &workspace.commented);
            Called::from(&mut Loader::new(&files, &workspace.cache), folder, config)
        });
        let positions: BTreeMap<&String, usize> =
            modules.iter().map(|it| &it.real).zip(0..).collect();
        let mut is_called = vec![false; modules.len()];
        for (position, caller) in modules.iter().enumerate() {
            for &called in caller.reached.iter().filter_map(|real| positions.get(real)) {
                // Of modules that call one another in a ring, the first is taken as the root.
                is_called[called] |=
                    position < called || !modules[called].reached.contains(&caller.real);
            }
        }
        let mut roots = Vec::new();
        for (((folder, start), module), is_called) in
            self.modules.iter().zip(&modules).zip(is_called)
        {
            // A unit's own files are laid over its module, and Terragrunt's modules have an empty backend.
            let is_of_unit = sources.contains(&module.real);
            if !is_of_unit && (!is_called || module.has_backend || has_values(files, folder)) {
                roots.push(Input::terraform(folder, start));
            }
        }
        roots
    }

    /// The kustomizations that no other builds on.
    fn overlays(&self, files: &dyn Files) -> Vec<Input> {
        let all: Vec<_> = self.kustomizations.iter().collect();
        let outlines =
            parallel::map(files, &all, |files, (file, _)| kustomize::outline(files, file));
        let bases: BTreeSet<&String> = outlines.iter().flat_map(|outline| &outline.bases).collect();
        let tops = all.into_iter().zip(&outlines).filter(|((file, _), _)| !bases.contains(file));
        let input = |((file, start), outline): ((&String, &String), &kustomize::Outline)| {
            let has_base = !outline.bases.is_empty();
            Input::Kustomization { file: file.clone(), start: start.clone(), has_base }
        };
        tops.map(input).collect()
    }
}

/// A folder of Terraform files, and the modules that it calls, directly or not. All are real paths.
struct Called {
    real: String,
    reached: BTreeSet<String>,
    has_backend: bool,
}

impl Called {
    fn from(loader: &mut Loader<'_>, folder: &str, config: &Config) -> Self {
        let files = loader.files;
        let sources = Sources { mapped: config.module_folders(), top: None };
        let mut reached = BTreeSet::new();
        let mut pending = vec![folder.to_owned()];
        while let Some(caller) = pending.pop() {
            let Ok(module) = loader.module(&caller) else { continue };
            pending.extend(
                module.local_calls(&sources).filter(|it| reached.insert(files.real_path(it))),
            );
        }
        let has_backend = loader.module(folder).is_ok_and(|module| module.has_backend);
        Self { real: files.real_path(folder), reached, has_backend }
    }
}

fn has_values(files: &dyn Files, folder: &str) -> bool {
    let entries = files.list(folder).unwrap_or_default();
    entries
        .iter()
        .any(|entry| is_variables_file(&entry.name) && !super::environments::is_sample(&entry.name))
}

/// The units that are neither a parent nor a template, and the real paths of their modules and own files.
fn live_units(
    files: &dyn Files,
    workspace: &mut Workspace<'_>,
    inputs: Vec<Input>,
    config_at: ConfigAt<'_>,
) -> (Vec<Input>, BTreeSet<String>) {
    let units: Vec<(&Input, &Unit, Arc<Config>)> = inputs
        .iter()
        .filter_map(|input| match input {
            Input::Unit { unit, .. } => Some((input, unit, config_at(&unit.folder))),
            _ => None,
        })
        .collect();
    let outlines = parallel::map(files, &units, |files, (input, unit, config)| {
        let files = RecordingFiles::new(files, &workspace.commented);
        let context = settings::terragrunt(&files, workspace, input, config);
        context.outline(&mut Loader::new(&files, &workspace.cache), unit)
    });
    let mut shared = BTreeSet::new();
    for ((_, unit, _), outline) in units.iter().zip(&outlines) {
        shared.extend(outline.includes.iter().cloned());
        shared.extend(unit.stack.as_ref().map(|_| path::join(&outline.origin, UNIT_FILE)));
    }
    let mut live = Vec::new();
    let mut dependents = Dependents::default();
    let mut sources = BTreeSet::new();
    for ((input, unit, _), outline) in units.into_iter().zip(outlines) {
        let file = path::join(&unit.folder, UNIT_FILE);
        if unit.stack.is_none() && shared.contains(&file) {
            continue;
        }
        if outline.is_template {
            let remark =
                Remark::about_file(&file, "takes `values`, and no stack here gives it any");
            workspace.unchecked.push(remark.hiding_groups_if(outline.may_make_nodes));
            continue;
        }
        let folders: Vec<String> = outline.module.into_iter().chain([outline.origin]).collect();
        sources.extend(folders.iter().map(|folder| files.real_path(folder)));
        for dependency in outline.dependencies {
            let dependent = Dependent { name: unit.name(), folders: folders.clone() };
            dependents.0.entry(dependency).or_default().push(dependent);
        }
        live.push(input.clone());
    }
    workspace.dependents = Arc::new(dependents);
    (live, sources)
}
