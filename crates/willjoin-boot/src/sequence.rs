//! What happens between an apply and a node that is Ready, in order, if nothing goes wrong.

use willjoin_model::{NodeGroup, Os, Text};

use crate::cloud_config::CloudConfig;
use crate::cloud_init::{Part, PartKind};
use crate::shell::{Script, Step};
use crate::{Boot, Format};

/// The kinds of step, which are the same on every OS, in the order in which they start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Apply,
    Launch,
    /// The user data is taken apart.
    Reading,
    Part,
    Command,
    /// A command whose failure would keep the bootstrap from running.
    Hazard,
    /// The node asks the EC2 API for its own name.
    Ec2,
    /// The node learns which cluster to join.
    Bootstrap,
    Kubelet,
    /// kubelet connects to the cluster's endpoint.
    Cluster,
    Registration,
    /// The images of the network plugin are pulled, and it starts.
    Cni,
    Ready,
}

pub struct Event {
    pub phase: Phase,
    pub title: String,
    pub detail: Option<String>,
    /// The user data that it acts on.
    pub text: Option<Text>,
    /// The files do not show what happens here.
    pub is_unknown: bool,
    /// It happens even if the reading before it has failed, as another program does it.
    pub is_independent: bool,
}

impl Event {
    pub fn new(phase: Phase, title: impl Into<String>) -> Self {
        let (detail, text, is_unknown, is_independent) = Default::default();
        Self { phase, title: title.into(), detail, text, is_unknown, is_independent }
    }

