//! A node's boot step by step, with the findings put where they strike.

use serde::Serialize;
use willjoin_aws::Group;
use willjoin_aws::network::reach::Destination;
use willjoin_boot::sequence::{self, Event, Phase};
use willjoin_model::{Span, Text};

use crate::findings::draft::Draft;
use crate::report::Outcome;
use crate::report::location::Location;
use crate::rules::node::Node;

/// One step on the way from an apply to a node that is Ready.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct BootStep {
    /// What happens, or the text of a command.
    pub title: String,
    /// What goes wrong here, or else a remark.
    pub detail: Option<String>,
    /// Whether it is a command of the script before it.
    pub nested: bool,
    /// How the node fares here.
    pub state: StepState,
    /// The rules whose findings strike here.
    pub rules: Vec<&'static str>,
    /// Where the user wrote it, or wrote what goes wrong in it.
    pub location: Option<Location>,
}

/// How a node fares at a step of its boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StepState {
    /// No finding stops it.
    Runs,
    /// The files do not show what happens.
    Unknown,
    /// It may get no further.
    MayStop,
    /// It gets no further.
    Stops,
    /// It has stopped earlier, or skips this step.
    NotReached,
}

/// `drafts` are those about this node's group, and those that are about none.
pub fn of(node: &Node<'_>, view: Option<&Group>, drafts: &[&Draft]) -> Vec<BootStep> {
    let mut events = sequence::of(node.group, node.os, &node.boot);
    for event in &mut events {
        if let Some(reason) = why_unseen(event.phase, view) {
            (event.is_unknown, event.detail) = (true, Some(reason));
        }
    }
    // A node is Ready only after all the rest.
    let is_unknown = events.iter().any(|event| event.is_unknown && event.phase > Phase::Kubelet);
    events.last_mut().into_iter().for_each(|ready| ready.is_unknown = is_unknown);
    let mut steps: Vec<BootStep> = events.iter().map(untroubled).collect();
    for draft in drafts {
        for at in places(&events, draft) {
            mark(&mut steps[at], events[at].phase, draft);
            // A part that cloud-init cannot start has none of its commands run.
            if draft.phase == Some(Phase::Part) && draft.outcome == Some(Outcome::Ignored) {
                let commands = steps[at + 1..].iter_mut().take_while(|step| step.nested);
                commands.for_each(|step| step.state = StepState::NotReached);
            }
        }
    }
    let mut stops = Vec::new();
    for (step, event) in steps.iter_mut().zip(&events) {
        if stops.iter().any(|stop| *stop != Phase::Reading || !event.is_independent) {
            // Why a step is unknown does not matter to a node that never gets there.
            step.detail.take_if(|_| step.state == StepState::Unknown);
            step.state = StepState::NotReached;
        } else if step.state == StepState::Stops {
            stops.push(event.phase);
        }
    }
    steps
}

/// Why the files do not show how a step beyond the node itself goes.
fn why_unseen(phase: Phase, view: Option<&Group>) -> Option<String> {
    let destinations = match phase {
        Phase::Ec2 => Destination::Ec2..=Destination::Ec2,
        Phase::Cluster => Destination::Cluster..=Destination::Cluster,
        Phase::Cni => Destination::EcrApi..=Destination::S3,
        Phase::Registration => {
            let is_let_in = view.is_some_and(|it| !it.needs_mapping() || it.role.known().is_some());
            return (!is_let_in).then(|| "its role is not created in these files".to_owned());
        }
        _ => return None,
    };
    let paths = view.iter().flat_map(|view| view.paths.iter()).filter(|path| path.subnet.is_some());
    let paths: Vec<_> = paths.filter(|path| destinations.contains(&path.destination)).collect();
    if paths.is_empty() {
        return Some("its subnets are not created in these files".to_owned());
    }
    paths.iter().flat_map(|path| &path.hops).find_map(|hop| Some(hop.unknown()?.to_string()))
}

fn untroubled(event: &Event) -> BootStep {
    let nested = matches!(event.phase, Phase::Command | Phase::Hazard);
    // A module's command is not the user's, even with a value of theirs in it.
    let is_own = |text: &Text| {
        !nested
            || text.pieces().next().and_then(|piece| piece.origin).is_some_and(Span::is_editable)
    };
    let span = event.text.as_ref().map(Text::trim).filter(is_own).and_then(|text| text.span());
    BootStep {
        title: event.title.clone(),
        detail: event.detail.clone(),
        nested,
        state: if event.is_unknown { StepState::Unknown } else { StepState::Runs },
        rules: Vec::new(),
        location: span.and_then(|span| Location::of(&span.first_line())),
    }
}

fn stops_boot(draft: &Draft) -> bool {
    match draft.outcome {
        Some(Outcome::Rejected | Outcome::NeverJoins) => true,
        Some(Outcome::Race) => draft.phase.is_some(),
        Some(Outcome::Degraded) => draft.phase == Some(Phase::Cni),
        _ => false,
    }
}

/// The positions of the steps that a finding strikes.
fn places(events: &[Event], draft: &Draft) -> Vec<usize> {
    let all = |test: &dyn Fn(&Event) -> bool| -> Vec<usize> {
        (0..events.len()).filter(|at| test(&events[*at])).collect()
    };
    let first = |phase: Phase| events.iter().position(|event| event.phase == phase);
    let holder = |phases: &[Phase]| {
        let holds = |text: &Text| text.origins().iter().any(|origin| origin.overlaps(&draft.span));
        let found = all(&|event| phases.contains(&event.phase) && event.text.iter().any(holds));
        // All of one string in a plan has the same place, which tells no command from another.
        found.first().copied().filter(|_| found.len() == 1 || draft.span.file().quotable)
    };
    let in_script = || holder(&[Phase::Command, Phase::Hazard]).or_else(|| holder(&[Phase::Part]));
    let place = match draft.phase {
        _ if draft.outcome == Some(Outcome::Rejected) => first(Phase::Apply),
        Some(Phase::Hazard) => return all(&|event| event.phase == Phase::Hazard),
        Some(Phase::Part) => holder(&[Phase::Part]),
        Some(Phase::Ready) => first(Phase::Ready),
        Some(phase) if stops_boot(draft) && phase != Phase::Command => first(phase),
        _ => in_script(),
    };
    place.or_else(|| first(Phase::Bootstrap).filter(|_| stops_boot(draft))).into_iter().collect()
}

fn mark(step: &mut BootStep, phase: Phase, draft: &Draft) {
    let state = match stops_boot(draft) {
        true if draft.is_certain() => StepState::Stops,
        true => StepState::MayStop,
        false => step.state,
    };
    let is_worst = state > step.state || step.rules.is_empty();
    if is_worst && (phase, draft.phase) != (Phase::Hazard, Some(Phase::Hazard)) {
        step.detail = Some(draft.message());
        step.location = Location::of(&draft.span).or(step.location.take());
    }
    step.state = step.state.max(state);
    if !step.rules.contains(&draft.rule) {
        step.rules.push(draft.rule);
    }
}
