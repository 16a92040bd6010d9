//! Commands whose success depends on the image, the network or a lock.
//!
//! Any command can fail. These are the ones that do so on a sound script, on some days or images.

use std::collections::{BTreeSet, HashSet};

use willjoin_model::{KubernetesVersion, Text};

use crate::shell::{Script, Step};

/// The instance metadata service is on the host itself.
const METADATA_ADDRESSES: [&str; 3] = ["169.254.169.254", "fd00:ec2::254", "instance-data"];
/// Every EKS image has these units.
const CERTAIN_UNITS: [&str; 3] = ["kubelet", "containerd", "sshd"];

impl Script {
    /// The steps whose failure keeps the one at `call` from running, each with how it can fail.
    pub fn hazards_before(
        &self,
        call: usize,
        version: Option<KubernetesVersion>,
    ) -> Vec<(&Step, &'static str)> {
        let mut facts = ScriptFacts::of(self, version);
        let mut hazards = Vec::new();
        for step in &self.steps[..call] {
            if step.failure_prevents(&self.steps[call])
                && let Some(hazard) = hazard(step, &facts)
            {
                hazards.push((step, hazard));
            }
            if step.abort.is_none() {
                facts.tests.insert((step.program(), step.branches.last().copied()));
            }
        }
        hazards
    }
}

/// What the rest of a script means for one of its commands. It is gathered once for all of them.
struct ScriptFacts<'s> {
    /// The image has no Docker, and the script installs none.
    lacks_docker: bool,
    /// What follows `/system/` in the paths that the script names.
    unit_files: BTreeSet<&'s str>,
    /// The programs that have run so far with a failure that ends nothing, each with its innermost branch.
    tests: HashSet<(&'s str, Option<(usize, usize)>)>,
}

impl<'s> ScriptFacts<'s> {
    fn of(script: &'s Script, version: Option<KubernetesVersion>) -> Self {
        const UNIT_FOLDER: &str = "/system/";
        let installs_docker = |step: &Step| {
            step.has_argument(&["install"]) && step.operands().any(|it| it.starts_with("docker"))
        };
        let lacks_docker = version.is_some_and(|version| version >= KubernetesVersion(25))
            && !script.steps.iter().any(installs_docker);
        let mut unit_files = BTreeSet::new();
        for step in &script.steps {
            for word in step.outputs.iter().chain(step.arguments()).map(Text::shape) {
                let folders = word.match_indices(UNIT_FOLDER);
                unit_files.extend(folders.map(|(at, _)| &word[at + UNIT_FOLDER.len()..]));
            }
        }
        Self { lacks_docker, unit_files, tests: HashSet::new() }
    }

    fn writes_unit(&self, unit: &str) -> bool {
        self.unit_files.range(unit..).next().is_some_and(|file| file.starts_with(unit))
    }

    /// A branch that asks systemd first is the usual guard.
    fn guards(&self, step: &Step) -> bool {
        let Some((_, outer_branches)) = step.branches.split_last() else { return false };
        let mut places = outer_branches.iter().copied().map(Some).chain([None]);
        places.any(|place| self.tests.contains(&(step.program(), place)))
    }
}

/// How `step` can fail, as words to put under it. `None` for a command that can be relied on.
fn hazard(step: &Step, facts: &ScriptFacts<'_>) -> Option<&'static str> {
    let verb = step.operands().next().unwrap_or_default();
    let is_one_of = |verbs: &[&str]| step.operands().any(|word| verbs.contains(&word));
    Some(match step.program() {
        "apt-get" | "apt" => "fails on Amazon Linux, which has no apt",
        "docker" if facts.lacks_docker => {
            "fails, since EKS images have no Docker from Kubernetes 1.25"
        }
        "systemctl" | "service"
            if !step.is_conditional()
                && is_one_of(&["docker", "docker.service"])
                && verb != "mask"
                && facts.lacks_docker =>
        {
            "fails, since EKS images have no Docker from Kubernetes 1.25"
        }
        "yum"
            if is_one_of(&["install"])
                && step
                    .operands()
                    .any(|word| word.contains("://") && word.ends_with("amazon-ssm-agent.rpm")) =>
        {
            "exits 1 with \"Nothing to do\" when the image already has this version of the SSM \
             agent"
        }
        "yum" | "dnf" if is_one_of(&["remove", "erase", "autoremove"]) => {
            "fails while another process holds the rpm lock"
        }
        "yum" | "dnf"
            if is_one_of(&[
                "install",
                "update",
                "upgrade",
                "localinstall",
                "groupinstall",
                "reinstall",
                "downgrade",
                "makecache",
            ]) =>
        {
            "fails on the rpm lock, or if a repository cannot be reached"
        }
        "rpm" if step.arguments().iter().any(|word| changes_packages(word.shape())) => {
            "fails on the rpm lock, or if the package's state differs"
        }
        "amazon-linux-extras" | "snap" | "pip" | "pip3" | "npm"
            if is_one_of(&["install", "update", "upgrade", "remove"]) =>
        {
            "fails if a repository cannot be reached"
        }
        "systemctl"
            if matches!(verb, "start" | "stop" | "restart" | "reload" | "enable" | "disable") =>
        {
            return unit_hazard(step, facts, step.operands().skip(1).collect());
        }
        "service" | "chkconfig" => return unit_hazard(step, facts, vec![verb]),
        "mount" if !step.arguments().is_empty() => {
            "can exit non-zero, depending on the image's file systems"
        }
        "umount" | "mdadm" | "pvcreate" | "vgcreate" | "lvcreate" | "growpart" | "swapon" => {
            "depends on the instance's disks"
        }
        program if program.starts_with("mkfs") => "depends on the instance's disks",
        "modprobe" => "fails if the image's kernel lacks the module",
        "iptables" | "ip6tables" if !step.has_argument(&["-w", "--wait"]) => {
            "exits 4 while another process holds the xtables lock"
        }
        "curl" | "wget" if !reads_metadata(step) => "fails if the download does",
        "git" if matches!(verb, "clone" | "pull" | "fetch") => "fails if the download does",
        "docker" | "ctr" | "crictl" | "nerdctl" if is_one_of(&["pull"]) => {
            "fails if the download does"
        }
        "aws" if !matches!(verb, "configure" | "") => {
            "fails without the permission, or without a route to the API"
        }
        _ => return None,
    })
}

fn changes_packages(option: &str) -> bool {
    ["-i", "-U", "-e", "--install", "--upgrade", "--erase", "--import"]
        .iter()
        .any(|start| option.starts_with(start))
}

fn reads_metadata(step: &Step) -> bool {
    step.arguments()
        .iter()
        .any(|word| METADATA_ADDRESSES.iter().any(|address| word.shape().contains(address)))
}

fn unit_hazard(step: &Step, facts: &ScriptFacts<'_>, units: Vec<&str>) -> Option<&'static str> {
    let is_certain = |unit: &&str| {
        CERTAIN_UNITS.contains(&unit.trim_end_matches(".service")) || facts.writes_unit(unit)
    };
    if facts.guards(step) || units.iter().all(is_certain) {
        return None;
    }
    Some("fails on an image that lacks the unit")
}
