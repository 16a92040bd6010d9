//! An EC2NodeClass, held against the project that makes its cluster, its role and its network.

use std::sync::Arc;

use willjoin_model::karpenter::{NodeClass, Selector, Term};
use willjoin_model::resource::Place;
use willjoin_model::{Fact, NodeGroup, NodeId, Span, Text, Unknown};

use super::cluster::ClusterId;
use super::group::Group;
use crate::Aws;
use crate::compute::instances::{Size, Volume};
use crate::iam::role::RoleId;
use crate::link::{Answer, Link};
use crate::network::reach::Placement;
use crate::network::security_group::SecurityGroupId;
use crate::network::subnet::{SubnetId, Switch, VpcId};
use crate::network::tags::Tags;

pub struct ClassView {
    /// The views of the project that makes its cluster. They are empty if no project clearly does.
    pub home: Arc<Aws>,
    pub group: Group,
    pub misses: Vec<Miss>,
}

/// A selector that matches nothing in the files.
pub struct Miss {
    pub is_of_subnets: bool,
    pub span: Option<Span>,
    /// The first tag that it asks for.
    pub wanted: (Text, Text),
    /// Where that key is given another value.
    pub other_value: Option<Span>,
}

/// Something that a selector can match.
struct Candidate<'a, Id> {
    id: Id,
    source_name: &'a str,
    tags: &'a Tags,
    unread: Option<&'a Unknown>,
}

/// Whether a name in a manifest is that of a resource, or is filled in from it.
fn is_named(given: &Text, source_name: &str, identifiers: &[Text]) -> bool {
    let is_from_it = match &given.holes()[..] {
        [hole] => {
            hole.is_picked_from_sources
                && hole.sources.iter().all(|it| **it == *source_name)
                && !hole.sources.is_empty()
        }
        _ => false,
    };
    (is_from_it && given.pieces().count() == 1)
        || identifiers.iter().any(|own| own.is_same_as(given))
}

impl<Id: Copy + PartialEq> Candidate<'_, Id> {
    fn matches(&self, term: &Term) -> Answer {
        match term {
            Term::Tags(wanted) => {
                let has_all = wanted
                    .iter()
                    .fold(Answer::Yes, |all, (key, value)| all.and(self.tags.have(key, value)));
                has_all.or(self.unread.cloned().map_or(Answer::No, Answer::Unknown))
            }
            Term::Id(id) if is_named(id, self.source_name, &[]) => Answer::Yes,
            Term::Id(id) if id.holes().iter().any(|hole| hole.is_picked_from_sources) => Answer::No,
            _ => Answer::Unknown(Unknown::beyond_files("a selector goes by an id or a name")),
        }
    }
}

