//! Finds the keys of map literals in a Go program for x86-64.
//!
//! Go stores strings end to end, so only a reference to one tells where it starts and ends.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

/// Where Go's linker loads the first byte of the file.
const LOAD_ADDRESS: u64 = 0x40_0000;
const LENGTHS: std::ops::RangeInclusive<u8> = 3..=70;
/// The most bytes from one key of a map to the next, in code and in a static array.
const CODE_STEP: usize = 2048;
const ARRAY_STEP: usize = 16;

/// Where a string is referred to, and the string.
type Reference<'a> = (usize, &'a str);

/// The names that seem to be keys of the same maps as some `known` names. Not all of them are.
pub fn stored_beside<'a>(binary: &'a [u8], known: &BTreeSet<&str>) -> Result<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for (references, step) in [(in_code(binary), CODE_STEP), (in_arrays(binary), ARRAY_STEP)] {
        for run in references.chunk_by(|(before, _), (after, _)| after - before <= step) {
            if run.iter().any(|(_, name)| known.contains(name)) {
                names.extend(run.iter().map(|(_, name)| *name));
            }
        }
    }
    let found = known.iter().filter(|name| names.contains(*name)).count();
    ensure!(
        found * 4 > known.len() * 3,
        "only {found} of {} known names were found: Go may now lay out maps differently",
        known.len()
    );
    Ok(names)
}

/// A map that is filled by code has `lea rcx, [rip + OFFSET]` and `mov edi, LENGTH` for each key.
fn in_code(binary: &[u8]) -> Vec<Reference<'_>> {
    const LEA_LENGTH: usize = 7;
    let mut references = Vec::new();
    for (at, code) in binary.array_windows().enumerate() {
        let [0x48, 0x8d, 0x0d, a, b, c, d, 0xbf, length, 0, 0, 0] = *code else { continue };
        let start = (at + LEA_LENGTH).checked_add_signed(i32::from_le_bytes([a, b, c, d]) as isize);
        if let Some(name) = start.and_then(|start| name_at(binary, start, length)) {
            references.push((at, name));
        }
    }
    references
}

/// A map that is filled from a static array has an address and a length there for each key.
fn in_arrays(binary: &[u8]) -> Vec<Reference<'_>> {
    let mut references = Vec::new();
    let (words, _) = binary.as_chunks::<8>();
    for (index, [address, length]) in words.array_windows().enumerate() {
        let [length, 0, 0, 0, 0, 0, 0, 0] = *length else { continue };
        let start = u64::from_le_bytes(*address).checked_sub(LOAD_ADDRESS);
        if let Some(name) = start.and_then(|start| name_at(binary, start as usize, length)) {
            references.push((index * 8, name));
        }
    }
    references
}

/// The string there, if it is a name in camel case.
fn name_at(binary: &[u8], start: usize, length: u8) -> Option<&str> {
    let bytes = binary.get(start..)?.get(..usize::from(length))?;
    let is_name = LENGTHS.contains(&length)
        && bytes[0].is_ascii_uppercase()
        && bytes.iter().all(u8::is_ascii_alphanumeric);
    if is_name { str::from_utf8(bytes).ok() } else { None }
}
