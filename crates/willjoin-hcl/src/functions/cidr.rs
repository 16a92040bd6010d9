//! IP network functions.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use willjoin_model::Text;

use super::args::{Args, Outcome, invalid};
use crate::value::Value;

/// A network as numbers, so that one piece of arithmetic serves both address families.
#[derive(Clone, Copy)]
struct Network {
    first: u128,
    prefix: u32,
    bits: u32,
}

/// The number whose lowest `bits` bits are set.
fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

impl Network {
    fn parse(text: &str) -> Outcome<Self> {
        let Ok(network) = text.parse::<IpNet>() else {
            return invalid("that is not a network in CIDR notation");
        };
        let first = match network.network() {
            IpAddr::V4(address) => u32::from(address).into(),
            IpAddr::V6(address) => address.into(),
        };
        Ok(Self {
            first,
            prefix: network.prefix_len().into(),
            bits: network.max_prefix_len().into(),
        })
    }

    fn last(self) -> u128 {
        self.first | ones(self.bits - self.prefix)
    }

    fn address(self, number: u128) -> String {
        if self.bits == 32 {
            Ipv4Addr::from(number as u32).to_string()
        } else {
            Ipv6Addr::from(number).to_string()
        }
    }

    fn notation(self) -> String {
        format!("{}/{}", self.address(self.first), self.prefix)
    }

    fn longer_prefix(self, extra: i128) -> Outcome<u32> {
        let prefix = u32::try_from(extra).ok().and_then(|extra| self.prefix.checked_add(extra));
        prefix
            .filter(|prefix| *prefix <= self.bits)
            .map_or_else(|| invalid("the prefix cannot grow that much"), Ok)
    }
}

pub fn cidrhost(args: &Args<'_>) -> Outcome {
    let host = args.whole(1)?;
    args.rewrite(0, |text| {
        let network = Network::parse(text)?;
        let distance = if host < 0 { host.unsigned_abs() - 1 } else { host.unsigned_abs() };
        if distance > network.last() - network.first {
            return invalid("the network has no host with that number");
        }
        Ok(network.address(if host < 0 {
            network.last() - distance
        } else {
            network.first + distance
        }))
    })
}

pub fn cidrnetmask(args: &Args<'_>) -> Outcome {
    args.rewrite(0, |text| match Network::parse(text)? {
        network if network.bits == 32 => Ok(network.address(ones(32) - ones(32 - network.prefix))),
        _ => invalid("an IPv6 network has no netmask"),
    })
}

pub fn cidrsubnet(args: &Args<'_>) -> Outcome {
    let (extra, number) = (args.whole(1)?, args.whole(2)?);
    args.rewrite(0, |text| {
        let network = Network::parse(text)?;
        let prefix = network.longer_prefix(extra)?;
        let Some(number) =
            u128::try_from(number).ok().filter(|n| *n <= ones(prefix - network.prefix))
        else {
            return invalid("the network has no subnet with that number");
        };
        let first = network.first | number.checked_shl(network.bits - prefix).unwrap_or(0);
        Ok(Network { first, prefix, ..network }.notation())
    })
}

pub fn cidrsubnets(args: &Args<'_>) -> Outcome {
    let network = Network::parse(args.str(0)?.shape())?;
    let mut subnets = Vec::new();
    let mut free = Some(network.first);
    for index in 1..args.len() {
        let extra = args.whole(index)?;
        if !(1..=32).contains(&extra) {
            return invalid("the prefix must grow by 1 to 32 bits");
        }
        let prefix = network.longer_prefix(extra)?;
        let hosts = ones(network.bits - prefix);
        let aligned = free.and_then(|free| free.checked_add(hosts)).map(|end| end & !hosts);
        let Some(first) = aligned.filter(|first| *first <= network.last()) else {
            return invalid("the network has no room left");
        };
        let subnet = Network { first, prefix, ..network };
        free = subnet.last().checked_add(1);
        subnets.push(Text::new(&subnet.notation()));
    }
    Ok(Value::strings(subnets))
}

pub fn cidrcontains(args: &Args<'_>) -> Outcome {
    let (outer, inner) = (Network::parse(args.str(0)?.shape())?, args.str(1)?);
    let inner = match inner.shape().parse::<IpAddr>() {
        Ok(address) => Network::parse(&IpNet::from(address).to_string())?,
        Err(_) => Network::parse(inner.shape())?,
    };
    if outer.bits != inner.bits {
        return invalid("the addresses are of different families");
    }
    Ok((outer.first <= inner.first && inner.last() <= outer.last()).into())
}
