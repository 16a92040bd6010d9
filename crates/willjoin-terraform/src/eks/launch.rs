//! Pairs a node group with its launch template or launch configuration.

use willjoin_model::{Encoding, GroupKind, Hole, Text};

use super::{Draft, Survey};
use crate::error::Result;
use crate::value::{BlockId, Handle, Kind, Value};

pub fn is_launch_settings(kind: &str) -> bool {
    matches!(kind, "aws_launch_template" | "aws_launch_configuration")
}

impl Survey<'_, '_> {
    /// A setting that only describes the group, so that its failure hides nothing of the user data.
    pub(super) fn optional(&mut self, owner: &Value, name: &str) -> Option<Value> {
        self.evaluator
            .setting(owner, name)
            .unwrap_or_else(|error| Some(Value::unknown(Hole::derived(name, error.to_string()))))
    }

    pub(super) fn blocks(&mut self, owner: &Value, name: &str) -> Vec<Value> {
        let found = self.optional(owner, name);
        found.map_or_else(Vec::new, |value| {
            value.items().map_or_else(|| vec![value.clone()], <[_]>::to_vec)
        })
    }

    /// The one resource of a kind that `references`, each an id or a name, point at.
    pub(super) fn find_resource(
        &mut self,
        references: &[Value],
        is_kind: fn(&str) -> bool,
    ) -> Option<BlockId> {
        let holes: Vec<_> = references.iter().flat_map(Value::holes).collect();
        let sources = holes
            .iter()
            .flat_map(|hole| &hole.sources)
            .filter_map(|address| self.evaluator.resource_at(address));
        let mut named: Vec<BlockId> =
            sources.filter(|id| is_kind(&self.evaluator.block(*id).kind)).collect();
        named.dedup();
        if named.is_empty() {
            let references: Vec<Text> =
                references.iter().filter_map(|reference| reference.to_text().ok()).collect();
            let candidates: Vec<BlockId> = self
                .found
                .resources
                .iter()
                .copied()
                .filter(|id| is_kind(&self.evaluator.block(*id).kind))
                .collect();
            for id in candidates {
                let (resource, address) = (
                    self.evaluator.handle(Handle::Block(id)),
                    self.evaluator.block(id).address.clone(),
                );
                let planned = ["id", "name", "arn"]
                    .map(|name| self.evaluator.plan()?.attribute(&address, name));
                let names = planned
                    .into_iter()
                    .flatten()
                    .chain(self.optional(&resource, "name"))
                    .filter_map(|name| name.to_text().ok());
                named.extend(
                    names
                        .into_iter()
                        .any(|name| references.iter().any(|reference| reference.is_same_as(&name)))
                        .then_some(id),
                );
            }
        }
        <[BlockId; 1]>::try_from(named).ok().map(|[only]| only)
    }

    /// Takes the image and the user data from the settings that `references` point at.
    pub(super) fn attach(&mut self, draft: &mut Draft, references: &[Value]) {
        let Some(id) = self.find_resource(references, is_launch_settings) else {
            let cause = references
                .iter()
                .flat_map(Value::holes)
                .next()
                .map(|hole| format!(" ({})", hole.reason));
            let reason = format!(
                "its launch template cannot be told from these files{}",
                cause.unwrap_or_default()
            );
            draft.user_data = Ok(Some(Value::unknown(Hole::derived("launch template", reason))));
            return;
        };
        self.found.attached.push(id);
        let settings = self.evaluator.handle(Handle::Block(id));
        let image = self.optional(&settings, "image_id");
        self.set_image(&mut draft.group, image.as_ref());
        if draft.group.kind == GroupKind::Managed {
            self.add_template_fields(&mut draft.group, &settings);
        }
        let block = self.evaluator.block(id);
        let attribute = ["user_data", "user_data_base64"]
            .into_iter()
            .find_map(|name| block.block.body.attribute(name));
        draft.group.user_data_site =
            attribute.map(|attribute| attribute.site.span()).filter(|span| span.is_editable());
        let new_assumptions: Vec<_> =
            block.assumes.iter().filter(|a| !draft.group.assumes.contains(a)).cloned().collect();
        draft.group.assumes.extend(new_assumptions);
        draft.user_data = self.user_data_of(id);
    }

    pub(super) fn user_data_of(&mut self, id: BlockId) -> Result<Option<Value>> {
        let settings = self.evaluator.handle(Handle::Block(id));
        let given = self.evaluator.setting(&settings, "user_data")?;
        if self.evaluator.block(id).kind == "aws_launch_template" {
            return Ok(given);
        }
        // For a launch configuration the provider does the encoding, unless the text looks encoded already.
        let Some(given) = given else {
            return self.evaluator.setting(&settings, "user_data_base64");
        };
        let encode = |text: &Text| {
            if text.decode().is_ok() { text.clone() } else { text.encode(Encoding::Base64) }
        };
        Ok(Some(
            given
                .as_text()
                .map_or_else(|| given.clone(), |text| given.with_kind(Kind::String(encode(text)))),
        ))
    }
}
