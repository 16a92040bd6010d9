//! Installs pinned programs under `target/`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{repository, run};

const TEST_TOOLS: &[&str] = &[
    "terraform=1.15.5",
    "opentofu=1.11.5",
    "terraform-provider-aws=6.46.0",
    "terraform-provider-cloudinit=2.4.0",
    "shellcheck",
];

const WASMTIME: &str = "wasmtime==51.0.0";

pub fn install_test_tools() -> Result<()> {
    install("tools", TEST_TOOLS)?;
    install_wasmtime()
}

/// The Python package holds the real runtime.
fn install_wasmtime() -> Result<()> {
    let prefix = repository().join("target/python");
    if !prefix.join("bin/pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&prefix))?;
    }
    run(Command::new(prefix.join("bin/pip")).args([
        "install",
        "--quiet",
        "--disable-pip-version-check",
        WASMTIME,
    ]))
}

/// Returns the prefix. Nothing is done if it already holds these packages.
pub fn install(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = repository().join("target").join(name);
    let (stamp, wanted) = (prefix.join("installed.txt"), packages.join("\n"));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(prefix);
    }
    let installer = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find(|program| Command::new(program).arg("--version").output().is_ok())
        .context(
            "the tests need micromamba, mamba or conda on PATH, to install real Terraform from \
             conda-forge",
        )?;
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    let options = [
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
        "--prefix",
    ];
    run(Command::new(installer).args(options).arg(&prefix).args(packages))?;
    fs::write(stamp, wanted)?;
    Ok(prefix)
}
