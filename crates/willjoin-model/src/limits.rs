//! Bounds that turn oversized or runaway input into a quick refusal.

/// Bytes in one source file.
pub const FILE_BYTES: usize = 16 << 20;
/// Bytes in one evaluated, gunzipped or alias-expanded value.
pub const VALUE_BYTES: usize = 16 << 20;
/// What each element or piece of a value counts for, which bounds their number too.
pub const ELEMENT_BYTES: usize = 32;
/// Levels of nesting in a document or a value.
pub const NESTING: usize = 64;
/// Levels of module calls.
pub const MODULE_DEPTH: usize = 32;
/// Instances of one block.
pub const INSTANCES: usize = 10_000;
/// Instances of the modules, and of the resources that are evaluated, in one Terraform project.
pub const PROJECT_INSTANCES: usize = 50_000;
/// Expressions that wait on one another at once, which bounds the stack.
pub const EVALUATION_DEPTH: usize = 512;
/// Evaluation steps in one project.
pub const STEPS: usize = 20_000_000;
/// Bytes in a plan.
pub const PLAN_BYTES: usize = 512 << 20;
