//! Where each kind of lock file has the version of the eks package.

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use willjoin_model::path;
use willjoin_model::yaml::{Dialect, Events, Kind};

use super::{NPM_NAME, is_python_name};

/// The program that uses the package. One lock file may serve many.
pub struct Dependent<'a> {
    /// Its folder, as seen from the lock file's.
    pub folder: &'a str,
    /// What its manifest asks for.
    pub range: &'a str,
}

/// The locked versions, the likeliest first, each as a slice of the file; or why it cannot be parsed.
type Versions<'t> = Result<Vec<&'t str>, String>;
pub type LockReader = for<'t> fn(&'t str, &Dependent<'_>) -> Versions<'t>;

pub const NODE: &[(&str, LockReader)] = &[
    ("npm-shrinkwrap.json", npm),
    ("package-lock.json", npm),
    ("yarn.lock", yarn),
    ("pnpm-lock.yaml", pnpm),
    ("bun.lock", bun),
];
pub const PYTHON: &[(&str, LockReader)] = &[
    ("uv.lock", python_packages),
    ("poetry.lock", python_packages),
    ("pdm.lock", python_packages),
    ("Pipfile.lock", pipenv),
];

impl Dependent<'_> {
    /// The folders in which Node looks for a package, the nearest first.
    fn folders(&self) -> impl Iterator<Item = &str> {
        let above = self.folder.rmatch_indices('/').map(|(slash, _)| &self.folder[..slash]);
        [self.folder].into_iter().chain(above).chain(["."])
    }
}

fn npm<'t>(text: &'t str, dependent: &Dependent<'_>) -> Versions<'t> {
    let lock = parse_json(text)?;
    let installed = dependent.folders().find_map(|folder| {
        let place = path::join(folder, &format!("node_modules/{NPM_NAME}"));
        member(&lock, &["packages", &place, "version"])
    });
    // Before npm 7 there is no `packages`.
    let version = installed.or_else(|| member(&lock, &["dependencies", NPM_NAME, "version"]));
    Ok(Vec::from_iter(version.map(|version| version.text(text))))
}

fn bun<'t>(text: &'t str, _: &Dependent<'_>) -> Versions<'t> {
    let lock = parse_json(text)?;
    let entries = member(&lock, &["packages"]).and_then(Json::as_object);
    let mut versions = Vec::new();
    // The hoisted copy has the bare name for its key. Others have their dependent's name before it.
    for entry in entries.iter().flat_map(|entries| &entries.properties) {
        let id = entry.value.as_array().and_then(|fields| fields.elements.first());
        if let Some(version) = id.and_then(|id| after_name(id.text(text))) {
            versions.push((entry.name.as_str() == NPM_NAME, version));
        }
    }
    Ok(preferred_first(versions))
}

fn yarn<'t>(text: &'t str, dependent: &Dependent<'_>) -> Versions<'t> {
    let is_yaml = text.contains("__metadata:");
    let entries = if is_yaml { yarn_2(text)? } else { yarn_1(text) };
    // An entry's key lists the requests that it serves: `name@range, name@npm:range`.
    let serves_dependent = |key: &str| {
        let mut ranges = key.split(',').filter_map(after_name);
        ranges.any(|range| range.trim_start_matches("npm:") == dependent.range)
    };
    let versions = entries.into_iter().map(|(key, version)| (serves_dependent(&key), version));
    Ok(preferred_first(versions.collect()))
}

fn yarn_2(text: &str) -> Result<Vec<(String, &str)>, String> {
    let mut entries = Vec::new();
    visit_yaml(text, |keys, value| {
        let [key, field] = keys else { return true };
        let is_package = after_name(key).is_some();
        if is_package && field == "version" {
            entries.push((key.clone(), value));
        }
        // Entries are sorted by name.
        is_package || entries.is_empty()
    })?;
    Ok(entries)
}

/// Yarn 1 has a format of its own: a key and `:`, then indented lines of a field and its value.
fn yarn_1(text: &str) -> Vec<(String, &str)> {
    let mut entries = Vec::new();
    let mut key = "";
    for line in text.lines().map(str::trim_end) {
        if !line.starts_with([' ', '\t']) {
            key = line.strip_suffix(':').unwrap_or(key);
        } else if let Some(version) = line.trim_start().strip_prefix("version ")
            && after_name(key).is_some()
        {
            entries.push((key.to_owned(), version));
        }
    }
    entries
}

