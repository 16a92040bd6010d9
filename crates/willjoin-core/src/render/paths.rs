//! The paths from a group's subnets to what its nodes need, hop by hop.

use serde::Serialize;
use willjoin_aws::network::reach::{Hop, Passage, Path};
use willjoin_aws::{Aws, Group};

use crate::report::location::Location;

/// The way from one subnet to one destination.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct NetworkPath {
    /// The subnet's address.
    pub subnet: String,
    /// Such as `the EC2 API`. The path to `kubelet` starts at the control plane.
    pub destination: String,
    /// In the order that a packet takes them.
    pub hops: Vec<NetworkHop>,
}

/// A security group, an ACL, a table, a gateway or an endpoint on a path.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct NetworkHop {
    /// Its address, or a few words.
    pub name: String,
    /// Whether the node's traffic gets past it.
    pub state: HopState,
    /// Why that is unknown.
    pub reason: Option<String>,
    /// Where it is written.
    pub location: Option<Location>,
}

/// Whether traffic gets past a hop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HopState {
    /// It does.
    Open,
    /// The files do not show.
    Unknown,
    /// It does not, by what the files show.
    Blocked,
}

fn hop(hop: &Hop) -> NetworkHop {
    let state = match hop.passage {
        Passage::Open => HopState::Open,
        Passage::Unknown(_) => HopState::Unknown,
        Passage::Blocked(_) => HopState::Blocked,
    };
    NetworkHop {
        name: hop.name.clone(),
        state,
        reason: hop.unknown().map(ToString::to_string),
        location: hop.span.as_ref().filter(|span| span.is_editable()).and_then(Location::of),
    }
}

/// There are none for subnets that the files do not create.
pub fn of(aws: &Aws, group: &Group) -> Vec<NetworkPath> {
    let shown = |path: &Path| {
        Some(NetworkPath {
            subnet: aws.network[path.subnet?].named.name.clone(),
            destination: path.destination.to_string(),
            hops: path.hops.iter().map(hop).collect(),
        })
    };
    group.paths.iter().filter_map(shown).collect()
}
