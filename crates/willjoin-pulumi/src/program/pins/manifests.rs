//! The range of the eks package that each kind of manifest asks for.

use std::sync::Arc;

use willjoin_boot::tree::{self, Node};
use willjoin_model::{Remark, SourceFile, Text, path};

use super::{Requirement, Surroundings, is_python_name, line_at, unparsed};

/// Files of requirements may name one another in a circle.
const DEEPEST_INCLUDE: usize = 3;
const MOST_INCLUDES: usize = 8;

pub fn of_node(around: &Surroundings<'_>, package: &str) -> Result<Option<Requirement>, Remark> {
    for folder in around.folders() {
        let path = path::join(&folder, "package.json");
        if !around.is_file(&path) {
            continue;
        }
        let manifest = around.data(&path)?;
        for section in ["dependencies", "devDependencies", "peerDependencies"] {
            let entry = manifest.entry(section).entry(package);
            if let (Some(range), Some(site)) = (entry.as_str(), entry.span.clone()) {
                return Ok(Some(Requirement { range: range.to_owned(), site }));
            }
        }
    }
    Ok(None)
}

pub fn of_foreign(around: &Surroundings<'_>, runtime: &str) -> Option<Requirement> {
    around.folders().find_map(|folder| {
        let mut entries = around.files.list(&folder).unwrap_or_default();
        // requirements.txt comes before requirements-dev.txt.
        entries.sort_by_key(|entry| (entry.name.len(), entry.name.clone()));
        entries.iter().find_map(|entry| {
            let file = || around.source(&path::join(&folder, &entry.name)).ok();
            match (runtime, entry.name.as_str()) {
                ("python", "pyproject.toml" | "Pipfile") => in_toml(around, &file()?),
                ("python", name) if name.starts_with("requirements") && name.ends_with(".txt") => {
                    in_requirements(around, &file()?, 0)
                }
                ("go", "go.mod") => in_lines(&file()?, go_range),
                ("dotnet", name) if name.ends_with("proj") || name.ends_with(".props") => {
                    in_lines(&file()?, dotnet_range)
                }
                _ => None,
            }
        })
    })
}

/// pip also reads the files that `-r` and `-c` name. A range in one of them narrows a bare name here.
fn in_requirements(
    around: &Surroundings<'_>,
    file: &Arc<SourceFile>,
    depth: usize,
) -> Option<Requirement> {
    let own = in_lines(file, python_range);
    if depth >= DEEPEST_INCLUDE || own.as_ref().is_some_and(|own| !own.range.is_empty()) {
        return own;
    }
    let mut included = file.text.split(['\r', '\n']).filter_map(included_file).take(MOST_INCLUDES);
    let found = included.find_map(|name| {
        let path = path::join(&path::parent(&file.path), name);
        in_requirements(
            around,
            &around.is_file(&path).then(|| around.source(&path).ok())??,
            depth + 1,
        )
    });
    found.or(own)
}

fn included_file(line: &str) -> Option<&str> {
    let line = line.trim_start_matches('\u{feff}').trim_start();
    let rest = ["--requirement", "--constraint", "-r", "-c"]
        .iter()
        .find_map(|flag| line.strip_prefix(flag))?;
    rest.trim_start_matches('=').split_whitespace().next()
}

fn in_toml(around: &Surroundings<'_>, file: &Arc<SourceFile>) -> Option<Requirement> {
    let (range, written) = match tree::parse_toml(&Text::of_file(file)) {
        Ok(manifest) => range_below(&manifest)?,
        Err(error) => {
            around.unused.borrow_mut().push(unparsed(&file.path, &error.message));
            return None;
        }
    };
    Some(Requirement { range, site: line_at(file, written.span()?.range().start) })
}

/// Each tool has tables of its own. They list requirements as pip takes them, or map names to ranges.
fn range_below(table: &Node) -> Option<(String, Text)> {
    table.entries().iter().find_map(|(key, value)| {
        if is_python_name(key.shape())
            && let Some(range) = value.text().or(value.text_at("version"))
        {
            return Some((range.shape().to_owned(), key.clone()));
        }
        let mut items = value.items().iter().filter_map(Node::text);
        let listed = items.find_map(|it| Some((python_range(it.shape())?.to_owned(), it.clone())));
        listed.or_else(|| range_below(value))
    })
}

/// The first line that names the package. `range_in` gets it in lower case, without its comment.
fn in_lines(file: &Arc<SourceFile>, range_in: fn(&str) -> Option<&str>) -> Option<Requirement> {
    file.text.trim_start_matches('\u{feff}').split(['\r', '\n']).find_map(|line| {
        let code = line.split('#').next()?.split("//").next()?.to_lowercase();
        let site = || line_at(file, line.as_ptr().addr() - file.text.as_ptr().addr());
        Some(Requirement { range: range_in(&code)?.to_owned(), site: site() })
    })
}

/// Of a requirement such as `pulumi_eks[extra] (>=2,<3) ; python_version > "3.9" --hash=…`.
fn python_range(requirement: &str) -> Option<&str> {
    let requirement = requirement.trim_start();
    let rest = requirement.trim_start_matches(|c: char| c.is_alphanumeric() || "-_.".contains(c));
    if !is_python_name(requirement.strip_suffix(rest)?) {
        return None;
    }
    let rest = rest.split([';', '\\']).next()?.split(" --").next()?;
    Some(rest.rsplit(']').next()?.trim_matches([' ', '\t', '(', ')']))
}

fn go_range(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("github.com/pulumi/pulumi-eks/sdk")?;
    rest.split_whitespace().find(|word| word.starts_with('v'))
}

fn dotnet_range(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("\"pulumi.eks\"")?;
    let (_, version) = rest.split_once("version=\"")?;
    Some(version.split('"').next()?.trim_matches(['[', ']', ' ']))
}
