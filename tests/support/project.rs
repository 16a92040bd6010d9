//! A folder of files, and the commands that a test runs in it.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::repository;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn expect(self, status: i32, words: &str) -> Self {
        assert!(
            self.status == status && self.text().contains(words),
            "wanted {status} and `{words}`, got {}: {}",
            self.status,
            self.text()
        );
        self
    }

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

/// Cargo sets this for the tests of the package that builds the command.
fn willjoin() -> Option<PathBuf> {
    env::var_os("CARGO_BIN_EXE_willjoin").map(PathBuf::from)
}

fn run(folder: &Path, arguments: &[&str], environment: &[(&str, &str)], input: Stdio) -> Run {
    let mut command = Command::new(willjoin().expect("run this with `cargo test -p willjoin`"));
    finish(
        command
            .args(arguments)
            .current_dir(folder)
            .stdin(input)
            .env_clear()
            .envs(environment.iter().copied()),
    )
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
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

    pub fn of(files: &[(String, String)]) -> Self {
        Self::new(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>())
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

    /// A shell command, with the real tools and any willjoin on its PATH, and nothing that lets them call home.
    pub fn command(&self, line: &str) -> Command {
        let own = willjoin().and_then(|program| Some(program.parent()?.to_owned()));
        let tools = repository().join("target/tools/bin");
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).current_dir(self.path()).stdin(Stdio::null()).env_clear();
        let folders = own.into_iter().chain([tools, "/usr/bin".into(), "/bin".into()]);
        command.env("PATH", env::join_paths(folders).unwrap());
        command.env("HOME", self.path()).env("TMPDIR", self.path()).env("REPOSITORY", repository());
        command.env("PROVIDERS", repository().join("target/tools/mirror"));
        command.env("CHECKPOINT_DISABLE", "1").env("AWS_EC2_METADATA_DISABLED", "true");
        command.env("REGAL_DISABLE_VERSION_CHECK", "1").env("NO_COLOR", "1");
        command
    }

    pub fn shell(&self, line: &str) -> Run {
        let run = finish(&mut self.command(line));
        let lacks_a_program = run
            .stderr
            .lines()
            .any(|line| line.starts_with("/bin/sh: ") && line.ends_with("not found"));
        assert!(!lacks_a_program, "a tool is missing: run `cargo xtask setup`\n{}", run.stderr);
        run
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).unwrap()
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
