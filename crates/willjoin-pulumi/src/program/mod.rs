//! A folder with a Pulumi.yaml.

mod config;
mod foreign;
mod imports;
mod packages;
mod pins;
mod python_imports;
mod ranges;
mod sources;
mod surroundings;
mod tsconfig;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use willjoin_model::{
    Dialect, Files, Interface, ModuleUse, Project, Remark, Span, Text, UserData, path,
};

pub use imports::Import;
pub use python_imports::PythonModule;
pub use surroundings::{Surroundings, Unread};

use crate::components::eks::Release;
use crate::machine::Outcome;
use crate::stack::{Resource, Stack};
use crate::{javascript, python, survey};
use config::Config;
use willjoin_model::resource::{ReadViews, Value};

pub const PROJECT_FILES: [&str; 2] = ["Pulumi.yaml", "Pulumi.yml"];

#[derive(Clone, Default)]
pub struct Settings {
    /// The folders in which the program's files may be read.
    pub readable: Vec<String>,
    pub stack: Option<String>,
    pub interface: Interface,
    /// Takes a config value for unknown if no stack's file is there to show that it is unset.
    pub withholds_defaults: bool,
}

#[derive(Default)]
pub struct Reading<Views> {
    pub project: Project,
    pub views: Views,
    /// What the project rests on that `withholds_defaults` would take away.
    pub assumes: Option<String>,
    /// What an incomplete set of files lacked.
    pub missing: BTreeSet<String>,
}

fn surroundings<'a>(
    files: &'a dyn Files,
    folder: &String,
    settings: &Settings,
) -> Surroundings<'a> {
    Surroundings {
        files,
        readable: settings
            .readable
            .iter()
            .chain([folder])
            .map(|folder| files.real_path(folder))
            .collect(),
        folder: folder.clone(),
        interface: settings.interface,
        config: Config::default(),
        release: Release::unpinned(None),
        has_classic_awsx: false,
        aliases: Vec::new(),
        packages: OnceCell::new(),
        python_roots: OnceCell::new(),
        missing: RefCell::default(),
        unused: RefCell::default(),
    }
}

/// The names of the stacks that have a file of config. An example of such a file is none.
pub fn stacks(files: &dyn Files, project_file: &str, settings: &Settings) -> Vec<String> {
    let around = surroundings(files, &path::parent(project_file), settings);
    let Ok(manifest) = around.data(project_file) else { return Vec::new() };
    let files = config::stack_files(&around, &config::stack_folder(&around, &manifest));
    let is_example =
        |name: &String| ["example", "sample", "template"].iter().any(|it| name.ends_with(it));
    let mut names: Vec<String> =
        files.into_iter().map(|(name, _)| name).filter(|it| !is_example(it)).collect();
    names.dedup();
    names
}

/// `project_file` is the path of the Pulumi.yaml.
pub fn read_program<Views: Default>(
    files: &dyn Files,
    project_file: &str,
    settings: &Settings,
    read_views: ReadViews<Views>,
) -> Reading<Views> {
    let folder = path::parent(project_file);
    let mut around = surroundings(files, &folder, settings);
    let mut views = Views::default();
    let mut survey_stack = |stack, release: &Release, project| {
        let (project, read) = survey::survey(stack, Some(release), project, read_views);
        views = read;
        project
    };
    let mut project = survey_folder(&mut around, project_file, settings, &mut survey_stack)
        .unwrap_or_else(|error| Project { errors: vec![error], ..Project::default() });
    project.unchecked.extend(around.unused.take());
    let mut reading = Reading {
        project: Project { path: folder, ..project },
        views,
        assumes: around.config.assumption(),
        missing: around.missing.take(),
    };
    let Project { path, modules, .. } = &mut reading.project;
    modules.iter_mut().for_each(|module| module.project.clone_from(path));
    reading
}

/// The type, the name and the inputs of each resource that a program makes itself, for the tests that hold it
/// against the real SDK.
pub fn declared_resources(
    files: &dyn Files,
    project_file: &str,
) -> Result<Vec<(String, String, Value)>, Remark> {
    let settings = Settings::default();
    let mut around = surroundings(files, &path::parent(project_file), &settings);
    let mut declared = Vec::new();
    let project = survey_folder(&mut around, project_file, &settings, &mut |stack, _, project| {
        let is_of_model = |it: &Resource| {
            it.parent
                .is_some_and(|parent| stack[parent].span == it.span && !stack[parent].is_custom)
        };
        let own = stack.resources.iter().filter(|it| !it.is_external && !is_of_model(it));
        declared.extend(own.map(|it| (it.kind.clone(), it.name.clone(), it.inputs.clone())));
        project
    })?;
    project.errors.into_iter().next().map_or(Ok(declared), Err)
}

