//! The release of the eks package that a lock file or a manifest pins.

use willjoin_model::{Remark, Version, path};

use super::{Surroundings, line_at, ranges};
use crate::eks::Release;

const NPM_NAME: &str = "@pulumi/eks";

/// Each lock file, with what comes before the version in an entry for the package.
const NPM_LOCKS: [(&str, &[&str]); 5] = [
    ("package-lock.json", &["node_modules/@pulumi/eks\": {", "\"@pulumi/eks\": {"]),
    ("npm-shrinkwrap.json", &["node_modules/@pulumi/eks\": {"]),
    ("yarn.lock", &["\n\"@pulumi/eks@"]),
    ("pnpm-lock.yaml", &["'@pulumi/eks':\n", "'@pulumi/eks':\r\n"]),
    ("bun.lock", &["[\"@pulumi/eks@"]),
];
const PYTHON_LOCKS: [(&str, &[&str]); 4] = [
    ("uv.lock", &["\nname = \"pulumi-eks\""]),
    ("poetry.lock", &["\nname = \"pulumi-eks\""]),
    ("pdm.lock", &["\nname = \"pulumi-eks\""]),
    ("Pipfile.lock", &["\"pulumi-eks\": {"]),
];

/// The first version in the nearest lock files that is in `range`. One that is not would be replaced on install.
fn locked(around: &Surroundings<'_>, locks: &[(&str, &[&str])], range: &str) -> Option<Release> {
    let paths = around.folders().flat_map(|folder| {
        locks.iter().map(move |(name, marks)| (path::join(&folder, name), *marks))
    });
    paths.filter_map(|(path, marks)| Some((around.source(&path).ok()?, marks))).find_map(
        |(file, marks)| {
            let mut entries = marks.iter().flat_map(|mark| file.text.match_indices(mark));
            entries.find_map(|(at, mark)| {
                let rest = &file.text[at + mark.len()..];
                let rest = if mark.starts_with('[') { rest } else { rest.split_once("version")?.1 };
                let rest = rest.trim_start_matches([' ', '"', ':', '=', '\'']);
                let version = Version::parse_release(rest)
                    .filter(|version| ranges::allows(range, *version) != Some(false))?;
                Some(Release::exactly(version, Some(line_at(&file, file.text.len() - rest.len()))))
            })
        },
    )
}

pub fn of_node_project(around: &Surroundings<'_>) -> Result<Release, Remark> {
    let mut wanted = None;
    for path in around
        .folders()
        .map(|folder| path::join(&folder, "package.json"))
        .filter(|path| around.is_file(path))
    {
        let manifest = around.data(&path)?;
        let mut sections = ["dependencies", "devDependencies", "peerDependencies"]
            .into_iter()
            .map(|section| manifest.entry(section).entry(NPM_NAME));
        wanted = sections.find_map(|range| Some((range.as_str()?.to_owned(), range.span?)));
        if wanted.is_some() {
            break;
        }
    }
    let from_lock = locked(around, &NPM_LOCKS, wanted.as_ref().map_or("", |(range, _)| range));
    let from_range = wanted.map(|(range, site)| {
        Release::newest_of(&range, site, |version| ranges::allows(&range, version))
    });
    Ok(from_lock.or(from_range).unwrap_or_else(|| Release::unpinned(None)))
}

/// The range on the first line of a manifest that names the package.
fn required(
    around: &Surroundings<'_>,
    is_manifest: fn(&str) -> bool,
    range_in: fn(&str) -> Option<&str>,
) -> Option<(String, willjoin_model::Span)> {
    let paths = around.folders().flat_map(|folder| {
        let mut names: Vec<String> = around
            .files
            .list(&folder)
            .unwrap_or_default()
            .into_iter()
            .map(|entry| entry.name)
            .filter(|name| is_manifest(name))
            .collect();
        names.sort_by_key(|name| (name.len(), name.clone()));
        names.into_iter().map(move |name| path::join(&folder, &name))
    });
    paths.filter_map(|path| around.source(&path).ok()).find_map(|file| {
        file.text.lines().find_map(|line| {
            let code = line.split('#').next()?.split("//").next()?.to_lowercase().replace('_', "-");
            Some((
                range_in(&code)?.trim().to_owned(),
                line_at(&file, line.as_ptr().addr() - file.text.as_ptr().addr()),
            ))
        })
    })
}

fn python_range(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("pulumi-eks").filter(|(before, rest)| {
        !before.ends_with(char::is_alphanumeric)
            && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-')
    })?;
    // Poetry and Pipenv give the range as a string of its own.
    let rest = if rest.trim_start_matches('"').trim_start().starts_with("= ") {
        rest.split_once("= ")?.1.split('"').nth(1)?
    } else {
        rest
    };
    rest.split(['"', '\'', ';', '\\', ')']).next().map(|range| range.trim_start_matches([' ', '(']))
}

fn go_range(line: &str) -> Option<&str> {
    line.split_once("github.com/pulumi/pulumi-eks/sdk")?
        .1
        .split_whitespace()
        .find(|word| word.starts_with('v'))
}

fn dotnet_range(line: &str) -> Option<&str> {
    line.split_once("\"pulumi.eks\"")?
        .1
        .split_once("version=\"")?
        .1
        .split('"')
        .next()
        .map(|range| range.trim_matches(['[', ']']))
}

/// `None` if the project does not seem to use the package.
pub fn of_foreign_project(around: &Surroundings<'_>, runtime: &str) -> Option<Release> {
    let wanted = match runtime {
        "python" => required(
            around,
            |name| {
                ["pyproject.toml", "Pipfile"].contains(&name)
                    || (name.starts_with("requirements") && name.ends_with(".txt"))
            },
            python_range,
        ),
        "go" => required(around, |name| name == "go.mod", go_range),
        "dotnet" => required(
            around,
            |name| name.ends_with("proj") || name.ends_with(".props"),
            dotnet_range,
        ),
        _ => None,
    };
    let from_lock = (runtime == "python")
        .then(|| locked(around, &PYTHON_LOCKS, wanted.as_ref().map_or("", |(range, _)| range)))
        .flatten();
    from_lock.or_else(|| {
        wanted.map(|(range, site)| {
            Release::newest_of(&range, site, |version| ranges::allows(&range, version))
        })
    })
}
