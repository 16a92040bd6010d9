//! Which resources a stack has once the steps of a preview are taken.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::State;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step<'j> {
    pub op: String,
    #[serde(borrow)]
    old_state: Option<State<'j>>,
    #[serde(borrow)]
    new_state: Option<State<'j>>,
}

/// A resource that stays in the stack.
pub struct Kept<'j> {
    pub urn: String,
    pub state: State<'j>,
    /// What a preview knows of it from before, unless it is replaced.
    pub earlier: Option<State<'j>>,
}

impl Step<'_> {
    /// The URN under which the stack had the resource, which an alias can change.
    fn old_urn(&self) -> Option<String> {
        let old = self.old_state.as_ref()?;
        // The original of a replacement goes, but its URN stays.
        if old.delete || self.op.ends_with("-replaced") {
            return None;
        }
        old.urn()
    }

    fn keeps_resource(&self) -> bool {
        !self.op.starts_with("delete") && !self.op.starts_with("discard") && !self.is_put_off()
    }

    /// A new resource that `--target` leaves out is listed as unchanged, with no id and no inputs.
    fn is_put_off(&self) -> bool {
        let is_blank = |old: &State<'_>| old.custom && old.id.is_none() && old.inputs.is_none();
        self.op == "same" && self.old_state.as_ref().is_some_and(is_blank)
    }
}

/// The last step of each resource counts: with `--refresh`, an earlier one shows it as it is now.
/// The program's steps come with parents before their children, and keep that order.
pub fn after_preview(steps: Vec<Step<'_>>) -> Vec<Kept<'_>> {
    let mut by_urn = BTreeMap::new();
    for (order, step) in steps.into_iter().enumerate() {
        if let Some(urn) = step.old_urn() {
            by_urn.remove(&urn);
        }
        if step.keeps_resource()
            && let Some(state) = step.new_state.filter(|state| !state.delete)
            && let Some(urn) = state.urn()
        {
            let earlier = step.old_state.filter(|_| !step.op.contains("replace"));
            by_urn.insert(urn.clone(), (order, Kept { urn, state, earlier }));
        }
    }
    let mut kept: Vec<(usize, Kept<'_>)> = by_urn.into_values().collect();
    kept.sort_by_key(|(order, _)| *order);
    kept.into_iter().map(|(_, resource)| resource).collect()
}

/// The resources of an export, without those that only wait to be deleted.
pub fn deployed(states: Vec<State<'_>>) -> Vec<Kept<'_>> {
    let mut seen = BTreeSet::new();
    let mut kept = Vec::new();
    for state in states {
        if !state.delete
            && let Some(urn) = state.urn()
            && seen.insert(urn.clone())
        {
            kept.push(Kept { urn, state, earlier: None });
        }
    }
    kept
}
