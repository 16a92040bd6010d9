//! Finds the projects under the paths that the user names.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use willjoin_model::{EntryKind, Files, Remark, path};
use willjoin_pulumi::PROJECT_FILES;
use willjoin_terraform::{Loader, Plan, is_configuration_file};

use crate::Options;
use crate::config::{Config, Configs};

/// The path under which a host offers standard input.
const STANDARD_INPUT: &str = "-";

pub struct Workspace<'a> {
    pub files: &'a dyn Files,
    pub options: &'a Options,
    pub loader: Loader<'a>,
    pub inputs: Vec<Input>,
    configs: Configs,
    pub plan: Option<Arc<Plan>>,
    /// Manifests that a Terraform project has read, and so has filled in better than they stand.
    pub applied: BTreeSet<String>,
    pub errors: Vec<Remark>,
    pub unchecked: Vec<Remark>,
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
}

impl<'a> Workspace<'a> {
    pub fn discover(files: &'a dyn Files, paths: &[impl AsRef<str>], options: &'a Options) -> Self {
        let loader = Loader::new(files, !options.ignore_tofu_files);
        let mut workspace = Self {
            files,
            options,
            loader,
            inputs: Vec::new(),
            configs: Configs::default(),
            plan: None,
            applied: BTreeSet::new(),
            errors: Vec::new(),
            unchecked: Vec::new(),
        };
        let (mut folders, mut seen) = (BTreeMap::new(), BTreeSet::new());
        for given in paths {
            let mut start = path::clean(given.as_ref());
            if path::is_absolute(&start) {
                start = path::relative(&files.real_path(&start), &files.real_path("."));
            }
            match files.kind(&start) {
                Some(EntryKind::Folder) => {
                    let found_before = folders.len() + workspace.inputs.len();
                    workspace.walk(&start, &mut seen, &mut folders);
                    if options.is_one_project
                        && folders.len() + workspace.inputs.len() == found_before
                    {
                        workspace.errors.push(Remark::new(
                            format!("{start} holds no Terraform files and no Pulumi.yaml"),
                            None,
                        ));
                    }
                }
                Some(_) if is_configuration_file(path::file_name(&start)) => {
                    folders.insert(path::parent(&start), path::parent(&start));
                }
                None if start != STANDARD_INPUT => workspace
                    .errors
                    .push(Remark::new(format!("{} does not exist", given.as_ref()), None)),
                _ => {
                    let project = is_program_file(path::file_name(&start))
                        .then(|| workspace.pulumi_project_of(&start))
                        .flatten();
                    let program =
                        project.map(|file| Input::Pulumi { start: path::parent(&file), file });
                    workspace.inputs.push(program.unwrap_or(Input::Named(start)));
                }
            }
        }
        let roots = workspace.without_called_modules(folders);
        if let Some(path) = &options.plan {
            workspace.load_plan(&path::clean(path), roots.len());
        }
        workspace
            .inputs
            .extend(roots.into_iter().map(|(folder, start)| Input::Terraform { folder, start }));
        workspace.inputs.sort();
        workspace.inputs.dedup_by(|later, earlier| match (&*later, &*earlier) {
            (Input::Pulumi { file, .. }, Input::Pulumi { file: other, .. }) => file == other,
            _ => later == earlier,
        });
        workspace
    }

    pub fn config_of(&mut self, input: &Input) -> Result<Rc<Config>, Remark> {
        self.config_at(&input.folder())
    }

    fn config_at(&mut self, folder: &str) -> Result<Rc<Config>, Remark> {
        if self.options.ignores_config {
            Ok(Rc::default())
        } else {
            self.configs.find(self.files, folder, self.options.config.as_deref())
        }
    }

    /// The Pulumi.yaml in the file's folder, or in the nearest one above.
    pub fn pulumi_project_of(&self, file: &str) -> Option<String> {
        let above = |folder: &String| {
            Some(path::join(folder, ".."))
                .filter(|next| self.files.real_path(next) != self.files.real_path(folder))
        };
        let folders = std::iter::successors(Some(path::parent(file)), above);
        let mut candidates =
            folders.flat_map(|folder| PROJECT_FILES.map(|name| path::join(&folder, name)));
        candidates.find(|candidate| self.files.kind(candidate) == Some(EntryKind::File))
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
                        drop(found.insert(folder.clone(), start.to_owned()))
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
