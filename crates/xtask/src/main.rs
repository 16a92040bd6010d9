//! Development tasks: `cargo xtask --help`.

#![expect(clippy::print_stderr)]

mod bench;
mod binary;
mod clone;
mod conformance;
mod dist;
mod docs;
mod ecosystem;
mod function_order;
mod generated;
mod kubelet_table;
mod module_names;
mod npm;
mod quick;
mod spacelift;
mod tools;
mod typescript;
mod wasm;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Install the tools that the tests need, then run the lints and every test
    Test,
    /// Run the tests that need no outside tool and no WASM build
    Quick,
    /// Install the tools that the tests need into target/tools
    Setup,
    /// Write the static binary, the component, the npm package, the policy pack, their checksums and the playground to dist/
    Dist,
    /// Build the npm package in place, and nothing else
    Package,
    /// Build the playground, and serve it on this machine
    Playground,
    /// Build dist/, and test it from Node, Chromium, wasmtime and jco
    TestDist,
    /// Time the builds beside tflint, and on inputs of growing size
    Bench {
        /// Measure dist/ as it stands
        #[arg(long)]
        no_build: bool,
        /// Measure only the generated inputs, which takes a few minutes
        #[arg(long)]
        growth: bool,
        /// Measure only `willjoin diff`, beside a check
        #[arg(long, conflicts_with = "growth")]
        diff: bool,
    },
    /// Compare the built-in models with the real terraform-aws-modules/eks and @pulumi/eks
    Conformance(conformance::Options),
    /// Check pinned public repositories, and show what came or went against the snapshot
    Ecosystem(ecosystem::Options),
    /// Write the rule reference, the JSON Schemas and the Spacelift plugin
    Generate {
        /// Fail if a file is out of date, and write nothing
        #[arg(long)]
        check: bool,
    },
    /// Write the table of kubelet's flags and feature gates, from a real binary of each version
    KubeletTable,
    /// Write the table of input and key names of terraform-aws-modules/eks, release by release
    ModuleNames {
        /// A git clone of terraform-aws-modules/terraform-aws-eks, with its tags
        clone: PathBuf,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => test(),
        Task::Quick => quick::run(),
        Task::Setup => tools::install_test_tools(),
        Task::Dist => dist::build(),
        Task::Package => package(),
        Task::Playground => package()
            .and_then(|()| npm::build_playground())
            .and_then(|()| npm::script(npm::PLAYGROUND, "serve")),
        Task::TestDist => tools::install_test_tools().and_then(|()| test_dist()),
        Task::Bench { no_build, growth, diff } => {
            if !no_build {
                dist::build()?;
            }
            if growth {
                bench::growth()
            } else if diff {
                bench::diffs()
            } else {
                bench::run()
            }
        }
        Task::Conformance(options) => conformance::run(&options),
        Task::Ecosystem(options) => ecosystem::run(&options),
        Task::Generate { check } => generated::write(check),
        Task::KubeletTable => kubelet_table::generate(),
        Task::ModuleNames { clone } => module_names::generate(&clone),
    }
}

fn test() -> Result<()> {
    tools::install_test_tools()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args([
        "clippy",
        "--workspace",
        "--all-targets",
        "--locked",
        "--",
        "-D",
        "warnings",
    ]))?;
    generated::write(true)?;
    run(cargo().args(["test", "--workspace", "--locked"]))?;
    test_dist()
}

fn test_dist() -> Result<()> {
    dist::build()?;
    let write = ["run", "--locked", "--package", "willjoin-tests", "--bin", "write-fixtures"];
    run(cargo().args(write).arg(repository().join("target/fixtures")))?;
    for script in ["lint", "test"] {
        npm::script(npm::PACKAGE, script)?;
        npm::script(npm::PLAYGROUND, script)?;
    }
    Ok(())
}

fn package() -> Result<()> {
    let [js, _] = wasm::build()?;
    npm::build_package(&js)
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new("."))
}

fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(repository());
    command
}

fn run(command: &mut Command) -> Result<()> {
    eprintln!("xtask: {command:?}");
    let status =
        command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}

fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
