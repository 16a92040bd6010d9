//! Which flags and feature gates each version of kubelet has.
//!
//! `table.txt` holds what real binaries answered. Not every version has one, so some answers rest on an assumption.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use willjoin_model::KubernetesVersion;

use super::FlagType;

/// Removals that Kubernetes announced for versions of which the table has no binary.
const ANNOUNCED_REMOVALS: [(u32, &str); 5] = [
    (15, "allow-privileged"),
    (
        26,
        "logtostderr alsologtostderr log-dir log-file log-file-max-size log-backtrace-at \
         add-dir-header one-output skip-headers skip-log-headers stderrthreshold",
    ),
    (27, "master-service-namespace container-runtime"),
    (28, "KubeletCredentialProviders"),
    (35, "pod-infra-container-image"),
];
/// Later patch releases, and EKS's own, added this gate to older versions than the table shows.
const BACKPORTED_GATE: &str = "UnauthenticatedHTTP2DOSMitigation";

/// The value that a gate is locked to, if any.
pub type Lock = Option<bool>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support<T> {
    Has(T),
    /// With the first version that is known to lack it.
    Removed(KubernetesVersion),
    /// With the first version that is known to have it.
    NotYet(KubernetesVersion),
    Never,
}

#[derive(Debug, PartialEq)]
pub struct Answer<T> {
    pub support: Support<T>,
    /// What a finding that follows from the answer rests on.
    pub assumes: Option<String>,
}

/// The runs of minor versions that have a name, oldest first.
type History<T> = Vec<(RangeInclusive<u32>, T)>;

#[derive(Default)]
struct Table {
    /// The minor versions of the binaries, oldest first.
    minors: Vec<u32>,
    flags: BTreeMap<&'static str, History<FlagType>>,
    gates: BTreeMap<&'static str, History<Lock>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for line in include_str!("table.txt").lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["releases", ref releases @ ..] => {
                let versions = releases.iter().filter_map(|name| KubernetesVersion::parse(name));
                table.minors = versions.map(|version| version.0).collect();
            }
            ["flag", minors, kind, ref names @ ..] => {
                let kind = FlagType::named(kind).unwrap_or(FlagType::Text);
                add_run(&mut table.flags, names, minors, kind);
            }
            ["gate", minors, lock, ref names @ ..] => {
                add_run(&mut table.gates, names, minors, lock.parse().ok());
            }
            _ => {}
        }
    }
    table
});

fn add_run<T: Copy>(
    histories: &mut BTreeMap<&'static str, History<T>>,
    names: &[&'static str],
    minors: &str,
    value: T,
) {
    let Some((first, last)) = minors.split_once('-') else { return };
    let (Ok(first), Ok(last)) = (first.parse(), last.parse()) else { return };
    for name in names {
        histories.entry(name).or_default().push((first..=last, value));
    }
}

/// The flags of any version, without their dashes.
pub fn flag_names() -> impl Iterator<Item = &'static str> {
    TABLE.flags.keys().copied()
}

pub fn gate_names() -> impl Iterator<Item = &'static str> {
    TABLE.gates.keys().copied()
}

/// The type of a flag in the last version that has it.
pub(super) fn latest_type(name: &str) -> Option<FlagType> {
    Some(TABLE.flags.get(name)?.last()?.1)
}

pub fn flag(name: &str, version: Option<KubernetesVersion>) -> Answer<FlagType> {
    look_up(name, TABLE.flags.get(name).map_or(&[], Vec::as_slice), version)
}

pub fn gate(name: &str, version: Option<KubernetesVersion>) -> Answer<Lock> {
    let answer = look_up(name, TABLE.gates.get(name).map_or(&[], Vec::as_slice), version);
    match answer.support {
        Support::NotYet(_) if name == BACKPORTED_GATE => {
            Answer { support: Support::Has(None), assumes: None }
        }
        _ => answer,
    }
}

