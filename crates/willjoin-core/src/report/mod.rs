//! The report of a check. Its JSON form is these types as they stand.

pub mod formats;
mod group;
pub mod location;
mod summary;
pub mod text;
mod unchecked;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use willjoin_model::{Files, Interface, ModuleUse, Remark, Span};

use crate::Options;
use crate::fixes::Fix;
use crate::report::location::{Location, Snippets};
pub use group::{GroupSummary, MetadataOptions, PoolSummary};
pub use unchecked::{Unchecked, UncheckedList};

/// The version of the JSON that reports and renderings have. New fields do not change it.
pub const SCHEMA: u32 = 1;

/// All that a check found, and all that it could not look at.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// Always [`SCHEMA`].
    pub schema: u32,
    /// Worst first, then in file order.
    pub findings: Vec<Finding>,
    /// The findings that a comment or a baseline accounts for.
    pub ignored: Vec<Ignored>,
    /// Every node group that was found.
    pub node_groups: Vec<GroupSummary>,
    /// The uses of terraform-aws-modules/eks and @pulumi/eks, and the release that each was checked against.
    pub modules: Vec<ModuleUse>,
    /// What was not checked, and why.
    pub unchecked: Vec<Unchecked>,
    /// Input that could not be read. A report with any of these is incomplete.
    pub errors: Vec<InputError>,
    /// Files and folders that an incomplete set of files lacked. Add them, and call again.
    pub missing_files: Vec<String>,
    #[serde(skip)]
    pub(crate) snippets: Snippets,
    #[serde(skip)]
    pub(crate) secrets: Vec<Span>,
    #[serde(skip)]
    pub(crate) interface: Interface,
    /// Whether text and annotations list what is unrelated to nodes.
    #[serde(skip)]
    pub(crate) lists_unrelated: bool,
    /// The paths of the user's files that were checked.
    #[serde(skip)]
    pub(crate) sources: BTreeSet<String>,
    /// Each location's path, as a code host knows it.
    #[serde(skip)]
    pub(crate) paths_from_top: BTreeMap<String, String>,
}

impl Report {
    /// Whether the file at `path` went into the check, so that the command line must not write over it.
    #[doc(hidden)]
    pub fn has_read(&self, files: &dyn Files, path: &str) -> bool {
        let real = files.real_path(path);
        self.sources.iter().any(|source| files.real_path(source) == real)
    }
}

/// How sure and how bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing; fails nothing.
    Note,
    /// May fail, races, or silently loses a setting.
    Warning,
    /// Certain from the files: rejected, never joins, or joins broken.
    Error,
}

/// What a fault leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// Terraform, an API or a controller refuses it.
    Rejected,
    /// The instance runs, and no node registers.
    NeverJoins,
    /// The node registers, but does not work.
    Degraded,
    /// The node joins without the setting.
    Ignored,
    /// It depends on which of two things happens first.
    Race,
}

/// One cause, however many node groups share it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The id of the rule.
    pub rule: &'static str,
    /// At most a warning if anything is assumed.
    pub severity: Severity,
    /// What it leads to.
    pub outcome: Option<Outcome>,
    /// What will happen, and why.
    pub message: String,
    /// What to write instead.
    pub help: String,
    /// What it rests on, beyond the files.
    pub assumes: Vec<String>,
    /// The project's folder.
    pub project: String,
    /// The addresses of the groups that it affects.
    pub node_groups: Vec<String>,
    /// The environments of the project that have it. Empty if the project has none.
    pub environments: Vec<String>,
    /// Each group that it affects, by its environment and its address.
    #[serde(skip)]
    pub(crate) affected: Vec<(Option<String>, String)>,
    /// The place to edit, in the user's own files.
    pub location: Option<Location>,
    /// A few words about that place.
    pub label: Option<String>,
    /// Other places that play a part.
    pub related: Vec<Related>,
    /// Edits that cure it, if willjoin knows any.
    pub fix: Option<Fix>,
    /// Stays the same when lines move, and wherever in the repository the check is run.
    pub fingerprint: String,
    /// The URN of the Pulumi resource at fault, if the input is resource data and not source.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemas", ts(optional))]
    pub resource: Option<String>,
}

impl Finding {
    /// The URN to show in place of a location.
    pub(crate) fn unlocated_resource(&self) -> Option<&str> {
        self.resource.as_deref().filter(|_| self.location.is_none())
    }
}

/// A place that plays a part in a finding.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Related {
    /// The part that it plays.
    pub message: String,
    /// Where it is.
    pub location: Location,
}

/// What the findings mean for a node group. None says that a node will join: that takes more than files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// It has an error.
    Fails,
    /// It has a warning.
    AtRisk,
    /// Its user data was read, and no rule found fault with it.
    NoFaultFound,
    /// No rule found fault, but an unknown kept one from judging something that the files set.
    Unchecked,
}

/// A finding that is left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ignored {
    /// The id of its rule.
    pub rule: &'static str,
    /// What accounts for it.
    pub by: IgnoredBy,
    /// The rest of the comment.
    pub reason: Option<String>,
    /// The project's folder.
    pub project: String,
    /// Where the finding is.
    pub location: Option<Location>,
}

/// What accounts for a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IgnoredBy {
    /// `willjoin: ignore[RULE]`.
    Comment,
    /// A baseline file.
    Baseline,
}

/// A file that cannot be read or parsed, or a limit that was passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct InputError {
    /// The file and the cause.
    pub message: String,
    /// Where it is.
    pub location: Option<Location>,
}

/// Converts remarks in order, leaving out repeats.
pub(crate) fn from_remarks<T>(
    remarks: Vec<Remark>,
    options: &Options,
    make: fn(String, Option<Location>) -> T,
) -> Vec<T> {
    let mut seen = BTreeSet::new();
    let located = remarks.into_iter().map(|remark| {
        (
            remark.message(|path| options.name_of(path).to_owned()),
            remark.span.as_ref().and_then(Location::of),
        )
    });
    located
        .filter(|item| seen.insert(item.clone()))
        .map(|(message, location)| make(message, location))
        .collect()
}

/// The names with commas between. Past the first few, they are only counted.
pub(crate) fn some_of(names: &[String]) -> String {
    const MOST_NAMED: usize = 10;
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fails => "fails",
            Self::AtRisk => "at risk",
            Self::NoFaultFound => "no fault found",
            Self::Unchecked => "unchecked",
        })
    }
}
