//! Faults that only a Pulumi program can have.

mod depends_on_empty_component;
mod eks_package_bug;
mod kubeconfig_lacks_role;
mod not_a_resource;
mod output_in_string;
mod plugin_loses_vpc_cni;
mod rejected_eks_option;
mod variable_expanded_early;

use super::Rule;

pub const RULES: &[Rule] = &[
    depends_on_empty_component::RULE,
    eks_package_bug::RULE,
    kubeconfig_lacks_role::RULE,
    not_a_resource::RULE,
    output_in_string::RULE,
    plugin_loses_vpc_cni::RULE,
    rejected_eks_option::RULE,
    variable_expanded_early::RULE,
];
