//! Commands whose success depends on the image, the network or a lock.
//!
//! Any command can fail. These are the ones that do so on a sound script, on some days or images.

use willjoin_model::KubernetesVersion;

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
        let fatal =
            self.steps[..call].iter().filter(|step| step.failure_prevents(&self.steps[call]));
        fatal.filter_map(|step| Some((step, hazard(step, self, version)?))).collect()
    }
}

/// How `step` can fail, as words to put under it. `None` for a command that can be relied on.
fn hazard(
    step: &Step,
    script: &Script,
    version: Option<KubernetesVersion>,
) -> Option<&'static str> {
    let verb = step.operands().next().unwrap_or_default();
    let is_one_of = |verbs: &[&str]| step.operands().any(|word| verbs.contains(&word));
    let lacks_docker = || {
        version.is_some_and(|version| version >= KubernetesVersion(25))
            && !script.steps.iter().any(|other| {
                other.has_argument(&["install"])
                    && other.operands().any(|word| word.starts_with("docker"))
            })
    };
    Some(match step.program() {
        "apt-get" | "apt" => "fails on Amazon Linux, which has no apt",
        "docker" if lacks_docker() => "fails, since EKS images have no Docker from Kubernetes 1.25",
        "systemctl" | "service"
            if !step.is_conditional()
                && is_one_of(&["docker", "docker.service"])
                && verb != "mask"
                && lacks_docker() =>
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
            return unit_hazard(step, script, step.operands().skip(1).collect());
        }
        "service" | "chkconfig" => return unit_hazard(step, script, vec![verb]),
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

fn unit_hazard(step: &Step, script: &Script, units: Vec<&str>) -> Option<&'static str> {
    let is_written_here = |unit: &str| {
        let writes = |other: &Step| {
            other
                .outputs
                .iter()
                .chain(other.arguments())
                .any(|file| file.shape().contains(&format!("/system/{unit}")))
        };
        script.steps.iter().any(writes)
    };
    let is_certain = |unit: &&str| {
        CERTAIN_UNITS.contains(&unit.trim_end_matches(".service")) || is_written_here(unit)
    };
    // A branch that asks systemd first is the usual guard.
    let asks = |other: &Step| {
        other.abort.is_none()
            && other.program() == step.program()
            && step.branches.starts_with(&other.branches)
    };
    let before = script.steps.iter().take_while(|other| !std::ptr::eq(*other, step));
    let is_guarded = step.is_conditional()
        && before.filter(|other| other.branches.len() < step.branches.len()).any(asks);
    (!is_guarded && !units.iter().all(is_certain))
        .then_some("fails on an image that lacks the unit")
}
