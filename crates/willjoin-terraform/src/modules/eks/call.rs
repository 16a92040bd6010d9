//! Recognises a call of terraform-aws-modules/eks, and settles which release it gets.

use std::fmt;
use std::sync::Arc;

use willjoin_model::{Version, VersionRange};

use super::names;
use crate::modules::public;
use willjoin_hcl::config::{Module, git_ref};
use willjoin_hcl::eval::ModuleInstance;
use willjoin_hcl::syntax::Block;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Root,
    ManagedGroup,
    SelfManagedGroup,
}

#[derive(Clone)]
pub struct Call {
    pub entry: Entry,
    pub block: Arc<Block>,
    /// The known release that the model follows.
    pub version: Version,
    /// The release that is installed or asked for, which may be newer than any known one.
    pub actual: Version,
    /// The range or ref as written, unless it names one release.
    pub requested: Option<String>,
    /// Why the real module may differ from the model in any way.
    pub assumes: Option<String>,
    /// Its source, if it is installed.
    pub installed: Option<Arc<Module>>,
}

/// Names the module in a message.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "module v{}", self.actual)
    }
}

impl Call {
    pub fn recognise(instance: &ModuleInstance) -> Option<Self> {
        let (block, _) = instance.call.as_ref()?;
        let source = block.body.literal("source")?;
        let (entry, is_git) = locate(source)?;
        let newest = names::releases().next_back()?;
        let written = if is_git { git_ref(source) } else { block.body.literal("version") };
        if written.is_none()
            && block.body.attribute("version").is_some()
            && instance.version.is_none()
        {
            return None;
        }
        let named =
            written.and_then(|written| Version::parse(written.trim_start_matches(['=', ' '])));
        let pinned = instance.version.as_deref().and_then(Version::parse).or(named);
        let pinned = pinned.or_else(|| names::release_at_commit(written.filter(|_| is_git)?));

        let mut assumes = None;
        let actual = match (pinned, is_git) {
            (Some(version), _) => version,
            (None, true)
                if instance.source.is_err()
                    && matches!(written, None | Some("master" | "main" | "HEAD")) =>
            {
                assumes = Some(format!("the module's main branch behaves as v{newest} does"));
                newest
            }
            (None, true) => return None,
            (None, false) => {
                let range = written.unwrap_or_default();
                let parsed = VersionRange::parse(range);
                let allows =
                    |version: &Version| parsed.as_ref().is_some_and(|it| it.contains(*version));
                let allowed: Vec<Version> = names::releases().filter(allows).collect();
                let lowest_bound = || {
                    Version::parse(
                        range.split(',').next()?.trim_start_matches(['~', '>', '=', ' ']),
                    )
                };
                let actual = allowed
                    .last()
                    .copied()
                    .or_else(|| lowest_bound().filter(|bound| *bound > newest))?;
                let next_major = Version(actual.0.saturating_add(1), 0, 0);
                if allowed.first().is_some_and(|first| first.0 != actual.0)
                    || (allowed.is_empty() && allows(&next_major))
                {
                    assumes = Some(format!(
                        "the module is v{actual}, although its version is not held to one major \
                         release"
                    ));
                }
                actual
            }
        };
        let installed = instance.source.clone().ok();
        if actual.0 > newest.0 {
            // The source then tells more than a model of another major version could.
            if installed.is_some() {
                return None;
            }
            assumes = Some(behaves_alike(actual, newest));
        }
        let version = names::releases().rfind(|known| *known <= actual)?;
        let has_entry = entry == Entry::Root || version.0 >= 18;
        let requested = named.is_none().then(|| written.unwrap_or("any version").to_owned());
        let block = block.clone();
        has_entry.then_some(Self { entry, block, version, actual, requested, assumes, installed })
    }

    /// Whether the release is newer than the one that the model follows.
    pub fn is_newer(&self) -> bool {
        self.actual > self.version
    }

    /// What a finding rests on that a later release of the same major version could void, by adding an input,
    /// a key or a type of image. Such a release keeps all that works, so no other finding rests on it.
    pub fn assumes_no_addition(&self) -> Option<String> {
        let is_unseen = self.is_newer() && self.installed.is_none();
        is_unseen.then(|| behaves_alike(self.actual, self.version))
    }

    pub fn since(&self, major: u32, minor: u32, patch: u32) -> bool {
        self.version >= Version(major, minor, patch)
    }

    pub fn reads(&self, scope: &str, name: &str) -> bool {
        names::reads(self.version, scope, name)
    }

    /// The scope of this call's own inputs in the table of names.
    pub fn scope(&self) -> &'static str {
        match self.entry {
            Entry::Root => "root",
            Entry::ManagedGroup => "eks-managed-node-group",
            Entry::SelfManagedGroup => "self-managed-node-group",
        }
    }

    /// The name that this release has for an input that v21 renamed.
    pub fn input(&self, before_21: &'static str, from_21: &'static str) -> &'static str {
        if self.since(21, 0, 0) { from_21 } else { before_21 }
    }
}

fn behaves_alike(actual: Version, known: Version) -> String {
    format!("module v{actual} behaves as v{known} does, the newest release that willjoin knows")
}

/// Which part of the module a source names, and whether it does so through git.
fn locate(source: &str) -> Option<(Entry, bool)> {
    let (folder, is_git) = public::locate(source, "eks")?;
    let entry = match folder.as_str() {
        "" => Entry::Root,
        "modules/eks-managed-node-group" => Entry::ManagedGroup,
        "modules/self-managed-node-group" => Entry::SelfManagedGroup,
        _ => return None,
    };
    Some((entry, is_git))
}
