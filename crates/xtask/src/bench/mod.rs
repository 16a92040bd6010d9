//! Times the builds beside tflint on public projects, and on generated ones of growing size.

mod hazards;
mod inputs;
mod layouts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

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

#[derive(Clone, Copy)]
struct Measured {
    milliseconds: f64,
    /// The peak memory.
    megabytes: f64,
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} ms, {:.0} MB", self.milliseconds, self.megabytes)
    }
}

struct Bench {
    tools: PathBuf,
    folder: PathBuf,
    /// The command lines of the two builds.
    native: String,
    wasm: String,
}

/// A command line, and the folder in which it runs.
type Job<'a> = (&'a Path, &'a str);

const BARE_NODE: &str = "node -e 0";

/// How often each command runs.
const RUNS_ON_PUBLIC_PROJECTS: usize = 30;
const RUNS: usize = 10;
/// The largest inputs take the WASM build several seconds.
const SLOW_RUNS: usize = 3;

#[expect(clippy::print_stdout)]
pub fn run() -> Result<()> {
    let bench = Bench::new()?;
    let Bench { native, wasm, .. } = &bench;
    println!(
        "| Project | Native | WASM in Node | tflint | tflint / native | WASM / bare Node |\n|---|---|---|---|---|---|"
    );
    for (name, commit, arguments) in PROJECTS {
        let folder = checkout(bench.folder.join(name), name, commit)?;
        let tflint = format!("'{}' {arguments}", bench.tools.join("tflint").display());
        let jobs = [native, wasm, &tflint, BARE_NODE].map(|line| (folder.as_path(), line));
        let [native, wasm, tflint, node] =
            bench.compare(jobs, RUNS_ON_PUBLIC_PROJECTS)?.map(|it| it.milliseconds);
        println!(
            "| {name} | {native:.1} ms | {wasm:.0} ms | {tflint:.0} ms | {:.0} | {:.1} |",
            tflint / native,
            wasm / node
        );
    }
    let folder = bench.write("installed", inputs::with_installed_module())?;
    checkout(folder.join(inputs::MODULE_FOLDER), MODULE.0, MODULE.1)?;
    ensure_is_checked(&folder)?;
    let [own, in_node] =
        bench.compare([(&folder, native), (&folder, wasm)], RUNS_ON_PUBLIC_PROJECTS)?;
    println!(
        "| v21.19.0 installed, 10 groups | {:.1} ms | {:.0} ms | | | |",
        own.milliseconds, in_node.milliseconds
    );

    println!();
    growth()?;
    println!();
    diffs()?;
    println!();
    npm::script(npm::PACKAGE, "bench")
}

/// The part that needs no public project: generated inputs at two sizes, and those that are past a limit.
#[expect(clippy::print_stdout)]
pub fn growth() -> Result<()> {
    let bench = Bench::new()?;
    let Bench { native, wasm, .. } = &bench;
    println!(
        "| Input | Build | Small | Ten times as much | Time | Memory |\n|---|---|---|---|---|---|"
    );
    for (name, size, make) in
        inputs::GROWING.into_iter().chain(layouts::GROWING).chain(hazards::GROWING)
    {
        let small = bench.write("small", make(size))?;
        let large = bench.write("large", make(size * 10))?;
        ensure_is_checked(&small)?;
        ensure_is_checked(&large)?;
        for (build, line, runs) in [("native", native, RUNS), ("WASM", wasm, SLOW_RUNS)] {
            let [small, large] = bench.compare([(&small, line), (&large, line)], runs)?;
            let time = large.milliseconds / small.milliseconds;
            let memory = large.megabytes / small.megabytes;
            println!(
                "| {size} {name} | {build} | {small} | {large} | {time:.1} times | {memory:.1} \
                 times |"
            );
        }
    }

    println!("\n| Refused input | Native | WASM in Node |\n|---|---|---|");
    for (name, size, make) in hazards::REFUSED {
        let folder = bench.write("refused", make(size))?;
        ensure_is_refused(&folder)?;
        let [native, wasm] = bench.compare([(&folder, native), (&folder, wasm)], RUNS)?;
        println!("| {size} {name} | {native} | {wasm} |");
    }
    Ok(())
}

