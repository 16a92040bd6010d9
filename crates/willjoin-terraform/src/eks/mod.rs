//! Finds a configuration's node groups, in plain resources and in terraform-aws-modules/eks.

mod access;
mod api;
mod cni;
mod dependencies;
mod doubts;
mod failures;
mod files;
mod image;
mod inputs;
mod label;
mod launch;
mod module;
mod remedies;
mod resources;
mod roles;
mod wiring;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use willjoin_model::{NodeGroup, Project, Remark, Span, Text};

use crate::Root;
use willjoin_hcl::config::{Loader, Module};
use willjoin_hcl::error::Result;
use willjoin_hcl::eval::{Evaluator, Hooks, Planned, ROOT};
use willjoin_hcl::syntax::ExprKind;
use willjoin_hcl::value::{BlockId, Handle, ModuleId, Value};

pub(crate) use resources::matters;

fn absent_output(
    evaluator: &mut Evaluator<'_, '_>,
    id: ModuleId,
    name: &str,
) -> Option<Result<Value>> {
    module::output(evaluator, id, name).or_else(|| label::output(evaluator, id, name))
}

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
    /// Evaluates as much as the node groups need. `withheld` variables count as unknown.
    pub fn survey(&self, loader: &mut Loader<'_>, withheld: Vec<String>) -> Project {
        let mut project = self.survey_once(loader, withheld.clone());
        self.doubt_failures(&mut project, loader, withheld);
        project
    }

    fn survey_once(&self, loader: &mut Loader<'_>, withheld: Vec<String>) -> Project {
        let plan = self.plan.clone().map(|plan| plan as Arc<dyn Planned>);
        let evaluator = self.module.evaluator(
            loader,
            withheld,
            Hooks { absent_output, computed_attribute, plan },
        );
        let project = Project {
            path: self.path().to_owned(),
            unchecked: self.module.unread_files(),
            ..Project::default()
        };
        let mut survey = Survey {
            evaluator,
            project,
            found: Found::default(),
            plan: self.plan.clone(),
            is_plan: self.is_plan(),
        };
        survey.visit(ROOT);
        survey.finish()
    }
}

/// A node group whose user data has been evaluated, but not yet looked at.
struct Draft {
    group: NodeGroup,
    user_data: Result<Option<Value>>,
    /// What to do about a variable that the group's template is not given.
    template_advice: Option<String>,
    /// What it rests on that the module refuses a setting, or does not give a template some variable.
    assumes_no_addition: Option<String>,
}

impl Draft {
    fn new(group: NodeGroup) -> Self {
        Self { group, user_data: Ok(None), template_advice: None, assumes_no_addition: None }
    }

    fn lacks_text(&self) -> bool {
        self.user_data
            .as_ref()
            .map_or(true, |value| value.iter().flat_map(Value::texts).any(Text::may_hide_text))
    }
}

/// What the walk through the modules collects.
#[derive(Default)]
struct Found {
    /// The user's own modules.
    sources: Vec<Arc<Module>>,
    resources: Vec<BlockId>,
    /// Calls of other modules than terraform-aws-modules/eks, whose source is at hand.
    other_calls: Vec<ModuleId>,
    clusters: Vec<wiring::KnownCluster>,
    roles: roles::Roles,
    /// Launch settings and instance profiles by the shape of each name, id and ARN, once one is looked for so.
    by_name: Option<HashMap<String, Vec<(BlockId, Text)>>>,
    /// One instance of each module call.
    modules: Vec<ModuleId>,
    module_keys: HashSet<String>,
    /// The keys of the calls that the built-in model stands for.
    modelled_keys: HashSet<String>,
    dependencies: dependencies::Dependencies,
    /// The launch templates and configurations that a group uses.
    attached: HashSet<BlockId>,
    /// Some resources around the groups could not be evaluated.
    has_gaps: bool,
    modelled: module::Modelled,
}

