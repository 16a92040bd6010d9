//! What front ends, views and rules share: spans, text with holes, resources, facts and node groups.
//!
//! Internal to willjoin. Only `willjoin-core` has a stable interface.

mod argument;
mod charset;
pub mod cloudinit_provider;
mod edit;
mod encoding;
mod excerpt;
mod files;
mod graph;
pub mod hardware;
mod hole;
mod image;
pub mod karpenter;
pub mod limits;
mod lines;
mod memo;
mod node_group;
pub mod path;
mod project;
mod recipe;
mod remark;
pub mod resource;
pub mod sensitive_attributes;
mod source;
pub mod spelling;
mod text;
mod version;
pub mod wording;
pub mod yaml;

pub use argument::{Argument, Consequence, Impact, Leaf, SettingKind, Unset};
pub use charset::Charset;
pub use edit::{Edit, Migration, Remedy};
pub use encoding::{DecodeError, Encoding, decompress};
pub use excerpt::{Excerpt, Pasted, Stretch, may_lack};
pub use files::{Entry, EntryKind, FileError, Files, MemoryFiles, read_source, unreadable};
pub use graph::{Edge, Graph, NodeId, Order};
pub use hole::{Hole, HoleKind, is_always_filled, is_filled_output};
pub use image::ImageFacts;
pub use lines::Position;
pub use memo::Memo;
pub use node_group::{
    ClusterFacts, Field, GroupKind, Image, KubernetesVersion, NodeGroup, Os, Setting, Taint, Topic,
    UserData, WINDOWS_BOOTSTRAP,
};
pub use project::{
    BugEffect, Explanation, Fault, FaultKind, Flow, Label, Manifest, ModuleUse, Project, Route,
    UserDataInput,
};
pub use recipe::Recipe;
pub use remark::{Remark, UncheckedKind};
pub use resource::{Fact, ResourceType, Unknown};
pub use source::{DIRECTIVE, Mention, SourceFile, Span};
pub use text::{Fill, HOLE, Piece, Text, TextBuilder};
pub use version::{Version, VersionRange};
pub use wording::{Advice, Dialect, Interface, Message, Part};
