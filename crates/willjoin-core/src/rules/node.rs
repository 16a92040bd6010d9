//! A node group with its user data read, as rules see it.

use willjoin_boot::cloud_init::Part;
use willjoin_boot::kubelet::Kubelet;
use willjoin_boot::shell::{Script, Step};
use willjoin_boot::{Boot, Document, Format, node_config};
use willjoin_model::{GroupKind, Message, NodeGroup, Os, Span, Text};

use crate::findings::draft::Draft;
use crate::{Outcome, Severity};

/// How many lost parts of one group a rule reports. Each is weighed against all the other parts.
pub const MOST_LOST_PARTS: usize = 16;

pub struct Node<'a> {
    pub group: &'a NodeGroup,
    pub boot: Boot,
    pub kubelet: Kubelet,
    /// The image's OS, or if that is unknown, the one that the user data is written for.
    pub os: Os,
}

/// The first line that seems to call AL2's bootstrap script, in text that may not be read as shell.
pub fn bootstrap_line(text: &Text) -> Option<Text> {
    let calls = |line: &&str| line.contains("/etc/eks/bootstrap.sh") && !line.contains("sed ");
    text.shape().lines().find(calls).map(|line| text.narrow(line.trim()))
}

fn written_for(document: &Document) -> Os {
    let has_config = !document.node_configs.is_empty()
        || document.parts.iter().any(|part| node_config::looks_like_one(&part.body));
    let names = |mark: &str| document.text.shape().contains(mark);
    match (document.format, has_config || names("kind: NodeConfig"), names("/etc/eks/bootstrap.sh"))
    {
        (Format::Toml, ..) => Os::Bottlerocket,
        (Format::PowerShell, ..) => Os::Windows,
        (_, true, false) => Os::Al2023,
        (_, false, true) => Os::Al2,
        _ => Os::Unknown,
    }
}

impl<'a> Node<'a> {
    pub fn new(group: &'a NodeGroup) -> Self {
        let boot = Boot::of(group);
        let os = if group.os == Os::Unknown {
            boot.document().map_or(Os::Unknown, written_for)
        } else {
            group.os
        };
        Self { group, kubelet: Kubelet::of(group, boot.document()), boot, os }
    }

    /// Whether its own user data is all that can start it.
    pub fn is_on_its_own(&self) -> bool {
        self.group.must_bootstrap() && self.group.completed_by.is_none()
    }

    pub fn is_completed_by_karpenter(&self) -> bool {
        self.group.kind == GroupKind::Karpenter && self.group.completed_by.is_some()
    }

    /// A finding about a part that cloud-init does nothing with. `what` is a clause that says so.
    pub fn lost_part(&self, lost: &Part, text: &Text, what: &str) -> Draft {
        let could_start = |part: &Part| !std::ptr::eq(part, lost) && part.could_start_node();
        let is_fatal = self.needs_bootstrap_call()
            && bootstrap_line(&lost.body).is_some()
            && !self.boot.parts().iter().any(could_start);
        if !is_fatal {
            return self.warning(Outcome::Ignored, text, what);
        }
        let message = format!("the node never joins: it has no other bootstrap, and {what}");
        self.error(Outcome::NeverJoins, text, message).assuming(self.os_assumption())
    }

    /// Whether only a call of AL2's bootstrap script can start it, and all of the user data is in sight.
    pub fn needs_bootstrap_call(&self) -> bool {
        self.os == Os::Al2
            && self.is_on_its_own()
            && self.group.image_joins_by_itself != Some(true)
            && self.boot.blind_spot().is_none()
    }

    /// The script that calls AL2's bootstrap, with the call's position in it, where that call is what starts the node.
    pub fn bootstrap(&self) -> Option<(&Script, usize)> {
        let mut calls = self
            .boot
            .document()?
            .scripts()
            .filter_map(|script| Some((script, script.bootstrap_call()?)));
        // Each part is a process of its own, so with a second call, no one script decides.
        calls
            .next()
            .filter(|_| self.os == Os::Al2 && !self.group.is_merged() && calls.next().is_none())
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.boot.document().into_iter().flat_map(Document::steps)
    }

    /// A script that writes its own config and starts nodeadm makes what nodeadm first found beside the point.
    pub fn runs_nodeadm(&self) -> bool {
        self.steps().any(|step| step.program() == "nodeadm" && step.has_argument(&["init"]))
    }

    /// What a finding that depends on the OS rests on.
    pub fn os_assumption(&self) -> Option<String> {
        self.group.os_assumes.clone()
    }

    /// Where to point for a fault in `text`: its own first line, or else where the group gets its user data.
    pub fn place(&self, text: &Text) -> Span {
        let own = text.span().map(|span| span.first_line());
        own.or_else(|| self.group.user_data_site.clone())
            .unwrap_or_else(|| self.group.declared.clone())
    }

    pub fn user_data_place(&self) -> Span {
        let first_line = || self.boot.document()?.text.span().map(|span| span.first_line());
        self.group
            .user_data_site
            .clone()
            .or_else(first_line)
            .unwrap_or_else(|| self.group.declared.clone())
    }

    /// A finding about `text`, which is a part of the user data.
    pub fn error(&self, outcome: Outcome, text: &Text, message: impl Into<Message>) -> Draft {
        let draft = Draft::error(outcome, self.place(text), message);
        draft.related(self.group.user_data_site.clone(), "the user data is handed over here")
    }

    pub fn warning(&self, outcome: Outcome, text: &Text, message: impl Into<Message>) -> Draft {
        self.error(outcome, text, message).at_most(Severity::Warning)
    }
}
