//! The git repository around a path.

use willjoin_model::{Files, path};

/// The folder, and those above it up to the top of its repository, as seen from the working directory.
pub fn folders_from(files: &dyn Files, folder: &str) -> impl Iterator<Item = String> {
    let above = move |folder: &String| {
        let next = path::join(folder, "..");
        (!is_top(files, folder) && files.real_path(&next) != files.real_path(folder))
            .then_some(next)
    };
    std::iter::successors(Some(folder.to_owned()), above)
}

fn is_top(files: &dyn Files, folder: &str) -> bool {
    files.kind(&path::join(folder, ".git")).is_some()
}

/// As a real path.
pub fn around(files: &dyn Files, folder: &str) -> Option<String> {
    folders_from(files, &files.real_path(folder)).last().filter(|top| is_top(files, top))
}

/// A path as a code host knows it: from the top of the repository, or with none from the working directory.
pub fn path_from_top(files: &dyn Files, file: &str) -> String {
    // A submodule, or a module that Terraform has cloned, is still inside the repository that is being checked.
    let real = files.real_path(file);
    let own = around(files, ".").filter(|top| path::is_within(&real, top));
    let top =
        own.or_else(|| around(files, &path::parent(&real))).unwrap_or_else(|| files.real_path("."));
    path::relative(&real, &top)
}
