//! Runs every rule on every project, and sums up.

use std::collections::{BTreeMap, BTreeSet};

use willjoin_boot::Boot;
use willjoin_model::{Files, Project, Remark};

use crate::Options;
use crate::diff::Snapshot;
use crate::effective::EffectiveNode;
use crate::findings::baseline::Baseline;
use crate::findings::collector::Collector;
use crate::findings::draft::Draft;
use crate::findings::environments::PlainFindings;
use crate::fixes::{self, ProjectState};
use crate::input::Input;
use crate::input::changes::Changes;
use crate::input::discovery::discover;
use crate::input::overlay::Overlay;
use crate::input::reading::{Reader, Reading};
use crate::input::remembering::{Answers, RememberingFiles};
use crate::input::repository;
use crate::input::workspace::Workspace;
use crate::pasted::Stage;
use crate::report::{
    GroupSummary, InputError, Report, SCHEMA, Severity, UncheckedList, Verdict, from_remarks,
};
use crate::rules::node::Node;
use crate::rules::{self, Context};
use crate::stages::Coverage;

/// What one project adds to the report.
pub struct Checked {
    collector: Collector,
    node_groups: Vec<GroupSummary>,
    /// Only its modules and its remarks.
    project: Project,
    baseline: Option<String>,
    /// Those of its plain inputs that a finding may take its fingerprint from.
    plain_inputs: Vec<Input>,
    pub state: ProjectState,
}

/// A report, with what it takes to check its projects again with a fix in them.
pub struct Examination<'a> {
    pub report: Report,
    pub workspace: Workspace<'a>,
    pub projects: Vec<ProjectState>,
}

/// Checks the projects at and below `paths`.
pub fn check(host: &dyn Files, paths: &[impl AsRef<str>], options: &Options) -> Report {
    let paths: Vec<&str> = paths.iter().map(AsRef::as_ref).collect();
    let files = &RememberingFiles { files: host, answers: &Answers::default() };
    let files = &Overlay { files, contents: &options.drain_streams(files) };
    let stage = Stage::new(files, &paths, options);
    let Examination { report, workspace, .. } =
        examine(&stage.over(files), &stage.paths(), &stage.options);
    host.discard(Box::new(workspace.cache));
    report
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
    let mut unchecked = UncheckedList::default();
    let mut plain_inputs = BTreeMap::new();
    unchecked.add(
        &Project { unchecked: std::mem::take(&mut workspace.unchecked), ..Project::default() },
        None,
        options,
    );
    for checked in checked.into_iter().flatten() {
        unchecked.add(&checked.project, checked.state.environment.as_ref(), options);
        let config = &checked.state.config;
        plain_inputs.extend(checked.plain_inputs.into_iter().map(|it| (it, Ok(config.clone()))));
        collector.merge(checked.collector);
        node_groups.extend(checked.node_groups);
        baselines.extend(checked.baseline);
        modules.extend(checked.project.modules);
        workspace.errors.extend(checked.project.errors);
        projects.push(checked.state);
    }
    let mut listed = BTreeSet::new();
    modules
        .retain(|it| listed.insert((it.project.clone(), it.address.clone(), it.version.clone())));
    workspace.inputs = plain_inputs.into_iter().collect();
    collector.plain = plain_findings(files, &mut workspace);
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
        unchecked: unchecked.finish(),
        lists_unrelated: options.list_unchecked,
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
    if options.is_for_diff || options.offers_no_fixes {
        examination.report.findings.iter_mut().for_each(|finding| finding.fix = None);
    } else {
        fixes::vet(files, &mut examination);
    }
    let report = &mut examination.report;
    let paths: BTreeSet<String> =
        report.locations().map(|location| location.path.clone()).collect();
    report.paths_from_top.extend(
        paths.into_iter().map(|path| (path.clone(), repository::path_from_top(files, &path))),
    );
    examination
}

/// The findings of the workspace's inputs, which only lend their fingerprints.
fn plain_findings(files: &dyn Files, workspace: &mut Workspace<'_>) -> PlainFindings {
    let missing = std::mem::take(&mut workspace.missing);
    let found = workspace.each_project(files, |_, Reading { project, views, config, .. }| {
        let drafts = rules::run(&Context::new(&project, &views), &mut |it| !config.is_off(it.rule));
        (project.path, drafts)
    });
    workspace.missing = missing;
    let mut plain = PlainFindings::default();
    found.iter().for_each(|(project, drafts)| plain.add(project, drafts));
    plain
}

pub fn check_project(reader: &mut Reader<'_>, mut reading: Reading) -> Checked {
    let context = Context::new(&reading.project, &reading.views);
    let collector = Collector::of(reader, &reading, &context);
    let coverage = Coverage::of(&context, &|rule| !reading.config.is_off(rule));
    let by_group = collector.drafts_by_group();
    let mut project = Project { path: reading.project.path.clone(), ..Project::default() };
    let environment = reading.input.environment_name();
    let (mut node_groups, mut snapshots) = (Vec::new(), Vec::new());
    for node in &context.nodes {
        let own = by_group.get(&Some(&*node.group.address)).map_or(&[][..], Vec::as_slice);
        let verdict = verdict(node, own, &coverage, &mut project);
        let summary = GroupSummary::of(&reading.project, node, verdict, &coverage);
        node_groups.push(GroupSummary { environment: environment.clone(), ..summary });
        if reader.workspace.options.is_for_diff {
            let effective = EffectiveNode::new(&reading.project, node, coverage.view_of(node));
            snapshots.push(Snapshot::of(&reading, &effective));
        }
    }
    project.unchecked.extend(coverage.remarks(None, ""));
    project.modules = std::mem::take(&mut reading.project.modules);
    project.unchecked.append(&mut reading.project.unchecked);
    project.unmade = std::mem::take(&mut reading.project.unmade);
    project.made = std::mem::take(&mut reading.project.made);
    project.errors.extend_from_slice(&reading.project.errors);
    let baseline = reader.workspace.options.baseline_of(&reading.config);
    let sources = reader.sources(&reading);
    let has_findings = collector.drafts().next().is_some();
    let plain_inputs =
        if has_findings { std::mem::take(&mut reading.plain_inputs) } else { Vec::new() };
    let mut state = ProjectState::new(reading, sources, collector.drafts());
    state.snapshots = snapshots;
    Checked { collector, node_groups, project, baseline, plain_inputs, state }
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
