//! Walks a configuration's modules, offers their resources to the views, and collects the faults
//! that only Terraform has.

pub mod dependencies;
mod depends_on;
mod doubts;
pub mod failures;
mod files;
mod groups;
mod inputs;
mod lifecycle;
mod manifests;
mod places;
mod providers;
pub mod remedies;
mod resources;
mod switches;
pub mod table;
pub mod unread;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use willjoin_hcl::config::{Loader, Module};
use willjoin_hcl::error::Result;
use willjoin_hcl::eval::{Evaluator, Hooks, Planned, ROOT};
use willjoin_hcl::syntax::ExprKind;
use willjoin_hcl::value::{BlockId, Handle, ModuleId, Value};
use willjoin_model::resource::{Maker, ReadViews};
use willjoin_model::{GroupKind, Project, ResourceType, Route, Span, Text, path};

use crate::{Plan, Root, modules};

/// A cluster's id is its name.
fn computed_attribute(
    evaluator: &mut Evaluator<'_, '_>,
    id: BlockId,
    name: &str,
) -> Option<Result<Value>> {
    let is_cluster = evaluator.block(id).kind.ends_with("aws_eks_cluster");
    (is_cluster && name == "id")
        .then(|| evaluator.get(&evaluator.handle(Handle::Block(id)), "name"))
}

impl Root {
    pub(crate) fn evaluator<'l, 'f>(
        &self,
        loader: &'l mut Loader<'f>,
        withheld: Vec<String>,
    ) -> Evaluator<'l, 'f> {
        let hooks = Hooks {
            absent_output: modules::output,
            computed_attribute,
            substitute_call: modules::fork::upstream_call,
            has_model: modules::eks::is_recognised,
            plan: self.plan.clone().map(|plan| plan as Arc<dyn Planned>),
            functions: None,
        };
        self.module.evaluator(loader, withheld, hooks)
    }

    /// Evaluates as much as the views ask for. `withheld` variables count as unknown.
    pub fn survey<Views: Default>(
        &self,
        loader: &mut Loader<'_>,
        withheld: Vec<String>,
        read_views: ReadViews<Views>,
    ) -> (Project, Views) {
        let mut survey_with = |withheld: &[String]| {
            let mut survey = Survey::new(self, loader, withheld.to_vec());
            survey.visit(ROOT);
            let is_refused = survey.evaluator.is_exhausted();
            survey.emit_default_tags();
            let views = if is_refused { Views::default() } else { read_views(&mut survey) };
            (survey.finish(), views)
        };
        let (mut project, views) = survey_with(&withheld);
        if !self.is_plan() {
            let source = self.module.module();
            doubts::doubt_failures(source, &mut project, withheld, &mut |it| survey_with(it).0);
        }
        (project, views)
    }
}

pub struct Survey<'l, 'f> {
    pub evaluator: Evaluator<'l, 'f>,
    pub project: Project,
    pub plan: Option<Arc<Plan>>,
    /// The configuration is made from a plan, with no source.
    pub is_plan: bool,
    /// Where the files of the Terragrunt unit are that this is.
    unit_folder: Option<String>,
    /// The user's own modules.
    pub sources: Vec<Arc<Module>>,
    /// One instance of each module call, by its key.
    modules: BTreeMap<String, ModuleId>,
    /// Calls that no model stands for, and whose source is at hand.
    other_calls: Vec<ModuleId>,
    /// The keys of the calls that a model stands for.
    modelled_keys: HashSet<String>,
    pub table: table::Table,
    pub dependencies: dependencies::Dependencies,
    pub eks_module: modules::eks::Calls,
    /// The public modules that are recognised, by the address of each call.
    pub makers: HashMap<String, Maker>,
}

