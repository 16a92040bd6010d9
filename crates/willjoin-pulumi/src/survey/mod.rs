//! Offers a stack's resources to the views, and collects the faults that only Pulumi has.

mod base64;
mod changes;
mod graph;
pub mod names;
mod options;
mod resources;
pub mod stringified;

use willjoin_model::resource::{ReadViews, Value};
use willjoin_model::{Manifest, Project, Remark, Route};

use crate::components::{self, eks::Release};
use crate::stack::Stack;
use crate::{emit, kinds};

/// With a `release`, components hold their arguments, and their children are worked out.
pub fn survey<Views>(
    mut stack: Stack,
    release: Option<&Release>,
    mut project: Project,
    read_views: ReadViews<Views>,
) -> (Project, Views) {
    project.dialect = stack.dialect;
    for id in stack.ids() {
        let mut faults = stringified::take_out(&mut stack[id], project.dialect);
        faults.extend(options::faults(&stack, &stack[id]));
        if kinds::is_for_nodes(&stack[id].kind) {
            let address = stack.address(stack.owner(id));
            faults.iter_mut().for_each(|fault| fault.groups.push(address.clone()));
        }
        project.faults.extend(faults);
    }
    let modelled_from = release.map_or(0, |_| stack.resources.len());
    if let Some(release) = release {
        components::expand(&mut stack, release, &mut project);
    }
    project.moves = changes::moves(&stack);
    collect_manifests(&stack, &mut project);
    note_unread_makers(&stack, &mut project);
    let mut resources = resources::StackResources::new(stack, modelled_from, project);
    let views = read_views(&mut resources);
    let mut project = resources.project;
    let groups = &project.groups;
    for fault in &mut project.faults {
        fault.groups.retain(|address| groups.iter().any(|group| group.address == *address));
    }
    (project, views)
}

fn collect_manifests(stack: &Stack, project: &mut Project) {
    for id in stack.ids() {
        let resource = &stack[id];
        let kind = resource.kind.as_str();
        let (texts, route) = if kinds::is_karpenter_object(kind) {
            (vec![emit::yaml(&resource.inputs)], Route::Direct)
        } else if kind.starts_with("kubernetes:helm.sh/") {
            (vec![emit::yaml(&resource.inputs.get("values"))], Route::HelmValues)
        } else if kind.starts_with("kubernetes:yaml") {
            let yaml = resource.inputs.get("yaml");
            (yaml.items().iter().chain([&yaml]).filter_map(Value::text).collect(), Route::Indirect)
        } else {
            continue;
        };
        project.manifests.extend(texts.into_iter().map(|text| Manifest {
            address: stack.address(id),
            text: text.or_origin(&resource.span),
            span: resource.span.clone(),
            assumes: resource.assumes.clone(),
            route,
        }));
    }
}

fn note_unread_makers(stack: &Stack, project: &mut Project) {
    for resource in &stack.resources {
        if let Some(maker) = kinds::unread_maker(&resource.kind) {
            let reason = format!(
                "this makes nodes through {maker}, which willjoin does not read; it can check \
                 their user data as a file"
            );
            project.unchecked.push(Remark::new(reason, resource.span.clone()).hiding_groups());
        }
    }
}
