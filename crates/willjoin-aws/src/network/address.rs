//! Address ranges and ports, as routes, security groups and ACLs match them.

use std::ops::RangeInclusive;

use ipnet::IpNet;
use willjoin_model::resource::Value;
use willjoin_model::{Fact, ResourceType, Unknown};

use crate::inventory::Inventory;
use crate::link::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IpFamily {
    V4,
    V6,
}

#[derive(Clone, Debug)]
pub struct Range {
    pub family: IpFamily,
    pub net: Result<IpNet, Unknown>,
}

/// The other end of a connection.
#[derive(Clone)]
pub enum Address {
    /// Any address on the internet, as AWS's services have.
    Public(IpFamily),
    /// Any address of one of these ranges. With none, it is somewhere in a VPC that the files do not show.
    Within(IpFamily, Vec<IpNet>),
}

/// The ranges that RFC 1918 sets aside.
pub const PRIVATE_RANGES: [&str; 3] = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];
const OTHER_INNER_RANGES: [&str; 4] =
    ["100.64.0.0/10", "169.254.0.0/16", "127.0.0.0/8", "fc00::/7"];

pub fn lies_in(net: &IpNet, ranges: &[&str]) -> bool {
    ranges.iter().filter_map(|range| range.parse::<IpNet>().ok()).any(|range| range.contains(net))
}

pub fn overlap(one: &IpNet, other: &IpNet) -> bool {
    one.contains(other) || other.contains(one)
}

/// `fact`, with what only an apply can tell marked as beyond the files.
pub fn with_doubt<T>(value: &Value, fact: Fact<T>) -> Fact<T> {
    value.doubt().map_or(fact, Fact::Unknown)
}

pub fn net_of(value: &Value) -> Fact<IpNet> {
    let parse = |text: String| match text.parse::<IpNet>() {
        Ok(net) => Fact::Known(net.trunc()),
        Err(_) if text.is_empty() => Fact::Absent,
        Err(_) => {
            Fact::Unknown(Unknown::new("it is no range in CIDR notation", value.span.clone()))
        }
    };
    with_doubt(value, value.string().and_then(parse))
}

impl Range {
    /// One for each range in a value or a list.
    pub(crate) fn all_in(
        inventory: &mut Inventory<'_>,
        value: &Value,
        family: IpFamily,
    ) -> Vec<Self> {
        let mut ranges = Vec::new();
        for mut item in value.items() {
            // A program gets even a VPC's own range only as an Output.
            if let (Some(hole), IpFamily::V4) = (item.gap(), family)
                && hole.name.ends_with(".cidrBlock")
                && let Some(owner) =
                    inventory.link(&item, &[ResourceType::Vpc, ResourceType::Subnet]).only()
            {
                item = inventory.attribute(owner, "cidr_block").or(item);
            }
            match net_of(&item) {
                Fact::Known(net) => ranges.push(Self { family, net: Ok(net) }),
                Fact::Unknown(unknown) => ranges.push(Self { family, net: Err(unknown) }),
                Fact::Absent => {}
            }
        }
        ranges
    }

    /// A prefix list, whose entries the files do not show.
    pub fn unseen(family: IpFamily, reason: &str) -> Self {
        Self { family, net: Err(Unknown::beyond_files(reason)) }
    }

    pub fn is_everything(&self) -> bool {
        self.net.as_ref().is_ok_and(|net| net.prefix_len() == 0)
    }

    pub fn holds(&self, address: &Address) -> Answer {
        let (Address::Public(family) | Address::Within(family, _)) = address;
        let net = match &self.net {
            _ if self.family != *family => return Answer::No,
            Ok(net) if net.prefix_len() == 0 => return Answer::Yes,
            Ok(net) => net,
            Err(unknown) => return Answer::Unknown(unknown.clone()),
        };
        let in_part = || {
            Answer::Unknown(Unknown::beyond_files("a range may hold only some of the addresses"))
        };
        match address {
            Address::Public(_)
                if lies_in(net, &PRIVATE_RANGES) || lies_in(net, &OTHER_INNER_RANGES) =>
            {
                Answer::No
            }
            Address::Public(_) => in_part(),
            Address::Within(_, ranges) if ranges.is_empty() => in_part(),
            Address::Within(_, ranges) if ranges.iter().all(|range| net.contains(range)) => {
                Answer::Yes
            }
            Address::Within(_, ranges) if ranges.iter().any(|range| overlap(net, range)) => {
                in_part()
            }
            Address::Within(..) => Answer::No,
        }
    }
}

/// The TCP ports of a rule.
#[derive(Clone)]
pub struct Ports(Fact<RangeInclusive<i64>>);

impl Ports {
    pub const ALL: Self = Self(Fact::Known(0..=65535));

    /// From the attributes of a rule of any kind.
    pub fn of(protocol: &Value, from: &Value, to: &Value) -> Self {
        let number = |value: &Value| with_doubt(value, value.integer()).or(0);
        let of_protocol = |name: String| match name.to_lowercase().as_str() {
            "-1" | "all" => Self::ALL.0,
            "tcp" | "6" => number(from).and_then(|first| number(to).map(|last| first..=last)),
            _ => Fact::Absent,
        };
        Self(with_doubt(protocol, protocol.string()).or("-1".to_owned()).and_then(of_protocol))
    }

    pub fn hold(&self, wanted: &RangeInclusive<i64>) -> Answer {
        match &self.0 {
            Fact::Known(own) if own.contains(wanted.start()) && own.contains(wanted.end()) => {
                Answer::Yes
            }
            Fact::Known(own) if own.start() <= wanted.end() && wanted.start() <= own.end() => {
                Answer::Unknown(Unknown::beyond_files("a rule holds only some of the ports"))
            }
            Fact::Known(_) | Fact::Absent => Answer::No,
            Fact::Unknown(unknown) => Answer::Unknown(unknown.clone()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    In,
    Out,
}

/// Whether a rule is for this direction.
pub fn goes(own: &Fact<Direction>, wanted: Direction) -> Answer {
    match own {
        Fact::Unknown(unknown) => Answer::Unknown(unknown.clone()),
        own => own.is(wanted).into(),
    }
}