impl<'l, 'f> Survey<'l, 'f> {
    fn new(root: &Root, loader: &'l mut Loader<'f>, withheld: Vec<String>) -> Self {
        let of_plan = root.plan.as_ref().filter(|_| root.is_plan());
        Self {
            evaluator: root.evaluator(loader, withheld),
            project: Project {
                path: root.path().to_owned(),
                unchecked: [root.module.unread_files(), root.unread.clone()].concat(),
                implied_secrets: root.secrets.clone(),
                flows: root.flows.clone(),
                ..Project::default()
            },
            plan: root.plan.clone(),
            is_plan: root.is_plan(),
            unit_folder: root.unit_folder.clone(),
            sources: Vec::new(),
            modules: BTreeMap::new(),
            other_calls: Vec::new(),
            modelled_keys: HashSet::default(),
            table: table::Table::default(),
            dependencies: of_plan.map(|plan| plan.dependencies.clone()).unwrap_or_default(),
            eks_module: modules::eks::Calls::default(),
            makers: HashMap::default(),
        }
    }

    fn visit(&mut self, id: ModuleId) {
        let Ok(source) = self.evaluator.module(id).source.clone() else { return };
        if self.is_editable(id) && !self.sources.iter().any(|seen| Arc::ptr_eq(seen, &source)) {
            self.sources.push(source.clone());
        }
        self.modules.entry(self.evaluator.module(id).key.clone()).or_insert(id);
        let in_module = |address: &str| self.evaluator.module(id).address_of(address);
        let moves = source.moves.iter().map(|(from, to)| (in_module(from), in_module(to)));
        self.project.moves.extend(moves.collect::<Vec<_>>());
        // A snippet can show a secret's line even if no node group reads it.
        for (name, _) in source.variables.iter().filter(|(_, variable)| variable.is_sensitive()) {
            _ = self.evaluator.variable(id, name);
        }
        for (name, block) in &source.resources {
            let kind = name.rsplit_once('.').map_or("", |(kind, _)| kind);
            if ResourceType::named(kind).is_some() || files::WRITERS.contains(&kind) {
                self.table.declare(kind, id, name);
            }
            self.note_if_unread_nodes(id, kind, block);
            let Some(kind) = ResourceType::named(kind) else { continue };
            // Groups are counted at once, so that a project with too many is refused before any is read.
            if kind.is_group() {
                let value = self.evaluator.resource(id, name);
                let address = self.evaluator.module(id).address_of(name);
                let is_for_eks = kind == ResourceType::NodeGroup || unread::mentions_eks(block);
                if self.instances(value, &address, &block.header, is_for_eks).is_empty()
                    && is_for_eks
                {
                    self.note_if_count_is_off(id, &address, block);
                }
            } else if kind.is_launch_settings() || self.is_plan {
                // A model, or a plan's reference, finds these by their address.
                _ = self.evaluator.resource(id, name);
            }
        }
        self.emit_aws_auth_of_locals(id, &source);
        for (name, call) in &source.calls {
            let value = self.evaluator.module_call(id, name);
            let address = self.evaluator.module(id).address_of(&format!("module.{name}"));
            let has_instances =
                value.as_ref().is_ok_and(|it| !self.evaluator.instances(it).is_empty());
            let has_sign = !has_instances && self.may_make_nodes(&source, call);
            let instances = self.instances(value, &address, &call.header, has_sign);
            if instances.is_empty() && has_sign {
                self.note_if_count_is_off(id, &address, call);
            }
            for instance in instances {
                if let (Handle::Module(child), true) = (instance, self.project.errors.is_empty()) {
                    self.visit_call(child, &call.header);
                }
            }
        }
    }

    fn visit_call(&mut self, id: ModuleId, header: &Span) {
        // A model takes from an installed module what its source shows.
        self.visit(id);
        let is_modelled = modules::emit(self, id);
        let instance = self.evaluator.module(id);
        match instance.source.clone() {
            _ if is_modelled => {
                self.modelled_keys.insert(instance.key.clone());
                self.table.add_call(instance.address.clone(), id, false);
            }
            Ok(_) if header.is_editable() => self.other_calls.push(id),
            Err(reason) if !self.is_plan => {
                self.table.add_call(instance.address.clone(), id, true);
                self.note_unread_module(id, reason);
            }
            _ => {}
        }
    }

