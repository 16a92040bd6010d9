//! Links the whole core into a WASM module, so that `cargo xtask wasm` can see what it imports.

use std::hint::black_box;

use willjoin_core::{MemoryFiles, Options, TextStyle};

#[expect(unsafe_code, reason = "an export keeps the linker from dropping the core")]
#[unsafe(no_mangle)]
extern "C" fn probe() -> usize {
    let (files, options) = black_box((MemoryFiles::default(), Options::default()));
    let report = willjoin_core::check(&files, &["."], &options);
    report.to_text(TextStyle::Plain).len()
        + willjoin_core::render(&files, &["."], &options).node_groups.len()
}
