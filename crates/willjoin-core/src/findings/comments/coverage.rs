//! Which comments cover a finding: those around it, and those around a place that its text flows through.

use std::collections::{BTreeSet, HashMap};

use willjoin_model::{NodeGroup, Project, Span};

use super::Ignore;
use crate::findings::draft::Draft;
use crate::findings::span_index::SpanIndex;

/// A comment's position in the list.
type Comment = usize;

pub struct Coverage<'p> {
    ignores: &'p [Ignore],
    around: SpanIndex<Comment>,
    groups: HashMap<&'p str, &'p NodeGroup>,
    /// By address, the comments above the attribute at which a group takes in its user data.
    above_intake: HashMap<&'p str, Vec<Comment>>,
    /// For each comment, where the text is written that flows under it.
    origins: Vec<Vec<&'p Span>>,
    /// The same, for the comments under which no group takes in its user data. They cover that text for any group.
    for_any_group: SpanIndex<Comment>,
}

impl<'p> Coverage<'p> {
    pub fn new(ignores: &'p [Ignore], project: &'p Project) -> Self {
        let around: SpanIndex<Comment> = ignores.iter().map(|it| &it.covered).zip(0..).collect();
        let mut above_intake = HashMap::new();
        for group in &project.groups {
            let Some(site) = &group.user_data_site else { continue };
            above_intake.insert(&*group.address, around.holding_start_of(site).copied().collect());
        }
        let mut origins = vec![Vec::new(); ignores.len()];
        for flow in &project.flows {
            for comment in around.holding_start_of(&flow.through) {
                origins[*comment].extend(&flow.origins);
            }
        }
        let with_intake: BTreeSet<&Comment> = above_intake.values().flatten().collect();
        let for_any_group = (0..ignores.len())
            .filter(|comment| !with_intake.contains(comment))
            .flat_map(|comment| origins[comment].iter().map(move |origin| (*origin, comment)))
            .collect();
        let groups = project.groups.iter().map(|group| (&*group.address, group)).collect();
        Self { ignores, around, groups, above_intake, origins, for_any_group }
    }

    pub fn comments_on(&self, draft: &Draft) -> BTreeSet<Comment> {
        let names_rule = |comment: &Comment| self.ignores[*comment].rule == draft.rule;
        let around = self.around.holding_start_of(&draft.span);
        let on_the_way = self.for_any_group.overlapping(&draft.span);
        let mut found: BTreeSet<Comment> =
            around.chain(on_the_way).copied().filter(names_rule).collect();
        // A script that several groups share is covered only for those that take it in under the comment.
        let intakes = draft.groups.iter().filter_map(|address| self.above_intake.get(&**address));
        let intakes: Vec<Comment> = intakes.flatten().copied().filter(names_rule).collect();
        let mut groups = draft.groups.iter().filter_map(|address| self.groups.get(&**address));
        let is_user_data =
            !intakes.is_empty() && groups.any(|group| group.holds_text_from(&draft.span));
        let flows_under = |comment: &Comment| {
            self.origins[*comment].iter().any(|origin| origin.overlaps(&draft.span))
        };
        found.extend(intakes.into_iter().filter(|comment| is_user_data || flows_under(comment)));
        found
    }
}
