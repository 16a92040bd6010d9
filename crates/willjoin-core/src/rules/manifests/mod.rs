//! Faults that only a manifest can have.

mod pool_without_class;
mod refused_manifest;
mod selector_matches_nothing;

use super::Rule;

pub const RULES: &[Rule] =
    &[pool_without_class::RULE, refused_manifest::RULE, selector_matches_nothing::RULE];
