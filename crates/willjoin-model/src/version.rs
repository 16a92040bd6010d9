//! Versions of modules and packages, and Terraform's syntax for ranges of them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// Takes `1.2.3`, `v1.2.3` and `1.2`.
    pub fn parse(text: &str) -> Option<Self> {
        let parts = text.strip_prefix('v').unwrap_or(text).split('.').map(|part| part.parse().ok());
        match parts.collect::<Option<Vec<u32>>>()?[..] {
            [major] => Some(Self(major, 0, 0)),
            [major, minor] => Some(Self(major, minor, 0)),
            [major, minor, patch] => Some(Self(major, minor, patch)),
            _ => None,
        }
    }

    /// The version that a text starts with, whatever follows it: `0.31.0a1`, `3.0.0-beta.2`.
    pub fn parse_release(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        Self::parse(text[..end].trim_end_matches('.'))
    }

    /// Whether this version is in a range such as `>= 19.2, < 21`. `None` if the range is malformed.
    pub fn satisfies(self, range: &str) -> Option<bool> {
        Some(VersionRange::parse(range)?.contains(self))
    }
}

/// A range that is parsed once, to be held against many versions.
pub struct VersionRange(Vec<(Comparison, Version)>);

enum Comparison {
    Equal,
    Unequal,
    Above,
    AtLeast,
    Below,
    AtMost,
    AtLeastInSameMajor,
    AtLeastInSameMinor,
}

impl VersionRange {
    pub fn parse(range: &str) -> Option<Self> {
        let mut clauses = Vec::new();
        for clause in range.split(',').map(str::trim).filter(|clause| !clause.is_empty()) {
            let written = clause.trim_start_matches(['<', '>', '=', '!', '~', ' ']);
            let comparison = match clause[..clause.len() - written.len()].trim() {
                "" | "=" => Comparison::Equal,
                "!=" => Comparison::Unequal,
                ">" => Comparison::Above,
                ">=" => Comparison::AtLeast,
                "<" => Comparison::Below,
                "<=" => Comparison::AtMost,
                // Only the last part that is written may grow.
                "~>" => match written.matches('.').count() {
                    0 => Comparison::AtLeast,
                    1 => Comparison::AtLeastInSameMajor,
                    _ => Comparison::AtLeastInSameMinor,
                },
                _ => return None,
            };
            clauses.push((comparison, Version::parse(written)?));
        }
        Some(Self(clauses))
    }

    pub fn contains(&self, version: Version) -> bool {
        self.0.iter().all(|(comparison, bound)| match comparison {
            Comparison::Equal => version == *bound,
            Comparison::Unequal => version != *bound,
            Comparison::Above => version > *bound,
            Comparison::AtLeast => version >= *bound,
            Comparison::Below => version < *bound,
            Comparison::AtMost => version <= *bound,
            Comparison::AtLeastInSameMajor => version >= *bound && version.0 == bound.0,
            Comparison::AtLeastInSameMinor => {
                version >= *bound && (version.0, version.1) == (bound.0, bound.1)
            }
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_ranges_as_terraform_does() {
        let version = Version(20, 8, 4);
        for range in
            ["20.8.4", "v20.8.4", "= 20.8.4", "~> 20.0", "~>20.8.1", ">= 19, < 21", "!= 20.8.3", ""]
        {
            assert_eq!(version.satisfies(range), Some(true), "{range}");
        }
        for range in ["20.8", "~> 20.9", "~> 20.7.0", "~> 19.0", "> 20.8.4"] {
            assert_eq!(version.satisfies(range), Some(false), "{range}");
        }
        assert_eq!(version.satisfies("latest"), None);
    }
}
