//! Gathers the findings of all projects, and sets aside those that comments and baselines account for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_aws::Views;
use willjoin_model::{Fault, FaultKind, Files, Project, Remark, Span, path};

use crate::Options;
use crate::config::Config;
use crate::findings::baseline::{Baseline, fingerprint};
use crate::findings::comments::{self, Coverage, Ignore};
use crate::findings::doubts::{doubt_absence, doubt_defaults, doubt_pasted};
use crate::findings::draft::Draft;
use crate::findings::environments::{self, Placed, PlainFindings};
use crate::findings::span_index::SpanIndex;
use crate::input::reading::{Reader, Reading};
use crate::input::{Input, repository};
use crate::report::location::{Location, Snippets};
use crate::report::{Finding, Ignored, IgnoredBy};
use crate::rules::{self, Context};

/// A comment, with the project that it was first seen in.
struct Seen {
    rule: &'static str,
    is_needed: bool,
    project: String,
    config: Arc<Config>,
}

/// By the group's address. `None` has the findings that are about no group.
pub type DraftsByGroup<'d> = BTreeMap<Option<&'d str>, Vec<&'d Draft>>;

#[derive(Default)]
pub struct Collector {
    drafts: Vec<Placed>,
    /// What the findings of code that stands by itself are known by.
    pub plain: PlainFindings,
    comments: BTreeMap<Span, Seen>,
    pub ignored: Vec<Ignored>,
    pub secrets: Vec<Span>,
    /// Those of the secrets whose words are left out of fingerprints.
    declared_secrets: Vec<Span>,
    pub errors: Vec<Remark>,
}

impl Collector {
    /// Runs the rules on one project, as its config and its comments have them.
    pub fn of(reader: &mut Reader<'_>, reading: &Reading, context: &Context<'_>) -> Self {
        let (mut collector, Reading { project, config, .. }) = (Self::default(), reading);
        let sources = reader.sources(reading);
        let commented = sources.iter().filter_map(|path| reader.workspace.commented.get(path));
        let ignores: Vec<Ignore> =
            commented.flat_map(|file| comments::read(&file, &mut collector.errors)).collect();
        let mut drafts = collector.run_rules(context, project, &ignores, config);
        for (comment, seen) in &mut collector.comments {
            seen.is_needed |= may_be_needed_elsewhere(comment, reading, reader.workspace.options);
        }
        doubt_defaults(&mut drafts, reader, reading);
        let drafts = drafts.into_iter().map(|it| doubt_absence(it, reader, reading));
        let drafts = drafts.map(|it| doubt_pasted(it, reader.workspace.options)).collect();
        collector.add(drafts, &project.path, reading.input.environment_name(), config);
        collector.secrets = [&project.secrets[..], &project.implied_secrets].concat();
        collector.declared_secrets = project.secrets.clone();
        collector
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Draft> {
        self.drafts.iter().map(|placed| &placed.draft)
    }

    pub fn drafts_by_group(&self) -> DraftsByGroup<'_> {
        let mut by_group = DraftsByGroup::new();
        for draft in self.drafts() {
            let groups: BTreeSet<_> = draft.groups.iter().map(|address| Some(&**address)).collect();
            for group in groups.iter().copied().chain(groups.is_empty().then_some(None)) {
                by_group.entry(group).or_default().push(draft);
            }
        }
        by_group
    }

    pub fn merge(&mut self, other: Self) {
        self.drafts.extend(other.drafts);
        self.ignored.extend(other.ignored);
        self.secrets.extend(other.secrets);
        self.declared_secrets.extend(other.declared_secrets);
        self.errors.extend(other.errors);
        for (span, seen) in other.comments {
            let is_needed = seen.is_needed;
            self.comments.entry(span).or_insert(seen).is_needed |= is_needed;
        }
    }

    /// Leaves out the rules that are off, and what a comment covers.
    fn run_rules(
        &mut self,
        context: &Context<'_>,
        project: &Project,
        ignores: &[Ignore],
        config: &Arc<Config>,
    ) -> Vec<Draft> {
        let coverage = Coverage::new(ignores, project);
        let mut used = BTreeSet::new();
        let mut listed = BTreeSet::new();
        let drafts = rules::run(context, &mut |draft| {
            let covering = coverage.comments_on(draft);
            let Some(first) = covering.first() else { return !config.is_off(draft.rule) };
            let reason = &ignores[*first].reason;
            if listed.insert((draft.rule, draft.span.clone(), reason)) {
                self.ignored.push(Ignored {
                    rule: draft.rule,
                    by: IgnoredBy::Comment,
                    reason: Some(reason.clone()).filter(|reason| !reason.is_empty()),
                    project: project.path.clone(),
                    location: Location::of(&draft.span),
                });
            }
            used.extend(covering);
            false
        });
        for (index, ignore) in ignores.iter().enumerate() {
            // A project that could not be read in full may need any of its comments.
            let is_needed = used.contains(&index) || !project.errors.is_empty();
            let seen = Seen {
                rule: ignore.rule,
                is_needed,
                project: project.path.clone(),
                config: config.clone(),
            };
            self.comments.insert(ignore.span.clone(), seen);
        }
        drafts
    }

