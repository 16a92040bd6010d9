//! The rules. Each has one file, which also holds its explanation.

mod contents_as_path;
mod dropped_user_data;
mod errexit_before_bootstrap;
mod missing_file;
mod missing_template_variable;
mod no_bootstrap;
mod path_as_contents;
mod rejected_module_input;
mod unescaped_shell_variable;
mod unread_group_key;

use serde::Serialize;
use willjoin_boot::Boot;
use willjoin_model::{Fault, NodeGroup, Project, spelling};

use crate::finding::Draft;
use crate::report::Severity;

const RULES: &[Rule] = &[
    contents_as_path::RULE,
    dropped_user_data::RULE,
    errexit_before_bootstrap::RULE,
    missing_file::RULE,
    missing_template_variable::RULE,
    no_bootstrap::RULE,
    path_as_contents::RULE,
    rejected_module_input::RULE,
    unescaped_shell_variable::RULE,
    unread_group_key::RULE,
];

/// One kind of fault that willjoin finds.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// Names the fault, and never changes.
    pub id: &'static str,
    /// The severity of its findings when nothing is assumed.
    pub severity: Severity,
    /// One line.
    pub summary: &'static str,
    /// What happens, why, and what to write instead, in Markdown.
    pub explanation: &'static str,
    #[serde(skip)]
    check: fn(&Context<'_>) -> Vec<Draft>,
}

/// Every rule, by id.
pub fn rules() -> &'static [Rule] {
    RULES
}

/// The rule with this id.
pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id == id)
}

/// The rule that was probably meant by an id that no rule has.
pub fn similar_rule(id: &str) -> Option<&'static Rule> {
    let nearest = spelling::nearest(id, RULES.iter().map(|rule| rule.id));
    nearest
        .and_then(rule)
        .or_else(|| RULES.iter().find(|rule| id.len() > 3 && rule.id.contains(id)))
}

/// What rules look at: one project, with each group's user data read.
pub(crate) struct Context<'a> {
    project: &'a Project,
    boots: Vec<Boot>,
}

impl<'a> Context<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, boots: project.groups.iter().map(Boot::of).collect() }
    }

    pub fn groups(&self) -> impl Iterator<Item = (&NodeGroup, &Boot)> {
        self.project.groups.iter().zip(&self.boots)
    }

    fn each_group<I: IntoIterator<Item = Draft>>(
        &self,
        check: impl Fn(&NodeGroup, &Boot) -> I,
    ) -> Vec<Draft> {
        self.groups()
            .flat_map(|(group, boot)| {
                check(group, boot).into_iter().map(|draft| draft.about(group))
            })
            .collect()
    }

    fn each_fault(&self, check: impl Fn(&Fault) -> Option<Draft>) -> Vec<Draft> {
        self.project.faults.iter().filter_map(check).collect()
    }
}

/// Runs every rule. One cause gives one finding, however many groups share it.
pub(crate) fn run(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts: Vec<Draft> = Vec::new();
    for rule in RULES {
        for mut draft in (rule.check)(context).into_iter().filter(|draft| draft.span.is_editable())
        {
            draft.rule = rule.id;
            match drafts.iter_mut().find(|other| other.is_same_cause(&draft)) {
                Some(first) => first.absorb(draft),
                None => drafts.push(draft),
            }
        }
    }
    drafts
}
