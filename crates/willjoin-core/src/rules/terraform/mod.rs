//! Faults that only a Terraform configuration can have.

mod contents_as_path;
mod depends_on_eks_module;
mod depends_on_replaces_policies;
mod failing_expression;
mod generated_file_read;
mod invalid_depends_on;
mod missing_template_variable;
mod provider_not_configured;
mod rejected_module_input;
mod reordered_parts;
mod token_expires;
mod unescaped_shell_variable;
mod unread_group_key;

use super::Rule;

pub const RULES: &[Rule] = &[
    contents_as_path::RULE,
    depends_on_eks_module::RULE,
    depends_on_replaces_policies::RULE,
    failing_expression::RULE,
    generated_file_read::RULE,
    invalid_depends_on::RULE,
    missing_template_variable::RULE,
    provider_not_configured::RULE,
    rejected_module_input::RULE,
    reordered_parts::RULE,
    token_expires::RULE,
    unescaped_shell_variable::RULE,
    unread_group_key::RULE,
];
