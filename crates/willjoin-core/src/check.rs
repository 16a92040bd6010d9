//! Runs every rule on every project, and sums up.

use std::cmp::Reverse;

use willjoin_boot::Boot;
use willjoin_model::{Files, Image, Remark, Span, Text};

use crate::Options;
use crate::discovery::Workspace;
use crate::finding::Draft;
use crate::location::{Location, Snippets};
use crate::node::Node;
use crate::report::{
    GroupSummary, InputError, Report, SCHEMA, Severity, Unchecked, Verdict, from_remarks,
};
use crate::rules::{self, Context};

/// Checks the projects at and below `paths`.
pub fn check(files: &dyn Files, paths: &[impl AsRef<str>], options: &Options) -> Report {
    let mut workspace = Workspace::discover(files, paths, options);
    let (mut findings, mut node_groups, mut modules) = (Vec::new(), Vec::new(), Vec::new());
    let (mut shown, mut secrets): (Vec<Span>, Vec<Span>) = Default::default();
    for input in workspace.inputs.clone() {
        let reading = workspace.read(&input);
        let folder = reading.project.path.clone();
        let context = Context::new(&reading.project);
        let mut drafts = rules::run(&context);
        // An error that goes away when the defaults are unknown rests on those defaults.
        if drafts.iter().any(|draft| draft.severity() == Severity::Error)
            && let Some((project, assumption)) = workspace.read_without_defaults(&reading)
        {
            let certain = rules::run(&Context::new(&project));
            let holds = |draft: &Draft| {
                certain
                    .iter()
                    .any(|other| other.is_same_cause(draft) && other.severity() == Severity::Error)
            };
            let doubtful = drafts
                .iter_mut()
                .filter(|draft| draft.severity() == Severity::Error && !holds(draft));
            doubtful.for_each(|draft| draft.assumes.push(assumption.clone()));
        }

        for node @ Node { group, boot, .. } in &context.nodes {
            let own = drafts.iter().filter(|draft| draft.groups.contains(&group.address));
            let (worst, blind_spot) = (own.map(Draft::severity).max(), boot.blind_spot());
            let verdict = match (worst, &blind_spot) {
                (Some(Severity::Error), _) => Verdict::Fails,
                (Some(Severity::Warning), _) => Verdict::AtRisk,
                (_, Some(_)) => Verdict::Unchecked,
                (_, None) => Verdict::NoFaultFound,
            };
            node_groups.push(summary(&folder, node, verdict));
            if let Some(reason) = blind_spot.filter(|_| verdict != Verdict::Fails) {
                let extent =
                    if boot.document().is_some() { "only partly known" } else { "unknown" };
                let remark = Remark::new(
                    format!("the user data of {} is {extent}: {reason}", group.name),
                    group.declared.clone(),
                );
                let is_refusal = matches!(boot, Boot::Refused(_));
                if is_refusal { &mut workspace.errors } else { &mut workspace.unchecked }
                    .push(remark);
            }
        }
        for draft in drafts {
            shown.extend(
                draft.related.iter().map(|label| &label.span).chain([&draft.span]).cloned(),
            );
            findings.push(draft.finish(&folder));
        }
        let project = reading.project;
        secrets.extend(project.secrets);
        modules.extend(project.modules);
        workspace.unchecked.extend(project.unchecked);
        workspace.errors.extend(project.errors);
    }
    findings.sort_by_key(|finding| (Reverse(finding.severity), finding.location.clone()));
    Report {
        schema: SCHEMA,
        findings,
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
        snippets: Snippets::new(shown.iter(), &secrets),
    }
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
        image: group.image_name.as_ref().map(Text::to_string),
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
