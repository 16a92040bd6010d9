//! Has the right front end read each input, told by its content.

use std::collections::BTreeSet;
use std::sync::Arc;

use willjoin_aws::{Aws, Views};
use willjoin_model::{Dialect, NodeGroup, Project, Remark, SourceFile, UserData, path};
use willjoin_terraform::{Loader, Root, RootModule, Settings, VariableArgument};

use crate::Options;
use crate::config::Config;
use crate::input::content::{self, Content};
use crate::input::discovery::{Input, pulumi_project_of};
use crate::input::recording::RecordingFiles;
use crate::input::repository;
use crate::input::workspace::Workspace;
use crate::input::{karpenter, raw};
use willjoin_manifests as manifests;

/// A project, and the means to read it again with less assumed.
pub struct Reading {
    pub input: Input,
    pub project: Project,
    pub views: Views,
    pub config: Arc<Config>,
    source: Option<Source>,
}

impl Reading {
    /// The tfvars files whose values were used.
    pub fn var_files(&self) -> &[String] {
        match &self.source {
            Some(Source::Terraform(root)) => root.module.var_files(),
            _ => &[],
        }
    }
}

/// What a front end finds in a project, and the views of its resources.
type Surveyed = (Project, Aws);

enum Source {
    Terraform(Root),
    /// With what the defaults of its config rest on.
    Pulumi {
        file: String,
        settings: willjoin_pulumi::Settings,
        assumes: String,
    },
}