/// Each generated input against a copy in which every script differs, beside a check of that copy.
#[expect(clippy::print_stdout)]
pub fn diffs() -> Result<()> {
    let bench = Bench::new()?;
    println!("| Input | Check | Diff of two folders | Diff with `--base` |\n|---|---|---|---|");
    let native = format!("'{}'", repository().join("dist/willjoin").display());
    for (name, size, make) in inputs::GROWING.into_iter().chain(layouts::GROWING) {
        let edited =
            make(size).into_iter().map(|(path, text)| (path, text.replace("echo ", "echo new ")));
        let earlier = bench.write("before", make(size))?;
        let folder = bench.write("after", edited.collect())?;
        let git = |line: &str| {
            let mut command = Command::new("git");
            output(
                command
                    .env("GIT_DIR", folder.join(".git"))
                    .args(line.split(' '))
                    .current_dir(&earlier),
            )
        };
        git("init --quiet")?;
        git("add --all")?;
        git("-c user.name=bench -c user.email=bench@example.com commit --quiet --message=before")?;
        git("config core.bare false")?;
        output(Command::new("git").args(["add", "--all"]).current_dir(&folder))?;
        let lines =
            ["check", "diff ../before .", "diff --base HEAD"].map(|it| format!("{native} {it}"));
        let jobs = lines.each_ref().map(|line| (folder.as_path(), line.as_str()));
        let [check, of_folders, of_base] = bench.compare(jobs, RUNS)?;
        let check = check.milliseconds;
        let beside = |diff: Measured| {
            format!("{:.0} ms, {:.1} times", diff.milliseconds, diff.milliseconds / check)
        };
        println!(
            "| {size} {name} | {check:.0} ms | {} | {} |",
            beside(of_folders),
            beside(of_base)
        );
    }
    Ok(())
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

fn ensure_is_refused(folder: &Path) -> Result<()> {
    let mut command = Command::new(repository().join("dist/willjoin"));
    let report = command.arg("check").current_dir(folder).output()?.stdout;
    let names_limit = String::from_utf8_lossy(&report).contains("past the limit");
    ensure!(names_limit, "{} is not refused", folder.display());
    Ok(())
}

impl Bench {
    fn new() -> Result<Self> {
        let script = repository().join(npm::PACKAGE).join("lib/command.js");
        Ok(Self {
            tools: tools::install("bench-tools", TOOLS)?.join("bin"),
            folder: repository().join("target/bench"),
            native: format!("'{}' check", repository().join("dist/willjoin").display()),
            wasm: format!("node '{}' check", script.display()),
        })
    }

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

    /// The fastest run of each job, which other work on the machine has disturbed least.
    /// The jobs take turns, because a shared machine changes its speed from minute to minute.
    fn compare<const N: usize>(&self, jobs: [Job<'_>; N], runs: usize) -> Result<[Measured; N]> {
        let mut fastest = [Measured { milliseconds: f64::INFINITY, megabytes: 0.0 }; N];
        for _ in 0..runs {
            for (job, fastest) in jobs.into_iter().zip(&mut fastest) {
                let run = self.run_once(job)?;
                if run.milliseconds < fastest.milliseconds {
                    *fastest = run;
                }
            }
        }
        Ok(fastest)
    }

    /// Findings make either tool fail, so the status is not looked at.
    fn run_once(&self, (folder, command_line): Job<'_>) -> Result<Measured> {
        let results = self.folder.join("results.json");
        let mut hyperfine = Command::new(self.tools.join("hyperfine"));
        hyperfine.args(["--shell=none", "--ignore-failure", "--runs=1", "--export-json"]);
        hyperfine.env("TFLINT_DISABLE_VERSION_CHECK", "1");
        // Node would read these certificates at each start, which flatters the ratio to a bare Node.
        hyperfine.env_remove("NODE_EXTRA_CA_CERTS");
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

#[cfg(test)]
mod tests {
    use willjoin_core::{MemoryFiles, Options, check};

    use super::hazards;

    #[test]
    fn a_small_input_of_each_hazardous_shape_is_checked_in_full() {
        for (name, _, make) in hazards::GROWING.into_iter().chain(hazards::REFUSED) {
            let report = check(&MemoryFiles::from_iter(make(3)), &["."], &Options::default());
            let is_complete = report.errors.is_empty() && report.unchecked.is_empty();
            assert!(is_complete && !report.node_groups.is_empty(), "{name}: {report:?}");
        }
    }
}
