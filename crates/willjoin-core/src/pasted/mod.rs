//! Reads text as people paste it: code among prose, a part of a file, or what another tool prints.
//!
//! Each block of code becomes a file that a check can read, and each place in that file leads back to the pasted text.

mod blocks;
mod choices;
mod code;
mod encoded;
mod files;
mod guesses;
mod hcl;
mod layout;
mod lines;
mod module_call;
mod named;
mod paste;
mod program;
mod python;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use willjoin_model::{Files, Remark, Span};

use crate::Options;
use crate::config::options::UserDataKind;
use crate::report::location::Location;
use choices::{Alternative, Guess};
use files::{Layer, StagedFiles};
use layout::Layout;
pub use lines::is_ellipsis;
use named::{Named, Purpose};
pub use paste::Paste;

/// What a pasted text is taken for. Share links store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TextKind {
    /// Blocks of a `.tf` file.
    Terraform,
    /// A node group of terraform-aws-modules/eks, or arguments of its call.
    Entry,
    /// A Pulumi program.
    Pulumi,
    /// The JSON of a plan, a preview or a stack.
    Plan,
    /// Karpenter's or eksctl's objects.
    Manifest,
    /// User data, plain or in base64.
    UserData,
    /// An error, a log or prose.
    Error,
    /// A file that counts only where a project reads it.
    Support,
}

/// What a pasted text was taken for.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct PastedFile {
    /// As the caller gave it.
    pub path: String,
    /// That of its first block of code, if it has one.
    pub kind: TextKind,
    /// The same, but for the option `readAs`.
    pub detected: TextKind,
    /// The code in it.
    pub blocks: Vec<PastedBlock>,
}

/// One block of code in a pasted text.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct PastedBlock {
    /// What it is.
    pub kind: TextKind,
    /// All of it.
    pub location: Option<Location>,
    /// What it cannot say itself, as it was given or guessed: `moduleVersion`, `pulumiEksVersion`, `kubernetesVersion`, `os`,
    /// `groupKind` and `givenTo`. What is neither is `unknown`.
    #[cfg_attr(feature = "schemas", ts(type = "{ [name: string]: string }"))]
    pub settings: BTreeMap<&'static str, String>,
    /// Whether an indent that all its lines share was ignored.
    pub is_dedented: bool,
    /// For base64, the path that the places in the decoded text have.
    pub decoded_path: Option<String>,
}

/// A finding that holds only under a guess.
#[derive(Clone, Debug)]
struct Doubt {
    rule: &'static str,
    location: Option<Location>,
    assumption: String,
}

/// What a check must know of the files that were made of pasted text.
#[derive(Clone, Debug, Default)]
pub struct Staged {
    /// Those that are user data, each with its kind of group if the text says it.
    pub user_data: BTreeMap<String, Option<UserDataKind>>,
    pub errors: Vec<Remark>,
    pub unchecked: Vec<Remark>,
    doubts: Vec<Doubt>,
}

impl Staged {
    /// The guesses that a finding of `rule` at `span` rests on.
    pub fn guesses_under(&self, rule: &str, span: &Span) -> Vec<String> {
        let own =
            self.doubts.iter().filter(|it| it.rule == rule && it.location == Location::of(span));
        own.map(|doubt| doubt.assumption.clone()).collect()
    }
}

/// The files, paths and options of a call, once its pasted text is read.
pub struct Stage {
    layer: Layer,
    paths: Vec<String>,
    pub options: Options,
    pub records: Vec<PastedFile>,
}

impl Stage {
    pub fn new(files: &dyn Files, paths: &[impl AsRef<str>], options: &Options) -> Self {
        Self::with_texts(files, Named::read(files, paths, options, Purpose::Check), options).0
    }

    /// No fix is offered for pasted text, so that none is written to a file that only willjoin has.
    pub fn without_fixes(files: &dyn Files, paths: &[impl AsRef<str>], options: &Options) -> Self {
        let mut stage = Self::new(files, paths, options);
        stage.layer.forbid_fixes();
        stage
    }

    /// With the texts, among which are errors and logs. It notes the files that are read.
    pub fn for_explaining(
        files: &dyn Files,
        paths: &[impl AsRef<str>],
        options: &Options,
    ) -> (Self, Vec<Paste>) {
        let named = Named::read(files, paths, options, Purpose::Explain);
        let (mut stage, pastes) = Self::with_texts(files, named, options);
        stage.layer.read = Some(Mutex::default());
        (stage, pastes)
    }

    fn with_texts(files: &dyn Files, named: Named, options: &Options) -> (Self, Vec<Paste>) {
        let mut pastes = paste::loose(files, options);
        pastes.extend(named.pastes);
        let (mut stage, guesses) = Self::of(files, &pastes, named.other_paths, options, None);
        stage.layer.standard_input = Mutex::new(named.standard_input);
        stage.options.staged.errors.extend(named.errors);
        stage.options.staged.doubts = guesses::doubts(files, &pastes, options, &guesses);
        (stage, pastes)
    }

    fn of(
        files: &dyn Files,
        pastes: &[Paste],
        mut paths: Vec<String>,
        options: &Options,
        alternative: Option<Alternative>,
    ) -> (Self, Vec<(String, Guess)>) {
        let mut layout = Layout::of(files, pastes, options, alternative);
        let layer = Layer::take_from(&mut layout, files);
        let mut options = options.clone();
        options.staged = layout.staged;
        options.excerpts.extend(layout.excerpt_folders);
        options.file_names.extend(layout.names);
        paths.extend(layout.paths);
        (Self { layer, paths, options, records: layout.records }, layout.guesses)
    }

    pub fn over<'a>(&'a self, files: &'a dyn Files) -> StagedFiles<'a> {
        StagedFiles { files, layer: &self.layer }
    }

    pub fn paths(&self) -> Vec<&str> {
        self.paths.iter().map(String::as_str).collect()
    }

    pub fn paths_read(&self) -> BTreeSet<String> {
        let read = self.layer.read.as_ref();
        read.map(|it| it.lock().unwrap_or_else(PoisonError::into_inner).clone()).unwrap_or_default()
    }
}
