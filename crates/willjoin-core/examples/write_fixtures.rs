//! Writes each case of the rules' tests as a folder, for the tests that compare the builds.

#![expect(clippy::unwrap_used, reason = "test support")]

#[path = "../tests/cases/mod.rs"]
mod cases;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let target = PathBuf::from(env::args_os().nth(1).unwrap());
    _ = fs::remove_dir_all(&target);
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let rules = fs::read_dir(tests.join("rules")).unwrap().map(|entry| entry.unwrap().path());
    for source in rules.chain([tests.join("idioms.txt")]) {
        let (name, text) = (source.file_stem().unwrap(), fs::read_to_string(&source).unwrap());
        for (index, case) in cases::parse(&text).into_iter().enumerate() {
            for (path, contents) in case.files {
                let path = target.join(format!("{}-{index}", name.display())).join(path);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, contents).unwrap();
            }
        }
    }
}
