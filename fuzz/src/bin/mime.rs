//! The input is a launch template's user data.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    willjoin_fuzz::exercise_user_data(bytes);
});