    /// `may_be_nodes` says whether a failure could hide a group.
    fn instances(
        &mut self,
        value: Result<Value>,
        address: &str,
        header: &Span,
        may_be_nodes: bool,
    ) -> Vec<Handle> {
        match value {
            Ok(value) => self.evaluator.instances(&value),
            Err(error) => {
                self.report_failure(&error.at(header), address, header, may_be_nodes);
                Vec::new()
            }
        }
    }

    /// Whether a place is in the Terragrunt unit's own files, and not in those that it shares.
    pub fn is_in_unit(&self, place: &Span) -> bool {
        self.unit_folder.as_ref().is_some_and(|folder| path::parent(&place.file().path) == *folder)
    }

    fn is_editable(&self, id: ModuleId) -> bool {
        let source = self.evaluator.module(id).source.as_ref();
        source.is_ok_and(|source| !self.evaluator.loader.is_installed(&source.folder))
    }

    /// Whether a module is, or lies in, one that a built-in model stands for.
    fn is_modelled(&self, module: ModuleId) -> bool {
        let key = &self.evaluator.module(module).key;
        let callers = key.match_indices('.').map(|(dot, _)| &key[..dot]);
        callers.chain([&**key]).any(|key| self.modelled_keys.contains(key))
    }

    /// `span` if the user can edit it, and otherwise the user's call that leads to `module`.
    pub fn editable_place(&self, module: ModuleId, span: &Span) -> Span {
        let callers = std::iter::successors(Some(module), |id| self.evaluator.module(*id).parent);
        let calls = callers
            .filter_map(|id| self.evaluator.module(id).call.as_ref())
            .map(|(call, _)| &call.header);
        std::iter::once(span).chain(calls).find(|span| span.is_editable()).unwrap_or(span).clone()
    }

    fn finish(mut self) -> Project {
        if self.evaluator.is_exhausted() && self.project.groups.is_empty() {
            // Such a project is refused whole: what was found so far is large, and none of it can be evaluated.
            let Project { path, errors, .. } = self.project;
            self.project = Project { path, errors, ..Project::default() };
        } else {
            self.collect_manifests();
            self.report_generated_files();
            self.collect_other_inputs();
            self.report_providers();
            self.report_deferred_policies();
            modules::finish(&mut self);
            self.drop_failures_without_eks();
        }
        for source in std::mem::take(&mut self.sources) {
            source.shell_expansions.iter().for_each(|written| self.report_shell_expansion(written));
            self.conceal_literals(&source);
        }
        let Self { mut project, evaluator, .. } = self;
        for manifest in project.manifests.iter_mut().filter(|it| it.route == Route::Direct) {
            let mut files = manifest.text.origins().into_iter();
            if files.any(|origin| evaluator.files_taken_apart.contains(&origin.file().path)) {
                manifest.route = Route::Indirect;
            }
        }
        project.errors.extend(evaluator.errors);
        project.secrets.extend(evaluator.declared_secrets);
        project.implied_secrets.extend(evaluator.secrets);
        project.flows.extend(evaluator.flows);
        project
    }

    /// Terraform cannot parse the file at all, so this does not wait for evaluation to reach it.
    fn report_shell_expansion(&mut self, written: &Text) {
        let Some(span) = written.span() else { return };
        let mut fault = failures::shell_expansion(written, &span);
        let with_user_data =
            self.project.groups.iter().filter(|group| group.kind != GroupKind::AutoMode);
        fault.groups = with_user_data.map(|group| group.address.clone()).collect();
        self.project.faults.push(fault);
    }

    fn conceal_literals(&mut self, source: &Module) {
        let secrets = &mut self.project.secrets;
        for expr in source.expressions() {
            expr.visit(&mut |expr| match &expr.kind {
                ExprKind::Call(call) if call.name == "sensitive" => {
                    let literals = call
                        .arguments
                        .iter()
                        .filter(|argument| matches!(argument.kind, ExprKind::Literal(_)));
                    secrets.extend(literals.map(|argument| argument.span.clone()));
                }
                _ => {}
            });
        }
    }
}