struct Survey<'l, 'f> {
    evaluator: Evaluator<'l, 'f>,
    project: Project,
    found: Found,
    plan: Option<Arc<crate::Plan>>,
    /// The configuration is made from a plan, with no source.
    is_plan: bool,
}

impl Survey<'_, '_> {
    fn visit(&mut self, id: ModuleId) {
        let Ok(source) = self.evaluator.module(id).source.clone() else { return };
        if self.is_editable(id) && !self.found.sources.iter().any(|seen| Arc::ptr_eq(seen, &source))
        {
            self.found.sources.push(source.clone());
        }
        if self.found.module_keys.insert(self.evaluator.module(id).key.clone()) {
            self.found.modules.push(id);
        }
        // A snippet can show a secret's line even if no node group reads it.
        for (name, _) in source.variables.iter().filter(|(_, variable)| variable.is_sensitive()) {
            _ = self.evaluator.variable(id, name);
        }
        // Of a module that the model stands for, only the user data is taken from source.
        let is_modelled = self.is_modelled(id);
        let is_needed = |name: &str| {
            if is_modelled {
                resources::could_be_group(name) || name.starts_with("aws_launch_")
            } else {
                matters(name)
            }
        };
        for (name, block) in source.resources.iter().filter(|(name, _)| is_needed(name)) {
            let value = self.evaluator.resource(id, name);
            if value.as_ref().is_err_and(|error| !error.is_refusal())
                && !resources::could_be_group(name)
            {
                self.found.has_gaps = true;
                continue;
            }
            let address = self.evaluator.module(id).address_of(name);
            for instance in self.instances(value, &address, &block.header) {
                self.found.resources.extend(if let Handle::Block(id) = instance {
                    Some(id)
                } else {
                    None
                });
            }
        }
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
        let is_modelled = self.model(id);
        match self.evaluator.module(id).source.clone() {
            Ok(_) if !is_modelled && header.is_editable() => self.found.other_calls.push(id),
            Err(reason) if !is_modelled && !self.is_plan => {
                self.note_absent_module(id);
                let span = self.editable_place(id, header);
                self.project.unchecked.push(Remark::new(reason, span));
            }
            _ => {}
        }
        self.visit(id);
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

    /// `span` if the user can edit it, and otherwise the user's call that leads to `module`.
    fn editable_place(&self, module: ModuleId, span: &Span) -> Span {
        let callers = std::iter::successors(Some(module), |id| self.evaluator.module(*id).parent);
        let calls = callers
            .filter_map(|id| self.evaluator.module(id).call.as_ref())
            .map(|(call, _)| &call.header);
        std::iter::once(span).chain(calls).find(|span| span.is_editable()).unwrap_or(span).clone()
    }

    fn finish(mut self) -> Project {
        if self.evaluator.is_exhausted() {
            // Such a project is refused whole: what was found so far is large, and none of it can be evaluated.
            let Project { path, errors, .. } = self.project;
            self.project = Project { path, errors, ..Project::default() };
        } else {
            self.describe_what_was_found();
        }
        for source in std::mem::take(&mut self.found.sources) {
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

    fn describe_what_was_found(&mut self) {
        self.collect_clusters();
        self.collect_roles();
        let from_source = self.drafts_from_resources();
        for draft in self.merge_with_model(from_source) {
            let group = self.settle(draft);
            self.project.groups.push(group);
        }
        self.collect_manifests();
        self.finish_wiring();
        self.report_generated_files();
        self.report_unattached();
        self.report_unread_keys();
        self.collect_other_inputs();
        self.withdraw_partial_moves();
        self.check_input_types();
        self.drop_failures_without_eks();
    }

    /// Terraform cannot parse the file at all, so this does not wait for evaluation to reach it.
    fn report_shell_expansion(&mut self, written: &Text) {
        let Some(span) = written.span() else { return };
        let mut fault = failures::shell_expansion(written, &span);
        fault.groups = self.project.groups.iter().map(|group| group.address.clone()).collect();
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
