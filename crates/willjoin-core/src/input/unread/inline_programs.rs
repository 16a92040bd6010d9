//! Programs that Pulumi's Automation API runs as a function, and that so have no Pulumi.yaml.

use std::sync::Arc;

use willjoin_model::{Files, Remark, SourceFile, Span, path};

use super::search::{first_in_project, place_of, read};
use crate::input::discovery::pulumi_project_of;

/// Each marks the folder of a package, and names what it depends on.
pub const MANIFESTS: [&str; 5] =
    ["package.json", "requirements.txt", "pyproject.toml", "Pipfile", "go.mod"];
const CODE: [&str; 8] = ["ts", "mts", "cts", "js", "mjs", "cjs", "py", "go"];

const IMPORTS_OF_API: [&str; 4] =
    ["pulumi/automation", "pulumi.automation", "pulumi import automation", "/go/auto\""];
/// A program in a folder takes its name from its Pulumi.yaml, so only an inline one is given any of these.
const INLINE_SETTINGS: [&str; 3] = ["projectName", "project_name", "InlineSource("];
const CONSTRUCTORS: [&str; 8] = [
    "eks.ManagedNodeGroup(",
    "eks.NodeGroup(",
    "eks.NodeGroupV2(",
    "eks.Cluster(",
    "eks.NewManagedNodeGroup(",
    "eks.NewNodeGroup(",
    "eks.NewNodeGroupV2(",
    "eks.NewCluster(",
];

/// A package that only exports constructors is a library, and is checked through the programs that import it.
pub fn in_package(files: &dyn Files, manifest: &str) -> Option<Remark> {
    let uses_pulumi = read(files, manifest)?.text.contains("pulumi");
    if !uses_pulumi || pulumi_project_of(files, manifest).is_some() {
        return None;
    }
    let folder = path::parent(manifest);
    first_in_project(files, &folder, &CODE, inline_stack)?;
    let place = first_in_project(files, &folder, &CODE, |file| place_of(file, &CONSTRUCTORS))?;
    let reason = "this may make nodes through Pulumi's Automation API, and willjoin reads no program \
                  without a Pulumi.yaml; the policy pack or a stack export checks them";
    Some(Remark::new(reason, place).hiding_groups())
}

fn inline_stack(file: &Arc<SourceFile>) -> Option<Span> {
    place_of(file, &IMPORTS_OF_API)?;
    place_of(file, &INLINE_SETTINGS)
}
