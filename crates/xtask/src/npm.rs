//! Builds the npm package around its WASM module.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::{function_order, repository, run, typescript, wasm};

pub const PACKAGE: &str = "npm/willjoin";
pub const PLAYGROUND: &str = "npm/playground";

pub fn command(project: &str) -> Command {
    let mut command = Command::new("npm");
    command.current_dir(repository().join(project));
    command
}

pub fn script(project: &str, name: &str) -> Result<()> {
    run(command(project).args(["run", "--silent", name]))
}

pub fn build_package(module: &Path) -> Result<()> {
    install(PACKAGE)?;
    let package = repository().join(PACKAGE);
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
    script(PACKAGE, "build")
}

pub fn pack(destination: &Path) -> Result<()> {
    run(command(PACKAGE).args(["pack", "--silent", "--pack-destination"]).arg(destination))
}

/// Writes dist/playground, from the package as it was last built.
pub fn build_playground() -> Result<()> {
    install(PLAYGROUND)?;
    script(PLAYGROUND, "build")
}

pub fn install(project: &str) -> Result<()> {
    let folder = repository().join(project);
    let stamp = folder.join("node_modules/installed.json");
    let wanted = fs::read(folder.join("package-lock.json"))?;
    if fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    run(command(project).args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
    Ok(fs::write(stamp, wanted)?)
}

fn write_bindings(module: &Path, package: &Path) -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).no_modules(true)?.typescript(true).omit_default_module_path(true);
    let mut output = bindgen.generate_output()?;
    // The glue keeps its instance in variables of its own. In a function, each call gets new ones.
    let glue = format!(
        "// @ts-nocheck\n{}\nexport type Glue = typeof wasm_bindgen;\nexport function \
         createGlue(): Glue & {{ initSync(input: {{ module: object }}): unknown }} {{\n{}\nreturn \
         wasm_bindgen;\n}}\n",
        output
            .ts()
            .context("wasm-bindgen wrote no types")?
            .split("declare type InitInput")
            .next()
            .unwrap_or_default(),
        output.js(),
    );
    fs::write(package.join("src/generated/glue.ts"), glue)?;
    let module = wasm::optimised(output.wasm_mut().emit_wasm())?;
    Ok(fs::write(package.join("willjoin.wasm"), function_order::by_likeness(&module)?)?)
}
