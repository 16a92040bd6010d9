//! Builds the two bindings for WASM.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use wasmparser::{Parser, Payload};
use wit_parser::Resolve;

use crate::{cargo, output, repository, run, tools};

const TARGET: &str = "wasm32-unknown-unknown";
const TOOLCHAIN_FOLDER: &str = "wasm-toolchain";
const CONDA_TOOLCHAIN: &[&str] =
    &["rust=1.96.0", "rust-src=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0", "binaryen=121"];

/// These make the module a tenth smaller. They are not stable, so only the pinned toolchain gets them.
const SMALL_STANDARD_LIBRARY: [&str; 4] = [
    // The ready-made one has a large sort, of which each type that is sorted gets a copy.
    "-Zbuild-std=std,panic_abort",
    "-Zbuild-std-features=optimize_for_size",
    // A panic is a trap in any case, and its message has nowhere to go.
    "-Zpanic-immediate-abort",
    "--config=profile.wasm.panic='immediate-abort'",
];

const WASM_OPT_FLAGS: [&str; 9] = [
    "-Oz",
    // These two take bytes away that gzip would have, and add some that it cannot.
    "--skip-pass=inlining-optimizing",
    "--skip-pass=merge-similar-functions",
    // What Rust's target may use.
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

/// Returns the paths of the npm package's module and of the component's.
pub fn build() -> Result<[PathBuf; 2]> {
    let target_dir = repository().join("target/wasm");
    let mut command = cargo_build()?;
    command.args(["--locked", "--profile", "wasm", "--target", TARGET]);
    command.args(["--package", "willjoin-js", "--package", "willjoin-component"]);
    run(command.arg("--target-dir").arg(&target_dir))?;
    let built = target_dir.join(TARGET).join("wasm");
    Ok(["willjoin_js.wasm", "willjoin_component.wasm"].map(|name| built.join(name)))
}

/// The module after wasm-opt, or as it is if [`build`] had to do without the pinned toolchain.
pub fn optimised(module: Vec<u8>) -> Result<Vec<u8>> {
    let target = repository().join("target");
    let wasm_opt = target.join(TOOLCHAIN_FOLDER).join("bin/wasm-opt");
    if !wasm_opt.exists() {
        return Ok(module);
    }
    let [input, result, stamp] =
        ["given.wasm", "optimised.wasm", "optimised.sha256"].map(|it| target.join("wasm").join(it));
    // It takes half a minute, so it does not run again for the same result.
    let settings = format!("{CONDA_TOOLCHAIN:?} {WASM_OPT_FLAGS:?}");
    let digest = Sha256::new().chain_update(settings).chain_update(&module).finalize();
    if !fs::read(&stamp).is_ok_and(|last| last == digest[..]) {
        fs::write(&stamp, "")?;
        fs::write(&input, module)?;
        run(Command::new(wasm_opt).args(WASM_OPT_FLAGS).arg(&input).arg("--output").arg(&result))?;
        fs::write(&stamp, digest)?;
    }
    Ok(fs::read(result)?)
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

/// With the toolchain from conda-forge, or else with the user's own if that has the target.
#[expect(clippy::print_stderr)]
fn cargo_build() -> Result<Command> {
    let bin = match tools::install(TOOLCHAIN_FOLDER, CONDA_TOOLCHAIN) {
        Ok(prefix) => prefix.join("bin"),
        Err(error) if own_toolchain_has_target()? => {
            eprintln!("xtask: your own toolchain makes larger modules than a release has: {error}");
            let mut command = cargo();
            command.arg("build");
            return Ok(command);
        }
        Err(error) => return Err(error),
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(bin.join("cargo"));
    command.current_dir(repository()).env("RUSTC", bin.join("rustc"));
    command.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    command.env("RUSTC_BOOTSTRAP", "1").arg("build").args(SMALL_STANDARD_LIBRARY);
    Ok(command)
}

fn own_toolchain_has_target() -> Result<bool> {
    let libraries =
        output(Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]))?;
    Ok(Path::new(libraries.trim()).is_dir())
}
