//! Shows that the core is pure: built for WASM, it asks its host for nothing.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use wasmparser::{Parser, Payload};

use crate::{cargo, output, repository, run, tools};

const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_TOOLCHAIN: &[&str] = &["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

pub fn check_imports() -> Result<()> {
    let target_dir = repository().join("target/wasm");
    let build = [
        "build",
        "--locked",
        "--package",
        "willjoin-core",
        "--example",
        "wasm_probe",
        "--target",
        TARGET,
    ];
    run(wasm_cargo()?.args(build).arg("--target-dir").arg(&target_dir))?;

    let module = fs::read(target_dir.join(TARGET).join("debug/examples/wasm_probe.wasm"))?;
    let mut imports = Vec::new();
    for payload in Parser::new(0).parse_all(&module) {
        if let Payload::ImportSection(section) = payload? {
            for import in section.into_imports() {
                let import = import?;
                imports.push(format!("{}::{}", import.module, import.name));
            }
        }
    }
    ensure!(imports.is_empty(), "the core must have no import, but has: {}", imports.join(", "));
    eprintln!("xtask: the core builds for {TARGET} with no import");
    Ok(())
}

/// The user's own toolchain if it has the target, and otherwise one from conda-forge.
fn wasm_cargo() -> Result<Command> {
    let libraries =
        output(Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]))?;
    if Path::new(libraries.trim()).is_dir() {
        return Ok(cargo());
    }
    let bin = tools::install("wasm-toolchain", CONDA_TOOLCHAIN)?.join("bin");
    let path = env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(bin.join("cargo"));
    command.current_dir(repository()).env("RUSTC", bin.join("rustc"));
    command.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    Ok(command)
}
