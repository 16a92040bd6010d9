//! Which file or package an import means.

use jsonc_parser::{JsonValue, ParseOptions};
use willjoin_model::path;

use super::string_at;
use super::surroundings::{NOT_GIVEN, Surroundings};

const ENDINGS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"];

pub enum Import {
    File(String),
    /// With the way into it after dots: `@pulumi/aws.ec2`.
    Package(String),
    /// With a clause that says why.
    Missing(String),
}

/// The `paths` and `baseUrl` of the nearest tsconfig.json.
pub fn aliases(around: &Surroundings<'_>) -> Vec<(String, String)> {
    let read =
        |folder: String| Some((around.source(&path::join(&folder, "tsconfig.json")).ok()?, folder));
    let Some((file, folder)) = around.folders().find_map(read) else { return Vec::new() };
    let parsed = jsonc_parser::parse_to_value(
        file.text.trim_start_matches('\u{feff}'),
        &ParseOptions::default(),
    );
    let Ok(Some(JsonValue::Object(mut settings))) = parsed else { return Vec::new() };
    let Some(mut options) = settings.take_object("compilerOptions") else { return Vec::new() };
    let base = options.take_string("baseUrl");
    let folder = path::join(&folder, base.as_deref().unwrap_or("."));
    let mut found = Vec::new();
    for (pattern, targets) in options.take_object("paths").into_iter().flatten() {
        let JsonValue::Array(targets) = targets else { continue };
        let paths = targets.into_iter().filter_map(|target| {
            if let JsonValue::String(text) = target { Some(text) } else { None }
        });
        found.extend(paths.map(|target| (pattern.to_string(), path::join(&folder, &target))));
    }
    found.extend(base.map(|_| ("*".to_owned(), path::join(&folder, "*"))));
    found
}

pub fn entry_point(around: &Surroundings<'_>) -> Option<String> {
    let named = around
        .data(&path::join(&around.folder, "package.json"))
        .ok()
        .and_then(|manifest| string_at(&manifest, "main"));
    // `main` may name what a build makes of the source.
    let built_from = named
        .iter()
        .filter_map(|main| Some(main.trim_start_matches("./").split_once('/')?.1))
        .flat_map(|rest| [format!("src/{rest}"), rest.to_owned()]);
    let mut candidates = named.iter().cloned().chain(built_from).chain(["index".to_owned()]);
    candidates.find_map(|name| around.module_at(&path::join(&around.folder, &name)))
}

impl Surroundings<'_> {
    /// TypeScript comes first, since a `.js` beside it is what was made of it.
    fn module_at(&self, path: &str) -> Option<String> {
        let stem = [".js", ".mjs", ".cjs"]
            .iter()
            .find_map(|ending| path.strip_suffix(ending))
            .unwrap_or(path);
        let written = ENDINGS.iter().any(|ending| path.ends_with(ending)).then(|| path.to_owned());
        let with_endings =
            |stem: String| ENDINGS.iter().map(move |ending| format!("{stem}{ending}"));
        let mut candidates = with_endings(stem.to_owned())
            .chain(written)
            .chain(with_endings(path::join(path, "index")));
        candidates.find(|candidate| self.is_file(candidate))
    }

    pub fn resolve(&self, specifier: &str, from: &str) -> Import {
        if specifier.starts_with('.') || specifier.starts_with('/') {
            let found = path::join(&path::parent(from), specifier);
            return self.module_at(&found).map_or_else(
                || match () {
                    () if !self.is_readable(&found) => {
                        Import::Missing(self.interface.outside_root())
                    }
                    () if self.may_lack(&found) => Import::Missing(NOT_GIVEN.to_owned()),
                    () => Import::Missing("does not exist".to_owned()),
                },
                Import::File,
            );
        }
        let aliased = self.aliases.iter().find_map(|(pattern, target)| {
            let rest = match pattern.split_once('*') {
                Some((start, end)) => specifier.strip_prefix(start)?.strip_suffix(end)?,
                None => (pattern == specifier).then_some("")?,
            };
            self.module_at(&path::clean(&target.replace('*', rest)))
        });
        let name = specifier.trim_start_matches("node:").trim_end_matches("/index.js");
        let scope_end =
            if name.starts_with('@') { name.find('/').map_or(0, |slash| slash + 1) } else { 0 };
        aliased.map_or_else(
            || {
                Import::Package(format!(
                    "{}{}",
                    &name[..scope_end],
                    name[scope_end..].replace('/', ".")
                ))
            },
            Import::File,
        )
    }
}
