//! Follows the paths that a node needs, hop by hop.
//!
//! A hop is open, blocked or unknown. What the files do not show is never blocked.

mod cluster;
mod filters;
mod outward;
mod services;

use std::fmt;

use willjoin_model::resource::Place;
use willjoin_model::{Fact, GroupKind, Span, Unknown};

use super::address::{Address, IpFamily};
use super::security_group::{Peer, SecurityGroupId, SecurityGroups};
use super::subnet::{SubnetId, Switch, Vpc, VpcId};
use super::{Named, Network};
use crate::eks::cluster::Cluster;
use crate::link::Link;
pub use filters::Traffic;

const HTTPS: i64 = 443;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    /// The node asks it for its own name, before kubelet starts.
    Ec2,
    Cluster,
    EcrApi,
    EcrRegistry,
    /// It holds the layers of ECR's images.
    S3,
    /// The way back, from the control plane.
    Kubelet,
    /// As the pods of an IPv6 cluster reach it.
    ClusterOverIpv6,
    InternetOverIpv6,
}

impl Destination {
    /// The name of the service, where a VPC endpoint can stand for it.
    pub fn service(self) -> Option<&'static str> {
        match self {
            Self::Ec2 => Some("ec2"),
            Self::EcrApi => Some("ecr.api"),
            Self::EcrRegistry => Some("ecr.dkr"),
            Self::S3 => Some("s3"),
            _ => None,
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ec2 => "the EC2 API",
            Self::Cluster => "the cluster's endpoint",
            Self::EcrApi => "the ECR API",
            Self::EcrRegistry => "the ECR registry",
            Self::S3 => "S3",
            Self::Kubelet => "kubelet",
            Self::ClusterOverIpv6 => "the cluster's endpoint over IPv6",
            Self::InternetOverIpv6 => "the internet over IPv6",
        })
    }
}

#[derive(Clone)]
pub struct Path {
    /// `None` for one that is not created in these files.
    pub subnet: Option<SubnetId>,
    pub destination: Destination,
    pub hops: Vec<Hop>,
}

#[derive(Clone)]
pub struct Hop {
    pub name: String,
    /// The resource, where it is one.
    pub place: Option<Place>,
    /// The setting that decides, or else the resource.
    pub span: Option<Span>,
    pub subject: Subject,
    pub passage: Passage,
}

/// What decides at a hop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A table, a gateway or a VPC endpoint.
    Route,
    PublicAddress,
    SecurityGroups,
    Acl,
    Dns,
    ClusterEndpoint,
}

#[derive(Clone)]
pub enum Passage {
    Open,
    Unknown(Unknown),
    Blocked(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The node's table has no default route. `is_main` says that no association gives it another.
    NoRoute {
        is_main: bool,
    },
    /// The table of the NAT gateway's own subnet has none.
    NoRouteFromNat,
    PrivateNat,
    /// The node has no public address, by its subnet's setting or by its template's.
    NoPublicAddress {
        is_by_template: bool,
    },
    EndpointWithoutDns,
    EndpointWithoutSubnet,
    GatewayNotInTable,
    SecurityGroup(Traffic),
    Acl(Traffic),
    /// The private endpoint is off, and there is no way to the public one.
    PrivateEndpointOff,
    /// The public endpoint's ranges leave the node out.
    NotInPublicRanges,
    /// The VPC resolves no private zone.
    DnsOff,
}

impl Hop {
    fn at(resource: &Named, passage: Passage) -> Self {
        let span = Some(resource.place.span.clone());
        Self {
            name: resource.name.clone(),
            place: Some(resource.place.clone()),
            span,
            ..Self::named("", passage)
        }
    }

    fn named(name: &str, passage: Passage) -> Self {
        Self { name: name.to_owned(), place: None, span: None, subject: Subject::Route, passage }
    }

    fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    fn decided_at(self, site: Option<&Span>) -> Self {
        Self { span: site.filter(|site| site.is_editable()).cloned().or(self.span), ..self }
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        if let Passage::Blocked(obstacle) = self.passage { Some(obstacle) } else { None }
    }

