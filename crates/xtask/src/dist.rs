//! Writes what is released to `dist/`.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use crate::{cargo, npm, repository, run, wasm};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const POLICY_PACK: &str = "willjoin-policy-pack";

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
    pack_policies(&dist)?;
    fs::copy(static_binary()?, dist.join("willjoin"))?;
    write_checksums(&dist)?;
    npm::build_playground()
}

/// Archives policies/pulumi with the npm package inside it, so that it installs with no checkout.
fn pack_policies(dist: &Path) -> Result<()> {
    let source = repository().join("policies/pulumi");
    let folder = dist.join(POLICY_PACK);
    fs::create_dir(&folder)?;
    for name in ["PulumiPolicy.yaml", "index.js"] {
        fs::copy(source.join(name), folder.join(name))?;
    }
    let package = format!("willjoin-{VERSION}.tgz");
    fs::copy(dist.join(&package), folder.join(&package))?;

    let manifest = fs::read_to_string(source.join("package.json"))?;
    let in_checkout = format!("file:../../dist/{package}");
    ensure!(manifest.contains(&in_checkout), "policies/pulumi must depend on {in_checkout}");
    let manifest = manifest.replace(&in_checkout, &format!("file:{package}"));
    fs::write(folder.join("package.json"), manifest)?;

    let archive = format!("{POLICY_PACK}-{VERSION}.tgz");
    // The same files give the same checksum, whoever builds them and when.
    let same_bytes = ["--sort=name", "--owner=root:0", "--group=root:0", "--mtime=2000-01-01 UTC"];
    let mut tar = Command::new("tar");
    run(tar.args(same_bytes).args(["-czf", &archive, POLICY_PACK]).current_dir(dist))?;
    Ok(fs::remove_dir_all(folder)?)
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
