//! Finds out, before apply, why an EKS node will not join its cluster.
//!
//! The core is pure: it reads only through [`Files`], and never runs the code that it checks.
//!
//! ```
//! use willjoin_core::{MemoryFiles, Options, check};
//!
//! let files = MemoryFiles::from_iter([("main.tf", r#"
//!     module "eks" {
//!       source  = "terraform-aws-modules/eks/aws"
//!       version = "20.37.2"
//!       eks_managed_node_groups = { golden = { ami_id = "ami-0123456789abcdef0" } }
//!     }
//! "#)]);
//! let report = check(&files, &["."], &Options::default());
//! assert_eq!(report.findings[0].rule, "no-bootstrap");
//! ```

#![warn(missing_docs)]

mod check;
mod config;
mod diff;
mod effective;
mod explain;
mod findings;
mod fixes;
mod input;
mod line_diff;
mod pasted;
mod pattern;
mod render;
mod report;
mod rules;
mod stages;

pub use check::check;
/// For the build, which writes its JSON Schema.
#[cfg(feature = "schemas")]
#[doc(hidden)]
pub use config::ConfigFile;
pub use config::options::{OptionError, Options};
pub use diff::{Change, Diff, Effect, GroupDiff, Side, diff};
pub use effective::NodeSetting;
#[doc(hidden)]
pub use explain::is_symptom;
pub use explain::{
    Cause, CauseStatus, Diagnosis, Fit, NextStep, Quote, Subject, explain, rules_for_symptom,
};
pub use findings::baseline::is_baseline;
pub use fixes::{Edit, Fix, Fixed, FixedFile, Safety, fix};
pub use input::overlay::Overlay;
pub use pasted::{PastedBlock, PastedFile, TextKind};
pub use render::paths::{HopState, NetworkHop, NetworkPath};
pub use render::timeline::{BootStep, StepState};
pub use render::{Piece, PieceKind, RenderedGroup, RenderedPart, Rendering, UserDataState, render};
#[doc(hidden)]
pub use report::formats::pretty;
pub use report::location::Location;
pub use report::text::{TextStyle, one_line, printable};
pub use report::{
    Finding, GroupSummary, Ignored, IgnoredBy, InputError, MetadataOptions, Outcome, PoolSummary,
    Related, Report, SCHEMA, Severity, Unchecked, Verdict,
};
pub use rules::{Rule, rule, rules, similar_rule};
pub use stages::{StageCoverage, StageStatus, Stages};
pub use willjoin_model::hardware::Architecture;
pub use willjoin_model::{
    Entry, EntryKind, FileError, Files, GroupKind, MemoryFiles, ModuleUse, Os, SettingKind,
    UncheckedKind,
};
/// For the npm package, whose guard and policy pack collect only the inputs that a rule reads.
#[doc(hidden)]
pub use willjoin_pulumi::has_inputs_that_matter;
