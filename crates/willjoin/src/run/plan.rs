//! A saved plan, as Terraform itself shows it.

use std::ffi::OsString;

use serde::Deserialize;
use willjoin_core::FileError;
use willjoin_model::path;

use crate::Host;

#[derive(Deserialize)]
struct Changes {
    #[serde(default)]
    resource_changes: Vec<ResourceChange>,
}

#[derive(Deserialize)]
struct ResourceChange {
    change: Change,
}

#[derive(Deserialize)]
struct Change {
    actions: Vec<String>,
}

/// The plan in `file` as JSON. `folder` is that of `-chdir`.
pub fn show(
    host: &dyn Host,
    program: &OsString,
    folder: Option<&str>,
    file: &str,
) -> Result<Vec<u8>, String> {
    let refusal =
        |cause| format!("the plan {file} cannot be shown, and so cannot be checked: {cause}");
    // `show` would drain a pipe, and leave nothing for `apply`. To the host, a bare `-` is standard input.
    let path = host.real_path(&path::join(folder.unwrap_or("."), file));
    if let Err(cause @ FileError::Stream) = host.read(&path, 0) {
        return Err(refusal(cause.to_string()));
    }
    let chdir = folder.map(|folder| format!("-chdir={folder}"));
    let arguments: Vec<String> =
        chdir.into_iter().chain(["show", "-json", file].map(str::to_owned)).collect();
    // These are meant for the user's own command, and `show` may refuse them.
    host.capture(program, &arguments, &["TF_CLI_ARGS", "TF_CLI_ARGS_show"]).map_err(refusal)
}

/// A plan to destroy, or to change nothing, makes no node.
pub fn could_create(json: &[u8]) -> bool {
    serde_json::from_slice::<Changes>(json).map_or(true, |plan| {
        let mut actions =
            plan.resource_changes.iter().flat_map(|resource| &resource.change.actions);
        actions.any(|action| !["no-op", "read", "delete", "forget"].contains(&&**action))
    })
}
