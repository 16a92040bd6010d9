//! Finds the projects under the paths that the user names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_model::{EntryKind, Files, Remark, path, unreadable};
use willjoin_pulumi::PROJECT_FILES;
use willjoin_terraform::{Cache, Loader, is_configuration_file};

use crate::Options;
use crate::config::{Config, Configs};
use crate::input::content;
use crate::input::parallel;
use crate::input::recording::{Commented, RecordingFiles};
use crate::input::workspace::Workspace;

/// The path under which a host offers standard input.
const STANDARD_INPUT: &str = "-";

struct Search<'a> {
    files: &'a dyn Files,
    options: &'a Options,
    configs: Configs,
    /// Each folder of Terraform files, and the path that led to it.
    folders: BTreeMap<String, String>,
    /// The real paths of the folders that were entered.
    seen: BTreeSet<String>,
    inputs: Vec<Input>,
    errors: Vec<Remark>,
    unchecked: Vec<Remark>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// A root module, and the path that led to it.
    Terraform { folder: String, start: String },
    /// The path of a Pulumi.yaml, and the path that led to it.
    Pulumi { file: String, start: String },
    /// A file that a walk came across. It counts only if it is a manifest, a plan or Pulumi's resource data.
    Found(String),
    /// A file that the user named.
    Named(String),
}

impl Input {
    pub fn folder(&self) -> String {
        match self {
            Self::Terraform { folder, .. } => folder.clone(),
            Self::Pulumi { file, .. } | Self::Found(file) | Self::Named(file) => path::parent(file),
        }
    }

    /// The folder that the user named, or else the input's own.
    pub fn start(&self) -> String {
        match self {
            Self::Terraform { start, .. } | Self::Pulumi { start, .. } => start.clone(),
            Self::Found(_) | Self::Named(_) => self.folder(),
        }
    }

    pub fn is_program(&self) -> bool {
        matches!(self, Self::Terraform { .. } | Self::Pulumi { .. })
    }
}

pub fn discover<'a>(files: &dyn Files, paths: &[&str], options: &'a Options) -> Workspace<'a> {
    let mut search = Search {
        files,
        options,
        configs: Configs::default(),
        folders: BTreeMap::new(),
        seen: BTreeSet::new(),
        inputs: Vec::new(),
        errors: Vec::new(),
        unchecked: Vec::new(),
    };
    paths.iter().for_each(|given| search.add(given));
    let workspace = Workspace::new(options);
    let roots = root_modules(files, &search.folders, &workspace.cache, &workspace.commented);
    let plan = options.plan.as_ref().and_then(|path| {
        let plan = content::plan_for(files, &path::clean(path), roots.len(), options.interface);
        plan.map_err(|error| search.errors.push(error)).ok()
    });
    search.errors.extend(plan.as_ref().and_then(|plan| plan.failure()));
    let mut inputs = std::mem::take(&mut search.inputs);
    inputs.extend(roots);
    inputs.sort();
    inputs.dedup_by(|later, earlier| match (&*later, &*earlier) {
        (Input::Pulumi { file, .. }, Input::Pulumi { file: other, .. }) => file == other,
        _ => later == earlier,
    });
    let with_config = |input: Input| {
        let config = search.config_at(&input.folder());
        (input, config)
    };
    let inputs = inputs.into_iter().map(with_config).collect();
    let Search { errors, unchecked, .. } = search;
    Workspace { inputs, plan, errors, unchecked, ..workspace }
}

/// The Pulumi.yaml in the file's folder, or in the nearest one above.
pub fn pulumi_project_of(files: &dyn Files, file: &str) -> Option<String> {
    let above = |folder: &String| {
        Some(path::join(folder, ".."))
            .filter(|next| files.real_path(next) != files.real_path(folder))
    };
    let folders = std::iter::successors(Some(path::parent(file)), above);
    let mut candidates =
        folders.flat_map(|folder| PROJECT_FILES.map(|name| path::join(&folder, name)));
    candidates.find(|candidate| files.kind(candidate) == Some(EntryKind::File))
}

