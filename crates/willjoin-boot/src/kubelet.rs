//! The flags, labels and taints that reach kubelet, from whichever part of the user data.

use willjoin_model::{NodeGroup, Text, text};

use crate::Document;
use crate::arguments::{BootstrapCall, windows_call, windows_parameter};
use crate::tree::Node;

/// Flags that take no value unless it is joined on with `=`.
const SWITCHES: [&str; 14] = [
    "--register-node",
    "--rotate-certificates",
    "--rotate-server-certificates",
    "--protect-kernel-defaults",
    "--cpu-cfs-quota",
    "--fail-swap-on",
    "--serialize-image-pulls",
    "--anonymous-auth",
    "--cgroups-per-qos",
    "--enable-server",
    "--enable-debugging-handlers",
    "--make-iptables-util-chains",
    "--seccomp-default",
    "--authentication-token-webhook",
];

pub struct Flag {
    /// With its dashes.
    pub name: Text,
    pub value: Option<Text>,
}

#[derive(Default)]
pub struct Kubelet {
    pub flags: Vec<Flag>,
    /// Words that are no flag and no flag's value.
    pub stray: Vec<Text>,
    pub labels: Vec<(Text, Text)>,
    /// Each as `key=value:Effect`.
    pub taints: Vec<Text>,
}

impl Kubelet {
    pub fn of(group: &NodeGroup, document: Option<&Document>) -> Self {
        let mut kubelet = Self { labels: group.labels.clone(), ..Self::default() };
        let Some(document) = document else { return kubelet };
        for arguments in argument_strings(document) {
            kubelet.add_flags(&words(&arguments));
        }
        let settings = document.settings().and_then(|settings| settings.get("kubernetes"));
        let table = |name: &str| {
            settings.and_then(|settings| settings.get(name)).into_iter().flat_map(Node::entries)
        };
        kubelet.labels.extend(
            table("node-labels")
                .filter_map(|(key, value)| Some((key.clone(), value.text()?.clone()))),
        );
        for (key, taints) in table("node-taints") {
            kubelet.taints.extend(
                taints
                    .items()
                    .iter()
                    .chain([taints])
                    .filter_map(Node::text)
                    .map(|taint| text![key, "=", taint]),
            );
        }
        kubelet
    }

    fn add_flags(&mut self, words: &[Text]) {
        let mut words = words.iter().peekable();
        let mut after_hole = false;
        while let Some(word) = words.next() {
            if !word.shape().starts_with('-') {
                self.stray.extend((word.known().is_some() && !after_hole).then(|| word.clone()));
                after_hole = word.known().is_none();
                continue;
            }
            let takes_next = !word.shape().contains('=') && !SWITCHES.contains(&word.shape());
            let next = words.next_if(|next| takes_next && !next.shape().starts_with('-')).cloned();
            let (name, value) = word
                .split_once('=')
                .map_or((word.clone(), next), |(name, value)| (name, Some(value)));
            let items = value
                .as_ref()
                .filter(|value| !value.is_empty())
                .map_or_else(Vec::new, |value| value.split(","));
            match name.shape() {
                "--node-labels" => {
                    let labels = items.iter().filter(|label| !label.is_empty());
                    self.labels.extend(labels.map(|label| {
                        label.split_once('=').unwrap_or_else(|| (label.clone(), Text::default()))
                    }));
                }
                // An empty item has no place of its own, so it is shown by its comma.
                "--register-with-taints" => {
                    let comma = || {
                        value
                            .as_ref()
                            .and_then(|value| {
                                Some(value.narrow(value.shape().rmatches(',').next()?))
                            })
                            .unwrap_or_default()
                    };
                    self.taints.extend(
                        items
                            .into_iter()
                            .map(|taint| if taint.is_empty() { comma() } else { taint }),
                    );
                }
                _ => {}
            }
            after_hole = false;
            self.flags.push(Flag { name, value });
        }
    }
}

/// Every string that is handed to kubelet as arguments.
fn argument_strings(document: &Document) -> Vec<Text> {
    let mut strings = Vec::new();
    for step in document.steps() {
        if step.is_bootstrap_call() && strings.is_empty() {
            strings.extend(BootstrapCall::of(step).value("--kubelet-extra-args").cloned());
        }
        // Before v18, the EKS module patches the flags into bootstrap.sh.
        for word in step.arguments().iter().filter(|_| matches!(step.program(), "sed" | "printf")) {
            let patch = ["KUBELET_EXTRA_ARGS+=\"", "export ADDITIONAL_KUBELET_EXTRA_ARGS=\""]
                .iter()
                .find_map(|start| word.shape().split_once(start));
            strings.extend(
                patch
                    .and_then(|(_, rest)| rest.rsplit_once('"'))
                    .map(|(flags, _)| word.narrow(flags))
                    .filter(|flags| !flags.shape().contains(['$', '`'])),
            );
        }
    }
    let flags = document
        .node_configs
        .iter()
        .filter_map(|config| config.get("spec.kubelet.flags"))
        .flat_map(Node::items);
    strings.push(flags.filter_map(Node::text).map(|flag| text![flag, " "]).collect());
    let windows =
        windows_call(&document.text).and_then(|call| windows_parameter(&call, "-KubeletExtraArgs"));
    strings.extend(windows.filter(|flags| !flags.shape().contains('$')));
    strings
}

/// Splits as systemd does: at white space outside quotes, which are then dropped.
fn words(text: &Text) -> Vec<Text> {
    let mut quote = None;
    let at_space = |c: char| {
        quote = match quote {
            None if c == '"' || c == '\'' => Some(c),
            open => open.filter(|open| *open != c),
        };
        c.is_whitespace() && quote.is_none()
    };
    let unquoted =
        |word: &str| word.split(['"', '\'']).map(|part| text.narrow(part)).collect::<Text>();
    text.shape()
        .split(at_space)
        .filter(|word| !word.is_empty() && *word != "\\")
        .map(unquoted)
        .collect()
}
