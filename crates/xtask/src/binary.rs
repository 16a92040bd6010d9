//! Runs a willjoin binary as a program, and reads its JSON.
//!
//! The types here name only released fields, so that any release can be run.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{cargo, repository, run};

pub struct Willjoin(PathBuf);

#[derive(Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub node_groups: Vec<Group>,
    pub errors: Vec<InputError>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: String,
    pub location: Option<Location>,
    pub fingerprint: String,
}

#[derive(Deserialize)]
pub struct Group {
    pub project: String,
    pub address: String,
    pub verdict: String,
}

#[derive(Deserialize)]
pub struct InputError {
    pub location: Option<Location>,
}

#[derive(Deserialize)]
pub struct Location {
    pub path: String,
    pub line: usize,
}

#[derive(Deserialize)]
pub struct Rendering {
    pub node_groups: Vec<RenderedGroup>,
}

#[derive(Deserialize)]
pub struct RenderedGroup {
    pub project: String,
    pub address: String,
    pub state: String,
    pub user_data: Option<String>,
}

impl Willjoin {
    /// Builds this checkout's binary if none is given.
    pub fn given_or_built(given: Option<&Path>) -> Result<Self> {
        if let Some(path) = given {
            let found = path.canonicalize();
            return Ok(Self(found.with_context(|| format!("cannot find {}", path.display()))?));
        }
        let target = repository().join("target");
        run(cargo().args(["build", "--package", "willjoin", "--target-dir"]).arg(&target))?;
        Ok(Self(target.join("debug/willjoin")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn check(&self, working_directory: &Path, path: &str) -> Result<Report> {
        self.json("check", working_directory, path)
    }

    pub fn render(&self, working_directory: &Path, path: &str) -> Result<Rendering> {
        self.json("render", working_directory, path)
    }

    /// Findings and bad input both give a failing status, so a crash is told by the lack of JSON.
    fn json<T: DeserializeOwned>(&self, verb: &str, folder: &Path, path: &str) -> Result<T> {
        let mut command = Command::new(&self.0);
        // TF_VAR_ and its like would change the result.
        command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
        command.args([verb, "--format=json", path]).current_dir(folder);
        let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
        serde_json::from_slice(&output.stdout).with_context(|| {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let place = folder.join(path);
            format!("`{verb}` gave no report on {} ({}): {stderr}", place.display(), output.status)
        })
    }
}
