//! What each resource waits for.

use willjoin_model::{Edge, Graph, NodeId};

use crate::stack::Stack;

/// Returns each resource's node. Pulumi cannot have cycles, so edges that only may order are marked as such.
pub fn build(stack: &Stack, graph: &mut Graph) -> Vec<NodeId> {
    let name = |id| {
        let resource = &stack[stack.owner(id)];
        resource.binding.clone().unwrap_or_else(|| format!("«{}»", resource.name))
    };
    let nodes: Vec<NodeId> = stack.ids().map(|id| graph.add(name(id))).collect();
    // What a component is made to wait for counts for all inside it, but its children do not wait for one another.
    let inherited: Vec<NodeId> = stack.ids().map(|_| graph.add(String::new())).collect();
    let mut connect = |from, to, span, certain| {
        graph.connect(from, Edge { to, span, certain, is_to_whole_call: false })
    };
    for id in stack.ids() {
        let (resource, node, waits) = (&stack[id], nodes[id.0], inherited[id.0]);
        connect(node, waits, None, true);
        if let Some(parent) = resource.parent {
            connect(waits, inherited[parent.0], None, false);
            match stack[parent].is_custom {
                true => connect(node, nodes[parent.0], None, true),
                false => connect(nodes[parent.0], node, None, false),
            }
        }
        let explicit = resource.options.entry("dependsOn");
        for value in resource.inputs.entries().iter().map(|(_, value)| value).chain([&explicit]) {
            value.sources().iter().for_each(|source| {
                connect(waits, nodes[source.0], value.span.clone(), *source < id)
            });
        }
        for source in resource.after.iter().chain(&resource.inputs.from) {
            connect(waits, nodes[source.0], None, *source < id);
        }
    }
    for id in stack.ids() {
        if let Some(unknown) = stack[id].options.entry("dependsOn").why_opaque() {
            graph.add_unseen_edges(inherited[id.0], unknown);
        }
    }
    nodes
}
