//! The rules, in a folder for each family. Each has one file, which also holds its explanation.

mod access;
mod kubelet;
mod launch;
mod manifests;
pub mod node;
mod ordering;
mod pulumi;
mod script;
mod terraform;
mod unused_ignore;
mod user_data;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Serialize;
use willjoin_boot::Document;
use willjoin_boot::sequence::Phase;
use willjoin_model::{Fault, Project, spelling};

use crate::findings::draft::{Cause, Draft};
use crate::report::{Outcome, Severity};
use crate::rules::node::Node;

const FAMILIES: &[&[Rule]] = &[
    access::RULES,
    kubelet::RULES,
    launch::RULES,
    manifests::RULES,
    ordering::RULES,
    pulumi::RULES,
    script::RULES,
    terraform::RULES,
    user_data::RULES,
    &[unused_ignore::RULE],
];

/// Sorted by id.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let mut rules = FAMILIES.concat();
    rules.sort_by_key(|rule| rule.id);
    rules
});

/// One kind of fault that willjoin finds.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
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
    /// Text that appears in an error or a boot log when this fault is the cause. ` … ` stands for other text.
    pub symptoms: &'static [&'static str],
    #[serde(skip)]
    stage: Stage,
    #[serde(skip)]
    check: fn(&Context<'_>) -> Vec<Draft>,
}

/// How far a node gets before a fault shows. A fault that stops it hides those of later stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Before any node starts. These neither hide others nor are hidden.
    Configuration,
    Format,
    Mime,
    Syntax,
    Content,
}

/// The rules whose fault leads to an error message or a boot log like this one, best match first.
pub fn rules_for_symptom(text: &str) -> Vec<&'static Rule> {
    // Terraform wraps its messages, and draws a bar before each line.
    let squeeze = |text: &str| {
        text.to_lowercase()
            .split(|c: char| c.is_whitespace() || "│\"\\".contains(c))
            .collect::<String>()
    };
    let text = squeeze(text);
    let rarity = |symptom: &&str| {
        1000 / RULES.iter().filter(|rule| rule.symptoms.contains(symptom)).count() + symptom.len()
    };
    let is_shown =
        |symptom: &&&str| symptom.split(ELLIPSIS).all(|part| text.contains(&squeeze(part)));
    let shown: Vec<&str> =
        RULES.iter().flat_map(|rule| rule.symptoms).filter(is_shown).copied().collect();
    // A symptom in several parts rules out the cause that has only one of them.
    let counts = |symptom: &&&str| {
        let is_part_of =
            |other: &&str| other != *symptom && other.split(ELLIPSIS).any(|part| part == **symptom);
        shown.contains(symptom) && !shown.iter().any(is_part_of)
    };
    let score = |rule: &Rule| rule.symptoms.iter().filter(counts).map(rarity).max();
    let mut matches: Vec<_> =
        RULES.iter().filter_map(|rule| Some((std::cmp::Reverse(score(rule)?), rule))).collect();
    matches.sort_by_key(|(score, _)| *score);
    matches.into_iter().map(|(_, rule)| rule).collect()
}

/// Stands between the parts of a symptom.
const ELLIPSIS: &str = " … ";

/// What EKS says of any managed group whose nodes never join.
const NEVER_JOINS: &str = "NodeCreationFailure";
const FAILED_TO_JOIN: &str = "Instances failed to join";

/// Every rule, by id.
pub fn rules() -> &'static [Rule] {
    &RULES
}

/// The rule with this id.
pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id == id)
}

/// The rule that was probably meant by an id that no rule has.
#[doc(hidden)]
pub fn similar_rule(id: &str) -> Option<&'static Rule> {
    let nearest = spelling::nearest(id, RULES.iter().map(|rule| rule.id));
    nearest
        .and_then(rule)
        .or_else(|| RULES.iter().find(|rule| id.len() > 3 && rule.id.contains(id)))
}

pub(crate) fn no_such_rule(id: &str) -> String {
    match similar_rule(id) {
        Some(similar) => format!("there is no rule `{id}`; did you mean `{}`?", similar.id),
        None => format!("there is no rule `{id}`; `willjoin rules` lists them"),
    }
}

/// What rules look at: one project, with each group's user data read.
pub(crate) struct Context<'a> {
    project: &'a Project,
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, nodes: project.groups.iter().map(Node::new).collect() }
    }

    fn each_node<'c, I: IntoIterator<Item = Draft>>(
        &'c self,
        check: impl Fn(&'c Node<'a>) -> I,
    ) -> Vec<Draft> {
        self.nodes
            .iter()
            .flat_map(|node| check(node).into_iter().map(|draft| draft.about(node.group)))
            .collect()
    }

    fn each_document<'c, I: IntoIterator<Item = Draft>>(
        &'c self,
        check: impl Fn(&'c Node<'a>, &'c Document) -> I,
    ) -> Vec<Draft> {
        self.each_node(|node| {
            node.boot.document().map(|document| check(node, document)).into_iter().flatten()
        })
    }

    fn each_fault(&self, check: impl Fn(&Fault) -> Option<Draft>) -> Vec<Draft> {
        self.project.faults.iter().filter_map(check).collect()
    }
}

/// Says of all these findings when a boot meets them.
fn during(phase: Phase, drafts: Vec<Draft>) -> Vec<Draft> {
    drafts.into_iter().map(|draft| draft.during(phase)).collect()
}

/// Runs every rule. One cause gives one finding, however many groups share it, and nothing that follows from it does.
/// What `keeps` turns down is as if it were not there.
pub(crate) fn run(context: &Context<'_>, keeps: &mut dyn FnMut(&Draft) -> bool) -> Vec<Draft> {
    let mut by_stage: Vec<&Rule> = RULES.iter().collect();
    by_stage.sort_by_key(|rule| rule.stage);
    // Each stopped group, with the first stage that stops it.
    let mut stopped: HashMap<String, Stage> = HashMap::new();
    let mut positions: BTreeMap<Cause, usize> = BTreeMap::new();
    let mut drafts: Vec<Draft> = Vec::new();
    for rule in by_stage {
        for mut draft in (rule.check)(context).into_iter().filter(|draft| draft.span.is_editable())
        {
            draft.rule = rule.id;
            if matches!(rule.stage, Stage::Format | Stage::Mime) {
                draft.phase.get_or_insert(Phase::Reading);
            }
            let is_hidden = draft
                .groups
                .iter()
                .filter_map(|group| stopped.get(group))
                .any(|stage| *stage < rule.stage);
            if !keeps(&draft) || is_hidden {
                continue;
            }
            if rule.stage > Stage::Configuration
                && matches!(draft.outcome, Some(Outcome::NeverJoins | Outcome::Rejected))
            {
                for group in &draft.groups {
                    stopped.entry(group.clone()).or_insert(rule.stage);
                }
            }
            draft.reword(context.project.vocabulary);
            let at = *positions.entry(draft.cause()).or_insert(drafts.len());
            match drafts.get_mut(at) {
                Some(first) => first.absorb(draft),
                None => drafts.push(draft),
            }
        }
    }
    drafts
}
