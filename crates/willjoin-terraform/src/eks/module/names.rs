//! The releases of terraform-aws-modules/eks, and the names that each of them reads.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use willjoin_model::Version;

type Spans = Vec<RangeInclusive<Version>>;

#[derive(Default)]
struct Table {
    /// Oldest first, each with the start of its commit's hash.
    releases: Vec<(Version, &'static str)>,
    scopes: BTreeMap<&'static str, BTreeMap<&'static str, Spans>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for line in include_str!("names.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["release", version, commit] => {
                table.releases.extend(Version::parse(version).map(|version| (version, commit)))
            }
            [scope, spans, ref names @ ..] => {
                let span = |text: &str| {
                    text.split_once('-')
                        .and_then(|(a, b)| Some(Version::parse(a)?..=Version::parse(b)?))
                };
                let spans: Spans = spans.split(',').filter_map(span).collect();
                table
                    .scopes
                    .entry(scope)
                    .or_default()
                    .extend(names.iter().map(|name| (*name, spans.clone())));
            }
            _ => {}
        }
    }
    table
});

pub fn releases() -> impl DoubleEndedIterator<Item = Version> {
    TABLE.releases.iter().map(|(version, _)| *version)
}

pub fn release_at_commit(hash: &str) -> Option<Version> {
    let is_same =
        |known: &str| hash.len() >= 7 && (hash.starts_with(known) || known.starts_with(hash));
    TABLE.releases.iter().find(|(_, commit)| is_same(commit)).map(|(version, _)| *version)
}

/// The releases that read `name` in `scope`.
pub fn history(scope: &str, name: &str) -> &'static [RangeInclusive<Version>] {
    TABLE.scopes.get(scope).and_then(|names| names.get(name)).map_or(&[], Vec::as_slice)
}

pub fn reads(version: Version, scope: &str, name: &str) -> bool {
    history(scope, name).iter().any(|span| span.contains(&version))
}

pub fn all(version: Version, scope: &str) -> impl Iterator<Item = &'static str> {
    let names = TABLE.scopes.get(scope).into_iter().flatten();
    names
        .filter(move |(_, spans)| spans.iter().any(|span| span.contains(&version)))
        .map(|(name, _)| *name)
}
