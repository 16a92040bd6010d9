//! Sets out the real EKS and VPC modules and @pulumi/eks under `target/`, and runs the
//! scripts in `tests/conformance`, which compare the built-in models with them.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::binary::Willjoin;
use crate::clone::GitClone;
use crate::{module_names, repository};

const SDK: &str = "@pulumi/pulumi@3.248.0";

struct ComponentRelease {
    version: &'static str,
    pairs: usize,
    /// From version 3 the npm package holds only stubs, and the components are in the repository.
    is_in_clone: bool,
    packages: &'static str,
}

const COMPONENT_RELEASES: [ComponentRelease; 2] = [
    ComponentRelease {
        version: "4.3.0",
        pairs: 250,
        is_in_clone: true,
        packages: "@pulumi/aws@7.25.0 @pulumi/kubernetes@4.21.1 @iarna/toml@3 https-proxy-agent@5 \
                   ipaddr.js@2 js-yaml@4 netmask@2 semver@7 which@1 tsx@4",
    },
    ComponentRelease {
        version: "2.8.1",
        pairs: 100,
        is_in_clone: false,
        packages: "@pulumi/aws@6.83.4 @pulumi/kubernetes@4.21.1 @pulumi/eks@2.8.1",
    },
];

#[derive(clap::Args)]
pub struct Options {
    /// A folder that has git clones, with their tags, at terraform-aws-modules/terraform-aws-eks,
    /// terraform-aws-modules/terraform-aws-vpc and pulumi/pulumi-eks
    clones: PathBuf,
    /// The willjoin binary to run [default: build it]
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Compare only one of the models
    #[arg(long)]
    only: Option<Model>,
    /// Take only this release, such as 20.8.3, or those of a series, such as 20 or 20.8
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    /// Take every Nth release of the module, counted from the newest
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// The number of pairs for each release of @pulumi/eks [default: 250 for 4.3.0, 100 for 2.8.1]
    #[arg(long, value_name = "N")]
    pairs: Option<NonZeroUsize>,
    /// Another seed gives other cases
    #[arg(long, default_value = "1")]
    seed: u32,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Model {
    Terraform,
    /// The VPC module, and the security groups and the karpenter submodule of the EKS module
    Network,
    Pulumi,
}

impl Options {
    fn takes(&self, model: Model, version: &str) -> bool {
        let is_in = |series: &String| format!("{version}.").starts_with(&format!("{series}."));
        self.only.is_none_or(|only| only == model) && self.release.as_ref().is_none_or(is_in)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut scripts = Vec::from_iter(module_script(options)?);
    scripts.extend(network_script(options)?);
    for release in &COMPONENT_RELEASES {
        if options.takes(Model::Pulumi, release.version) {
            scripts.push(component_script(options, release)?);
        }
    }
    ensure!(!scripts.is_empty(), "--release names no release that is compared");

    let willjoin = Willjoin::given_or_built(options.bin.as_deref())?;
    let mut all_agree = true;
    for mut script in scripts {
        script.arg("--bin").arg(willjoin.path()).arg(format!("--seed={}", options.seed));
        all_agree &= script.status().context("cannot start node")?.success();
    }
    ensure!(all_agree, "a comparison failed");
    Ok(())
}

fn module_script(options: &Options) -> Result<Option<Command>> {
    let mut releases = module_names::known_releases()?;
    releases.retain(|version| options.takes(Model::Terraform, version));
    if releases.is_empty() {
        return Ok(None);
    }
    let clone = GitClone::open(&options.clones, "terraform-aws-modules/terraform-aws-eks")?;
    let mut script = node("eks-module/compare.mjs");
    for version in releases.iter().rev().step_by(options.every.get()) {
        let folder = repository().join("target/conformance/eks-module").join(version);
        export(&clone, version, &folder)?;
        script.arg(folder);
    }
    Ok(Some(script))
}

fn network_script(options: &Options) -> Result<Option<Command>> {
    let mut folders = Vec::new();
    for (name, majors) in [("vpc", 3..=6), ("eks", 18..=21)] {
        if options.only.is_some_and(|only| only != Model::Network) {
            continue;
        }
        let repository_name = format!("terraform-aws-modules/terraform-aws-{name}");
        let clone = GitClone::open(&options.clones, &repository_name)?;
        let mut releases = clone.releases()?;
        releases.retain(|version| {
            let is_modelled = majors.clone().any(|major| version.starts_with(&format!("{major}.")));
            is_modelled && options.takes(Model::Network, version)
        });
        for version in releases.iter().rev().step_by(options.every.get()) {
            let folder = repository().join(format!("target/conformance/{name}-module/{version}"));
            export(&clone, version, &folder)?;
            folders.push(folder);
        }
    }
    let mut script = node("network/compare.mjs");
    script.args(&folders);
    Ok((!folders.is_empty()).then_some(script))
}

fn component_script(options: &Options, release: &ComponentRelease) -> Result<Command> {
    let folder = repository().join("target/conformance/pulumi-eks").join(release.version);
    if release.is_in_clone {
        export(&GitClone::open(&options.clones, "pulumi/pulumi-eks")?, release.version, &folder)?;
    }
    install(&folder, &format!("{SDK} {}", release.packages))?;
    let pairs = options.pairs.map_or(release.pairs, NonZeroUsize::get);
    let mut script = node("pulumi-eks/compare.mjs");
    script.arg(format!("--pairs={pairs}")).arg(folder);
    Ok(script)
}

fn export(clone: &GitClone, version: &str, folder: &Path) -> Result<()> {
    for path in clone.export(&format!("v{version}"), &folder.join("source"))? {
        eprintln!("note: the clone lacks the content of {path} in v{version}");
    }
    Ok(())
}

fn install(folder: &Path, packages: &str) -> Result<()> {
    let stamp = folder.join("node_modules/installed.txt");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == packages) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    let mut npm = Command::new("npm");
    npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--prefix"]);
    crate::run(npm.arg(folder).args(packages.split(' ')))?;
    Ok(fs::write(stamp, packages)?)
}

fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(repository().join("tests/conformance").join(script));
    command
}
