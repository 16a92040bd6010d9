//! Turns the hops at which a group's paths end into findings.

use std::collections::BTreeSet;

use willjoin_aws::network::reach::{Destination, Hop, Obstacle, Path, Subject};
use willjoin_aws::{Aws, Group};
use willjoin_boot::sequence::Phase;
use willjoin_model::resource::Maker;
use willjoin_model::{Message, message};

use crate::Outcome;
use crate::findings::draft::Draft;
use crate::rules::Context;
use crate::stages::Stage;

/// One obstacle, with all that it keeps a group from reaching.
pub struct Blockage<'a> {
    pub aws: &'a Aws,
    pub group: &'a Group,
    pub obstacle: Obstacle,
    pub hop: &'a Hop,
    /// The first of the paths that it ends.
    pub path: &'a Path,
    pub destinations: BTreeSet<Destination>,
}

/// Gives `word` each blockage at a hop of this subject. A hop that is unknown is a skip.
pub fn each(
    context: &Context<'_>,
    subject: Subject,
    word: fn(&Blockage<'_>) -> Option<Draft>,
) -> Vec<Draft> {
    context.each_group(|aws, group| {
        let mut blockages: Vec<Blockage<'_>> = Vec::new();
        let mut reasons = BTreeSet::new();
        for path in group.paths.iter() {
            for hop in path.hops.iter().filter(|hop| hop.subject == subject) {
                // The stage says so by itself where the subnets are not in the files.
                if let (Some(unknown), Some(_), false) =
                    (hop.unknown(), path.subnet, path.is_blocked())
                    && reasons.insert(&unknown.reason)
                {
                    context.skip(Stage::Network, Some(&group.address), unknown.clone());
                }
                let Some(obstacle) = hop.obstacle() else { continue };
                match blockages
                    .iter_mut()
                    .find(|it| it.obstacle == obstacle && it.hop.span == hop.span)
                {
                    Some(same) => drop(same.destinations.insert(path.destination)),
                    None => blockages.push(Blockage {
                        aws,
                        group,
                        obstacle,
                        hop,
                        path,
                        destinations: [path.destination].into(),
                    }),
                }
            }
        }
        // Where a node cannot join, the lesser faults of the same filters follow from the same cause.
        if blockages.iter().any(Blockage::is_fatal) {
            blockages.retain(Blockage::is_fatal);
        }
        blockages.iter().filter_map(word).collect::<Vec<_>>()
    })
}

/// `a`, `a or b`, `a, b or c`.
pub fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

impl Blockage<'_> {
    fn is_fatal(&self) -> bool {
        self.path.destination <= Destination::Cluster
    }

    pub fn maker(&self) -> Option<Maker> {
        self.hop.place.as_ref()?.maker
    }

    /// The way from the subnet to the hop.
    fn route(&self) -> String {
        let start = match (self.path.destination, self.path.subnet) {
            (Destination::Kubelet, _) => "the control plane",
            (_, Some(id)) => &self.aws.network[id].named.name,
            (_, None) => "the node",
        };
        let before = self.path.hops.iter().take_while(|hop| !std::ptr::eq(*hop, self.hop));
        let names: Vec<&str> =
            [start].into_iter().chain(before.chain([self.hop]).map(|hop| &*hop.name)).collect();
        format!("the path ends here: {}", names.join(" → "))
    }

    /// An error. `cause` is a clause.
    pub fn draft(&self, cause: impl Into<Message>) -> Option<Draft> {
        let first = *self.destinations.first()?;
        let mut names: Vec<String> = self
            .destinations
            .iter()
            .filter(|it| (**it < Destination::Kubelet) == (first < Destination::Kubelet))
            .map(name_of)
            .collect();
        names.dedup();
        let unreached = listed(names, "or");
        let (outcome, phase, effect) = match first {
            Destination::Ec2 => (
                Outcome::NeverJoins,
                Phase::Ec2,
                format!("the node never joins: it cannot reach {unreached}"),
            ),
            Destination::Cluster => (
                Outcome::NeverJoins,
                Phase::Cluster,
                format!("the node never joins: it cannot reach {unreached}"),
            ),
            Destination::Kubelet => (
                Outcome::Degraded,
                Phase::Ready,
                "`kubectl logs` and `exec` fail: the control plane cannot reach kubelet".to_owned(),
            ),
            Destination::ClusterOverIpv6 | Destination::InternetOverIpv6 => (
                Outcome::Degraded,
                Phase::Ready,
                format!("the node's pods cannot reach {unreached}"),
            ),
            _ => (
                Outcome::Degraded,
                Phase::Cni,
                format!("the node stays NotReady: it cannot pull the CNI from {unreached}"),
            ),
        };
        let placement = &self.group.placement;
        let span = self
            .hop
            .span
            .clone()
            .or(placement.security_groups_site.clone())
            .unwrap_or_else(|| self.group.place.span.clone());
        let mut draft = Draft::error(outcome, span, message![effect, ", as "].then(cause))
            .during(phase)
            .label(self.route());
        if self.hop.subject == Subject::SecurityGroups {
            draft = draft.related(
                placement.security_groups_site.clone(),
                "the nodes get their security groups here",
            );
        } else {
            draft =
                draft.related(placement.subnets_site.clone(), "the nodes get their subnets here");
        }
        let subnet = self.path.subnet.map(|id| &self.aws.network[id].named.place);
        Some(self.hop.place.iter().chain(subnet).fold(draft, Draft::given))
    }
}

fn name_of(destination: &Destination) -> String {
    match destination {
        Destination::EcrApi | Destination::EcrRegistry => "ECR".to_owned(),
        other => other.to_string(),
    }
}
