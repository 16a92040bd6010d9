//! Runs every rule on every project, and sums up.

use std::collections::BTreeSet;

use willjoin_boot::Boot;
use willjoin_model::{Files, Project, Remark};

use crate::Options;
use crate::findings::baseline::Baseline;
use crate::findings::collector::Collector;
use crate::findings::draft::Draft;
use crate::fixes::{self, ProjectState};
use crate::input::changes::Changes;
use crate::input::discovery::discover;
use crate::input::overlay::Overlay;
use crate::input::reading::{Reader, Reading};
use crate::input::repository;
use crate::input::workspace::Workspace;
use crate::report::{
    GroupSummary, InputError, Report, SCHEMA, Severity, Unchecked, Verdict, from_remarks,
};
use crate::rules::Context;
use crate::rules::node::Node;
use crate::stages::Coverage;

/// What one project adds to the report.
pub struct Checked {
    collector: Collector,
    node_groups: Vec<GroupSummary>,
    /// Only its modules and its remarks.
    project: Project,
    baseline: Option<String>,
    pub state: ProjectState,
}

/// A report, with what it takes to check its projects again with a fix in them.
pub struct Examination<'a> {
    pub report: Report,
    pub workspace: Workspace<'a>,
    pub projects: Vec<ProjectState>,
}

/// Checks the projects at and below `paths`.
pub fn check(files: &dyn Files, paths: &[impl AsRef<str>], options: &Options) -> Report {
    let paths: Vec<&str> = paths.iter().map(AsRef::as_ref).collect();
    examine(&Overlay { files, contents: &options.drain_streams(files) }, &paths, options).report
}

pub fn examine<'a>(files: &dyn Files, paths: &[&str], options: &'a Options) -> Examination<'a> {
    let mut workspace = discover(files, paths, options);
    let changes = options.changed.as_ref().map(|paths| Changes::of(files, paths));
    let checked = workspace.each_project(files, |reader, reading| {
        let is_wanted = changes.as_ref().is_none_or(|changes| changes.concern(reader, &reading));
        is_wanted.then(|| check_project(reader, reading))
    });
    let mut collector = Collector::default();
    let mut node_groups = Vec::new();
    let mut modules = Vec::new();
    let mut projects = Vec::new();
    let mut baselines = BTreeSet::from_iter(options.baseline_of(&Default::default()));
    for checked in checked.into_iter().flatten() {
        collector.merge(checked.collector);
        node_groups.extend(checked.node_groups);
        baselines.extend(checked.baseline);
        modules.extend(checked.project.modules);
        workspace.unchecked.extend(checked.project.unchecked);
        workspace.errors.extend(checked.project.errors);
        projects.push(checked.state);
    }
    let baselines = baselines.into_iter().filter_map(|path| {
        let baseline = Baseline::read(files, &path).map_err(|error| workspace.errors.push(error));
        Some((path, baseline.ok()?))
    });
    let (findings, snippets) = collector.close(files, options, &baselines.collect::<Vec<_>>());
    workspace.errors.extend(collector.errors);
    // A file that a search opened, and that turned out to be no input, has no project.
    let inputs = projects.iter().filter(|project| !project.path.is_empty());
    let report = Report {
        schema: SCHEMA,
        findings,
        ignored: collector.ignored,
        node_groups,
        modules,
        unchecked: from_remarks(
            std::mem::take(&mut workspace.unchecked),
            options,
            |reason, location| Unchecked { reason, location },
        ),
        errors: from_remarks(
            std::mem::take(&mut workspace.errors),
            options,
            |message, location| InputError { message, location },
        ),
        missing_files: std::mem::take(&mut workspace.missing).into_iter().collect(),
        snippets,
        interface: options.interface,
        secrets: collector.secrets,
        sources: inputs.flat_map(|project| project.sources.iter().cloned()).collect(),
        paths_from_top: Default::default(),
    };
    let mut examination = Examination { report, workspace, projects };
    fixes::vet(files, &mut examination);
    let report = &mut examination.report;
    let paths: BTreeSet<String> =
        report.locations().map(|location| location.path.clone()).collect();
    report.paths_from_top.extend(
        paths.into_iter().map(|path| (path.clone(), repository::path_from_top(files, &path))),
    );
    examination
}

pub fn check_project(reader: &mut Reader<'_>, mut reading: Reading) -> Checked {
    let context = Context::new(&reading.project, &reading.views);
    let collector = Collector::of(reader, &reading, &context);
    let coverage = Coverage::of(&context, &|rule| !reading.config.is_off(rule));
    let by_group = collector.drafts_by_group();
    let mut project = Project::default();
    let mut node_groups = Vec::new();
    for node in &context.nodes {
        let own = by_group.get(&Some(&*node.group.address)).map_or(&[][..], Vec::as_slice);
        let verdict = verdict(node, own, &coverage, &mut project);
        node_groups.push(GroupSummary::of(&reading.project, node, verdict, &coverage));
    }
    project.unchecked.extend(coverage.remarks(None, ""));
    project.modules = std::mem::take(&mut reading.project.modules);
    project.unchecked.append(&mut reading.project.unchecked);
    project.errors.extend_from_slice(&reading.project.errors);
    let baseline = reader.workspace.options.baseline_of(&reading.config);
    let sources = reader.sources(&reading);
    let state = ProjectState::new(reading, sources, collector.drafts());
    Checked { collector, node_groups, project, baseline, state }
}

/// Also notes in `remarks` what of the group could not be looked at.
fn verdict(
    Node { group, boot, .. }: &Node<'_>,
    own: &[&Draft],
    coverage: &Coverage<'_>,
    remarks: &mut Project,
) -> Verdict {
    let (worst, blind_spot) = (own.iter().map(|draft| draft.severity()).max(), boot.blind_spot());
    let verdict = match (worst, &blind_spot) {
        (Some(Severity::Error), _) => Verdict::Fails,
        (Some(Severity::Warning), _) => Verdict::AtRisk,
        (_, Some(_)) => Verdict::Unchecked,
        (_, None) if coverage.leaves_unchecked(group) => Verdict::Unchecked,
        (_, None) => Verdict::NoFaultFound,
    };
    if verdict == Verdict::Fails {
        return verdict;
    }
    if let Some(reason) = &blind_spot {
        let extent = if boot.document().is_some() { "only partly known" } else { "unknown" };
        let remark = Remark::new(
            format!("the user data of {} is {extent}: {reason}", group.name),
            group.declared.clone(),
        );
        let is_refusal = matches!(boot, Boot::Refused(_));
        if is_refusal { &mut remarks.errors } else { &mut remarks.unchecked }.push(remark);
    }
    remarks.unchecked.extend(coverage.remarks(Some(group), &blind_spot.unwrap_or_default()));
    verdict
}
