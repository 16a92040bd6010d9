//! Builds the two bindings for WASM.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasmparser::{Parser, Payload};
use wit_parser::Resolve;

use crate::{cargo, output, repository, run, tools};

const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_TOOLCHAIN: &[&str] = &["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Returns the paths of the npm package's module and of the component's.
pub fn build() -> Result<[PathBuf; 2]> {
    let target_dir = repository().join("target/wasm");
    let mut command = wasm_cargo()?;
    command.args(["build", "--locked", "--profile", "wasm", "--target", TARGET]);
    command.args(["--package", "willjoin-js", "--package", "willjoin-component"]);
    run(command.arg("--target-dir").arg(&target_dir))?;
    let built = target_dir.join(TARGET).join("wasm");
    Ok(["willjoin_js.wasm", "willjoin_component.wasm"].map(|name| built.join(name)))
}

/// Wraps a module as a component, and fails if that asks its host for anything.
pub fn component(module: &Path) -> Result<Vec<u8>> {
    let module = fs::read(module)?;
    let component =
        wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()?;
    // The modules nested in it import from one another, so only the outermost level counts.
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(&component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(_) => ensure!(depth > 1, "the component has an import"),
            _ => {}
        }
    }
    fits_released_worlds(&component)?;
    Ok(component)
}

/// A host that was built on the WIT world of any earlier release must be able to load the component.
fn fits_released_worlds(component: &[u8]) -> Result<()> {
    for release in fs::read_dir(repository().join("tests/released"))? {
        let wit = release?.path().join("willjoin.wit");
        if !wit.exists() {
            continue;
        }
        let mut resolve = Resolve::default();
        let package = resolve.push_file(&wit)?;
        let world = resolve.select_world(&[package], None)?;
        wit_component::targets(&resolve, world, component, true)
            .with_context(|| format!("the component does not fit {}", wit.display()))?;
    }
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
