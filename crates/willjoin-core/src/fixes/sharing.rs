//! Whether anything that a trial does not see reads the text that a fix edits.

use std::collections::HashMap;

use willjoin_model::{Files, NodeGroup, Remedy, Span, limits, path};
use willjoin_pulumi::Outline;
use willjoin_terraform::{Readers, is_configuration_file, is_variables_file};

use super::repository::Repository;
use super::state::ProjectState;
use crate::Options;
use crate::input::{Input, repository};
use crate::report::Finding;

/// Each answer is worked out once, since a project's fixes tend to ask the same.
pub struct Sharing<'a> {
    files: &'a dyn Files,
    options: &'a Options,
    /// All that the check has looked at, and so a trial too.
    examined: &'a [ProjectState],
    /// By the real path of the top.
    repositories: HashMap<String, Option<Repository<'a>>>,
    readers: Readers<'a>,
    programs: HashMap<String, Outline>,
    /// By the paths of a project and a file.
    uses: HashMap<(String, String), Use>,
    has_other_environments: HashMap<String, bool>,
}

/// How a project comes to read a file.
#[derive(Clone)]
enum Use {
    /// It is the project's own code, and no other project's.
    Code,
    /// It is a script or a template, which this place alone names.
    NamedAt(Span),
    Shared,
}

impl<'a> Sharing<'a> {
    pub fn new(files: &'a dyn Files, options: &'a Options, examined: &'a [ProjectState]) -> Self {
        Self {
            files,
            options,
            examined,
            repositories: HashMap::new(),
            readers: Readers::new(files),
            programs: HashMap::new(),
            uses: HashMap::new(),
            has_other_environments: HashMap::new(),
        }
    }

    /// Whether it can be shown that nothing but the faulty resource of this project reads what the remedy edits.
    pub fn is_read_only_by(
        &mut self,
        project: &ProjectState,
        finding: &Finding,
        remedy: &Remedy,
    ) -> bool {
        let mut groups =
            finding.node_groups.iter().filter_map(|address| project.groups.get(address));
        let is_merged = groups.any(NodeGroup::is_merged);
        remedy.edits.iter().all(|edit| match self.use_of(project, &edit.span) {
            Use::Shared => false,
            // An order of creation is no value: nothing reads it, and it is the same in every environment.
            _ if remedy.leaves_nodes_alone => true,
            _ if self.may_differ_elsewhere(project, &edit.span) => false,
            Use::NamedAt(name) => self.has_one_reader(project, &name, is_merged),
            Use::Code => {
                self.has_one_reader(project, &edit.span, is_merged)
                    && (edit.text.is_empty() || !self.wraps_varying_value(project, &edit.span))
            }
        })
    }

    fn has_one_reader(&mut self, project: &ProjectState, place: &Span, is_merged: bool) -> bool {
        match project.input {
            // With another value the group would have an image of its own, which may need the text as it is.
            Input::Terraform { .. } => self
                .readers
                .sole_reader(place, &project.path)
                .is_some_and(|reader| !(is_merged && reader.may_name_image)),
            Input::Pulumi { .. } => self.program(place).has_one_reader(place),
            _ => true,
        }
    }

    fn wraps_varying_value(&mut self, project: &ProjectState, place: &Span) -> bool {
        match project.input {
            Input::Terraform { .. } => self.readers.wraps_varying_value(place),
            Input::Pulumi { .. } => self.program(place).wraps_varying_value(place),
            _ => false,
        }
    }

    fn program(&mut self, place: &Span) -> &Outline {
        self.programs.entry(place.file().path.clone()).or_insert_with(|| Outline::of(place.file()))
    }

