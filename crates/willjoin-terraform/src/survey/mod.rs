//! Walks a configuration's modules, offers their resources to the views, and collects the faults
//! that only Terraform has.

pub mod dependencies;
mod depends_on;
mod doubts;
pub mod failures;
mod files;
mod groups;
mod inputs;
mod places;
mod providers;
pub mod remedies;
mod resources;
pub mod table;
mod values;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use willjoin_hcl::config::{Loader, Module};
use willjoin_hcl::error::Result;
use willjoin_hcl::eval::{Evaluator, Hooks, Planned, ROOT};
use willjoin_hcl::syntax::ExprKind;
use willjoin_hcl::value::{BlockId, Handle, ModuleId, Value};
use willjoin_model::resource::{Maker, ReadViews};
use willjoin_model::{GroupKind, Project, Remark, ResourceType, Span, Text};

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
    /// Evaluates as much as the views ask for. `withheld` variables count as unknown.
    pub fn survey<Views: Default>(
        &self,
        loader: &mut Loader<'_>,
        withheld: Vec<String>,
        read_views: ReadViews<Views>,
    ) -> (Project, Views) {
        let source = if self.is_plan() { None } else { loader.module(self.path()).ok() };
        let mut survey_with = |withheld: &[String]| {
            let mut survey = Survey::new(self, loader, withheld.to_vec());
            survey.visit(ROOT);
            let is_refused = survey.evaluator.is_exhausted();
            survey.emit_default_tags();
            let views = if is_refused { Views::default() } else { read_views(&mut survey) };
            (survey.finish(), views)
        };
        let (mut project, views) = survey_with(&withheld);
        if let Some(source) = source {
            doubts::doubt_failures(&source, &mut project, withheld, &mut |it| survey_with(it).0);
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
        let hooks = Hooks {
            absent_output: modules::output,
            computed_attribute,
            plan: root.plan.clone().map(|plan| plan as Arc<dyn Planned>),
        };
        let of_plan = root.plan.as_ref().filter(|_| root.is_plan());
        Self {
            evaluator: root.module.evaluator(loader, withheld, hooks),
            project: Project {
                path: root.path().to_owned(),
                unchecked: root.module.unread_files(),
                ..Project::default()
            },
            plan: root.plan.clone(),
            is_plan: root.is_plan(),
            sources: Vec::new(),
            modules: BTreeMap::new(),
            other_calls: Vec::new(),
            modelled_keys: HashSet::new(),
            table: table::Table::default(),
            dependencies: of_plan.map(|plan| plan.dependencies.clone()).unwrap_or_default(),
            eks_module: modules::eks::Calls::default(),
            makers: HashMap::new(),
        }
    }

    fn visit(&mut self, id: ModuleId) {
        let Ok(source) = self.evaluator.module(id).source.clone() else { return };
        if self.is_editable(id) && !self.sources.iter().any(|seen| Arc::ptr_eq(seen, &source)) {
            self.sources.push(source.clone());
        }
        self.modules.entry(self.evaluator.module(id).key.clone()).or_insert(id);
        // A snippet can show a secret's line even if no node group reads it.
        for (name, _) in source.variables.iter().filter(|(_, variable)| variable.is_sensitive()) {
            _ = self.evaluator.variable(id, name);
        }
        for (name, block) in &source.resources {
            let kind = name.rsplit_once('.').map_or("", |(kind, _)| kind);
            if ResourceType::named(kind).is_some() || files::WRITERS.contains(&kind) {
                self.table.declare(kind, id, name);
            }
            let Some(kind) = ResourceType::named(kind) else { continue };
            // Groups are counted at once, so that a project with too many is refused before any is read.
            if kind.is_group() {
                let value = self.evaluator.resource(id, name);
                let address = self.evaluator.module(id).address_of(name);
                self.instances(value, &address, &block.header);
            } else if kind.is_launch_settings() || self.is_plan {
                // A model, or a plan's reference, finds these by their address.
                _ = self.evaluator.resource(id, name);
            }
        }
        self.emit_aws_auth_of_locals(id, &source);
        for (name, call) in &source.calls {
            let value = self.evaluator.module_call(id, name);
            let address = self.evaluator.module(id).address_of(&format!("module.{name}"));
            for instance in self.instances(value, &address, &call.header) {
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
                let span = self.editable_place(id, header);
                self.project.unchecked.push(Remark::new(reason, span));
            }
            _ => {}
        }
    }

    fn instances(&mut self, value: Result<Value>, address: &str, header: &Span) -> Vec<Handle> {
        match value {
            Ok(value) => self.evaluator.instances(&value),
            Err(error) => {
                self.report_failure(&error.at(header), address, header);
                Vec::new()
            }
        }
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
        project.errors.extend(evaluator.errors);
        project.secrets.extend(evaluator.declared_secrets);
        project.implied_secrets.extend(evaluator.secrets);
        project.flows = evaluator.flows;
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
