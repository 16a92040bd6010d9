//! Runs the tests that need no outside tool and no WASM build.

use anyhow::Result;

use crate::cargo;

/// A test that runs an outside tool has one of these in its name, or in that of its module.
const NEEDS_A_TOOL: [&str; 3] = ["real_", "_agree_with_", "tests::configurations::"];

pub fn run() -> Result<()> {
    let mut command = cargo();
    command.args(["test", "--workspace", "--locked", "--no-fail-fast", "--quiet", "--"]);
    for name in NEEDS_A_TOOL {
        command.args(["--skip", name]);
    }
    crate::run(&mut command)
}
