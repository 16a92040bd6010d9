//! Fixes, as a report gives them.

mod apply;
pub mod literal;
pub mod ordering;

use serde::Serialize;
use willjoin_model::{Remedy, Span};

use crate::location::Location;
pub use apply::{Fixed, FixedFile, Safety, fix};

/// Edits that cure a finding. They go together, and do not overlap.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Fix {
    /// What it does.
    pub title: String,
    /// Whether the configuration is rejected as it stands, or no byte of user data changes.
    pub safe: bool,
    /// What to tell the user before an unsafe fix is applied.
    pub caution: Option<&'static str>,
    /// In file order. Each location is one in the files as they were checked.
    pub edits: Vec<Edit>,
}

/// A change to one file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Edit {
    /// What is replaced. It is empty for an insertion.
    pub location: Location,
    /// What takes its place.
    pub text: String,
}

impl Fix {
    /// `None` if it would touch what is not the user's to edit, or move a secret and so show it.
    pub(crate) fn of(mut remedy: Remedy, is_rejected: bool, secrets: &[Span]) -> Option<Self> {
        remedy.edits.sort_by(|a, b| a.span.cmp(&b.span));
        remedy.edits.dedup_by(|a, b| a.span == b.span && a.text == b.text);
        let edit = |edit: willjoin_model::Edit| {
            let is_allowed = edit.span.is_writable()
                && !secrets.iter().any(|secret| secret.overlaps(&edit.span));
            Some(Edit {
                location: Location::of(&edit.span).filter(|_| is_allowed)?,
                text: edit.text,
            })
        };
        let edits: Vec<Edit> = remedy.edits.into_iter().map(edit).collect::<Option<_>>()?;
        let safe = is_rejected || remedy.leaves_nodes_alone;
        let caution = (!safe).then_some("may replace the nodes");
        (!edits.is_empty()).then_some(Self { title: remedy.title, safe, caution, edits })
    }
}
