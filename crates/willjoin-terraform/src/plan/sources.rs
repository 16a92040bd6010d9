//! Gives a known value the sources that a plan shows for it, and that the value itself has lost.

use willjoin_model::ResourceType;
use willjoin_model::resource::{ResourceId, Resources, Value};

use crate::survey::Survey;
use crate::survey::table::Emitted;

impl Survey<'_, '_> {
    pub(crate) fn add_sources_from_plan(&mut self, id: ResourceId, name: &str, value: &mut Value) {
        let Some(plan) = self.plan.clone().filter(|_| !value.is_absent()) else { return };
        let address = self.name(id);
        if self.is_plan {
            for source in plan.sources.get(&format!("{address}.{name}")).into_iter().flatten() {
                value.from.extend(self.id_at(source));
            }
        }
        // The lookups that a plan has done are in its prior state.
        if let Some(image_name) = value.as_str().and_then(|image| plan.image_name(image)) {
            let lookup = Emitted::new(
                ResourceType::ImageLookup,
                format!("{address}.{name}"),
                &self.place(id),
            );
            let lookup = lookup.with("name_regex", willjoin_hcl::value::Value::from(image_name));
            value.from.push(self.table.emit(lookup));
        }
    }
}