impl Search<'_> {
    fn add(&mut self, given: &str) {
        let (files, mut start) = (self.files, path::clean(given));
        if path::is_absolute(&start) {
            start = path::relative(&files.real_path(&start), &files.real_path("."));
        }
        match files.kind(&start) {
            Some(EntryKind::Folder) => {
                let found_before = self.folders.len() + self.inputs.len();
                self.walk(&start);
                if self.options.is_one_project
                    && self.folders.len() + self.inputs.len() == found_before
                {
                    let message = format!("{start} holds no Terraform files and no Pulumi.yaml");
                    self.errors.push(Remark::new(message, None));
                }
            }
            Some(_) if is_configuration_file(path::file_name(&start)) => {
                self.folders.insert(path::parent(&start), path::parent(&start));
            }
            None if start != STANDARD_INPUT => {
                // What a shell gives for `<(command)`.
                let is_pipe = given.starts_with("/dev/") || given.starts_with("/proc/self/fd/");
                let clause = if is_pipe { "is no file; pipe it to `-`" } else { "does not exist" };
                self.errors.push(Remark::new(format!("{given} {clause}"), None))
            }
            _ => {
                let project = is_program_file(path::file_name(&start))
                    .then(|| pulumi_project_of(files, &start))
                    .flatten();
                let program =
                    project.map(|file| Input::Pulumi { start: path::parent(&file), file });
                self.inputs.push(program.unwrap_or(Input::Named(start)));
            }
        }
    }

    fn config_at(&mut self, folder: &str) -> Result<Arc<Config>, Remark> {
        if self.options.ignore_config {
            Ok(Arc::default())
        } else {
            self.configs.find(self.files, folder, self.options.config.as_deref())
        }
    }

    fn walk(&mut self, start: &str) {
        let top = self.files.real_path(start);
        let mut pending = vec![start.to_owned()];
        while let Some(folder) = pending.pop() {
            // A link is followed only if it stays below the start, and no folder is entered twice.
            let real = self.files.real_path(&folder);
            if !path::is_within(&real, &top) || !self.seen.insert(real.clone()) {
                continue;
            }
            let folder = path::join(start, &path::relative(&real, &top));
            let entries = self.files.list(&folder).unwrap_or_else(|error| {
                self.errors
                    .push(Remark::new(format!("{folder} {}", unreadable(&folder, &error)), None));
                Vec::new()
            });
            let has_source = entries.iter().any(|entry| {
                is_configuration_file(&entry.name) || PROJECT_FILES.contains(&&*entry.name)
            });
            // A config that cannot be read is reported even where it has no project.
            let config = self
                .config_at(&folder)
                .map_err(|error| self.errors.push(error))
                .unwrap_or_default();
            for entry in entries {
                let path = path::join(&folder, &entry.name);
                let is_project_file =
                    is_configuration_file(&entry.name) || PROJECT_FILES.contains(&&*entry.name);
                match entry.kind {
                    _ if self.options.is_one_project && !is_project_file => {}
                    // A project that the user names is checked, whatever the config says of searches.
                    _ if (folder != start || !is_project_file)
                        && config.excludes(self.files, &path) => {}
                    EntryKind::Folder
                        if entry.name.starts_with('.') || entry.name == "node_modules" => {}
                    EntryKind::Folder => {
                        pending.extend(Some(path).filter(|path| !self.files.is_ignored(path)))
                    }
                    _ if is_configuration_file(&entry.name) => {
                        drop(self.folders.insert(folder.clone(), start.to_owned()))
                    }
                    _ if PROJECT_FILES.contains(&&*entry.name) => {
                        self.inputs.push(Input::Pulumi { file: path, start: start.to_owned() })
                    }
                    _ if is_candidate(&entry.name, has_source)
                        && self
                            .options
                            .plan
                            .as_ref()
                            .is_none_or(|plan| path::clean(plan) != path) =>
                    {
                        self.inputs.push(Input::Found(path))
                    }
                    _ if entry.name == "terragrunt.hcl" => {
                        let reason = format!(
                            "{path} is not read; run willjoin from a Terragrunt hook, which \
                             passes the inputs as TF_VAR_*"
                        );
                        self.unchecked.push(Remark::new(reason, None));
                    }
                    _ => {}
                }
            }
        }
    }
}

/// A folder that another calls as a module is checked through its callers.
fn root_modules(
    files: &dyn Files,
    folders: &BTreeMap<String, String>,
    cache: &Cache,
    commented: &Commented,
) -> Vec<Input> {
    let folders: Vec<(&String, &String)> = folders.iter().collect();
    let reach = parallel::map(files, &folders, |files, (folder, _)| {
        let files = RecordingFiles::new(files, commented);
        let mut loader = Loader::new(&files, cache);
        let (mut reached, mut pending) = (BTreeSet::new(), vec![(*folder).clone()]);
        while let Some(caller) = pending.pop() {
            let Ok(module) = loader.module(&caller) else { continue };
            pending.extend(
                module.local_calls().filter(|called| reached.insert(files.real_path(called))),
            );
        }
        (files.real_path(folder), reached)
    });
    let positions: BTreeMap<&String, usize> = reach.iter().map(|(real, _)| real).zip(0..).collect();
    let mut is_called = vec![false; folders.len()];
    for (caller, (real, reached)) in reach.iter().enumerate() {
        for &called in reached.iter().filter_map(|real| positions.get(real)) {
            // Of modules that call one another in a ring, the first is taken as the root.
            is_called[called] |= caller < called || !reach[called].1.contains(real);
        }
    }
    let roots = folders.into_iter().zip(is_called).filter(|(_, is_called)| !is_called);
    roots
        .map(|((folder, start), _)| Input::Terraform {
            folder: folder.clone(),
            start: start.clone(),
        })
        .collect()
}

fn is_program_file(name: &str) -> bool {
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    (name.starts_with("Pulumi.") && ["yaml", "yml"].contains(&ending))
        || ["ts", "mts", "cts", "js", "mjs", "cjs", "py", "go", "cs"].contains(&ending)
}

/// A plan or a preview beside its source may be stale, and says nothing that the source does not.
fn is_candidate(name: &str, has_source: bool) -> bool {
    name.ends_with(".yaml")
        || name.ends_with(".yml")
        || (!has_source
            && name.ends_with(".json")
            && ["plan", "preview"].iter().any(|word| name.contains(word)))
}
