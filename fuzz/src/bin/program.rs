//! The input is a Pulumi program.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = [("Pulumi.yaml", &b"runtime: nodejs"[..]), ("index.ts", bytes)];
    willjoin_fuzz::exercise(&files, ".", &Default::default());
});
