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
mod moves;
mod names;
mod settings;
mod traps;
mod types;
mod upgrades;
mod user_data;
mod wiring;

use std::collections::{BTreeSet, HashMap, HashSet};

use willjoin_model::{GroupKind, ModuleUse, Span};

use super::image::apply_ami_type;
use super::{Draft, Survey};
use call::{Call, Entry};
pub use cluster::output;
use willjoin_hcl::error::{ErrorKind, Result};
use willjoin_hcl::value::{ModuleId, Value};

/// What the model has made of the calls so far.
#[derive(Default)]
pub struct Modelled {
    /// Each with its settings and the name of its cluster.
    groups: Vec<(ModelledGroup, settings::Settings, Value)>,
    addresses: HashSet<String>,
    /// The calls of the root module.
    roots: Vec<(ModuleId, Call)>,
    /// The calls of the root module and of the submodules.
    calls: Vec<(ModuleId, Call)>,
    /// Where inputs of the wrong type are given.
    misfit_sites: BTreeSet<Span>,
    moves: moves::Moves,
    unread_keys: Vec<keys::UnreadKey>,
    /// Keys that some group does read. One map may serve groups of both kinds.
    read_keys: Vec<Span>,
}

struct ModelledGroup {
    draft: Draft,
    /// The id or name of a launch template that the user made, to be paired once all are known.
    own_template: Option<Value>,
    ami_type: Option<Value>,
}

impl Modelled {
    pub fn describes(&self, address: &str) -> bool {
        self.addresses.contains(address)
    }
}

impl Survey<'_, '_> {
    /// Applies the model to a module call. Returns whether it is a call that the model covers.
    pub(super) fn model(&mut self, id: ModuleId) -> bool {
        let instance = self.evaluator.module(id);
        let Some(call) = Call::recognise(instance) else { return false };
        let (address, installed) = (instance.address.clone(), instance.source.is_ok());
        let source = call.block.body.literal("source").unwrap_or_default();
        // A git address can hold a token or a key.
        let source = source.rsplit_once('@').map_or(source, |(_, after)| after);
        let source = source
            .split_inclusive(['?', '&'])
            .filter(|part| !part.starts_with("sshkey="))
            .collect::<String>()
            .trim_end_matches(['?', '&'])
            .to_owned();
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

        self.found.modelled_keys.insert(self.evaluator.module(id).key.clone());
        self.check_arguments(&call);
        self.found.modelled.calls.push((id, call.clone()));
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
        if call.entry == Entry::Root && !self.is_plan {
            self.wire_cluster(id, call, &cluster);
            self.found.modelled.roots.push((id, call.clone()));
        }
        let mut addresses = Vec::new();
        for settings in self.group_settings(id, call, assumes)? {
            let first_misfit = self.project.faults.len();
            let misfits = self.misfits_of_group(&settings);
            let misfit_positions = first_misfit..first_misfit + misfits.len();
            self.project.faults.extend(misfits);
            let group = match (&settings.failure, call.since(18, 0, 0)) {
                (Some(error), _) => {
                    let group = settings.new_group(&cluster, settings.assumes.clone())?;
                    let draft = Draft { user_data: Err(error.clone()), ..Draft::new(group) };
                    Some(ModelledGroup { draft, own_template: None, ami_type: None })
                }
                (None, true) => self.group(&settings, &cluster)?,
                (None, false) => Some(self.legacy_group(&settings, &cluster)?),
            };
            if let Some(group) = group {
                for fault in &mut self.project.faults[misfit_positions] {
                    fault.groups.push(settings.address.clone());
                }
                self.note_inputs(&settings, &group.draft.group);
                addresses.push(group.draft.group.address.clone());
                self.found.modelled.addresses.insert(group.draft.group.address.clone());
                self.found.modelled.groups.push((group, settings, cluster.name.clone()));
            }
        }
        self.check_deferral(id, call, &addresses);
        Ok(())
    }

    pub(super) fn wire_module_inputs(&mut self) {
        for (id, call) in std::mem::take(&mut self.found.modelled.roots) {
            self.wire_module_grants(id, &call);
        }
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
    pub(super) fn merge_with_model(&mut self, from_source: Vec<Draft>) -> Vec<Draft> {
        let addresses = from_source.iter().map(|draft| draft.group.address.clone());
        let positions: HashMap<String, usize> = addresses.zip(0..).collect();
        let mut from_source: Vec<Option<Draft>> = from_source.into_iter().map(Some).collect();
        let mut drafts = Vec::new();
        for (modelled, settings, cluster_name) in std::mem::take(&mut self.found.modelled.groups) {
            let ModelledGroup { mut draft, own_template, ami_type } = modelled;
            let twin = positions.get(&draft.group.address).and_then(|at| from_source[*at].take());
            let is_installed = self.evaluator.module(settings.module).source.is_ok();
            if twin.is_none() && (self.is_plan || (is_installed && draft.user_data.is_ok())) {
                continue;
            }
            self.wire_modelled_group(&settings, &cluster_name, &mut draft.group);
            if let Some(reference) = own_template {
                self.attach(&mut draft, &[reference]);
            }
            if draft.group.kind == GroupKind::Managed {
                apply_ami_type(&mut draft.group, ami_type.as_ref());
            }
            let is_rejected = draft
                .user_data
                .as_ref()
                .is_err_and(|error| matches!(*error.kind, ErrorKind::Rejected(_)));
            // Only the source of a newer release can tell which types of image that knows.
            let is_overruled = settings.call.is_newer()
                && twin.as_ref().is_some_and(|twin| twin.user_data.is_ok())
                && draft.user_data.as_ref().is_err_and(|e| e.span == settings.site("ami_type"));
            match twin {
                // The model's text points into the call's arguments, which is better than into base64.
                Some(twin) if self.is_plan && draft.lacks_text() => draft = twin,
                Some(twin) if !self.is_plan && (!is_rejected || is_overruled) => {
                    draft.user_data = twin.user_data
                }
                _ => {}
            }
            drafts.push(draft);
        }
        drafts.extend(from_source.into_iter().flatten());
        drafts
    }
}
