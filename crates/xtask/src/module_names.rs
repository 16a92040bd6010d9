//! Reads, from each release of terraform-aws-modules/eks, the names that it accepts and their types.

mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use self::types::Input;
use crate::clone::GitClone;
use crate::{output, repository};

const TABLES: &str = "crates/willjoin-terraform/src/modules/eks";
const OLDEST_MAJOR: u32 = 12;

/// Where a release keeps the names of one scope.
struct Place {
    scope: &'static str,
    /// A git pathspec.
    files: &'static str,
    /// The start of the block to look in, up to its closing brace, or nothing for whole files.
    within: &'static str,
    /// Each match has one group that takes part, and that is the name.
    pattern: &'static str,
}

const fn place(
    scope: &'static str,
    files: &'static str,
    within: &'static str,
    pattern: &'static str,
) -> Place {
    Place { scope, files, within, pattern }
}

const VARIABLE: &str = r#"(?m)^variable "(\w+)""#;
const GROUP_KEY: &str =
    r#"\b(?:each\.value|v|var\.node_groups\[each\.key\])(?:\.(\w+)|\["(\w+)"\]|,\s*"(\w+)")"#;
const PLACES: &[Place] = &[
    place("root", "variables.tf", "", VARIABLE),
    place("eks-managed-node-group", "modules/eks-managed-node-group/variables.tf", "", VARIABLE),
    place("self-managed-node-group", "modules/self-managed-node-group/variables.tf", "", VARIABLE),
    place(
        "eks_managed_node_groups",
        "node_groups.tf",
        "module \"eks_managed_node_group\" {",
        GROUP_KEY,
    ),
    place(
        "self_managed_node_groups",
        "node_groups.tf",
        "module \"self_managed_node_group\" {",
        GROUP_KEY,
    ),
    place(
        "eks_managed_node_group_defaults",
        "node_groups.tf",
        "",
        r#"var\.eks_managed_node_group_defaults(?:\.(\w+)|,\s*"(\w+)")"#,
    ),
    place(
        "self_managed_node_group_defaults",
        "node_groups.tf",
        "",
        r#"var\.self_managed_node_group_defaults(?:\.(\w+)|,\s*"(\w+)")"#,
    ),
    place("node_groups", "modules/node_groups/*.tf", "", GROUP_KEY),
    place(
        "worker_groups",
        "local*.tf",
        "  workers_group_defaults_defaults = {",
        r"(?m)^    (\w+) +=",
    ),
    place("worker_groups", "workers*.tf", "", r#"var\.worker_groups\w*\[[\w.]+\],\s*"(\w+)""#),
    place(
        "ami_types",
        "modules/_user_data/main.tf",
        "",
        r"(?m)^ +((?:AL2|BOTTLEROCKET|WINDOWS|CUSTOM)\w*) +=",
    ),
];

/// The releases that the table has, oldest first.
pub fn known_releases() -> Result<Vec<String>> {
    let path = repository().join(TABLES).join("names.txt");
    let table = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let versions =
        table.lines().filter_map(|line| line.strip_prefix("release ")?.split(' ').next());
    Ok(versions.map(str::to_owned).collect())
}

pub fn generate(clone: &Path) -> Result<()> {
    let git = |arguments: &[&str]| output(Command::new("git").arg("-C").arg(clone).args(arguments));
    let is_modelled = |version: &&str| {
        version.split('.').next().and_then(|major| major.parse().ok()) >= Some(OLDEST_MAJOR)
    };
    let all = GitClone::at(clone.to_owned())?.releases()?;
    let releases: Vec<&str> = all.iter().map(String::as_str).filter(is_modelled).collect();
    ensure!(!releases.is_empty(), "{} has no release tags", clone.display());

    let mut names = String::from(
        "# Written by `cargo xtask module-names`. Lines: `release VERSION COMMIT`, or `SCOPE \
         RELEASES NAME...`.\n",
    );
    let (mut read, mut typed) = (Presence::default(), Presence::default());
    for (index, release) in releases.iter().enumerate() {
        let commit = git(&["rev-parse", &format!("v{release}^{{commit}}")])?;
        writeln!(names, "release {release} {}", &commit[..12])?;
        for place in PLACES {
            // `git grep` fails where a release does not have the files.
            let text = git(&["grep", "-h", "-v", "^ *#", commit.trim(), "--", place.files])
                .unwrap_or_default();
            for found in Regex::new(place.pattern)?.captures_iter(section(&text, place.within)) {
                for name in found.iter().skip(1).flatten() {
                    read.add(place.scope.to_owned(), name.as_str().to_owned(), index);
                }
            }
        }
        let file = |path: &str| git(&["show", &format!("{}:{path}", commit.trim())]).ok();
        for Input { scope, name, ty } in types::inputs(&file)? {
            typed.add(format!("{scope} {ty}"), name, index);
        }
    }
    let types = "# Written by `cargo xtask module-names`. Lines: `SCOPE TYPE RELEASES NAME...`.\n";
    let folder = repository().join(TABLES);
    fs::write(folder.join("names.txt"), names + &read.lines(&releases))?;
    Ok(fs::write(folder.join("types.txt"), types.to_owned() + &typed.lines(&releases))?)
}

/// The positions of the releases that have each name, by how the name's line starts.
#[derive(Default)]
struct Presence(BTreeMap<(String, String), BTreeSet<usize>>);

impl Presence {
    fn add(&mut self, start: String, name: String, release: usize) {
        self.0.entry((start, name)).or_default().insert(release);
    }

    /// Names that have the same start and the same releases share a line.
    fn lines(self, releases: &[&str]) -> String {
        let mut lines: BTreeMap<(String, String), Vec<String>> = BTreeMap::new();
        for ((start, name), indexes) in self.0 {
            let indexes = Vec::from_iter(indexes);
            let runs = indexes.chunk_by(|a, b| a + 1 == *b);
            let ranges: Vec<_> = runs
                .map(|run| format!("{}-{}", releases[run[0]], releases[run[run.len() - 1]]))
                .collect();
            lines.entry((start, ranges.join(","))).or_default().push(name);
        }
        let line = |((start, ranges), names): ((String, String), Vec<String>)| {
            format!("{start} {ranges} {}", names.join(" ")) + "\n"
        };
        lines.into_iter().map(line).collect()
    }
}

fn section<'a>(text: &'a str, start: &str) -> &'a str {
    if start.is_empty() {
        return text;
    }
    let indent = &start[..start.len() - start.trim_start().len()];
    let after = text.split_once(start).map_or("", |(_, after)| after);
    after.split(&format!("\n{indent}}}")).next().unwrap_or_default()
}