fn pnpm<'t>(text: &'t str, dependent: &Dependent<'_>) -> Versions<'t> {
    let mut by_importer = Vec::new();
    visit_yaml(text, |keys, value| {
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        let (importer, within) = match &keys[..] {
            ["importers", importer, within @ ..] => (*importer, within),
            within => (".", within),
        };
        // Before version 6 of the format, the version stands alone.
        if let [section, NPM_NAME] | [section, NPM_NAME, "version"] = within
            && section.to_lowercase().ends_with("dependencies")
        {
            by_importer.push((importer.to_owned(), value));
        }
        // Nearly all of the file is `packages` and what follows it.
        by_importer.is_empty() || keys.first() != Some(&"packages")
    })?;
    let version_in = |folder| by_importer.iter().find(|(importer, _)| importer == folder);
    Ok(dependent.folders().filter_map(version_in).map(|(_, version)| *version).collect())
}

/// The `[[package]]` tables of uv, Poetry and PDM.
fn python_packages<'t>(text: &'t str, _: &Dependent<'_>) -> Versions<'t> {
    let lock = toml_edit::Document::parse(text).map_err(|error| error.message().to_owned())?;
    let packages = lock.get("package").and_then(toml_edit::Item::as_array_of_tables);
    let mut versions = Vec::new();
    for package in packages.into_iter().flatten() {
        if package.get("name").and_then(toml_edit::Item::as_str).is_some_and(is_python_name)
            && let Some(range) = package.get("version").and_then(toml_edit::Item::span)
        {
            versions.push(&text[range]);
        }
    }
    Ok(versions)
}

fn pipenv<'t>(text: &'t str, _: &Dependent<'_>) -> Versions<'t> {
    let lock = parse_json(text)?;
    let versions = ["default", "develop"]
        .into_iter()
        .filter_map(|section| member(&lock, &[section, "pulumi-eks", "version"]));
    Ok(versions.map(|version| version.text(text).trim_start_matches(['"', '='])).collect())
}

/// What follows `@pulumi/eks@`, in text that may be quoted.
fn after_name(id: &str) -> Option<&str> {
    id.trim_matches([' ', '"']).strip_prefix(NPM_NAME)?.strip_prefix('@')
}

fn preferred_first(mut versions: Vec<(bool, &str)>) -> Vec<&str> {
    versions.sort_by_key(|(is_preferred, _)| !is_preferred);
    versions.into_iter().map(|(_, version)| version).collect()
}

/// Takes trailing commas, which Bun writes.
fn parse_json(text: &str) -> Result<Json<'_>, String> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    parsed.map_err(|error| error.to_string())?.value.ok_or_else(|| "it is empty".to_owned())
}

fn member<'j, 't>(root: &'j Json<'t>, keys: &[&str]) -> Option<&'j Json<'t>> {
    keys.iter().try_fold(root, |value, key| Some(&value.as_object()?.get(key)?.value))
}

/// Shows `visit` each scalar value as it is written, with the keys that lead to it, until that
/// returns false. A tree of a whole lock file would cost more than the rest of the check.
fn visit_yaml<'t>(
    text: &'t str,
    mut visit: impl FnMut(&[String], &'t str) -> bool,
) -> Result<(), String> {
    let mut keys = Vec::new();
    let mut open_is_map = Vec::new();
    let mut expects_key = false;
    for event in Events::new(text, Dialect::Lenient) {
        let event = event.map_err(|error| error.message)?;
        match event.kind {
            Kind::Open { is_map, .. } => {
                open_is_map.push(is_map);
                expects_key = is_map;
                continue;
            }
            Kind::Scalar { content, .. } if expects_key => {
                keys.push(content);
                expects_key = false;
                continue;
            }
            Kind::Scalar { .. } if !visit(&keys, &text[event.written]) => break,
            Kind::Close => open_is_map.truncate(open_is_map.len().saturating_sub(1)),
            _ => {}
        }
        // A value has ended.
        expects_key = open_is_map.last() == Some(&true);
        if expects_key {
            keys.pop();
        }
    }
    Ok(())
}
