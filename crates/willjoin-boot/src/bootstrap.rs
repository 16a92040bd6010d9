//! What in user data can start a node.

use crate::Document;
use crate::cloud_config::{CloudConfig, has_command_key};
use crate::cloud_init::Part;
use crate::shell::{Script, Step};

/// Words that any way of joining a cluster has in it.
const MARKS: [&str; 8] = [
    "bootstrap",
    "nodeadm",
    "nodeconfig",
    "kubelet",
    "kubeadm",
    "settings.kubernetes",
    "[settings",
    "/etc/eks",
];

/// Programs that run something that the script does not show.
const RUNNERS: [&str; 18] = [
    "bash",
    "sh",
    "eval",
    "source",
    ".",
    "su",
    "xargs",
    "make",
    "python",
    "python3",
    "perl",
    "ansible-playbook",
    "ansible-pull",
    "chef-client",
    "puppet",
    "salt-call",
    "cfn-init",
    "systemd-run",
];

/// Programs that may name the bootstrap script without running it.
const BYSTANDERS: [&str; 9] =
    ["sed", "grep", "chmod", "chown", "ls", "test", "[", "mkdir", "export"];

impl Step {
    pub fn is_bootstrap_call(&self) -> bool {
        self.command().first().is_some_and(|program| program.shape().ends_with("/eks/bootstrap.sh"))
    }

    pub fn could_start_node(&self) -> bool {
        let program = self.command().first().map_or("", |word| word.shape());
        let is_system_tool = ["/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"]
            .iter()
            .any(|folder| program.starts_with(folder));
        let runs_file = (program.contains('/') && !is_system_tool) || program.ends_with(".sh");
        let only_prints = matches!(self.program(), "echo" | "printf" | "logger")
            && self.outputs.iter().all(|file| file.shape().contains("profile.d"));
        let mentions = self
            .words
            .iter()
            .chain(&self.input)
            .chain(&self.outputs)
            .any(|text| has_mark(text.shape()));
        let writes_profile = self.outputs.iter().any(|file| file.shape().contains("profile.d"));
        let is_bystander = only_prints || writes_profile || BYSTANDERS.contains(&self.program());
        self.is_unknown()
            || runs_file
            || RUNNERS.contains(&self.program())
            || (mentions && !is_bystander)
    }
}

impl Script {
    /// The position of the first call of AL2's bootstrap script.
    pub fn bootstrap_call(&self) -> Option<usize> {
        self.steps.iter().position(Step::is_bootstrap_call)
    }
}

fn has_mark(text: &str) -> bool {
    let text = text.to_lowercase();
    MARKS.iter().any(|mark| text.contains(mark))
}

impl Part {
    /// Whether cloud-init runs something in it that could join a cluster.
    pub fn could_start_node(&self) -> bool {
        match (&self.script, &self.cloud_config) {
            (Some(script), _) => script.steps.iter().any(Step::could_start_node),
            (_, Some(CloudConfig::Read(root))) => {
                let has = |key: &str| root.get(key).is_some() || root.may_hide(key);
                has("runcmd") || has("bootcmd") || has_mark(self.body.shape())
            }
            _ => self.is_acted_on(),
        }
    }

    /// The same, or it would if cloud-init or nodeadm could use it.
    fn tries_to_start_node(&self) -> bool {
        if self.is_acted_on() {
            return self.could_start_node();
        }
        let text = self.body.trim().decode().map_or(self.body.clone(), |(_, decoded)| decoded);
        let is_dropped_config = self.cloud_config.is_some() && has_command_key(&text);
        has_mark(text.shape()) || is_dropped_config
    }
}

impl Document {
    /// False only if nothing here even tries to join a cluster, well or badly.
    pub fn could_start_node(&self) -> bool {
        // Text that is in no part is lost to broken MIME, which is another fault.
        let in_parts: usize = self.parts.iter().map(|part| count_marks(part.body.shape())).sum();
        self.parts.iter().any(Part::tries_to_start_node)
            || count_marks(self.text.shape()) > in_parts
    }
}

fn count_marks(text: &str) -> usize {
    let text = text.to_lowercase();
    MARKS.iter().map(|mark| text.matches(mark).count()).sum()
}
