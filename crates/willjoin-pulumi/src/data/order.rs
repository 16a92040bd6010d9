//! Puts a stack into an order in which the engine could have made it.
//!
//! Previews and exports come in such an order, and the survey relies on it. A stack policy is
//! given the resources in the order of a Go map, which differs from run to run.

use std::collections::{BTreeMap, BTreeSet};

use super::steps::Kept;

/// Each resource comes after its parent and its dependencies. The order given makes no difference.
pub fn as_created(resources: Vec<Kept<'_>>) -> Vec<Kept<'_>> {
    let mut unvisited: BTreeMap<String, Kept<'_>> =
        resources.into_iter().map(|resource| (resource.urn.clone(), resource)).collect();
    let mut ordered = Vec::new();
    while let Some((_, start)) = unvisited.pop_first() {
        // Each resource on the trail waits for the next, and has the URNs that are still to be visited.
        let mut trail = vec![(awaited_by(&start), start)];
        while let Some((mut awaited, resource)) = trail.pop() {
            let Some(urn) = awaited.pop_first() else {
                ordered.push(resource);
                continue;
            };
            trail.push((awaited, resource));
            if let Some(next) = unvisited.remove(&urn) {
                trail.push((awaited_by(&next), next));
            }
        }
    }
    ordered
}

fn awaited_by(Kept { state, .. }: &Kept<'_>) -> BTreeSet<String> {
    let by_property = state.property_dependencies.iter().flat_map(BTreeMap::values);
    let dependencies = by_property.chain([&state.dependencies]).flatten().flatten();
    dependencies.chain(&state.parent).cloned().collect()
}
