//! Holds the Pulumi forms to the types of the real SDKs, which the npm package's tests install.

use std::os::unix::fs::symlink;
use std::process::Command;

use willjoin_tests::{Project, finish, repository};

use crate::all_cases;

#[test]
fn the_programs_compile_against_the_real_sdks() {
    let packages = repository().join("npm/willjoin/node_modules");
    assert!(packages.exists(), "{} is missing: run `cargo xtask setup`", packages.display());
    let mut programs = Vec::new();
    for case in all_cases() {
        let sources = case.forms.pulumi.into_iter().filter(|(path, _)| path == "index.ts");
        programs.extend(sources.map(|(_, text)| (format!("{}.ts", case.name), text)));
    }
    let project = Project::of(&programs);
    symlink(&packages, project.path().join("node_modules")).unwrap();
    let mut compiler = Command::new("node");
    compiler.arg(packages.join("typescript/bin/tsc")).current_dir(project.path());
    compiler.args([
        "--noEmit",
        "--strict",
        "--skipLibCheck",
        "--target",
        "es2022",
        "--module",
        "commonjs",
    ]);
    finish(compiler.args(programs.iter().map(|(path, _)| path))).expect(0, "");
}
