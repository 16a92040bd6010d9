//! Times the builds beside tflint on public projects, and on generated ones of growing size.

mod inputs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{npm, output, repository, tools};

const TOOLS: &[&str] = &["hyperfine=1", "tflint=0.61.0"];

/// Each with the commit that is measured, and tflint's arguments.
const PROJECTS: [(&str, &str, &str); 2] = [
    ("cloudposse/terraform-aws-eks-node-group", "69ace20c00d7badb07b5f664f647b04efd6d1c0e", ""),
    (
        "aws-ia/terraform-aws-eks-blueprints",
        "98d0eb4069e787210848eeefcb2b9ba8e52706e7",
        "--recursive",
    ),
];
const MODULE: (&str, &str) =
    ("terraform-aws-modules/terraform-aws-eks", "bef29c4d9523523e57fe898643fde2895106b339");

struct Measured {
    milliseconds: f64,
    megabytes: f64,
}

struct Bench {
    tools: PathBuf,
    folder: PathBuf,
}

#[expect(clippy::print_stdout)]
pub fn run() -> Result<()> {
    let bench = Bench {
        tools: tools::install("bench-tools", TOOLS)?.join("bin"),
        folder: repository().join("target/bench"),
    };
    let native = format!("'{}' check", repository().join("dist/willjoin").display());
    let wasm = format!(
        "node '{}' check",
        repository().join(npm::PACKAGE).join("lib/command.js").display()
    );

    println!(
        "| Project | Native | WASM in Node | tflint | tflint / native |\n|---|---|---|---|---|"
    );
    for (name, commit, arguments) in PROJECTS {
        let folder = checkout(bench.folder.join(name), name, commit)?;
        let tflint = format!("'{}' {arguments}", bench.tools.join("tflint").display());
        let [native, wasm, tflint] =
            [&native, &wasm, &tflint].map(|line| bench.measure(&folder, line));
        let [native, wasm, tflint] = [native?, wasm?, tflint?].map(|it| it.milliseconds);
        println!(
            "| {name} | {native:.1} ms | {wasm:.0} ms | {tflint:.0} ms | {:.0} |",
            tflint / native
        );
    }
    let folder = bench.write("installed", inputs::with_installed_module())?;
    checkout(folder.join(inputs::MODULE_FOLDER), MODULE.0, MODULE.1)?;
    ensure_is_checked(&folder)?;
    let [own, in_node] = [bench.measure(&folder, &native)?, bench.measure(&folder, &wasm)?];
    println!(
        "| v21.19.0 installed, 10 groups | {:.1} ms | {:.0} ms | | |",
        own.milliseconds, in_node.milliseconds
    );

    println!("\n| Input | Small | Ten times as much | Time | Memory |\n|---|---|---|---|---|");
    for (name, size, make) in inputs::GROWING {
        let measure = |size| {
            let folder = bench.write("growing", make(size))?;
            ensure_is_checked(&folder)?;
            bench.measure(&folder, &native)
        };
        let (small, large) = (measure(size)?, measure(size * 10)?);
        let [a, b] =
            [&small, &large].map(|it| format!("{:.0} ms, {:.0} MB", it.milliseconds, it.megabytes));
        let (time, memory) =
            (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
        println!("| {size} {name} | {a} | {b} | {time:.1} times | {memory:.1} times |");
    }
    println!();
    npm::script(npm::PACKAGE, "bench")
}

fn checkout(folder: PathBuf, name: &str, commit: &str) -> Result<PathBuf> {
    fs::create_dir_all(&folder)?;
    let git = |arguments: &[&str]| output(Command::new("git").args(arguments).current_dir(&folder));
    git(&["init", "--quiet"])?;
    if git(&["checkout", "--quiet", commit]).is_err() {
        git(&["fetch", "--quiet", "--depth=1", &format!("https://github.com/{name}"), commit])?;
        git(&["checkout", "--quiet", commit])?;
    }
    Ok(folder)
}

/// A run that is refused, or that sees no user data, would be quick for the wrong reason.
fn ensure_is_checked(folder: &Path) -> Result<()> {
    let mut command = Command::new(repository().join("dist/willjoin"));
    command.args(["check", "--fail-on=never", "--fail-on-unchecked"]).current_dir(folder);
    ensure!(command.output()?.status.success(), "{} is not checked in full", folder.display());
    Ok(())
}

impl Bench {
    /// Each is a repository of its own, which this one's `.gitignore` does not reach.
    fn write(&self, name: &str, files: inputs::Files) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join(".git"))?;
        for (path, text) in files {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs::write(path, text)?;
        }
        Ok(folder)
    }

    /// The fastest run, which other work on the machine has disturbed least, and the peak memory.
    /// Findings make either tool fail, so the status is not looked at.
    fn measure(&self, folder: &Path, command_line: &str) -> Result<Measured> {
        let results = self.folder.join("results.json");
        let mut hyperfine = Command::new(self.tools.join("hyperfine"));
        hyperfine.args([
            "--shell=none",
            "--ignore-failure",
            "--warmup=1",
            "--min-runs=10",
            "--export-json",
        ]);
        hyperfine.env("TFLINT_DISABLE_VERSION_CHECK", "1");
        output(hyperfine.arg(&results).arg(command_line).current_dir(folder))?;
        let json: serde_json::Value = serde_json::from_slice(&fs::read(results)?)?;
        let number = |pointer| {
            json.pointer(pointer).and_then(|it| it.as_f64()).context("hyperfine gave no result")
        };
        Ok(Measured {
            milliseconds: number("/results/0/min")? * 1e3,
            megabytes: number("/results/0/memory_usage_byte/0")? / 1e6,
        })
    }
}
