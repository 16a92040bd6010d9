//! Which projects a set of changed files concerns.

use std::collections::BTreeSet;

use willjoin_model::{Files, path};

use crate::config::FILE_NAME;
use crate::input::reading::{Reader, Reading};

/// All as real paths.
#[derive(Default)]
pub struct Changes {
    changed: BTreeSet<String>,
    /// Each deleted file, the folders that went with it, and the first folder above it that is left.
    gaps: BTreeSet<String>,
    /// The folders whose willjoin.toml was deleted.
    lost_configs: Vec<String>,
}

impl Changes {
    pub fn of(files: &dyn Files, paths: &[String]) -> Self {
        let mut changes = Self::default();
        for path in paths {
            let real = files.real_path(path);
            let mut gap = real.clone();
            while files.kind(&gap).is_none() && changes.gaps.insert(gap.clone()) {
                gap = path::parent(&gap);
            }
            if gap != real {
                changes.gaps.insert(gap);
                if path::file_name(&real) == FILE_NAME {
                    changes.lost_configs.push(path::parent(&real));
                }
            }
            changes.changed.insert(real);
        }
        changes
    }

    /// Whether the project reads a changed file, or would have read a deleted one.
    pub fn concern(&self, reader: &Reader<'_>, reading: &Reading) -> bool {
        let real = |path: &String| reader.files.real_path(path);
        if reader.sources(reading).iter().any(|path| self.changed.contains(&real(path))) {
            return true;
        }
        if self.gaps.is_empty() {
            return false;
        }
        // A module's folder is listed once for all projects, so its files stand for that listing.
        let modules = reader.loader.used.iter().map(|file| path::parent(file));
        let folder = real(&reading.input.folder());
        modules.chain(reader.files.paths_sought()).any(|path| self.gaps.contains(&real(&path)))
            || self.lost_configs.iter().any(|above| path::is_within(&folder, above))
    }
}
