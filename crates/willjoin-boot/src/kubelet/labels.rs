//! The syntax of a label, which a taint shares, and the labels that a node may not give itself.

use willjoin_model::HOLE;

/// The effects of a taint, as Kubernetes spells them.
pub const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

const LONGEST_NAME: usize = 63;
const LONGEST_PREFIX: usize = 253;

const OPEN_DOMAINS: [&str; 2] = ["node.kubernetes.io", "kubelet.kubernetes.io"];
const OPEN_KEYS: [&str; 10] = [
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "kubernetes.io/arch",
    "beta.kubernetes.io/os",
    "beta.kubernetes.io/arch",
    "beta.kubernetes.io/instance-type",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
];

/// Whether the key is reserved, whatever its holes turn out to be.
pub fn is_reserved(key: &str) -> bool {
    let Some((prefix, _)) = key.split_once('/') else { return false };
    let is_under = |domain: &str| {
        prefix.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let could_be =
        |shape: &str, wanted: &str| match (shape.split_once(HOLE), shape.rsplit_once(HOLE)) {
            (Some((start, _)), Some((_, end))) => {
                wanted.starts_with(start) && wanted.ends_with(end)
            }
            _ => shape == wanted,
        };
    let could_be_open =
        OPEN_DOMAINS.iter().any(|domain| is_under(domain) || could_be(prefix, domain))
            || OPEN_KEYS.iter().any(|open| could_be(key, open));
    (is_under("kubernetes.io") || is_under("k8s.io")) && !could_be_open
}

/// A hole counts as a letter.
pub fn is_valid_value(value: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric() || c == HOLE;
    let has_edges = value.is_empty() || (value.starts_with(is_edge) && value.ends_with(is_edge));
    has_edges
        && value.chars().all(|c| is_edge(c) || "-_.".contains(c))
        && value.chars().count() <= LONGEST_NAME
}

/// A key with a hole passes, as the hole could hold the `=` or the `,` that ends it.
pub fn is_valid_key(key: &str) -> bool {
    if key.contains(HOLE) {
        return true;
    }
    let name = match key.split_once('/') {
        Some((prefix, _)) if !is_domain(prefix) => return false,
        Some((_, name)) => name,
        None => key,
    };
    !name.is_empty() && is_valid_value(name)
}

fn is_domain(domain: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_part = |part: &str| {
        part.starts_with(is_edge)
            && part.ends_with(is_edge)
            && part.chars().all(|c| is_edge(c) || c == '-')
    };
    domain.len() <= LONGEST_PREFIX && domain.split('.').all(is_part)
}
