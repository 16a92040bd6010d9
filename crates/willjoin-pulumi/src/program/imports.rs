//! Which file or package an import means.

use willjoin_model::path;

use super::string_at;
use super::surroundings::Surroundings;

const ENDINGS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"];

pub enum Import {
    File(String),
    /// With the way into it after dots: `@pulumi/aws.ec2`.
    Package(String),
    /// With a clause that says why.
    Missing(String),
}

pub fn entry_point(around: &Surroundings<'_>) -> Option<String> {
    let manifest = around.data(&path::join(&around.folder, "package.json")).ok();
    let named = manifest.and_then(|manifest| string_at(&manifest, "main"));
    let built_from = named.iter().flat_map(|main| sources_of(main));
    let mut candidates = named.iter().cloned().chain(built_from).chain(["index".to_owned()]);
    candidates.find_map(|name| around.module_at(&path::join(&around.folder, &name)))
}

/// Where the source may be of a file that a build makes, such as `dist/index.js`.
pub fn sources_of(built: &str) -> Vec<String> {
    let built = built.trim_start_matches("./").trim_end_matches(".d.ts");
    let rests = built.match_indices('/').take(2).map(|(slash, _)| &built[slash + 1..]);
    rests.flat_map(|rest| [format!("src/{rest}"), rest.to_owned()]).collect()
}

impl Surroundings<'_> {
    /// TypeScript comes first, since a `.js` beside it is what was made of it.
    pub(super) fn module_at(&self, path: &str) -> Option<String> {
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
            return self
                .module_at(&found)
                .map_or_else(|| Import::Missing(self.why_missing(&found)), Import::File);
        }
        let aliased = self.aliases.iter().find_map(|(pattern, target)| {
            self.module_at(&path::clean(&target.replace('*', matched(pattern, specifier)?)))
        });
        let aliased = aliased.or_else(|| self.in_own_packages(specifier, from));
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

/// What the `*` of a pattern stands for in a specifier that matches it.
pub fn matched<'s>(pattern: &str, specifier: &'s str) -> Option<&'s str> {
    match pattern.split_once('*') {
        Some((start, end)) => specifier.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == specifier).then_some(""),
    }
}
