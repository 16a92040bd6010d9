//! The input is a script that runs under `set -e`, before the bootstrap.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let script = [b"#!/bin/bash -e\n", bytes, b"\n/etc/eks/bootstrap.sh demo\n"].concat();
    willjoin_fuzz::exercise_user_data(&script);
});
