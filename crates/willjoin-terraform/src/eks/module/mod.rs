//! The built-in model of terraform-aws-modules/eks, v12 to v21.
//!
//! Without `terraform init` it stands in for the module. With it, the module's own source gives
//! the user data, and the model only explains what that source does with each input.

mod call;
mod cluster;
mod dropped;
mod groups;
mod keys;
mod legacy;
mod names;
mod settings;
mod user_data;

use willjoin_model::{GroupKind, ModuleUse, Span};

use super::image::apply_ami_type;
use super::{Draft, Survey};
use crate::error::{ErrorKind, Result};
use crate::value::{ModuleId, Value};
use call::{Call, Entry};
pub use cluster::output;

/// What the model has made of the calls so far.
#[derive(Default)]
pub struct Modelled {
    groups: Vec<ModelledGroup>,
    unread_keys: Vec<keys::UnreadKey>,
    /// Keys that some group does read. One map may serve groups of both kinds.
    read_keys: Vec<Span>,
}

struct ModelledGroup {
    draft: Draft,
    installed: bool,
    /// The id or name of a launch template that the user made, to be paired once all are known.
    own_template: Option<Value>,
    ami_type: Option<Value>,
}

impl Modelled {
    pub fn describes(&self, address: &str) -> bool {
        self.groups.iter().any(|modelled| modelled.draft.group.address == address)
    }
}

impl Survey<'_, '_> {
    /// Applies the model to a module call. Returns whether it is a call that the model covers.
    pub(super) fn model(&mut self, id: ModuleId) -> bool {
        let instance = self.evaluator.module(id);
        let Some(call) = Call::recognise(instance) else { return false };
        let (address, installed) = (instance.address.clone(), instance.source.is_ok());
        let source = call.block.body.literal("source").unwrap_or_default();
        // A git address can hold a token.
        let source = source.rsplit_once('@').map_or(source, |(_, after)| after).to_owned();
        let version = call.actual.to_string();
        let used = ModuleUse::new(
            self.project.path.clone(),
            address.clone(),
            source,
            version,
            call.requested.clone(),
            installed,
        );
        self.project.modules.push(used);

        self.check_arguments(id, &call);
        if let Err(error) = self.model_groups(id, &call) {
            let place = self.editable_place(id, &call.block.header);
            self.report_failure(&error, &address, &place);
        }
        true
    }

    fn model_groups(&mut self, id: ModuleId, call: &Call) -> Result<()> {
        let switch = if call.since(18, 0, 0) { "create" } else { "create_eks" };
        let created = self.evaluator.argument(id, switch)?.filter(|value| !value.is_null());
        let Some(assumes) = self.existence(id, call, created.as_ref())? else { return Ok(()) };
        let cluster = cluster::Cluster::of(&mut self.evaluator, id, call)?;
        if call.entry == Entry::Root && self.evaluator.module(id).source.is_err() {
            self.found.clusters.push(cluster.summary());
        }
        for settings in self.group_settings(id, call, assumes)? {
            let installed = self.evaluator.module(id).source.is_ok();
            let group = match (&settings.failure, call.since(18, 0, 0)) {
                (Some(error), _) => {
                    let group = settings.new_group(&cluster, settings.assumes.clone())?;
                    let draft = Draft { user_data: Err(error.clone()), ..Draft::new(group) };
                    Some(ModelledGroup { draft, installed, own_template: None, ami_type: None })
                }
                (None, true) => self.group(&settings, &cluster)?,
                (None, false) => Some(self.legacy_group(&settings, &cluster)?),
            };
            if let Some(group) = group {
                self.note_inputs(&settings, &group.draft.group);
                self.found.modelled.groups.push(ModelledGroup { installed, ..group });
            }
        }
        Ok(())
    }

    /// What the existence of a call's groups rests on, or `None` if `create` is false.
    fn existence(
        &self,
        id: ModuleId,
        call: &Call,
        create: Option<&Value>,
    ) -> Result<Option<Vec<String>>> {
        let instance = self.evaluator.module(id);
        let assumes = instance.assumes.iter().cloned().chain(call.assumes.clone()).collect();
        settings::assume_created(assumes, &instance.address, create)
    }

    /// Joins the model's groups with those found in source, which have the same addresses.
    pub(super) fn merge_with_model(&mut self, mut from_source: Vec<Draft>) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for ModelledGroup { mut draft, installed, own_template, ami_type } in
            std::mem::take(&mut self.found.modelled.groups)
        {
            if let Some(reference) = own_template {
                self.attach(&mut draft, &[reference]);
            }
            if draft.group.kind == GroupKind::Managed {
                apply_ami_type(&mut draft.group, ami_type.as_ref());
            }
            let twin =
                from_source.iter().position(|other| other.group.address == draft.group.address);
            let is_rejected = draft
                .user_data
                .as_ref()
                .is_err_and(|error| matches!(*error.kind, ErrorKind::Rejected(_)));
            match twin.map(|index| from_source.remove(index)) {
                Some(twin) if !is_rejected => draft.user_data = twin.user_data,
                None if installed && draft.user_data.is_ok() => continue,
                _ => {}
            }
            drafts.push(draft);
        }
        drafts.extend(from_source);
        drafts
    }
}
