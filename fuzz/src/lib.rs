//! What every fuzz target does with its files. None of it may panic, hang or run out of memory.

use willjoin_core::{MemoryFiles, Options, Safety, TextStyle, fix, render};

pub fn exercise(files: &[(&str, &[u8])], path: &str, options: &Options) {
    let files = MemoryFiles::from_iter(files.iter().copied());
    let fixed = fix(&files, &[path], options, Safety::Unsafe);
    fixed.report.to_text(TextStyle::Plain);
    render(&files, &[path], options);
}

/// Checks `bytes` as user data, for an OS and a kind of group that their length picks.
pub fn exercise_user_data(bytes: &[u8]) {
    let mut options = Options::default();
    _ = options.os(["al2", "al2023", "al2", "bottlerocket", "al2023"][bytes.len() % 5]);
    _ = options.kind(["self-managed", "managed"][bytes.len() % 2]);
    exercise(&[("user-data", bytes)], "user-data", &options);
}
