//! Built-in models of public components, which add to a stack the children that each would make.

pub mod awsx;
pub mod eks;

use willjoin_model::Project;
use willjoin_model::resource::{Model, ResourceId};

use crate::kinds;
use crate::stack::Stack;
use eks::Release;

const MODELS: [&dyn for<'a> Model<Expansion<'a>, ResourceId>; 1] = [&eks::EksComponents];

/// A stack, while its components are expanded.
pub struct Expansion<'a> {
    stack: &'a mut Stack,
    eks_release: &'a Release,
    project: &'a mut Project,
}

pub fn expand(stack: &mut Stack, eks_release: &Release, project: &mut Project) {
    let created: Vec<ResourceId> = stack.ids().filter(|id| !stack[*id].is_external).collect();
    let mut expansion = Expansion { stack, eks_release, project };
    for id in created {
        for model in MODELS {
            if model.emit(&mut expansion, id) {
                break;
            }
        }
    }
}

/// The children that a property of a component comes from, where they are made as soon as it is.
pub fn behind_property(stack: &Stack, id: ResourceId, key: &str) -> Vec<ResourceId> {
    match &*stack[id].kind {
        kinds::AWSX_VPC => awsx::behind_property(stack, id, key),
        kinds::EKS_CLUSTER => Vec::from_iter(eks::security_groups::behind_property(stack, id, key)),
        _ => Vec::new(),
    }
}
