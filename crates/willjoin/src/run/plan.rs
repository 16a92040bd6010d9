//! A saved plan, as Terraform itself shows it.

use std::ffi::OsString;

use serde::Deserialize;
use willjoin_core::{Entry, EntryKind, FileError, Files};

use crate::Host;

const NAME: &str = "(saved plan).json";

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

/// The host's files, and the plan.
pub struct WithPlan<'h> {
    host: &'h dyn Host,
    /// The name under which the core finds it. It holds secrets, and so is written nowhere.
    path: String,
    json: Vec<u8>,
}

impl<'h> WithPlan<'h> {
    pub fn show(
        host: &'h dyn Host,
        program: &OsString,
        folder: Option<&str>,
        file: &str,
    ) -> Result<Self, String> {
        let chdir = folder.map(|folder| format!("-chdir={folder}"));
        let arguments: Vec<String> =
            chdir.into_iter().chain(["show", "-json", file].map(str::to_owned)).collect();
        // These are meant for the user's own command, and `show` may refuse them.
        let json = host.capture(program, &arguments, &["TF_CLI_ARGS", "TF_CLI_ARGS_show"]);
        Ok(Self {
            host,
            path: folder.map_or_else(|| NAME.to_owned(), |folder| format!("{folder}/{NAME}")),
            json: json.map_err(|error| {
                format!("the plan {file} cannot be shown, and so cannot be checked: {error}")
            })?,
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// A plan to destroy, or to change nothing, makes none.
    pub fn could_create(&self) -> bool {
        serde_json::from_slice::<Changes>(&self.json).map_or(true, |plan| {
            let mut actions =
                plan.resource_changes.iter().flat_map(|resource| &resource.change.actions);
            actions.any(|action| !["no-op", "read", "delete", "forget"].contains(&&**action))
        })
    }
}

impl Files for WithPlan<'_> {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        if path.ends_with(NAME) { Ok(self.json.clone()) } else { self.host.read(path, limit) }
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        self.host.list(folder)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        if path.ends_with(NAME) { Some(EntryKind::File) } else { self.host.kind(path) }
    }

    fn real_path(&self, path: &str) -> String {
        self.host.real_path(path)
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.host.is_ignored(path)
    }
}