type SurveyStack<'a> = &'a mut dyn FnMut(Stack, &Release, Project) -> Project;

fn survey_folder(
    around: &mut Surroundings<'_>,
    project_file: &str,
    settings: &Settings,
    survey_stack: SurveyStack<'_>,
) -> Result<Project, Remark> {
    let manifest = around.data(project_file)?;
    let runtime = manifest.get("runtime.name").or(manifest.get("runtime"));
    let site = runtime.span.clone();
    let Some(runtime) = runtime.as_str() else {
        return Err(Remark::about_file(project_file, "names no `runtime`"));
    };
    around.config = Config::load(around, &manifest, settings)?;
    // The program runs in the folder that `main` is or lies in.
    let main = path::join(&around.folder, manifest.get("main").as_str().unwrap_or("."));
    let is_file = around.files.kind(&main) == Some(willjoin_model::EntryKind::File);
    around.folder = if is_file { path::parent(&main) } else { main.clone() };
    let (main, lacks) = match runtime {
        "nodejs" | "bun" => {
            around.release = pins::of_node_project(around)?;
            around.has_classic_awsx = pins::has_classic_awsx(around);
            around.aliases = tsconfig::aliases(around);
            (
                is_file.then_some(main).or_else(|| imports::entry_point(around)),
                "index.ts or index.js",
            )
        }
        "python" => {
            around.release = pins::of_foreign_project(around, runtime)
                .unwrap_or_else(|| Release::unpinned(None))
                .in_dialect(Dialect::PulumiPython);
            let main = if is_file { main } else { path::join(&main, "__main__.py") };
            (around.is_file(&main).then_some(main), "__main__.py")
        }
        _ => return Ok(foreign::survey(around, runtime, site)),
    };
    let Some(main) = main else {
        let reason =
            format!("the program of {project_file} has no {lacks}, and no `main` that exists");
        return Ok(Project {
            unchecked: vec![Remark::new(reason, site).hiding_groups()],
            ..Project::default()
        });
    };
    let evaluate = if runtime == "python" { python::evaluate } else { javascript::evaluate };
    let mut outcome = evaluate(&main, around);
    // A program that raises on the defaults of its config is never run with them.
    if outcome.has_raised && around.config.withhold_guesses() {
        outcome = evaluate(&main, around);
    }
    Ok(survey_program(around, outcome, survey_stack))
}

fn survey_program(
    around: &Surroundings<'_>,
    outcome: Outcome,
    survey_stack: SurveyStack<'_>,
) -> Project {
    let Outcome { stack, mut project, absent_files, reach, .. } = outcome;
    if !project.errors.is_empty() {
        return project;
    }
    let guess = around.config.assumption();
    let sources = if stack.dialect.is_python() {
        sources::of_python_program(around)
    } else {
        sources::of_node_program(around)
    };
    reach.sort_constructors(&sources, guess.as_deref(), &mut project);
    let release = &around.release;
    if stack.resources.iter().any(|resource| resource.kind.starts_with("eks:")) {
        let name = || stack.dialect.own_words("@pulumi/eks");
        project.modules.push(ModuleUse::new(
            String::new(),
            name(),
            name(),
            release.version.to_string(),
            release.requested.clone(),
            false,
        ));
    }
    let mut project = survey_stack(stack, release, project);
    // A file that is for something else may well be one that the README tells the user to make.
    for (hole, mut fault) in absent_files {
        let lacks = |text: &Text| {
            let mut lacks = false;
            text.visit_pieces(&mut |piece| {
                lacks |= piece.hole().is_some_and(|own| own.name == hole)
            });
            lacks
        };
        let users = project
            .groups
            .iter()
            .filter(|group| matches!(&group.user_data, UserData::Given(text) if lacks(text)));
        fault.groups = users.map(|group| group.address.clone()).collect();
        project.faults.extend(Some(fault).filter(|fault| !fault.groups.is_empty()));
    }
    project
}

/// The line of a file that holds the byte at `at`.
fn line_at(file: &std::sync::Arc<willjoin_model::SourceFile>, at: usize) -> Span {
    let start = file.text[..at].rfind('\n').map_or(0, |end| end + 1);
    Span::new(file, start..file.text.len()).first_line()
}

fn string_at(value: &Value, path: &str) -> Option<String> {
    value.get(path).as_str().map(str::to_owned)
}