    fn add(
        &mut self,
        drafts: Vec<Draft>,
        project: &str,
        environment: Option<String>,
        config: &Arc<Config>,
    ) {
        for mut draft in drafts {
            draft.level = config.level(draft.rule);
            self.drafts.push(Placed::new(draft, project, environment.clone(), config));
        }
    }

    fn add_unused_comments(&mut self) {
        for (span, Seen { rule, project, config, .. }) in
            std::mem::take(&mut self.comments).into_iter().filter(|(_, seen)| !seen.is_needed)
        {
            let holder = Project {
                faults: vec![Fault::new(FaultKind::UnusedIgnore(rule), span)],
                ..Project::default()
            };
            let drafts = rules::run(&Context::new(&holder, &Views::default()), &mut |draft| {
                !config.is_off(draft.rule)
            });
            self.add(drafts, &project, None, &config);
        }
    }

    /// The findings that no baseline holds, the worst first, and the text to show with them.
    pub fn close(
        &mut self,
        files: &dyn Files,
        options: &Options,
        baselines: &[(String, Baseline)],
    ) -> (Vec<Finding>, Snippets) {
        self.add_unused_comments();
        let mut drafts = environments::merged(std::mem::take(&mut self.drafts));
        let mut listed = BTreeSet::new();
        self.ignored.retain(|it| {
            listed.insert((it.rule, it.project.clone(), it.location.clone(), it.reason.clone()))
        });
        // Alike findings are numbered in the order of the file, whatever their severity.
        drafts.sort_by(|a, b| a.draft.span.cmp(&b.draft.span));
        let shown = drafts.iter().flat_map(|Placed { draft, .. }| {
            draft.related.iter().map(|label| &label.span).chain([&draft.span])
        });
        let snippets = Snippets::new(shown, &self.secrets);
        let to_hash = Snippets::new(drafts.iter().map(|it| &it.draft.span), &self.declared_secrets);
        let secrets: SpanIndex<()> = self.secrets.iter().map(|secret| (secret, ())).collect();
        let (mut findings, mut counts) = (Vec::new(), BTreeMap::new());
        for Placed { draft, project, config, environments, affected } in drafts {
            let plain = self.plain.get(&project, &draft);
            let mention = draft.span.file().mention.clone();
            let finding = draft.finish(&project, &secrets);
            let mut finding =
                Finding { environments: environments.into_iter().collect(), affected, ..finding };
            let (known_project, groups) = plain.unwrap_or((&project, &finding.node_groups));
            let known_path = match &mention {
                Some(mention) => mention.fingerprint_path.as_deref(),
                None => finding.location.as_ref().map(|location| &*location.path),
            };
            let alike = identity(files, &finding, known_path, known_project, groups, &to_hash);
            let count: &mut usize = counts.entry(alike.clone()).or_default();
            *count += 1;
            finding.fingerprint = fingerprint(&[&alike, &count.to_string()]);
            let own = options.baseline_of(&config);
            let is_known = baselines
                .iter()
                .any(|(path, baseline)| Some(path) == own.as_ref() && baseline.holds(&finding));
            match is_known {
                true => self.ignored.push(Ignored {
                    rule: finding.rule,
                    by: IgnoredBy::Baseline,
                    reason: None,
                    project,
                    location: finding.location,
                }),
                false => findings.push(finding),
            }
        }
        findings.sort_by_key(|finding| (Reverse(finding.severity), finding.location.clone()));
        (findings, snippets)
    }
}

/// What a finding is known by: its rule, its file, the groups that it affects and the words that it points at.
fn identity(
    files: &dyn Files,
    finding: &Finding,
    path: Option<&str>,
    project: &str,
    groups: &[String],
    snippets: &Snippets,
) -> String {
    let from_top = |path: &str| repository::path_from_top(files, path);
    let path = path.map(from_top);
    let source = finding
        .location
        .as_ref()
        .and_then(|location| snippets.get(&location.path)?.text.get(location.bytes()));
    // A secret is struck out with as many marks as it has bytes.
    let words: String =
        source.unwrap_or_default().split(|c: char| c.is_whitespace() || c == '*').collect();
    [finding.rule, &path.unwrap_or_default(), &from_top(project), &groups.join(" "), &words]
        .join("\0")
}

/// Whether an environment that this run leaves out could have the finding that a comment is for.
fn may_be_needed_elsewhere(comment: &Span, reading: &Reading, options: &Options) -> bool {
    let input = &reading.input;
    let is_partial_run = options.environment.is_some() || options.changed.is_some();
    match input {
        Input::Unit { .. } | Input::Kustomization { .. }
            if !path::is_within(&comment.file().path, &input.start()) =>
        {
            true
        }
        _ => is_partial_run && input.environment_name().is_some(),
    }
}
