//! Keeps the offer to move a script into `cloudinit_pre_nodeadm` only if one edit serves every group that shares it.

use std::collections::BTreeMap;

use willjoin_model::{Remedy, Span};

use crate::survey::Survey;

/// By where a script is given, the edits that all its groups ask for. `None` if they differ.
#[derive(Default)]
pub struct Moves(BTreeMap<Span, Option<Vec<(Span, String)>>>);

impl Moves {
    /// Notes what one group needs for the script at `site`, with `None` if no edit does right by it.
    pub fn ask(&mut self, site: &Span, remedy: Option<&Remedy>) {
        let edits = remedy.map(|remedy| {
            remedy.edits.iter().map(|edit| (edit.span.clone(), edit.text.clone())).collect()
        });
        let agreed = self.0.entry(site.clone()).or_insert_with(|| edits.clone());
        if *agreed != edits {
            *agreed = None;
        }
    }
}

impl Survey<'_, '_> {
    pub(super) fn withdraw_partial_moves(&mut self) {
        for input in &mut self.project.inputs {
            if let Some(None) = self.eks_module.moves.0.get(&input.site) {
                input.remedy = None;
            }
        }
    }
}
