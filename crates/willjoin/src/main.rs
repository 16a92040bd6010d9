//! The native `willjoin` command.

mod native;

use std::process::ExitCode;

/// The evaluator recurses, within a limit that this much stack allows in a debug build too.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let run = || willjoin::run(std::env::args_os(), &native::Native::default());
    let status = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(run)
        .ok()
        .and_then(|thread| thread.join().ok());
    ExitCode::from(status.unwrap_or(willjoin::EXIT_BAD_INPUT))
}
