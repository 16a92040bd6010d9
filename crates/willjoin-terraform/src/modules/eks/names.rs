//! The releases of terraform-aws-modules/eks, and the names that each of them reads, and their types.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use willjoin_model::{SourceFile, Span, Text, Version};

use willjoin_hcl::syntax::{self, Expr, Source};

type Spans = Vec<RangeInclusive<Version>>;

const NAMES_TABLE: &str = include_str!("names.txt");

/// Oldest first, each with the start of its commit's hash.
static RELEASES: LazyLock<Vec<(Version, &str)>> = LazyLock::new(|| {
    let release = |line: &'static str| {
        let (version, commit) = line.strip_prefix("release ")?.split_once(' ')?;
        Some((Version::parse(version)?, commit))
    };
    NAMES_TABLE.lines().filter_map(release).collect()
});

/// By scope and name.
static NAMES: LazyLock<BTreeMap<&str, BTreeMap<&str, Spans>>> = LazyLock::new(|| {
    let mut scopes: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    let is_of_names = |line: &&str| !line.starts_with('#') && !line.starts_with("release ");
    for line in NAMES_TABLE.lines().filter(is_of_names) {
        if let [scope, spans, ref names @ ..] = line.split(' ').collect::<Vec<_>>()[..] {
            let spans = parse_spans(spans);
            scopes.entry(scope).or_default().extend(names.iter().map(|it| (*it, spans.clone())));
        }
    }
    scopes
});

/// The type that some releases give a name. Few are ever needed, so each is parsed when it first is.
struct Typing {
    releases: Spans,
    written: &'static str,
    parsed: OnceLock<Option<Expr>>,
}

/// By scope and name.
static TYPES: LazyLock<BTreeMap<&str, BTreeMap<&str, Vec<Typing>>>> = LazyLock::new(|| {
    let mut types: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for line in include_str!("types.txt").lines().filter(|line| !line.starts_with('#')) {
        let [scope, written, spans, ref names @ ..] = line.split(' ').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let releases = parse_spans(spans);
        for name in names {
            let typing = Typing { releases: releases.clone(), written, parsed: OnceLock::new() };
            types.entry(scope).or_default().entry(*name).or_default().push(typing);
        }
    }
    types
});

impl Typing {
    fn expression(&self) -> Option<&Expr> {
        let parse = || {
            let nowhere = Span::new(&SourceFile::new("", "", true), 0..0);
            let source = Source { text: &Text::new(self.written), fallback: &nowhere };
            Some(syntax::parse_expression(source).ok()?.tree)
        };
        self.parsed.get_or_init(parse).as_ref()
    }
}

fn parse_spans(written: &str) -> Spans {
    let span = |text: &str| {
        let (first, last) = text.split_once('-')?;
        Some(Version::parse(first)?..=Version::parse(last)?)
    };
    written.split(',').filter_map(span).collect()
}

/// The type constraint on `name`, unless it takes any value.
pub fn type_of(version: Version, scope: &str, name: &str) -> Option<&'static Expr> {
    let is_of_release = |typing: &&Typing| typing.releases.iter().any(|s| s.contains(&version));
    TYPES.get(scope)?.get(name)?.iter().find(is_of_release)?.expression()
}

/// Whether an input of this name is a string in some release, of the module or of a submodule.
pub fn takes_string(name: &str) -> bool {
    let typings = TYPES.values().filter_map(|names| names.get(name)).flatten();
    typings.into_iter().any(|typing| typing.written == "string")
}

pub fn releases() -> impl DoubleEndedIterator<Item = Version> {
    RELEASES.iter().map(|(version, _)| *version)
}

pub fn release_at_commit(hash: &str) -> Option<Version> {
    let is_same =
        |known: &str| hash.len() >= 7 && (hash.starts_with(known) || known.starts_with(hash));
    RELEASES.iter().find(|(_, commit)| is_same(commit)).map(|(version, _)| *version)
}

/// The releases that read `name` in `scope`.
pub fn history(scope: &str, name: &str) -> &'static [RangeInclusive<Version>] {
    NAMES.get(scope).and_then(|names| names.get(name)).map_or(&[], Vec::as_slice)
}

pub fn reads(version: Version, scope: &str, name: &str) -> bool {
    history(scope, name).iter().any(|span| span.contains(&version))
}

pub fn all(version: Version, scope: &str) -> impl Iterator<Item = &'static str> {
    let names = NAMES.get(scope).into_iter().flatten();
    names
        .filter(move |(_, spans)| spans.iter().any(|span| span.contains(&version)))
        .map(|(name, _)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_in_the_table_is_hcl() {
        let typings: Vec<_> = TYPES.values().flat_map(BTreeMap::values).flatten().collect();
        assert!(typings.len() > 500);
        for typing in typings {
            assert!(typing.expression().is_some(), "{}", typing.written);
        }
    }

    /// An input that a major version dropped is an error on its later releases too, which rests on this.
    #[test]
    fn no_input_has_come_back_within_a_major_version() {
        for (name, spans) in &NAMES["root"] {
            for pair in spans.windows(2) {
                assert!(pair[0].end().0 < pair[1].start().0, "{name}");
                assert_eq!((pair[1].start().1, pair[1].start().2), (0, 0), "{name}");
            }
        }
    }
}
