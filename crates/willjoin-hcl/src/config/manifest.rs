//! `modules.json`, where `terraform init` records what it installed.

use serde::Deserialize;
use willjoin_model::{Remark, Span, Version, path};

use super::{Loader, Module, local_source};
use crate::syntax::Block;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Manifest {
    /// Sorted by key.
    modules: Vec<Installed>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Installed {
    /// The names of the calls that lead to the module, joined by dots.
    key: String,
    source: String,
    version: Option<String>,
    /// Relative to the root module.
    dir: String,
}

impl Installed {
    /// Whether this is what the call asks for now. After a version is raised, the old copy stays until `init`.
    fn answers(&self, source: Option<&str>, range: Option<&str>) -> bool {
        let version = self.version.as_deref().and_then(Version::parse);
        let in_range = version.zip(range).and_then(|(version, range)| version.satisfies(range));
        in_range != Some(false)
            && source.is_none_or(|source| git_ref(source) == git_ref(&self.source))
    }
}

/// The `ref` in a git source's query.
pub fn git_ref(source: &str) -> Option<&str> {
    source
        .split_once('?')?
        .1
        .split('&')
        .find_map(|pair| pair.strip_prefix("ref="))?
        .split("//")
        .next()
}

impl Manifest {
    pub fn load(loader: &Loader<'_>, data_folder: &str) -> Result<Self, Remark> {
        let path = path::join(data_folder, "modules/modules.json");
        if loader.files.kind(&path).is_none() {
            return Ok(Self::default());
        }
        let file = loader.read(&path)?;
        let json = file.text.trim_start_matches('\u{feff}').trim();
        if json.is_empty() {
            return Ok(Self::default());
        }
        let mut manifest: Self = serde_json::from_str(json).map_err(|error| {
            let message = format!("{path} cannot be parsed ({error}): run `terraform init` again");
            Remark::new(message, Span::new(&file, 0..0))
        })?;
        manifest.modules.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(manifest)
    }

    /// The folder of the module that `call` names, and its installed version. `None` if it is not installed.
    pub fn locate(
        &self,
        key: &str,
        call: &Block,
        caller: &Module,
        root: &Module,
    ) -> Option<(String, Option<String>)> {
        let source = call.body.literal("source");
        if let Some(folder) = source.and_then(|source| local_source(&caller.folder, source)) {
            return Some((folder, None));
        }
        let position = self.modules.partition_point(|module| module.key.as_str() < key);
        let installed = self.modules.get(position)?;
        if installed.key != key || !installed.answers(source, call.body.literal("version")) {
            return None;
        }
        let folder = path::join(&root.folder, &installed.dir.replace('\\', "/"));
        Some((folder, installed.version.clone()))
    }
}

/// The key under which `modules.json` has a call of the module that has `key`.
pub fn child_key(key: &str, call: &str) -> String {
    if key.is_empty() { call.to_owned() } else { format!("{key}.{call}") }
}
