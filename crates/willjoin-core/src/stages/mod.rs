//! How much of each node group's way to Ready was checked.

mod what_if;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use serde::Serialize;
use willjoin_aws::{Aws, Group};
use willjoin_model::{Fact, NodeGroup, Remark, Span, Unknown};

use crate::rules::Context;
use crate::rules::node::Node;

/// The four stages of a node's way to Ready, each with how much of it was checked.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stages {
    /// Whether EKS and EC2 accept the group and its launch template.
    pub launch: StageCoverage,
    /// Whether its user data starts kubelet.
    pub boot: StageCoverage,
    /// Whether it can reach the cluster, and gets a network plugin.
    pub network: StageCoverage,
    /// Whether its role has what it needs, and is let into the cluster.
    pub access: StageCoverage,
}

/// How much of one stage was checked.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct StageCoverage {
    /// It says what was looked at, and not what was found.
    pub status: StageStatus,
    /// Why it was not checked in full.
    pub reason: Option<String>,
}

/// Whether a stage was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StageStatus {
    /// Every rule of the stage could judge it.
    Checked,
    /// Something that is unknown, or that willjoin does not read, kept a rule from judging it.
    Partly,
    /// The files do not create what the stage rests on, which is normal.
    NotInFiles,
}

impl fmt::Display for StageStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Checked => "checked",
            Self::Partly => "partly",
            Self::NotInFiles => "not in files",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Launch,
    Boot,
    Network,
    Access,
}

/// A rule met an unknown that could change its answer.
pub(crate) struct Skip {
    pub rule: &'static str,
    pub stage: Stage,
    /// The address of the group that it could not judge. `None` if it is about no group.
    pub group: Option<String>,
    pub unknown: Unknown,
}

/// Tells of skips that have one cause.
fn remark(skips: &[&Skip], group: Option<&NodeGroup>) -> Option<Remark> {
    let unknown = &skips.first()?.unknown;
    let rules: BTreeSet<String> = skips.iter().map(|skip| format!("`{}`", skip.rule)).collect();
    let verb = if rules.len() == 1 { "was" } else { "were" };
    let rules = Vec::from_iter(rules).join(", ");
    let subject = group.map(|group| format!(" for {}", group.name)).unwrap_or_default();
    let span =
        unknown.span.clone().filter(Span::is_editable).or_else(|| Some(group?.declared.clone()));
    Some(Remark::new(format!("{rules} {verb} not checked{subject}: {unknown}"), span))
}

/// The skips of one project.
pub(crate) struct Coverage<'a> {
    views: HashMap<&'a str, (&'a Aws, &'a Group)>,
    skips: HashMap<Option<String>, Vec<Skip>>,
}

impl<'a> Coverage<'a> {
    /// Call it once the rules have run. `is_on` tells the rules that a config leaves on.
    pub fn of(context: &Context<'a>, is_on: &dyn Fn(&str) -> bool) -> Self {
        let mut all = context.skips.take();
        all.extend(context.nodes.iter().flat_map(|node| what_if::skips(node.group, is_on)));
        let mut skips: HashMap<_, Vec<Skip>> = HashMap::new();
        for skip in all.into_iter().filter(|skip| is_on(skip.rule)) {
            skips.entry(skip.group.clone()).or_default().push(skip);
        }
        let views = context.groups().map(|(aws, group)| (&*group.address, (aws, group))).collect();
        Self { views, skips }
    }

    /// Whether an unknown keeps a rule from judging something that the files set for this group.
    pub fn leaves_unchecked(&self, group: &NodeGroup) -> bool {
        self.skips(Some(group)).iter().any(|skip| !skip.unknown.is_beyond_files)
    }

    /// One for each cause, but for one that `told` has named already.
    pub fn remarks(&self, group: Option<&NodeGroup>, told: &str) -> Vec<Remark> {
        let mut by_cause: BTreeMap<&str, Vec<&Skip>> = BTreeMap::new();
        for skip in self.skips(group).iter().filter(|skip| !told.contains(&skip.unknown.reason)) {
            by_cause.entry(&skip.unknown.reason).or_default().push(skip);
        }
        by_cause.values().filter_map(|skips| remark(skips, group)).collect()
    }

    fn skips(&self, group: Option<&NodeGroup>) -> &[Skip] {
        self.skips.get(&group.map(|group| group.address.clone())).map_or(&[], Vec::as_slice)
    }

    /// A group's view, with those around it.
    pub fn view_of(&self, node: &Node<'_>) -> Option<(&'a Aws, &'a Group)> {
        self.views.get(&*node.group.address).copied()
    }

    pub fn stages(&self, node: &Node<'_>) -> Stages {
        let view = self.view_of(node).map(|(_, group)| group);
        let stage = |stage: Stage, otherwise: StageCoverage| {
            let skip = self.skips(Some(node.group)).iter().find(|skip| skip.stage == stage);
            skip.map_or(otherwise, |skip| partly(&skip.unknown))
        };
        let boot = node.boot.blind_spot();
        Stages {
            launch: stage(Stage::Launch, launch(view)),
            boot: boot.map_or_else(|| stage(Stage::Boot, CHECKED), partly),
            network: stage(Stage::Network, network(view)),
            access: stage(Stage::Access, access(view)),
        }
    }
}

const CHECKED: StageCoverage = StageCoverage { status: StageStatus::Checked, reason: None };

fn partly(reason: impl ToString) -> StageCoverage {
    StageCoverage { status: StageStatus::Partly, reason: Some(reason.to_string()) }
}

fn not_in_files(reason: &str) -> StageCoverage {
    StageCoverage { status: StageStatus::NotInFiles, reason: Some(reason.to_owned()) }
}

fn launch(view: Option<&Group>) -> StageCoverage {
    match view.map(|view| &view.has_launch_settings) {
        Some(Fact::Known(())) => CHECKED,
        Some(Fact::Absent) => partly("its launch template cannot be told from these files"),
        Some(Fact::Unknown(unknown)) => partly(unknown.hiding("its launch template")),
        None => not_in_files("the input shows no launch template"),
    }
}

fn network(view: Option<&Group>) -> StageCoverage {
    let subnets = view.map_or(&[][..], |view| &view.placement.subnets);
    let elsewhere = subnets.iter().filter(|link| link.among().is_none()).count();
    if elsewhere == subnets.len() {
        not_in_files("its subnets are not created in these files")
    } else if elsewhere > 0 {
        partly("some of its subnets are not created in these files")
    } else {
        CHECKED
    }
}

fn access(view: Option<&Group>) -> StageCoverage {
    match view.map(|view| &view.role) {
        Some(Fact::Known(_)) => CHECKED,
        Some(Fact::Unknown(unknown)) => partly(unknown.hiding("its role")),
        Some(Fact::Absent) | None => not_in_files("its role is not created in these files"),
    }
}
