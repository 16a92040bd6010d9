//! What front ends hand to rules: spans, text with holes, node groups and typed facts.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

mod encoding;
mod files;
mod hole;
pub mod limits;
mod node_group;
pub mod path;
mod project;
mod source;
pub mod spelling;
mod text;

pub use encoding::{DecodeError, Encoding};
pub use files::{Entry, EntryKind, FileError, Files, MemoryFiles};
pub use hole::{Hole, HoleKind};
pub use node_group::{GroupKind, Image, KubernetesVersion, NodeGroup, Os, UserData};
pub use project::{
    Explanation, Fault, FaultKind, Label, ModuleUse, Project, Remark, UserDataInput,
};
pub use source::{Position, SourceFile, Span};
pub use text::{Fill, HOLE, Piece, Text, TextBuilder};