/// Reads one project.
pub struct Reader<'a> {
    pub files: &'a RecordingFiles<'a>,
    pub workspace: &'a Workspace<'a>,
    options: &'a Options,
    pub loader: Loader<'a>,
    /// The files of the manifests that the project applies.
    pub applied: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a RecordingFiles<'a>, workspace: &'a Workspace<'a>) -> Self {
        let loader = Loader::new(files, &workspace.cache);
        Self { files, workspace, options: workspace.options, loader, applied: BTreeSet::new() }
    }

    /// The user's own files that went into a reading.
    pub fn sources(&self, reading: &Reading) -> BTreeSet<String> {
        let mut paths = self.files.paths_read();
        paths.extend(self.loader.used.iter().chain([&reading.config.path]).cloned());
        paths.retain(|path| !self.loader.is_installed(path));
        paths
    }

    pub fn read(&mut self, input: &Input, config: &Result<Arc<Config>, Remark>) -> Reading {
        let ((mut project, aws), source) = match config {
            Ok(config) => self.read_with(input, config),
            Err(error) => (unread(input.folder(), vec![error.clone()]), None),
        };
        let config = config.clone().unwrap_or_default();
        let views = self.complete(&mut project, aws, &config);
        Reading { input: input.clone(), project, views, config, source }
    }

    /// Adds what the config, the options and the other projects of the run say of a project's groups.
    fn complete(&self, project: &mut Project, aws: Aws, config: &Config) -> Views {
        for group in &mut project.groups {
            config.describe_image(group);
            if project.dialect == Dialect::Manifest {
                group.kubernetes_version =
                    group.kubernetes_version.or(self.options.kubernetes_version);
            }
        }
        let aws = Arc::new(aws);
        Views { classes: self.workspace.surroundings.views_of(project, &aws), aws }
    }

    /// What the user's own command gives wins over the config.
    fn terraform_settings(&self, folder: &str, start: &str, config: &Config) -> Settings {
        let mut settings = self.options.terraform();
        settings.readable = self.readable_from(folder, start);
        let has_own_files =
            settings.variables.iter().any(|argument| matches!(argument, VariableArgument::File(_)));
        if let Some(own) = config
            .project(self.files, folder)
            .filter(|_| !settings.variables_are_final && self.workspace.plan.is_none())
        {
            let files = own
                .var_files
                .iter()
                .filter(|_| !has_own_files)
                .map(|file| VariableArgument::File(path::join(folder, file)));
            settings.variables.splice(0..0, files);
            let is_chosen = settings.environment.contains_key("TF_WORKSPACE");
            settings.workspace =
                settings.workspace.or_else(|| own.workspace.clone().filter(|_| !is_chosen));
        }
        settings
    }

    fn read_with(&mut self, input: &Input, config: &Config) -> (Surveyed, Option<Source>) {
        let (path, result) = match input {
            Input::Terraform { folder, start } => {
                let settings = self.terraform_settings(folder, start, config);
                match RootModule::load(&mut self.loader, folder, &settings) {
                    Ok(module) => {
                        let root = Root::of_source(module, self.workspace.plan.clone());
                        return (self.survey(&root, Vec::new()), Some(Source::Terraform(root)));
                    }
                    Err(errors) => (folder, Err(errors)),
                }
            }
            Input::Pulumi { file, start } => {
                let readable = self.readable_from(&input.folder(), start);
                let stack = self
                    .options
                    .stack
                    .clone()
                    .or_else(|| config.project(self.files, &input.folder())?.stack.clone());
                let settings = willjoin_pulumi::Settings {
                    readable,
                    stack,
                    interface: self.options.interface,
                    withholds_defaults: false,
                };
                let (project, assumes) = self.read_program(file, &settings);
                return (
                    project,
                    assumes.map(|assumes| Source::Pulumi { file: file.clone(), settings, assumes }),
                );
            }
            Input::Found(path) => (path, self.read_file(path, false).map_err(|error| vec![error])),
            Input::Named(path) => (path, self.read_file(path, true).map_err(|error| vec![error])),
        };
        (result.unwrap_or_else(|errors| unread(path.clone(), errors)), None)
    }

    fn read_program(
        &mut self,
        file: &str,
        settings: &willjoin_pulumi::Settings,
    ) -> (Surveyed, Option<String>) {
        let reading = willjoin_pulumi::read_program(self.files, file, settings, Aws::read);
        self.loader.missing.extend(reading.missing);
        (self.with_manifests((reading.project, reading.views)), reading.assumes)
    }

    fn read_file(&mut self, path: &str, is_named: bool) -> Result<Surveyed, Remark> {
        match content::read(self.files, path, self.options.interface) {
            Ok(Content::Plan(plan)) => {
                let (mut project, aws) = self.survey(&Root::of_plan(plan.clone()), Vec::new());
                project.errors.extend(plan.failure());
                Ok((project, aws))
            }
            Ok(Content::PulumiResources(text)) => {
                // Its source positions start from the project's folder.
                let folder = pulumi_project_of(self.files, path)
                    .or_else(|| pulumi_project_of(self.files, "-"))
                    .map_or_else(|| path::parent(path), |file| path::parent(&file));
                Ok(self.with_manifests(willjoin_pulumi::read_resource_data(
                    path,
                    text,
                    &folder,
                    Aws::read,
                )?))
            }
            Ok(Content::Manifests(text)) => {
                let (mut project, aws) =
                    manifests::read_file(&SourceFile::new(path, text, false), Aws::read);
                self.workspace.surroundings.add_neighbours(self.files.unrecorded(), &mut project);
                Ok((project, aws))
            }
            Ok(Content::Other(bytes)) if is_named => {
                Ok((raw::read(path, bytes, self.options)?, Aws::default()))
            }
            // What a failed `terraform show` leaves.
            Ok(Content::Other(bytes)) if bytes.is_empty() && path.ends_with(".json") => {
                Err(Remark::about_file(path, "is empty"))
            }
            Ok(Content::Other(_)) => Ok(Surveyed::default()),
            Err(error) if is_named || path.ends_with(".json") => Err(error),
            Err(error) => {
                Ok((Project { unchecked: vec![error], ..Project::default() }, Aws::default()))
            }
        }
    }

    fn survey(&mut self, root: &Root, withheld: Vec<String>) -> Surveyed {
        let (mut project, aws) = root.survey(&mut self.loader, withheld, Aws::read);
        if let Some(plan) = self.workspace.plan.clone().filter(|_| !root.is_plan()) {
            let (planned, _) = Root::of_plan(plan).survey(&mut self.loader, Vec::new(), Aws::read);
            fill_from_plan(&mut project.groups, planned.groups);
        }
        self.with_manifests((project, aws))
    }

    fn with_manifests(&mut self, (mut project, aws): Surveyed) -> Surveyed {
        for manifest in std::mem::take(&mut project.manifests) {
            self.applied.extend(
                manifest
                    .text
                    .pieces()
                    .filter_map(|piece| piece.origin)
                    .map(|origin| origin.file().path.clone()),
            );
            manifests::add(&mut project, &manifest, Aws::read);
        }
        karpenter::note_own_slips(&mut project.karpenter);
        (project, aws)
    }

    /// The repository that holds the folder, or else the working directory and the path that the user named.
    fn readable_from(&self, folder: &str, start: &str) -> Vec<String> {
        self.options
            .root
            .clone()
            .or_else(|| repository::around(self.files, folder))
            .map_or_else(|| vec![".".to_owned(), start.to_owned()], |root| vec![root])
    }

    /// The project with the defaults unknown that something unseen may change, and what they assume.
    pub fn read_without_defaults(&mut self, reading: &Reading) -> Option<(Project, Views, String)> {
        let ((mut project, aws), assumption) = match reading.source.as_ref()? {
            Source::Terraform(root) => {
                let assumption = root.module.assumption()?;
                (
                    self.survey(root, root.module.set_elsewhere().keys().cloned().collect()),
                    assumption,
                )
            }
            Source::Pulumi { file, settings, assumes } => {
                let settings =
                    willjoin_pulumi::Settings { withholds_defaults: true, ..settings.clone() };
                (self.read_program(file, &settings).0, assumes.clone())
            }
        };
        let views = self.complete(&mut project, aws, &reading.config);
        Some((project, views, assumption))
    }
}

fn unread(path: String, errors: Vec<Remark>) -> Surveyed {
    (Project { path, errors, ..Project::default() }, Aws::default())
}

/// Takes from the plan the groups, and the user data, that the source does not show.
fn fill_from_plan(groups: &mut Vec<NodeGroup>, planned: Vec<NodeGroup>) {
    let without_keys = |address: &str| address.split(['[', ']']).step_by(2).collect::<String>();
    let is_stood_in_for = |group: &NodeGroup| {
        planned.iter().any(|other| without_keys(&other.address) == without_keys(&group.address))
    };
    groups.retain(|group| !group.address.contains("[*]") || !is_stood_in_for(group));
    let is_lacking = |group: &NodeGroup| match &group.user_data {
        UserData::Given(text) => text.may_hide_text(),
        other => matches!(other, UserData::Unknown(_)),
    };
    for other in planned {
        match groups.iter_mut().find(|group| group.address == other.address) {
            Some(group) if is_lacking(group) && !is_lacking(&other) => {
                (group.user_data, group.image) = (other.user_data, other.image)
            }
            Some(_) => {}
            None => groups.push(other),
        }
    }
}
