//! The native `willjoin` command.

mod native;

use std::process::ExitCode;

/// Parsing makes many small allocations on several threads, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let run = || willjoin::run(std::env::args_os(), &native::Native::default());
    let status = std::thread::Builder::new()
        .stack_size(native::STACK_BYTES)
        .spawn(run)
        .ok()
        .and_then(|thread| thread.join().ok());
    ExitCode::from(status.unwrap_or(willjoin::EXIT_BAD_INPUT))
}
