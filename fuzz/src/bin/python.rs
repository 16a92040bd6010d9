//! The input is a Pulumi program in Python.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = [("Pulumi.yaml", &b"runtime: python"[..]), ("__main__.py", bytes)];
    willjoin_fuzz::exercise(&files, ".", &Default::default());
});
