//! Pairs a node group with its launch template or launch configuration.

use std::collections::HashMap;

use willjoin_model::{Edit, Encoding, GroupKind, Hole, Remedy, Span, Text};

use super::{Draft, Survey};
use willjoin_hcl::error::Result;
use willjoin_hcl::eval::Planned;
use willjoin_hcl::value::{BlockId, Handle, Kind, Value};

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
        self.optional(owner, name).map_or_else(Vec::new, Value::into_items_or_self)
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

        if named.is_empty() {
            let by_name = self.found.by_name.take().unwrap_or_else(|| self.index_by_name());
            for reference in references.iter().filter_map(|reference| reference.to_text().ok()) {
                let alike = by_name.get(reference.shape()).into_iter().flatten();
                let same = alike.filter(|(id, name)| {
                    name.is_same_as(&reference) && is_kind(&self.evaluator.block(*id).kind)
                });
                named.extend(same.map(|(id, _)| *id));
            }
            self.found.by_name = Some(by_name);
        }
        named.first().copied().filter(|first| named.iter().all(|id| id == first))
    }

    fn index_by_name(&mut self) -> HashMap<String, Vec<(BlockId, Text)>> {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for id in self.found.resources.clone() {
            let (block, resource) =
                (self.evaluator.block(id), self.evaluator.handle(Handle::Block(id)));
            if !is_launch_settings(&block.kind) && block.kind != "aws_iam_instance_profile" {
                continue;
            }
            let planned = ["id", "name", "arn"]
                .map(|name| self.plan.as_deref()?.attribute(&block.address, name));
            let names = planned.into_iter().flatten().chain(self.optional(&resource, "name"));
            for name in names.filter_map(|name| name.to_text().ok()) {
                index.entry(name.shape().to_owned()).or_default().push((id, name));
            }
        }
        index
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
        self.found.attached.insert(id);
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
        let expression =
            attribute.map(|attribute| attribute.site.value.clone()).filter(Span::is_in_hcl);
        draft.group.base64_remedy = expression.as_ref().map(|expression| {
            Remedy::new(
                "wrap it in `base64encode()`",
                Edit::around(expression, "base64encode(", ")"),
            )
        });
        draft.group.user_data_expression = expression;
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
