//! Reads a git clone, bare or not, without changing it and without fetching.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::output;

pub struct GitClone {
    folder: PathBuf,
}

impl GitClone {
    /// Opens `clones/OWNER/NAME`.
    pub fn open(clones: &Path, repository: &str) -> Result<Self> {
        Self::at(clones.join(repository))
    }

    pub fn at(folder: PathBuf) -> Result<Self> {
        let is_clone = folder.join(".git").exists() || folder.join("HEAD").exists();
        ensure!(is_clone, "{} is not a git clone", folder.display());
        Ok(Self { folder })
    }

    /// The versions of the tags that read `vX.Y.Z`, oldest first.
    pub fn releases(&self) -> Result<Vec<String>> {
        let tags = self.git(&["tag", "--list", "v*", "--sort=version:refname"])?;
        let is_release = |version: &&str| {
            let parts: Vec<_> = version.split('.').map(str::parse::<u32>).collect();
            matches!(parts[..], [Ok(_), Ok(_), Ok(_)])
        };
        Ok(tags.lines().map(|tag| &tag[1..]).filter(is_release).map(str::to_owned).collect())
    }

    /// Writes the files of a commit or tag to `target`, unless it already holds them.
    /// Returns the paths of those whose content the clone lacks, as a partial clone may.
    pub fn export(&self, revision: &str, target: &Path) -> Result<Vec<String>> {
        let commit =
            self.git(&["rev-parse", "--verify", &format!("{revision}^{{commit}}")])
                .ok()
                .with_context(|| format!("{} does not have {revision}", self.folder.display()))?;
        let objects =
            self.git(&["rev-parse", "--path-format=absolute", "--git-path", "objects"])?;
        let stamp = target.join(".git/exported");
        if target.exists() && !fs::read_to_string(&stamp).is_ok_and(|it| it == commit) {
            fs::remove_dir_all(target)?;
        }
        fs::create_dir_all(target)?;

        // The export is a repository that borrows the clone's objects and nothing else, so it has
        // no remote to fetch from. Its `.git` also ends willjoin's search for a root and a config.
        let git = |arguments: &[&str]| {
            let mut command = Command::new("git");
            command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
            command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &objects);
            output(command.current_dir(target).args(arguments))
        };
        if !stamp.exists() {
            git(&["init", "--quiet"])?;
            git(&["read-tree", &commit])?;
        }
        let written = git(&["checkout-index", "--all", "--force", "--index"]);
        let absent = git(&["ls-files", "--deleted"])?;
        // git fails if any content is absent, but only after it has written the rest.
        if absent.is_empty() {
            written?;
        }
        fs::write(stamp, commit)?;
        Ok(absent.lines().map(str::to_owned).collect())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new("git");
        command.env("GIT_NO_LAZY_FETCH", "1").arg("-C").arg(&self.folder).args(arguments);
        Ok(output(&mut command)?.trim().to_owned())
    }
}
