//! The types of kubelet's flags, and which values Go reads as each of them.

use std::net::IpAddr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagType {
    /// Takes no value unless it is joined on with `=`.
    Switch,
    /// A switch that takes some words too.
    Version,
    Text,
    Int32,
    Int64,
    Uint64,
    Level,
    SignedLevel,
    Float,
    Duration,
    Ip,
    Quantity,
    Pair,
    Pairs,
    Thresholds,
    Headers,
    Gates,
    Modules,
    ReservedMemory,
}

impl FlagType {
    /// From its name in the table.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "switch" => Self::Switch,
            "version" => Self::Version,
            "text" => Self::Text,
            "int32" => Self::Int32,
            "int64" => Self::Int64,
            "uint64" => Self::Uint64,
            "level" => Self::Level,
            "signed-level" => Self::SignedLevel,
            "float" => Self::Float,
            "duration" => Self::Duration,
            "ip" => Self::Ip,
            "quantity" => Self::Quantity,
            "pair" => Self::Pair,
            "pairs" => Self::Pairs,
            "thresholds" => Self::Thresholds,
            "headers" => Self::Headers,
            "gates" => Self::Gates,
            "modules" => Self::Modules,
            "reserved-memory" => Self::ReservedMemory,
            _ => return None,
        })
    }

    pub fn is_switch(self) -> bool {
        matches!(self, Self::Switch | Self::Version)
    }

    /// Whether each item between commas is read by itself.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Pairs | Self::Thresholds | Self::Headers | Self::Gates | Self::Modules)
    }

    /// Whether kubelet can read this value, or for a list, this item.
    pub fn accepts(self, value: &str) -> bool {
        if self.is_list() && value.is_empty() {
            return true;
        }
        match self {
            Self::Text => true,
            Self::Switch => boolean(value).is_some(),
            Self::Version => boolean(value).is_some() || value == "raw" || value.starts_with('v'),
            Self::Int32 => integer(value).is_some_and(|number| i32::try_from(number).is_ok()),
            Self::Int64 => integer(value).is_some_and(|number| i64::try_from(number).is_ok()),
            Self::Uint64 => unsigned(value).is_some(),
            Self::Level => is_level(value),
            Self::SignedLevel => value.parse::<i32>().is_ok(),
            Self::Float => value.parse::<f64>().is_ok() || integer(value).is_some(),
            Self::Duration => is_duration(value),
            Self::Ip => value.is_empty() || is_ip(value),
            Self::Quantity => is_quantity(value),
            Self::Pair | Self::Pairs => value.contains('='),
            Self::Thresholds => value.contains('<'),
            Self::Headers => value.contains(':'),
            Self::Gates => {
                value.split_once('=').is_some_and(|(_, state)| boolean(state.trim()).is_some())
            }
            Self::Modules => value
                .split_once('=')
                .is_some_and(|(pattern, level)| !pattern.is_empty() && is_level(level)),
            Self::ReservedMemory => {
                value.is_empty() || (value.contains(':') && value.contains('='))
            }
        }
    }

    /// What a value must be, and an example.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Text => ("a value", "VALUE"),
            Self::Switch | Self::Version => ("`true` or `false`", "false"),
            Self::Int32 | Self::Int64 | Self::Uint64 => ("a whole number", "80"),
            Self::Level | Self::SignedLevel => ("a whole number", "2"),
            Self::Float => ("a number", "0.5"),
            Self::Duration => ("a time with its unit", "1m30s"),
            Self::Ip => ("an IP address", "127.0.0.1"),
            Self::Quantity => ("a quantity", "2Ki"),
            Self::Pair | Self::Pairs => ("pairs with `=`", "NAME=VALUE"),
            Self::Thresholds => ("`signal<amount`, not `=`", "memory.available<200Mi"),
            Self::Headers => ("pairs with `:`", "NAME:VALUE"),
            Self::Gates => ("`true` or `false` for each gate", "NAME=true"),
            Self::Modules => ("a level for each pattern", "kubelet*=4"),
            Self::ReservedMemory => ("a NUMA node and its amounts", "0:memory=1Gi"),
        }
    }
}

/// As Go's `ParseBool`.
pub(super) fn boolean(value: &str) -> Option<bool> {
    match value {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn without_sign(value: &str) -> &str {
    value.strip_prefix(['+', '-']).unwrap_or(value)
}

fn integer(value: &str) -> Option<i128> {
    let size = i128::from(unsigned(without_sign(value))?);
    Some(if value.starts_with('-') { -size } else { size })
}

/// As a literal in Go: a prefix gives the base, so `08` is no number, and `_` may separate digits.
fn unsigned(value: &str) -> Option<u64> {
    let value = value.to_ascii_lowercase();
    let (base, digits) = match value.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ if value.starts_with('0') => (8, value.as_str()),
        _ => (10, value.as_str()),
    };
    if value.contains('+') || value.split('_').any(str::is_empty) {
        return None;
    }
    u64::from_str_radix(&digits.replace('_', ""), base).ok()
}

fn is_level(value: &str) -> bool {
    without_sign(value) == value && value.parse::<i32>().is_ok()
}

/// Splits off the digits at the start, with at most one `.` among them.
fn split_number(value: &str) -> (&str, &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = value.trim_start_matches(is_digit);
    let rest = rest.strip_prefix('.').map_or(rest, |rest| rest.trim_start_matches(is_digit));
    value.split_at(value.len() - rest.len())
}

fn is_duration(value: &str) -> bool {
    const UNITS: [&str; 8] = ["ns", "us", "µs", "μs", "ms", "s", "m", "h"];
    let mut rest = without_sign(value);
    if rest == "0" {
        return true;
    }
    loop {
        let (number, after) = split_number(rest);
        let Some(unit) = UNITS.iter().find(|unit| after.starts_with(**unit)) else { return false };
        if matches!(number, "" | ".") {
            return false;
        }
        rest = &after[unit.len()..];
        if rest.is_empty() {
            return true;
        }
    }
}

/// Kubernetes reads a missing number as zero.
fn is_quantity(value: &str) -> bool {
    const SUFFIXES: [&str; 16] =
        ["", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let (_, suffix) = split_number(without_sign(value));
    let exponent = suffix.strip_prefix(['e', 'E']);
    !value.is_empty()
        && (SUFFIXES.contains(&suffix)
            || exponent.is_some_and(|power| power.parse::<i64>().is_ok()))
}

/// Unlike Rust, Kubernetes allows zeros in front of the numbers of an IPv4 address.
fn is_ip(value: &str) -> bool {
    let is_byte = |part: &str| without_sign(part) == part && part.parse::<u8>().is_ok();
    value.parse::<IpAddr>().is_ok()
        || (value.split('.').count() == 4 && value.split('.').all(is_byte))
}
