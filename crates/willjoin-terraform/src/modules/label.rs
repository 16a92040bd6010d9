//! Cloud Posse's modules switch every resource by one output of their label module. Knowing that
//! output lets them be checked when only the label module is missing.

use super::ModuleModel;
use crate::survey::Survey;
use willjoin_model::Hole;
use willjoin_model::resource::Model;

use willjoin_hcl::error::Result;
use willjoin_hcl::eval::Evaluator;
use willjoin_hcl::value::{Entries, ModuleId, Value};

const OTHER_CONTEXT_KEYS: &str = "namespace tenant environment stage name delimiter attributes \
                                  tags additional_tag_map regex_replace_chars label_order \
                                  id_length_limit label_key_case label_value_case \
                                  descriptor_formats labels_as_tags";

pub struct LabelModule;

impl Model<Survey<'_, '_>, ModuleId> for LabelModule {
    /// It makes no resource, and its other outputs are unknown, so it still counts as unread.
    fn emit(&self, _: &mut Survey<'_, '_>, _: ModuleId) -> bool {
        false
    }
}

impl ModuleModel for LabelModule {
    fn output(
        &self,
        evaluator: &mut Evaluator<'_, '_>,
        call: ModuleId,
        name: &str,
    ) -> Option<Result<Value>> {
        output(evaluator, call, name)
    }
}

fn output(evaluator: &mut Evaluator<'_, '_>, id: ModuleId, name: &str) -> Option<Result<Value>> {
    let instance = evaluator.module(id);
    let is_label = instance.call.as_ref()?.0.body.literal("source")? == "cloudposse/label/null";
    let reason = instance.source.as_ref().err().filter(|_| is_label)?;
    let unknown = |key: &str| {
        (
            key.to_owned(),
            Value::unknown(Hole::input(format!("{}.{key}", instance.address), reason.as_str())),
        )
    };
    let mut context: Entries = OTHER_CONTEXT_KEYS.split(' ').map(unknown).collect();
    match name {
        "enabled" => Some(enabled(evaluator, id)),
        "context" => Some(enabled(evaluator, id).map(|enabled| {
            context.insert("enabled".to_owned(), enabled);
            Value::object(context)
        })),
        _ => None,
    }
}

fn enabled(evaluator: &mut Evaluator<'_, '_>, id: ModuleId) -> Result<Value> {
    match (
        evaluator.argument(id, "enabled")?.filter(|own| !own.is_null()),
        evaluator.argument(id, "context")?,
    ) {
        (Some(own), _) => Ok(own),
        (None, Some(context)) => evaluator.get(&context, "enabled"),
        (None, None) => Ok(true.into()),
    }
}
