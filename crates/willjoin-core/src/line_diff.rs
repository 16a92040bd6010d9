//! Aligns two lists of lines.
//!
//! `similar`'s own shortcuts choose an algorithm as they run, and so bring all of them into the WASM module.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// The runs of changes, each with up to `context` equal lines on either side.
pub fn hunks(old: &[&str], new: &[&str], context: usize) -> Vec<Vec<DiffOp>> {
    let mut operations = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut operations, old, 0..old.len(), new, 0..new.len());
    similar::group_diff_ops(operations.into_inner().into_inner().into_ops(), context)
}
