//! Gathers the findings of all projects, and sets aside those that comments and baselines account for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use willjoin_model::{Fault, FaultKind, Files, Project, Remark, Span};

use crate::baseline::{Baseline, fingerprint};
use crate::comments::{self, Ignore};
use crate::config::Config;
use crate::finding::Draft;
use crate::location::{Location, Snippets};
use crate::report::{Finding, Ignored, IgnoredBy};
use crate::rules::{self, Context};
use crate::watched::Watched;
use crate::{Options, repository};

/// A comment, with the project that it was first seen in.
struct Seen {
    ignore: Ignore,
    is_needed: bool,
    project: String,
    config: Rc<Config>,
}

#[derive(Default)]
pub struct Ledger {
    /// Each with its project and that project's config.
    drafts: Vec<(Draft, String, Rc<Config>)>,
    comments: Vec<Seen>,
    pub ignored: Vec<Ignored>,
    pub secrets: Vec<Span>,
    pub errors: Vec<Remark>,
}

impl Ledger {
    pub fn comments_in<'p>(
        &mut self,
        files: &Watched<'_>,
        paths: impl Iterator<Item = &'p String>,
    ) -> Vec<Ignore> {
        let commented: Vec<_> = paths.filter_map(|path| files.commented(path)).collect();
        commented.iter().flat_map(|file| comments::read(file, &mut self.errors)).collect()
    }

    /// Runs the rules, but for those that are off, and leaves out what a comment covers.
    pub fn run_rules(
        &mut self,
        context: &Context<'_>,
        project: &Project,
        ignores: &[Ignore],
        config: &Rc<Config>,
    ) -> Vec<Draft> {
        let mut used = Vec::new();
        let drafts = rules::run(context, &mut |draft| {
            let covering: Vec<&Ignore> =
                ignores.iter().filter(|ignore| ignore.covers(draft, project)).collect();
            if let Some(ignore) = covering.first() {
                let reason = Some(ignore.reason.clone()).filter(|reason| !reason.is_empty());
                let ignored = Ignored {
                    rule: draft.rule,
                    by: IgnoredBy::Comment,
                    reason,
                    project: project.path.clone(),
                    location: Location::of(&draft.span),
                };
                self.ignored
                    .extend(Some(ignored).filter(|ignored| !self.ignored.contains(ignored)));
            }
            used.extend(covering.iter().map(|ignore| &ignore.span));
            covering.is_empty() && !config.is_off(draft.rule)
        });
        for ignore in ignores {
            // A project that could not be read in full may need any of its comments.
            let is_needed = used.contains(&&ignore.span) || !project.errors.is_empty();
            match self.comments.iter_mut().find(|seen| seen.ignore.span == ignore.span) {
                Some(seen) => seen.is_needed |= is_needed,
                None => self.comments.push(Seen {
                    ignore: ignore.clone(),
                    is_needed,
                    project: project.path.clone(),
                    config: config.clone(),
                }),
            }
        }
        drafts
    }

    pub fn add(&mut self, drafts: Vec<Draft>, project: &str, config: &Rc<Config>) {
        self.drafts
            .extend(drafts.into_iter().map(|draft| (draft, project.to_owned(), config.clone())));
    }

    fn add_unused_comments(&mut self) {
        for Seen { ignore, project, config, .. } in
            std::mem::take(&mut self.comments).into_iter().filter(|seen| !seen.is_needed)
        {
            let holder = Project {
                faults: vec![Fault::new(FaultKind::UnusedIgnore(ignore.rule), ignore.span)],
                ..Project::default()
            };
            let mut drafts =
                rules::run(&Context::new(&holder), &mut |draft| !config.is_off(draft.rule));
            drafts.iter_mut().for_each(|draft| draft.level = config.level(draft.rule));
            self.add(drafts, &project, &config);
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
        let mut drafts = std::mem::take(&mut self.drafts);
        // Alike findings are numbered in the order of the file, whatever their severity.
        drafts.sort_by(|a, b| a.0.span.cmp(&b.0.span));
        let shown = drafts.iter().flat_map(|(draft, ..)| {
            draft.related.iter().map(|label| &label.span).chain([&draft.span])
        });
        let snippets = Snippets::new(shown, &self.secrets);
        let (mut findings, mut counts) = (Vec::new(), BTreeMap::new());
        for (draft, project, config) in drafts {
            let mut finding = draft.finish(&project);
            let alike = identity(files, &finding, &snippets);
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
fn identity(files: &dyn Files, finding: &Finding, snippets: &Snippets) -> String {
    let from_top = |path: &str| repository::path_from_top(files, path);
    let path = finding.location.as_ref().map(|location| from_top(&location.path));
    let source = finding
        .location
        .as_ref()
        .and_then(|location| snippets.get(&location.path)?.get(location.bytes()));
    // A secret is struck out with as many marks as it has bytes.
    let words: String =
        source.unwrap_or_default().split(|c: char| c.is_whitespace() || c == '*').collect();
    [
        finding.rule,
        &path.unwrap_or_default(),
        &from_top(&finding.project),
        &finding.node_groups.join(" "),
        &words,
    ]
    .join("\0")
}
