//! `modules.json`, where `terraform init` records what it installed.

use serde::Deserialize;
use willjoin_model::{Remark, Span, Version, path};

use super::Loader;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Installed {
    /// The names of the calls that lead to the module, joined by dots.
    key: String,
    source: String,
    pub version: Option<String>,
    /// Relative to the root module.
    pub dir: String,
}

impl Installed {
    /// Whether this is what the call asks for now. After a version is raised, the old copy stays until `init`.
    pub fn answers(&self, source: Option<&str>, range: Option<&str>) -> bool {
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
        match file.text.trim_start_matches('\u{feff}').trim() {
            "" => Ok(Self::default()),
            json => serde_json::from_str(json).map_err(|error| {
                let message =
                    format!("{path} cannot be parsed ({error}): run `terraform init` again");
                Remark::new(message, Span::new(&file, 0..0))
            }),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Installed> {
        self.modules.iter().find(|module| module.key == key)
    }
}

/// The key under which `modules.json` has a call of the module that has `key`.
pub fn child_key(key: &str, call: &str) -> String {
    if key.is_empty() { call.to_owned() } else { format!("{key}.{call}") }
}