fn look_up<T: Copy>(
    name: &str,
    history: &[(RangeInclusive<u32>, T)],
    version: Option<KubernetesVersion>,
) -> Answer<T> {
    let minors = &TABLE.minors;
    let certain = |support| Answer { support, assumes: None };
    let assuming = |support, assumption| Answer { support, assumes: Some(assumption) };
    let runs_at_least = |minor| format!("the node runs Kubernetes 1.{minor} or later");

    let announced = ANNOUNCED_REMOVALS
        .iter()
        .find(|(_, names)| names.split(' ').any(|other| other == name))
        .map(|(minor, _)| *minor);
    if let Some(minor) = announced {
        let removed = Support::Removed(KubernetesVersion(minor));
        match version {
            Some(version) if version.0 >= minor => return certain(removed),
            Some(_) => {}
            // EKS no longer runs versions from before the table.
            None if history.is_empty() => return certain(removed),
            None => return assuming(removed, runs_at_least(minor)),
        }
    }

    let wanted = version.map_or(u32::MAX, |version| version.0);
    let binary_before = minors.iter().copied().rfind(|minor| *minor <= wanted);
    let Some((first_run, first_value)) = history.first() else {
        return match version {
            Some(_) if binary_before == Some(wanted) => certain(Support::Never),
            Some(version) => assuming(Support::Never, format!("{version} has not added it")),
            None => assuming(Support::Never, "no newer release has added it".to_owned()),
        };
    };
    let Some((run, value)) = history.iter().rfind(|(run, _)| *run.start() <= wanted) else {
        // A name may have come at any time after the last binary that lacks it.
        let first = *first_run.start();
        return match minors.iter().rfind(|minor| **minor < first) {
            Some(lacking) if wanted <= *lacking => {
                certain(Support::NotYet(KubernetesVersion(first)))
            }
            _ => assuming(
                Support::Has(*first_value),
                format!("1.{wanted} reads it as 1.{first} does"),
            ),
        };
    };

    let next_binary = minors.iter().copied().find(|minor| minor > run.end());
    let is_carried_on = history.iter().any(|(run, _)| Some(*run.start()) == next_binary);
    match next_binary {
        Some(gone) if wanted > *run.end() && !is_carried_on && announced.is_none() => {
            let removed = Support::Removed(KubernetesVersion(gone));
            match version {
                None => assuming(removed, runs_at_least(gone)),
                Some(_) if wanted >= gone => certain(removed),
                Some(version) => assuming(removed, format!("{version} already lacks it")),
            }
        }
        _ if version.is_none() && Some(run.start()) != minors.first() => {
            assuming(Support::Has(*value), runs_at_least(*run.start()))
        }
        _ => certain(Support::Has(*value)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_in_the_table_is_known() {
        let lines = include_str!("table.txt").lines().filter(|line| line.starts_with("flag "));
        for kind in lines.map(|line| line.split(' ').nth(2).unwrap()) {
            assert!(FlagType::named(kind).is_some(), "{kind}");
        }
    }

    #[test]
    fn only_what_the_binaries_settle_is_certain() {
        let removed = |minor| Support::Removed(KubernetesVersion(minor));
        let text = Support::Has(FlagType::Text);
        for (name, minor, support, is_certain) in [
            ("cloud-config", Some(33), text, true),
            ("cloud-config", Some(34), removed(34), true),
            ("cloud-config", Some(99), removed(34), true),
            ("cloud-config", None, removed(34), false),
            ("bootstrap-checkpoint-path", Some(19), removed(20), false),
            ("container-runtime", Some(26), text, true),
            ("container-runtime", Some(27), removed(27), true),
            ("container-runtime", None, removed(27), false),
            ("allow-privileged", None, removed(15), true),
            ("config-dir", Some(25), Support::NotYet(KubernetesVersion(29)), true),
            ("config-dir", Some(28), text, false),
            ("node-ip", Some(99), text, true),
            ("node-ip", None, text, true),
            ("pod-pids-limit", Some(34), Support::Never, true),
            ("pod-pids-limit", Some(27), Support::Never, false),
            ("pod-pids-limit", Some(99), Support::Never, false),
            ("pod-pids-limit", None, Support::Never, false),
        ] {
            let answer = flag(name, minor.map(KubernetesVersion));
            let found = (answer.support, answer.assumes.is_none());
            assert_eq!(found, (support, is_certain), "{name} on {minor:?}");
        }
    }
}
