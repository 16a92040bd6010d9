//! Faults that only a manifest can have.

mod refused_manifest;

use super::Rule;

pub const RULES: &[Rule] = &[refused_manifest::RULE];