    pub fn unknown(&self) -> Option<&Unknown> {
        if let Passage::Unknown(unknown) = &self.passage { Some(unknown) } else { None }
    }
}

impl Path {
    pub fn is_blocked(&self) -> bool {
        is_blocked(&self.hops)
    }
}

fn is_blocked(hops: &[Hop]) -> bool {
    hops.iter().any(|hop| hop.obstacle().is_some())
}

/// Of several ways, one that is open, or else one that may be, or else the first.
fn best(ways: impl IntoIterator<Item = Vec<Hop>>) -> Option<Vec<Hop>> {
    ways.into_iter()
        .min_by_key(|hops| (is_blocked(hops), hops.iter().any(|hop| hop.unknown().is_some())))
}

/// The same hops, where an unknown may give the node another way.
fn doubted(mut hops: Vec<Hop>, doubt: &Unknown) -> Vec<Hop> {
    for hop in hops.iter_mut().filter(|hop| hop.obstacle().is_some()) {
        hop.passage = Passage::Unknown(doubt.clone());
    }
    hops
}

/// Where a group's nodes are put.
#[derive(Clone, Default)]
pub struct Placement {
    pub subnets: Vec<Link<SubnetId>>,
    pub subnets_site: Option<Span>,
    /// With none, EKS or EC2 picks one.
    pub security_groups: SecurityGroups,
    pub security_groups_site: Option<Span>,
    /// Absent if the subnet decides.
    pub public_address: Switch,
    /// Set if its user data may send its traffic through a proxy.
    pub proxy: Option<Unknown>,
    /// Set if its user data may have it pull images from elsewhere than ECR.
    pub mirror: Option<Unknown>,
}

impl Placement {
    /// What is equal for two placements with the same paths. `None` if it has something that only it can have.
    pub(crate) fn likeness(&self) -> Option<(Vec<SubnetId>, Vec<SecurityGroupId>)> {
        let is_plain = matches!(self.public_address.is_on, Fact::Absent)
            && self.proxy.is_none()
            && self.mirror.is_none();
        let subnets = self.subnets.iter().map(Link::only).collect::<Option<_>>()?;
        let groups = self.security_groups.iter().map(Link::only).collect::<Option<_>>()?;
        is_plain.then_some((subnets, groups))
    }
}

/// One node in one subnet.
struct Tracer<'a> {
    network: &'a Network,
    cluster: Option<&'a Cluster>,
    placement: &'a Placement,
    subnet: Option<SubnetId>,
    groups: SecurityGroups,
    /// Tells the routes, gateways and endpoints to leave out.
    is_missing: &'a dyn Fn(&Place) -> bool,
}

impl Network {
    /// Every path of a group, without the resources that `is_missing` takes.
    pub fn paths(
        &self,
        kind: GroupKind,
        placement: &Placement,
        cluster: Option<&Cluster>,
        is_missing: &dyn Fn(&Place) -> bool,
    ) -> Vec<Path> {
        let from = |subnet: Option<SubnetId>| {
            let mut groups = placement.security_groups.clone();
            if groups.is_empty() {
                let of_vpc =
                    || subnet.and_then(|id| self[id].vpc.only()).map(|vpc| self[vpc].default_group);
                let given = if kind == GroupKind::SelfManaged {
                    of_vpc()
                } else {
                    cluster.map(|it| it.own_group)
                };
                groups.push(given.map_or_else(Link::elsewhere, Link::to));
            }
            Tracer { network: self, cluster, placement, subnet, groups, is_missing }.paths()
        };
        let mut paths = Vec::new();
        for link in &placement.subnets {
            let Some(candidates) = link.among() else { continue };
            let mut each: Vec<Path> = candidates.iter().flat_map(|id| from(Some(*id))).collect();
            // Where it is in one of several subnets, a path is blocked only if it is from them all.
            let passable: Vec<Destination> = each
                .iter()
                .filter(|path| !path.is_blocked())
                .map(|path| path.destination)
                .collect();
            for path in each.iter_mut().filter(|path| passable.contains(&path.destination)) {
                path.hops = doubted(std::mem::take(&mut path.hops), &link.why_unsure());
            }
            paths.extend(each);
        }
        if paths.is_empty() { from(None) } else { paths }
    }

    /// The addresses of some subnets, or of their VPCs where those are unknown.
    fn address_of(&self, subnets: impl IntoIterator<Item = SubnetId>, family: IpFamily) -> Address {
        let ranges_of = |id: SubnetId| match (self[id].range.known(), self[id].vpc.only()) {
            (Some(range), _) => Some(vec![*range]),
            (None, Some(vpc)) => {
                self[vpc].ranges.iter().map(|(range, _)| range.known().copied()).collect()
            }
            (None, None) => None,
        };
        let all: Option<Vec<Vec<_>>> = subnets.into_iter().map(ranges_of).collect();
        Address::Within(family, all.filter(|_| family == IpFamily::V4).unwrap_or_default().concat())
    }
}

impl Tracer<'_> {
    fn paths(&self) -> Vec<Path> {
        let mut ways = vec![(Destination::Ec2, self.to_service(Destination::Ec2))];
        ways.push((Destination::Cluster, self.to_cluster()));
        for destination in [Destination::EcrApi, Destination::EcrRegistry, Destination::S3] {
            let hops = self.to_service(destination);
            ways.push((destination, self.placement.mirror.iter().fold(hops, doubted)));
        }
        if let Some(cluster) = self.cluster {
            ways.push((Destination::Kubelet, self.back_to_kubelet(cluster)));
            if cluster.ip_family.is(IpFamily::V6) {
                ways.push((
                    Destination::ClusterOverIpv6,
                    self.to_control_plane(cluster, IpFamily::V6),
                ));
                ways.push((Destination::InternetOverIpv6, self.to_internet(IpFamily::V6).hops));
            }
        }
        let path = |(destination, mut hops): (Destination, Vec<Hop>)| {
            if destination != Destination::Kubelet {
                hops = self.placement.proxy.iter().fold(hops, doubted);
            }
            Path { subnet: self.subnet, destination, hops }
        };
        ways.into_iter().map(path).collect()
    }

    fn vpc(&self) -> Option<(VpcId, &Vpc)> {
        let id = self.network[self.subnet?].vpc.only()?;
        Some((id, &self.network[id]))
    }

    fn node(&self, family: IpFamily) -> Peer<'_> {
        Peer { address: self.network.address_of(self.subnet, family), groups: &self.groups }
    }
}