/// What a selector is sure to find, with an unknown link for what it may.
fn select<Id: Copy + PartialEq>(
    selector: &Selector,
    candidates: &[Candidate<'_, Id>],
) -> Vec<Link<Id>> {
    let mut links = Vec::new();
    let mut doubt = None;
    for candidate in candidates {
        match Answer::any(selector.terms.iter().map(|term| candidate.matches(term))) {
            Answer::Yes => {
                links.push(Link { span: selector.span.clone(), ..Link::to(candidate.id) })
            }
            Answer::Unknown(unknown) => doubt = doubt.or(Some(unknown)),
            Answer::No => {}
        }
    }
    links.extend(doubt.map(Link::unknown));
    links
}

fn miss<Id>(
    selector: &Selector,
    candidates: &[Candidate<'_, Id>],
    is_of_subnets: bool,
) -> Option<Miss> {
    let tags_of =
        |term: &Term| if let Term::Tags(tags) = term { tags.first().cloned() } else { None };
    let wanted =
        selector.terms.iter().map(tags_of).collect::<Option<Vec<_>>>()?.into_iter().next()?;
    let other_value = candidates.iter().find_map(|candidate| candidate.tags.site_of(&wanted.0));
    Some(Miss { is_of_subnets, span: selector.span.clone(), wanted, other_value })
}

/// In GiB, from a quantity such as `20Gi`. Karpenter rounds up.
fn gibibytes(size: &Text) -> Option<i64> {
    const GIBIBYTE: f64 = (1u64 << 30) as f64;
    let (number, unit) = size.known()?.split_at(size.known()?.find(char::is_alphabetic)?);
    let bytes = match unit {
        "Gi" => GIBIBYTE,
        "G" => 1e9,
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * bytes / GIBIBYTE).ceil() as i64)
}

impl Aws {
    /// The one cluster that a class's selectors name, or whose project makes its role.
    pub fn cluster_named_by(&self, class: &NodeClass) -> Option<ClusterId> {
        let terms = class.subnets.terms.iter().chain(&class.security_groups.terms);
        let tags: Vec<&(Text, Text)> = terms
            .filter_map(|term| if let Term::Tags(tags) = term { Some(tags) } else { None })
            .flatten()
            .collect();
        let is_meant = |name: &str| {
            tags.iter().any(|(key, value)| match key.shape() {
                "karpenter.sh/discovery" | "aws:eks:cluster-name" => value.known() == Some(name),
                key => key.strip_prefix("kubernetes.io/cluster/") == Some(name),
            })
        };
        let is_named =
            |id: &ClusterId| self[*id].name.as_ref().and_then(Text::known).is_some_and(is_meant);
        let named: Vec<ClusterId> =
            (0..self.clusters.len()).map(ClusterId).filter(is_named).collect();
        match named[..] {
            [only] => Some(only),
            [] => self.only_cluster().filter(|_| self.role_of(class).known().is_some()),
            _ => None,
        }
    }

    pub fn only_cluster(&self) -> Option<ClusterId> {
        (self.clusters.len() == 1).then_some(ClusterId(0))
    }

    fn role_of(&self, class: &NodeClass) -> Fact<RoleId> {
        if let Some(given) = &class.role {
            let position = self
                .roles
                .iter()
                .position(|role| is_named(given, &role.source_name, &role.identifiers));
            return position.map_or(Fact::Absent, |position| Fact::Known(RoleId(position)));
        }
        let Some(given) = &class.instance_profile else { return Fact::Absent };
        let profile =
            self.profiles.iter().find(|it| is_named(given, &it.source_name, &it.identifiers));
        profile.map_or(Fact::Absent, |profile| profile.role.clone())
    }

    /// Puts the class's nodes where its selectors say, and returns the selectors that find nothing.
    fn place_nodes(
        &self,
        class: &NodeClass,
        vpc: Option<VpcId>,
        placement: &mut Placement,
    ) -> Vec<Miss> {
        let network = &self.network;
        let subnets = network.subnets.iter().enumerate().map(|(position, subnet)| Candidate {
            id: SubnetId(position),
            source_name: &subnet.source_name,
            tags: &subnet.tags,
            unread: subnet.unread.as_ref(),
        });
        let groups =
            network.security_groups.iter().enumerate().map(|(position, group)| Candidate {
                id: SecurityGroupId(position),
                source_name: &group.source_name,
                tags: &group.tags,
                unread: group.unread.as_ref(),
            });
        let (subnets, groups): (Vec<_>, Vec<_>) = (subnets.collect(), groups.collect());
        placement.subnets = select(&class.subnets, &subnets);
        placement.security_groups = select(&class.security_groups, &groups);

        // A selector searches the whole account, so only a VPC that these files fill shows all that it can find.
        let is_all_shown = vpc.is_some_and(|vpc| network[vpc].unread.is_none());
        let mut misses = Vec::new();
        if placement.subnets.is_empty() && is_all_shown {
            misses.extend(miss(&class.subnets, &subnets, true));
        }
        if placement.security_groups.is_empty() && is_all_shown {
            misses.extend(miss(&class.security_groups, &groups, false));
        }
        if placement.security_groups.is_empty() || !is_all_shown {
            let unknown =
                Unknown::beyond_files("its selector may find security groups beyond these files");
            placement.security_groups.push(Link::unknown(unknown));
        }
        misses
    }
}

impl ClassView {
    pub fn new(class: &NodeClass, node: &NodeGroup, home: Option<(Arc<Aws>, ClusterId)>) -> Self {
        let place = Place::new(NodeId::default(), node.declared.clone(), node.assumes.clone());
        let cluster = home.as_ref().map_or(Fact::Absent, |(_, id)| Fact::Known(*id));
        let mut group = Group::new(node, place, cluster);
        group.role_given = class.role.clone();
        group.role_site =
            class.role.as_ref().or(class.instance_profile.as_ref()).and_then(Text::span);
        group.instances.metadata = class.metadata.clone();
        for volume in &class.volumes {
            let number = gibibytes(&volume.size).map_or(Fact::Absent, Fact::Known);
            let size = Size { number, site: volume.size.span() };
            group.instances.volumes.push(Volume {
                device: volume.device.clone(),
                size,
                key: Link::elsewhere(),
            });
        }
        let Some((home, cluster)) = home else {
            return Self { home: Arc::default(), group, misses: Vec::new() };
        };
        group.role = home.role_of(class);
        group.placement = Placement {
            subnets_site: class.subnets.span.clone(),
            security_groups_site: class.security_groups.span.clone(),
            ..Placement::of_user_data(node)
        };
        if let Some(switch) = &class.has_public_address {
            let is_on = willjoin_model::resource::Value::from(switch.clone()).flag();
            group.placement.public_address = Switch { is_on, site: switch.span() };
        }
        let vpc = home.network.vpc_of(&home[cluster].subnets);
        let misses = home.place_nodes(class, vpc, &mut group.placement);
        group.paths = home.paths_of(&group, &|_| false).into();
        Self { home, group, misses }
    }
}
