//! Writes what is released to `dist/`.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::{cargo, npm, repository, run, wasm};

pub fn build() -> Result<()> {
    let dist = repository().join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir(&dist)?;
    let [js, component] = wasm::build()?;
    fs::write(dist.join("willjoin.component.wasm"), wasm::component(&component)?)?;
    npm::build_package(&js)?;
    npm::pack(&dist)?;
    fs::copy(static_binary()?, dist.join("willjoin"))?;
    write_checksums(&dist)?;
    npm::build_playground()
}

fn static_binary() -> Result<PathBuf> {
    // With a target named, the flag leaves build scripts and macros alone.
    let target = format!("{ARCH}-unknown-linux-gnu");
    let mut command = cargo();
    command.args(["rustc", "--locked", "--release", "--package", "willjoin", "--bin", "willjoin"]);
    command.args(["--target", &target]);
    run(command.args(["--", "-C", "target-feature=+crt-static", "-C", "strip=symbols"]))?;
    Ok(repository().join("target").join(target).join("release/willjoin"))
}

/// In the form that `sha256sum --check` reads.
fn write_checksums(dist: &Path) -> Result<()> {
    let mut entries = fs::read_dir(dist)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut lines = String::new();
    for entry in entries {
        let digest = Sha256::digest(fs::read(entry.path())?);
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        lines += &format!("{hex}  {}\n", entry.file_name().display());
    }
    Ok(fs::write(dist.join("SHA256SUMS"), lines)?)
}
