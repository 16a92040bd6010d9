//! Takes the place of the crate with which Ruff's parser reads `"\N{BULLET}"`.
//!
//! Its table of names would be among the largest parts of the WASM module, for an escape that user data
//! hardly ever has. The Python evaluator makes a hole of each such escape, whatever is returned here.

pub fn character(_name: &str) -> Option<char> {
    Some(char::REPLACEMENT_CHARACTER)
}
