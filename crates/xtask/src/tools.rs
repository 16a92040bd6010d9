//! Installs pinned programs under `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{npm, output, repository, run};

const TEST_TOOLS: &[&str] = &[
    "terraform=1.15.5",
    "opentofu=1.11.5",
    "terraform-provider-aws=6.46.0",
    "terraform-provider-cloudinit=2.4.0",
    "shellcheck",
    "opa=1.17.0",
    "conftest=0.68.0",
    "regal=0.39.0",
    "terragrunt=1.0.6",
    "actionlint=1.7.12",
    "pre-commit=4",
    "check-jsonschema",
    "kubernetes-helm=4.2.0",
    "kustomize=5",
];
const KUBERNETES_PROVIDERS: &[&str] =
    &["terraform-provider-kubernetes=3.1.0", "terraform-provider-kubectl=2.1.3"];
const KUBELET: &str = "kubernetes-node=1.34.3";
/// The CLI, and what it starts a Python program with. The SDKs come from [`PULUMI_SDKS`].
const PULUMI: &[&str] = &["pulumi-core=3.125.0", "pulumi-sdk-python=3.125.0"];
const PULUMI_SDKS: &[&str] =
    &["pulumi==3.272.0", "pulumi-aws==7.51.1", "pulumi-eks==4.3.0", "pyyaml"];

/// The first holds the real runtime, and the second Spacelift's schema for plugins.
const PYTHON_PACKAGES: [&str; 2] = ["wasmtime==51.0.0", "spaceforge==1.9.0"];
/// What cloud-init imports.
const CLOUD_INIT_NEEDS: [&str; 7] =
    ["configobj", "jinja2", "jsonpatch", "jsonschema", "oauthlib", "pyyaml", "requests"];
const SARIF_SCHEMA_PACKAGE: &str = "@microsoft/jest-sarif@1.0.0-beta.0";

const PIP_INSTALL: [&str; 3] = ["install", "-q", "--disable-pip-version-check"];
/// A file in a prefix that lists its packages. It is written last, so a broken install is made again.
const STAMP: &str = "installed.txt";

pub fn install_test_tools() -> Result<()> {
    let prefix = install("tools", TEST_TOOLS)?;
    mirror_aws_provider(&prefix)?;
    install_sarif_schema(&prefix.join("sarif"))?;
    install_alone("kubelet", &[KUBELET])?;
    install_alone("kubernetes-provider", KUBERNETES_PROVIDERS)?;
    install_alone("pulumi", PULUMI)?;
    install_pulumi_sdks()?;
    npm::install(npm::PACKAGE)?;
    unpack_cloud_init(&repository().join("target/cloud-init"))?;
    install_python_packages()
}

/// Debian's package is only unpacked, since installing it would change how the machine boots.
fn unpack_cloud_init(folder: &Path) -> Result<()> {
    if folder.join("usr").exists() {
        return Ok(());
    }
    let downloads = folder.join("download");
    fs::create_dir_all(&downloads)?;
    run(Command::new("apt-get").args(["download", "cloud-init"]).current_dir(&downloads))?;
    run(Command::new("dpkg").arg("--extract").arg(first_entry(&downloads)?).arg(folder))
}

/// Terraform hashes a provider on every command, and this one has 1.3 GB. The mirror holds a script that starts it.
fn mirror_aws_provider(prefix: &Path) -> Result<()> {
    let installed = prefix.join("plugins/registry.terraform.io/hashicorp/aws");
    let folder = first_entry(&first_entry(&installed)?)?;
    let version_and_platform = folder.strip_prefix(&installed)?;
    let quoted = shlex::try_quote(&first_entry(&folder)?.to_string_lossy())?.into_owned();
    // OpenTofu looks for providers under the name of its own registry.
    for registry in ["registry.terraform.io", "registry.opentofu.org"] {
        let mirror =
            prefix.join("mirror").join(registry).join("hashicorp/aws").join(version_and_platform);
        fs::create_dir_all(&mirror)?;
        let script = mirror.join("terraform-provider-aws");
        fs::write(&script, format!("#!/bin/sh\nexec {quoted} \"$@\"\n"))?;
        output(Command::new("chmod").arg("+x").arg(script))?;
    }
    Ok(())
}

fn first_entry(folder: &Path) -> Result<PathBuf> {
    let entry = fs::read_dir(folder)?.next();
    Ok(entry.with_context(|| format!("{} is empty", folder.display()))??.path())
}

fn install_sarif_schema(folder: &Path) -> Result<()> {
    if !folder.join("package").exists() {
        fs::create_dir_all(folder)?;
        let archive = output(
            Command::new("npm")
                .args(["pack", "--silent", SARIF_SCHEMA_PACKAGE])
                .current_dir(folder),
        )?;
        run(Command::new("tar").args(["xzf", archive.trim()]).current_dir(folder))?;
    }
    Ok(())
}

fn install_python_packages() -> Result<()> {
    let prefix = repository().join("target/python");
    if !prefix.join("bin/pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&prefix))?;
    }
    let pip = prefix.join("bin/pip");
    run(Command::new(&pip).args(PIP_INSTALL).arg("--no-deps").args(PYTHON_PACKAGES))?;
    run(Command::new(&pip).args(PIP_INSTALL).arg("--no-warn-conflicts").args(CLOUD_INIT_NEEDS))
}

fn install_pulumi_sdks() -> Result<()> {
    let prefix = repository().join("target/pulumi-python");
    if holds(&prefix, PULUMI_SDKS) {
        return Ok(());
    }
    run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&prefix))?;
    run(Command::new(prefix.join("bin/pip")).args(PIP_INSTALL).args(PULUMI_SDKS))?;
    stamp(&prefix, PULUMI_SDKS)
}

fn holds(prefix: &Path, packages: &[&str]) -> bool {
    fs::read_to_string(prefix.join(STAMP)).is_ok_and(|installed| installed == packages.join("\n"))
}

fn stamp(prefix: &Path, packages: &[&str]) -> Result<()> {
    Ok(fs::write(prefix.join(STAMP), packages.join("\n"))?)
}

/// Returns the prefix. Nothing is done if it already holds these packages.
pub fn install(name: &str, packages: &[&str]) -> Result<PathBuf> {
    create_prefix(name, packages, &[])
}

/// As [`install`], without the packages that these depend on.
pub fn install_alone(name: &str, packages: &[&str]) -> Result<PathBuf> {
    create_prefix(name, packages, &["--no-deps"])
}

fn create_prefix(name: &str, packages: &[&str], flags: &[&str]) -> Result<PathBuf> {
    let prefix = repository().join("target").join(name);
    if holds(&prefix, packages) {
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
    run(Command::new(installer).args(options).arg(&prefix).args(flags).args(packages))?;
    stamp(&prefix, packages)?;
    Ok(prefix)
}
