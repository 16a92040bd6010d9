//! Runs every rule on every project, and sums up.

use std::collections::BTreeSet;

use willjoin_boot::Boot;
use willjoin_model::{Files, Image, Remark, Text};

use crate::baseline::Baseline;
use crate::discovery::Workspace;
use crate::finding::Draft;
use crate::ledger::Ledger;
use crate::location::Location;
use crate::node::Node;
use crate::reading::Reading;
use crate::report::{
    GroupSummary, InputError, Report, SCHEMA, Severity, Unchecked, Verdict, from_remarks,
};
use crate::rules::{self, Context};
use crate::watched::Watched;
use crate::{Options, repository};

/// Checks the projects at and below `paths`.
pub fn check(files: &dyn Files, paths: &[impl AsRef<str>], options: &Options) -> Report {
    let files = &Watched::new(files);
    let mut workspace = Workspace::discover(files, paths, options);
    let changed: Option<BTreeSet<String>> = options
        .changed
        .as_ref()
        .map(|paths| paths.iter().map(|path| files.real_path(path)).collect());
    let (mut ledger, mut node_groups, mut modules) = (Ledger::default(), Vec::new(), Vec::new());
    let mut baselines = BTreeSet::from_iter(options.baseline_of(&Default::default()));
    for input in workspace.inputs.clone() {
        (_, workspace.loader.used) = (files.take_read(), BTreeSet::new());
        let reading = workspace.read(&input);
        let mut read = files.take_read();
        read.extend(workspace.loader.used.iter().chain([&reading.config.path]).cloned());
        read.retain(|path| !workspace.loader.is_installed(path));
        if changed.as_ref().is_some_and(|changed| {
            !read.iter().any(|path| changed.contains(&files.real_path(path)))
        }) {
            continue;
        }
        let (context, ignores) =
            (Context::new(&reading.project), ledger.comments_in(files, read.iter()));
        let mut drafts = ledger.run_rules(&context, &reading.project, &ignores, &reading.config);
        doubt_defaults(&mut drafts, &mut workspace, &reading);
        drafts.iter_mut().for_each(|draft| draft.level = reading.config.level(draft.rule));
        node_groups.extend(context.nodes.iter().map(|node| {
            summary(&reading.project.path, node, verdict(node, &drafts, &mut workspace))
        }));
        ledger.add(drafts, &reading.project.path, &reading.config);
        baselines.extend(options.baseline_of(&reading.config));
        let project = reading.project;
        ledger.secrets.extend(project.secrets);
        modules.extend(project.modules);
        workspace.unchecked.extend(project.unchecked);
        workspace.errors.extend(project.errors);
    }
    let baselines = baselines.into_iter().filter_map(|path| {
        let baseline = Baseline::read(files, &path).map_err(|error| workspace.errors.push(error));
        Some((path, baseline.ok()?))
    });
    let (findings, snippets) = ledger.close(files, options, &baselines.collect::<Vec<_>>());
    workspace.errors.extend(ledger.errors);
    let mut report = Report {
        schema: SCHEMA,
        findings,
        ignored: ledger.ignored,
        node_groups,
        modules,
        unchecked: from_remarks(workspace.unchecked, |reason, location| Unchecked {
            reason,
            location,
        }),
        errors: from_remarks(workspace.errors, |message, location| InputError {
            message,
            location,
        }),
        missing_files: workspace.loader.missing.into_iter().collect(),
        snippets,
        paths_from_top: Default::default(),
    };
    let paths: BTreeSet<String> =
        report.locations().map(|location| location.path.clone()).collect();
    report.paths_from_top.extend(
        paths.into_iter().map(|path| (path.clone(), repository::path_from_top(files, &path))),
    );
    report
}

/// An error that goes away when the defaults are unknown rests on those defaults.
fn doubt_defaults(drafts: &mut [Draft], workspace: &mut Workspace<'_>, reading: &Reading) {
    let is_error = |draft: &Draft| draft.severity() == Severity::Error;
    let Some((mut project, assumption)) =
        drafts.iter().any(is_error).then(|| workspace.read_without_defaults(reading)).flatten()
    else {
        return;
    };
    project.groups.iter_mut().for_each(|group| reading.config.describe_image(group));
    let certain = rules::run(&Context::new(&project), &mut |draft| {
        drafts.iter().any(|kept| kept.rule == draft.rule)
    });
    let holds =
        |draft: &Draft| certain.iter().any(|other| other.is_same_cause(draft) && is_error(other));
    drafts
        .iter_mut()
        .filter(|draft| is_error(draft) && !holds(draft))
        .for_each(|draft| draft.assumes.push(assumption.clone()));
}

/// Also notes what of the group could not be looked at.
fn verdict(
    Node { group, boot, .. }: &Node<'_>,
    drafts: &[Draft],
    workspace: &mut Workspace<'_>,
) -> Verdict {
    let own = drafts.iter().filter(|draft| draft.groups.contains(&group.address));
    let (worst, blind_spot) = (own.map(Draft::severity).max(), boot.blind_spot());
    let verdict = match (worst, &blind_spot) {
        (Some(Severity::Error), _) => Verdict::Fails,
        (Some(Severity::Warning), _) => Verdict::AtRisk,
        (_, Some(_)) => Verdict::Unchecked,
        (_, None) => Verdict::NoFaultFound,
    };
    if let Some(reason) = blind_spot.filter(|_| verdict != Verdict::Fails) {
        let extent = if boot.document().is_some() { "only partly known" } else { "unknown" };
        let remark = Remark::new(
            format!("the user data of {} is {extent}: {reason}", group.name),
            group.declared.clone(),
        );
        let is_refusal = matches!(boot, Boot::Refused(_));
        if is_refusal { &mut workspace.errors } else { &mut workspace.unchecked }.push(remark);
    }
    verdict
}

fn summary(project: &str, node: &Node<'_>, verdict: Verdict) -> GroupSummary {
    let Node { group, boot, kubelet, .. } = node;
    let kubelet_effect = |effect: &Text| {
        effect
            .to_string()
            .split('_')
            .map(|word| {
                word.chars().take(1).chain(word.to_lowercase().chars().skip(1)).collect::<String>()
            })
            .collect::<String>()
    };
    let api_taints = group
        .taints
        .iter()
        .map(|taint| format!("{}={}:{}", taint.key, taint.value, kubelet_effect(&taint.effect)));
    GroupSummary {
        project: project.to_owned(),
        address: group.address.clone(),
        name: group.name.clone(),
        kind: group.kind,
        os: group.os,
        own_image: match group.image {
            Image::Unknown if !group.must_bootstrap() => None,
            _ => Some(group.must_bootstrap()),
        },
        kubernetes_version: group.kubernetes_version.map(|version| version.to_string()),
        image: group.image_name.as_ref().map(Text::to_string).or_else(|| {
            matches!(group.image, Image::Own { stock: true, .. })
                .then(|| "eks-optimized".to_owned())
        }),
        part_types: boot
            .parts()
            .iter()
            .filter_map(|part| {
                Some(part.content_type.as_ref()?.split(";").first()?.trim().to_string())
            })
            .collect(),
        kubelet_flags: kubelet
            .flags
            .iter()
            .map(|flag| (flag.name.to_string(), flag.value.clone().unwrap_or_default().to_string()))
            .collect(),
        labels: kubelet
            .labels
            .iter()
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect(),
        taints: kubelet.taints.iter().map(Text::to_string).chain(api_taints).collect(),
        verdict,
        location: Location::of(&group.declared),
    }
}
