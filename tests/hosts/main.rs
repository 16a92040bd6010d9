//! Runs what each host is given, with the built command and the real tools.

#![cfg(test)]

mod code_hosts;
mod opa;
mod spacelift;
mod wrapper;
