//! How much of each node group's way to Ready was checked.

mod what_if;

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use willjoin_aws::Group;
use willjoin_model::{Fact, GroupKind, NodeGroup, Remark, Unknown};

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

impl Skip {
    pub fn remark(&self, group: Option<&NodeGroup>) -> Remark {
        let subject = group.map(|group| format!(" for {}", group.name)).unwrap_or_default();
        let span = self.unknown.span.clone().filter(|span| span.is_editable());
        let span = span.or_else(|| Some(group?.declared.clone()));
        Remark::new(
            format!("`{}` was not checked{subject}: {}", self.rule, self.unknown.reason),
            span,
        )
    }
}

/// The skips of one project.
pub(crate) struct Coverage<'a> {
    views: HashMap<&'a str, &'a Group>,
    skips: HashMap<Option<String>, Vec<Skip>>,
}

impl<'a> Coverage<'a> {
    /// Call it once the rules have run. `is_on` tells the rules that a config leaves on.
    pub fn of(context: &Context<'a>, is_on: &dyn Fn(&str) -> bool) -> Self {
        let mut all = context.skips.take();
        all.extend(context.nodes.iter().flat_map(|node| what_if::skips(node.group, is_on)));
        let mut skips: HashMap<_, Vec<Skip>> = HashMap::new();
        for skip in all.into_iter().filter(|skip| is_on(skip.rule)) {
            let of_group = skips.entry(skip.group.clone()).or_default();
            // One cause is told once, with the first rule that it stops.
            if of_group.iter().all(|other| other.unknown.reason != skip.unknown.reason) {
                of_group.push(skip);
            }
        }
        let views = context.aws.groups.iter().map(|group| (&*group.address, group)).collect();
        Self { views, skips }
    }

    pub fn skips(&self, group: Option<&NodeGroup>) -> &[Skip] {
        self.skips.get(&group.map(|group| group.address.clone())).map_or(&[], Vec::as_slice)
    }

    pub fn stages(&self, node: &Node<'_>) -> Stages {
        let view = self.views.get(&*node.group.address).copied();
        let stage = |stage: Stage, otherwise: StageCoverage| {
            let skip = self.skips(Some(node.group)).iter().find(|skip| skip.stage == stage);
            skip.map_or(otherwise, |skip| partly(&skip.unknown.reason))
        };
        let boot = node.boot.blind_spot();
        Stages {
            launch: stage(Stage::Launch, launch(node.group, view)),
            boot: boot.map_or_else(|| stage(Stage::Boot, CHECKED), |reason| partly(&reason)),
            network: stage(Stage::Network, network(view)),
            access: stage(Stage::Access, access(view)),
        }
    }
}

const CHECKED: StageCoverage = StageCoverage { status: StageStatus::Checked, reason: None };

fn partly(reason: &str) -> StageCoverage {
    StageCoverage { status: StageStatus::Partly, reason: Some(reason.to_owned()) }
}

fn not_in_files(reason: &str) -> StageCoverage {
    StageCoverage { status: StageStatus::NotInFiles, reason: Some(reason.to_owned()) }
}

fn launch(group: &NodeGroup, view: Option<&Group>) -> StageCoverage {
    match view.map(|view| &view.has_launch_settings) {
        Some(Fact::Known(())) => CHECKED,
        Some(Fact::Absent) => partly("its launch template cannot be told from these files"),
        Some(Fact::Unknown(unknown)) => partly(&unknown.hiding("its launch template").reason),
        None if group.kind == GroupKind::Karpenter => CHECKED,
        None => not_in_files("the input shows no launch template"),
    }
}

fn network(view: Option<&Group>) -> StageCoverage {
    if view.is_some_and(|view| view.has_subnets_in_files) {
        partly("willjoin does not follow routes and security groups")
    } else {
        not_in_files("its subnets are not created in these files")
    }
}

fn access(view: Option<&Group>) -> StageCoverage {
    match view.map(|view| &view.role) {
        Some(Fact::Known(_)) => CHECKED,
        Some(Fact::Unknown(unknown)) => partly(&unknown.hiding("its role").reason),
        Some(Fact::Absent) | None => not_in_files("its role is not created in these files"),
    }
}
