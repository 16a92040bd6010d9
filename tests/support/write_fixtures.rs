//! Writes each case of the rules' tests as a folder, for the tests that compare the builds.

#![expect(clippy::unwrap_used, reason = "test support")]

use std::path::PathBuf;
use std::{env, fs};

use willjoin_tests::cases;

fn main() {
    let target = PathBuf::from(env::args_os().nth(1).unwrap());
    _ = fs::remove_dir_all(&target);
    for (name, text) in cases::files_in("rules") {
        for (index, case) in cases::parse(&text).into_iter().enumerate() {
            for (path, contents) in case.files {
                let path = target.join(format!("{name}-{index}")).join(path);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, contents).unwrap();
            }
        }
    }
}
