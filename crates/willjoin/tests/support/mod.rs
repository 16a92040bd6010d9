#![allow(dead_code, reason = "each test file uses a part of this")]

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The rule of each finding in a JSON report, in order.
    pub fn rules(&self) -> Vec<String> {
        let findings = self.json()["findings"].as_array().unwrap().clone();
        findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn tool(name: &str) -> PathBuf {
    repository()
        .join("target/tools/bin")
        .join(name)
        .canonicalize()
        .expect("a test tool is missing: run `cargo xtask setup`")
}

fn run(folder: &Path, arguments: &[&str], environment: &[(&str, &str)], input: Stdio) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_willjoin"));
    let output = command
        .args(arguments)
        .current_dir(folder)
        .stdin(input)
        .env_clear()
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().expect("killed by a signal"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn in_repository(arguments: &[&str]) -> Run {
    run(&repository(), arguments, &[], Stdio::null())
}

pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_with(arguments, &[])
    }

    pub fn run_with(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Run {
        run(self.path(), arguments, environment, Stdio::null())
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path().join(path), bytes).unwrap();
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        run(self.path(), arguments, &[], file.into())
    }
}