    fn detail(self, detail: impl Into<Option<String>>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    fn on(self, text: &Text) -> Self {
        Self { text: Some(text.clone()), ..self }
    }
}

/// `os` is the image's, or else the one that the user data is written for.
pub fn of(group: &NodeGroup, os: Os, boot: &Boot) -> Vec<Event> {
    let supplier = group.completed_by.or(group.is_merged().then_some("EKS"));
    let launch = match (boot, supplier) {
        (Boot::Empty, Some(tool)) => Some(format!("{tool} writes all of its user data")),
        (Boot::Empty, None) => Some("it has no user data".to_owned()),
        (_, tool) => {
            tool.map(|tool| format!("{tool} adds the cluster's settings to the user data"))
        }
    };
    let mut events = vec![
        Event::new(Phase::Apply, "The configuration is applied"),
        Event::new(Phase::Launch, "The instance starts").detail(launch),
    ];
    events.extend(reading(os, boot));
    if !matches!(os, Os::Bottlerocket | Os::Windows) {
        let parts = parts(group, boot.parts()).into_iter();
        events.extend(parts.map(|event| Event { is_independent: os == Os::Al2023, ..event }));
    }
    events.push(Event::new(Phase::Ec2, "It reaches the EC2 API"));
    events.push(bootstrap(os, supplier));
    events.push(Event::new(Phase::Kubelet, "kubelet starts"));
    if matches!(boot, Boot::Unknown(_) | Boot::Refused(_)) {
        events.iter_mut().skip(2).for_each(|event| event.is_unknown = true);
    }
    events.extend([
        Event::new(Phase::Cluster, "It reaches the cluster"),
        Event::new(Phase::Registration, "The node registers with the cluster"),
        Event::new(Phase::Cni, "It pulls the CNI"),
        Event::new(Phase::Ready, "The node is Ready"),
    ]);
    events
}

fn reading(os: Os, boot: &Boot) -> Option<Event> {
    let title = match os {
        Os::Al2023 => "nodeadm reads the NodeConfig",
        _ if matches!(boot, Boot::Empty) => return None,
        Os::Bottlerocket => "early-boot-config reads the TOML",
        Os::Windows => "EC2Launch runs the PowerShell",
        _ => "cloud-init reads the user data",
    };
    let is_mime = boot.document().is_some_and(|document| document.format == Format::Mime);
    let parts = match boot.parts().len() {
        1 => "MIME with 1 part".to_owned(),
        count => format!("MIME with {count} parts"),
    };
    let blind_spot = boot.blind_spot();
    let event = Event { is_unknown: blind_spot.is_some(), ..Event::new(Phase::Reading, title) };
    Some(event.detail(blind_spot.or(is_mime.then_some(parts))))
}

fn bootstrap(os: Os, supplier: Option<&str>) -> Event {
    let title = match os {
        Os::Al2 => "bootstrap.sh configures kubelet",
        Os::Al2023 => "nodeadm configures kubelet",
        Os::Bottlerocket => "The settings are applied",
        Os::Windows => "Start-EKSBootstrap.ps1 configures kubelet",
        _ => "The bootstrap configures kubelet",
    };
    let caller = supplier.filter(|_| os == Os::Al2);
    Event {
        is_unknown: supplier.is_none() && os == Os::Unknown,
        ..Event::new(Phase::Bootstrap, title)
    }
    .detail(caller.map(|tool| format!("{tool} calls it from a part of its own")))
}

/// In cloud-init's order, and only as far as a call of bootstrap.sh.
fn parts(group: &NodeGroup, parts: &[Part]) -> Vec<Event> {
    let mut numbered: Vec<(usize, &Part)> = (1..).zip(parts).collect();
    numbered.retain(|(_, part)| part.kind != PartKind::NodeConfig);
    // Scripts run last, by file name. All else is dealt with as it is read.
    numbered.sort_by_cached_key(|(number, part)| {
        (part.kind == PartKind::Script).then(|| part.saved_as(*number).shape().to_owned())
    });
    let mut events = Vec::new();
    for (number, part) in numbered {
        let name = if parts.len() == 1 { "it".to_owned() } else { format!("part {number}") };
        let title = match part.kind {
            PartKind::Script if parts.len() == 1 => "cloud-init runs the script".to_owned(),
            PartKind::Script => format!("cloud-init runs {name}"),
            PartKind::Boothook => format!("cloud-init runs {name} as a boothook"),
            PartKind::CloudConfig if matches!(part.cloud_config, Some(CloudConfig::Dropped(_))) => {
                format!("cloud-init cannot read {name} as cloud-config")
            }
            PartKind::Unknown => format!("cloud-init reads {name}"),
            PartKind::CloudConfig => format!("cloud-init applies {name} as cloud-config"),
            PartKind::Indirect => format!("cloud-init expands {name}"),
            // Without MIME, this is what nodeadm has read.
            PartKind::Other if crate::node_config::looks_like_one(&part.body) => continue,
            PartKind::Other | PartKind::NodeConfig => format!("cloud-init passes over {name}"),
        };
        let unread = part.script.as_ref().and_then(|script| script.unread.clone());
        let is_unknown =
            unread.is_some() || matches!(part.kind, PartKind::Indirect | PartKind::Unknown);
        let event = Event { is_unknown, ..Event::new(Phase::Part, title) }.on(&part.body);
        events.push(event.detail(unread.or_else(|| part.filename.as_ref().map(Text::quote))));
        let Some(script) = &part.script else { continue };
        events.extend(commands(group, script));
        if script.bootstrap_call().is_some() && !group.is_merged() {
            break;
        }
    }
    events
}

fn commands(group: &NodeGroup, script: &Script) -> Vec<Event> {
    let call = script.bootstrap_call();
    let hazards = call.map(|call| script.hazards_before(call, group.kubernetes_version));
    let event = |step: &Step| {
        let hazard = hazards.iter().flatten().find(|(other, _)| std::ptr::eq(*other, step));
        let (phase, detail) = match hazard {
            Some((_, how)) => (Phase::Hazard, Some(*how)),
            None if step.detached => (Phase::Command, Some("in the background")),
            None => (Phase::Command, step.is_conditional().then_some("on some paths only")),
        };
        Event { is_unknown: step.is_unknown(), ..Event::new(phase, step.written.quote()) }
            .on(&step.written)
            .detail(detail.map(str::to_owned))
    };
    let steps = script.steps.iter().take(call.map_or(usize::MAX, |call| call + 1));
    steps.filter(|step| !step.program().is_empty()).map(event).collect()
}
