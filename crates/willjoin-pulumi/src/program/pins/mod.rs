//! The release of the eks package that a lock file or a manifest pins.

mod locks;
mod manifests;
#[cfg(test)]
mod tests;

use willjoin_model::{Remark, Span, Version, path};

use super::{Surroundings, line_at, ranges};
use crate::components::eks::Release;
use locks::{Dependent, LockReader};

const NPM_NAME: &str = "@pulumi/eks";
const BROKEN_AWS: &str = "6.51.0";

/// Whether a range allows a version, as one package manager reads it.
type Allows = fn(&str, Version) -> Option<bool>;

/// The range of versions that a manifest asks for.
struct Requirement {
    range: String,
    site: Span,
}

pub fn of_node_project(around: &Surroundings<'_>) -> Result<Release, Remark> {
    let required = manifests::of_node(around, NPM_NAME)?;
    let release = release(around, required, locks::NODE, ranges::allows)
        .unwrap_or_else(|| Release::unpinned(None));
    let aws = manifests::of_node(around, "@pulumi/aws")?;
    let broken_aws = aws
        .filter(|aws| aws.range.trim_start_matches(['=', 'v']) == BROKEN_AWS)
        .map(|aws| aws.site);
    Ok(Release { broken_aws, ..release })
}

/// Before 1.0, `awsx.ec2.Vpc` was another component.
pub fn has_classic_awsx(around: &Surroundings<'_>) -> bool {
    let required = manifests::of_node(around, "@pulumi/awsx").ok().flatten();
    required.is_some_and(|it| it.range.trim_start_matches(['^', '~', '=', 'v']).starts_with("0."))
}

/// `None` if the project does not seem to use the package.
pub fn of_foreign_project(around: &Surroundings<'_>, runtime: &str) -> Option<Release> {
    let required = manifests::of_foreign(around, runtime);
    match runtime {
        "python" => release(around, required, locks::PYTHON, ranges::pip_allows),
        _ => release(around, required, &[], ranges::allows),
    }
}

/// The release in the nearest lock file that has one, or else the newest that the manifest allows.
fn release(
    around: &Surroundings<'_>,
    required: Option<Requirement>,
    locks: &[(&str, LockReader)],
    allows: Allows,
) -> Option<Release> {
    let range = required.as_ref().map_or("", |required| &required.range);
    let mut unread = None;
    for folder in around.folders() {
        let own = path::relative(&around.working_directory(), &around.files.real_path(&folder));
        let dependent = Dependent { folder: &own, range };
        for (name, read) in locks {
            let path = path::join(&folder, name);
            match locked(around, &path, *read, &dependent, allows) {
                Ok(Some(release)) => return Some(release),
                Ok(None) => {}
                Err(remark) => {
                    around.unused.borrow_mut().push(remark);
                    unread = unread.or(Some(path));
                }
            }
        }
    }
    let Requirement { range, site } = required?;
    let mut release = Release::newest_of(&range, site, |version| allows(&range, version));
    if let Some(path) = unread
        && release.requested.is_some()
    {
        let version = release.version;
        release.assumes = Some(format!("{NPM_NAME} is {version}, since {path} cannot be read"));
    }
    Some(release)
}

/// A locked version that is out of the manifest's range does not count, since an install replaces it.
fn locked(
    around: &Surroundings<'_>,
    path: &str,
    read: LockReader,
    dependent: &Dependent<'_>,
    allows: Allows,
) -> Result<Option<Release>, Remark> {
    if !around.is_file(path) {
        return Ok(None);
    }
    let file = around.source(path)?;
    let versions = read(file.text.trim_start_matches('\u{feff}'), dependent)
        .map_err(|cause| unparsed(path, &cause))?;
    for written in versions {
        if let Some(version) = Version::parse_release(written.trim_matches(['"', '\'']))
            && allows(dependent.range, version) != Some(false)
        {
            let offset = written.as_ptr().addr() - file.text.as_ptr().addr();
            return Ok(Some(Release::exactly(version, Some(line_at(&file, offset)))));
        }
    }
    Ok(None)
}

fn unparsed(path: &str, cause: &str) -> Remark {
    let is_of_node = locks::NODE.iter().any(|(name, _)| *name == path::file_name(path));
    let package = if is_of_node { NPM_NAME } else { "pulumi-eks" };
    let clause = format!("cannot be parsed, so no version of {package} was taken from it: {cause}");
    Remark::about_file(path, &clause)
}

/// Python's tools take a name in any case, and `_` or `.` for `-`.
fn is_python_name(name: &str) -> bool {
    name.replace(['_', '.'], "-").eq_ignore_ascii_case("pulumi-eks")
}
