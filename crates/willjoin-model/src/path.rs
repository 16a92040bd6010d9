//! Paths as strings with `/`, worked on without touching a disk.

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// Removes `.`, `..` and repeated slashes, as Go's `path.Clean` does.
pub fn clean(path: &str) -> String {
    if is_clean(path) {
        return path.to_owned();
    }
    let rooted = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if rooted => {}
            _ => parts.push(part),
        }
    }
    match (rooted, parts.is_empty()) {
        (true, _) => ["/", &parts.join("/")].concat(),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}

/// A quick test that most paths pass. Some clean ones fail it, such as `..`.
fn is_clean(path: &str) -> bool {
    let mut parts = path.strip_prefix('/').unwrap_or(path).as_bytes().split(|&byte| byte == b'/');
    parts.all(|part| !matches!(part, b"" | b"." | b".."))
}

pub fn join(base: &str, path: &str) -> String {
    if is_absolute(path) { clean(path) } else { clean(&[base, "/", path].concat()) }
}

pub fn parent(path: &str) -> String {
    clean(path.rfind('/').map_or("", |slash| &path[..=slash]))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether `path` is `folder` or lies below it. Both must be clean.
pub fn is_within(path: &str, folder: &str) -> bool {
    if folder == "." {
        return !is_absolute(path) && path.split('/').next() != Some("..");
    }
    let rest = path.strip_prefix(folder.trim_end_matches('/'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

/// The way from `base` to `path`. Both must be clean and absolute.
pub fn relative(path: &str, base: &str) -> String {
    let [to, from] = [path, base].map(|path| path.split_terminator('/').collect::<Vec<_>>());
    let shared = to.iter().zip(&from).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_owned();
    }
    clean(&format!("{}{}", "../".repeat(from.len() - shared), to[shared..].join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_and_relates_paths() {
        assert_eq!(join("envs/prod", "../../../x/./y"), "../x/y");
        assert_eq!(join("a", "/../b"), "/b");
        assert_eq!(relative("/repo/a/b", "/repo/c"), "../a/b");
        assert_eq!(relative("/repo", "/"), "repo");
        assert_eq!(relative("/repo", "/repo"), ".");
        assert!(is_within("/repo/a", "/repo") && !is_within("/repository", "/repo"));
        assert!(is_within("a", ".") && !is_within("../a", "."));
    }
}
