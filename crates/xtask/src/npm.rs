//! Builds the npm package around its WASM module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::{function_order, repository, run, typescript};

fn package() -> PathBuf {
    repository().join("npm/willjoin")
}

pub fn command() -> Command {
    let mut command = Command::new("npm");
    command.current_dir(package());
    command
}

pub fn pack(module: &Path, destination: &Path) -> Result<()> {
    install()?;
    let package = package();
    for folder in ["src/generated", "lib", "browser"].map(|name| package.join(name)) {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(folder)?;
    }
    write_bindings(module, &package)?;
    fs::write(package.join("src/generated/types.ts"), typescript::declarations())?;
    fs::write(package.join("browser/package.json"), "{ \"type\": \"module\" }\n")?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(repository().join(licence), package.join(licence))?;
    }
    run(command().args(["run", "--silent", "build"]))?;
    run(command().args(["pack", "--silent", "--pack-destination"]).arg(destination))
}

fn install() -> Result<()> {
    let stamp = package().join("node_modules/installed.json");
    let wanted = fs::read(package().join("package-lock.json"))?;
    if fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    run(command().args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
    Ok(fs::write(stamp, wanted)?)
}

fn write_bindings(module: &Path, package: &Path) -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).no_modules(true)?.typescript(true).omit_default_module_path(true);
    let mut output = bindgen.generate_output()?;
    // The glue keeps its instance in variables of its own. In a function, each call gets new ones.
    let glue = format!(
        "// @ts-nocheck\n{}\nexport type Glue = typeof wasm_bindgen;\n\
         export function createGlue(): Glue & {{ initSync(input: {{ module: object }}): unknown }} \
         {{\n{}\nreturn wasm_bindgen;\n}}\n",
        output
            .ts()
            .context("wasm-bindgen wrote no types")?
            .split("declare type InitInput")
            .next()
            .unwrap_or_default(),
        output.js(),
    );
    fs::write(package.join("src/generated/glue.ts"), glue)?;
    Ok(fs::write(
        package.join("willjoin.wasm"),
        function_order::by_name(&output.wasm_mut().emit_wasm())?,
    )?)
}