    /// The git repository. With none, the working directory, or the project's folder if that lies outside it.
    fn repository_of(&mut self, project: &ProjectState) -> Option<&Repository<'a>> {
        let (files, folder) = (self.files, project.input.folder());
        let named = self.options.root.as_ref().map(|root| files.real_path(root));
        let top = repository::around(files, &folder).or(named).unwrap_or_else(|| {
            let start = project.input.start();
            files.real_path(if path::is_within(&start, ".") { "." } else { &start })
        });
        self.repositories
            .entry(top)
            .or_insert_with_key(|top| Repository::search(files, top))
            .as_ref()
    }

    fn use_of(&mut self, project: &ProjectState, place: &Span) -> Use {
        let key = (project.path.clone(), place.file().path.clone());
        if !self.uses.contains_key(&key) {
            let files = self.files;
            let found =
                self.repository_of(project).and_then(|it| sole_use(files, it, project, place));
            self.uses.insert(key.clone(), found.unwrap_or(Use::Shared));
        }
        self.uses[&key].clone()
    }

    /// Whether the same text is also evaluated with values that the check has not tried: a tfvars file, a workspace or a stack.
    fn may_differ_elsewhere(&mut self, project: &ProjectState, place: &Span) -> bool {
        let name = path::file_name(&place.file().path);
        if is_variables_file(name) && !name.starts_with("terraform.") && !name.contains(".auto.") {
            return false;
        }
        if !self.has_other_environments.contains_key(&project.path) {
            let answer = self.finds_other_environment(project);
            self.has_other_environments.insert(project.path.clone(), answer);
        }
        self.has_other_environments[&project.path]
    }

    fn finds_other_environment(&mut self, project: &ProjectState) -> bool {
        let (files, folder) = (self.files, project.input.folder());
        let examined = self.examined.iter().filter(|other| other.path == project.path);
        if let Input::Pulumi { .. } = project.input {
            let is_stack =
                |name: &str| name.starts_with("Pulumi.") && name.matches('.').count() > 1;
            let entries = files.list(&folder).unwrap_or_default();
            return entries.iter().filter(|entry| is_stack(&entry.name)).count() > examined.count();
        }
        if !project.input.is_program() {
            return false;
        }
        let loaded: Vec<String> =
            examined.flat_map(|it| &it.var_files).map(|it| files.real_path(it)).collect();
        let Some(repository) = self.repository_of(project) else { return true };
        let is_other =
            |file: &&str| is_variables_file(file) && !loaded.contains(&files.real_path(file));
        let others: Vec<String> =
            repository.files_of(&folder).filter(is_other).map(Into::into).collect();
        let mut code =
            project.sources.iter().filter(|it| is_configuration_file(path::file_name(it)));
        files.kind(&path::join(&folder, "terragrunt.hcl")).is_some()
            || others.iter().any(|file| self.readers.may_set_variable(file, &folder))
            || code.any(|file| self.readers.may_read_workspace(&path::parent(file)))
    }
}

/// `None` if another project, or another call in this one, may use the file too.
fn sole_use(
    files: &dyn Files,
    repository: &Repository<'_>,
    project: &ProjectState,
    place: &Span,
) -> Option<Use> {
    let file = &place.file().path;
    let root = files.real_path(&project.input.folder());
    let is_in_project = path::is_within(&files.real_path(file), &root);
    if !repository.holds_once(file) {
        return None;
    }
    let is_code = match project.input {
        // Units and overlays exist to share their files.
        Input::Unit { .. } | Input::Kustomization { .. } | Input::Unread(_) => false,
        Input::Pulumi { .. } => place.is_in_program() && is_in_project,
        Input::Found(_) | Input::Named(_) => repository.mentions_of(file)?.is_empty(),
        Input::Terraform { .. } if is_variables_file(file) => is_in_project,
        Input::Terraform { .. } if is_configuration_file(path::file_name(file)) => {
            is_called_once(files, repository, &path::parent(file), &root)
        }
        Input::Terraform { .. } => {
            let [name] = &repository.mentions_of(file)?[..] else { return None };
            let is_sole = (name.is_in_hcl() || is_variables_file(&name.file().path))
                && sole_use(files, repository, project, name).is_some();
            return is_sole.then(|| Use::NamedAt(name.clone()));
        }
    };
    is_code.then_some(Use::Code)
}

/// Whether exactly one chain of calls leads to the module, and starts at a root that nothing calls.
fn is_called_once(
    files: &dyn Files,
    repository: &Repository<'_>,
    module: &str,
    root: &str,
) -> bool {
    let mut folder = module;
    for _ in 0..limits::MODULE_DEPTH {
        match repository.callers_of(folder)[..] {
            [] => return files.real_path(folder) == root,
            [caller] => folder = caller,
            _ => return false,
        }
    }
    false
}
