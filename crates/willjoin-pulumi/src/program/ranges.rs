//! Version ranges, as npm, Poetry and pip write them.

use pep440_rs::{Operator, VersionSpecifier, VersionSpecifiers};
use willjoin_model::Version;

/// `None` for a tag, a path or anything else that is no range.
pub fn allows(range: &str, version: Version) -> Option<bool> {
    let any = range.split("||").map(|alternative| {
        let mut spaced = alternative.replace(',', " ");
        if let Some((low, high)) = alternative.split_once(" - ") {
            spaced = format!(">={low} <={high}");
        }
        // An operator may stand apart from its version.
        let joined: String = spaced
            .split_whitespace()
            .map(|word| {
                if word.ends_with(['<', '>', '=', '^', '~']) {
                    word.to_owned()
                } else {
                    format!("{word} ")
                }
            })
            .collect();
        joined
            .split_whitespace()
            .try_fold(true, |all, clause| Some(all & clause_allows(clause, version)?))
    });
    any.collect::<Option<Vec<bool>>>().map(|answers| answers.contains(&true))
}

/// As [`allows`], for Python.
pub fn pip_allows(range: &str, version: Version) -> Option<bool> {
    let Ok(specifiers) = range.parse::<VersionSpecifiers>() else {
        // Poetry also takes npm's `^`, `~` and `||`.
        return allows(range, version);
    };
    let release = pep440_rs::Version::new([version.0, version.1, version.2].map(u64::from));
    // A pin such as `==3.0.0a1` is checked as the release that it leads up to.
    let pins_release = |specifier: &VersionSpecifier| {
        *specifier.operator() == Operator::Equal && specifier.version().only_release() == release
    };
    Some(specifiers.iter().all(|specifier| specifier.contains(&release) || pins_release(specifier)))
}

fn clause_allows(clause: &str, version: Version) -> Option<bool> {
    if ["*", "x", "latest"].contains(&clause) {
        return Some(true);
    }
    let written = clause.trim_start_matches(['<', '>', '=', '!', '~', '^', 'v']);
    let bound = Version::parse_release(written)?;
    let parts = written
        .split('.')
        .take(3)
        .take_while(|part| part.starts_with(|c: char| c.is_ascii_digit()))
        .count();
    let numbers = |Version(major, minor, patch)| [major, minor, patch];
    let shares = |count: usize| numbers(version)[..count] == numbers(bound)[..count];
    Some(match clause[..clause.len() - written.len()].trim_end_matches('v') {
        "" | "=" | "==" | "===" => shares(parts),
        "!=" => !shares(parts),
        ">=" => version >= bound,
        "<" => version < bound,
        ">" => version > bound && !shares(parts),
        "<=" => version <= bound || shares(parts),
        "~" => version >= bound && shares(parts.min(2)),
        "~=" => version >= bound && shares(parts.max(2) - 1),
        "^" => {
            version >= bound
                && shares(
                    numbers(bound)
                        .iter()
                        .position(|number| *number > 0)
                        .map_or(parts, |first| first + 1),
                )
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_ranges_of_npm_and_pip() {
        let version = Version(2, 7, 5);
        for range in [
            "2.7.5",
            "^2.1.0",
            "~2.7.1",
            "2.x",
            "2",
            ">= 2.0.0 < 3",
            "1 || 2.7",
            "2.0 - 2.7",
            "latest",
            "",
            "==2.7.*",
            "~=2.1",
            ">=2,<3,!=2.7.4",
            "^2.0.0-alpha.1",
        ] {
            assert_eq!(allows(range, version), Some(true), "{range}");
        }
        for range in ["2.7.4", "^3", "~2.6.0", "<2.7.5", ">2.7", "~=2.6.0", "^0.31.0", "!=2.7.5"] {
            assert_eq!(allows(range, version), Some(false), "{range}");
        }
        assert_eq!(allows("^0.31.0", Version(0, 32, 0)), Some(false));
        assert_eq!(allows("workspace:*", version), None);
    }

    #[test]
    fn python_also_has_pre_releases_and_the_ranges_of_poetry() {
        let version = Version(2, 7, 5);
        for range in ["==2.7.5a1", ">2.7", "^2.1", "~2.7", "*", ">=2 <3", "^1 || ^2", ""] {
            assert_eq!(pip_allows(range, version), Some(true), "{range}");
        }
        for range in ["==2.7", "==2.8.0a1", "^3", "<=2.7"] {
            assert_eq!(pip_allows(range, version), Some(false), "{range}");
        }
        assert_eq!(pip_allows("@ https://example.com/eks.whl", version), None);
    }
}
