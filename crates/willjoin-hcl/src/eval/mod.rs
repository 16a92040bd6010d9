//! A lazy evaluator of Terraform configurations.
//!
//! Each named value is worked out at most once, when it is first read.

mod blocks;
mod calls;
mod constraints;
mod documents;
mod expr;
mod files;
mod instances;
mod names;
mod operators;
mod providers;
mod recipes;
mod reuse;
mod secrets;
mod template;
mod traversal;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use willjoin_model::{Flow, Interface, Remark, Span, limits};

pub use blocks::BlockInstance;
pub use instances::{ModuleInstance, address_in, check_instances};

use crate::config::{Loader, Manifest, Module, Staging};
use crate::error::{Error, Result};
use crate::syntax::{Attribute, Block};
use crate::value::{BlockId, Handle, ModuleId, Value};

pub const ROOT: ModuleId = ModuleId(0);

/// What a caller knows beyond the language.
pub struct Hooks {
    /// An output of a module that is not installed.
    pub absent_output: fn(&mut Evaluator<'_, '_>, ModuleId, &str) -> Option<Result<Value>>,
    /// An attribute that a resource does not set.
    pub computed_attribute: fn(&mut Evaluator<'_, '_>, BlockId, &str) -> Option<Result<Value>>,
    /// The call to take in place of one whose module is not installed, and what that assumes.
    pub substitute_call: fn(&Block) -> Option<(Block, String)>,
    /// Whether a model can stand for a call. A diff then prefers it, as only one revision has its modules installed.
    pub has_model: fn(&Block) -> bool,
    pub plan: Option<Arc<dyn Planned>>,
    pub functions: Option<Rc<dyn Functions>>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            absent_output: |_, _, _| None,
            computed_attribute: |_, _, _| None,
            substitute_call: |_| None,
            has_model: |_| false,
            plan: None,
            functions: None,
        }
    }
}

/// The functions that another tool adds to the language.
pub trait Functions {
    /// `None` if there is none of this name.
    fn call(
        &self,
        evaluator: &mut Evaluator<'_, '_>,
        name: &str,
        arguments: &[Value],
    ) -> Option<Result<Value>>;
}

/// The values that a plan has found.
pub trait Planned {
    fn variable(&self, name: &str) -> Option<&Value>;
    /// An attribute of the resource or the data source at `address`, if the plan knows it.
    fn attribute(&self, address: &str, name: &str) -> Option<Value>;
}

/// All that one evaluation of a root module starts from.
pub struct Inputs {
    pub root: Arc<Module>,
    pub staging: Arc<Staging>,
    /// What all that the root module makes rests on.
    pub assumes: Vec<String>,
    pub variables: BTreeMap<String, Arc<Attribute>>,
    /// By the place of a variable's value, the values that it does not take.
    pub overridden: BTreeMap<Span, Vec<Arc<Attribute>>>,
    /// Variables to treat as unknown, whatever their default.
    pub withheld: Vec<String>,
    pub manifest: Manifest,
    pub workspace: String,
    /// Real paths of the folders that `file()` and its kin may read in.
    pub readable: Vec<String>,
    /// Folders whose files are an excerpt, and may refer to what was left out.
    pub excerpts: Vec<String>,
    pub interface: Interface,
    pub is_for_diff: bool,
    pub hooks: Hooks,
}

/// What names mean where an expression stands.
#[derive(Clone, Default)]
pub struct Scope {
    /// `None` in a template file or a tfvars file, which see no module's names.
    module: Option<ModuleId>,
    innermost: Option<Rc<Binding>>,
}

struct Binding {
    name: String,
    value: Value,
    outer: Option<Rc<Binding>>,
}

impl Scope {
    pub fn of(module: ModuleId) -> Self {
        Self { module: Some(module), innermost: None }
    }

    pub fn bind(&self, name: &str, value: Value) -> Self {
        let binding = Binding { name: name.to_owned(), value, outer: self.innermost.clone() };
        Self { module: self.module, innermost: Some(Rc::new(binding)) }
    }

    fn lookup(&self, name: &str) -> Option<&Value> {
        let mut bindings =
            std::iter::successors(self.innermost.as_deref(), |binding| binding.outer.as_deref());
        bindings.find(|binding| binding.name == name).map(|binding| &binding.value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Variable,
    Local,
    Output,
    Resource,
    Call,
    Attribute,
}

pub struct Evaluator<'l, 'f> {
    pub loader: &'l mut Loader<'f>,
    inputs: Inputs,
    modules: Vec<ModuleInstance>,
    blocks: Vec<BlockInstance>,
    /// The one instance that stands for all those of an unknown `count` or `for_each`, by address.
    symbolic: HashMap<String, Handle>,
    resources: HashMap<String, BlockId>,
    /// `None` while the value is being worked out.
    memo: HashMap<(Handle, Namespace, String), Option<Result<Value>>>,
    reusable: reuse::Reusable,
    /// By a binding, the value that last flowed through it.
    last_flows: BTreeMap<Span, Value>,
    steps: usize,
    /// The steps of the named value that is being worked out, without those of the names that it reads.
    own_steps: usize,
    /// Instances of resources and modules.
    instance_count: usize,
    /// Set once the project is past a limit, after which nothing more is evaluated.
    exhausted: Option<Error>,
    depth: usize,
    /// Counts operations on holes that could fail once the hole is filled, for `try` and `can`.
    doubts: usize,
    /// The template that is being rendered is sensitive, so no hole may take its name from it.
    in_sensitive_template: bool,
    /// Where sensitive values are written.
    pub secrets: BTreeSet<Span>,
    /// Those of them that were evaluated under a mark of the configuration's own.
    pub declared_secrets: BTreeSet<Span>,
    pub flows: Vec<Flow>,
    /// The path of each file that a function has asked for, with the call.
    pub files_read: Vec<(String, Span)>,
    /// The files whose text was split into YAML documents, or decoded around its holes.
    pub files_taken_apart: BTreeSet<String>,
    /// Files of called modules that cannot be parsed, and the limit that the project is past.
    pub errors: Vec<Remark>,
}

impl<'l, 'f> Evaluator<'l, 'f> {
    pub fn new(loader: &'l mut Loader<'f>, inputs: Inputs) -> Self {
        let assumes = inputs.assumes.iter().cloned().chain(inputs.root.assumption()).collect();
        Self {
            modules: vec![ModuleInstance::root(inputs.root.clone(), assumes)],
            errors: inputs.root.repeats.clone(),
            loader,
            inputs,
            blocks: Vec::new(),
            symbolic: HashMap::default(),
            resources: HashMap::default(),
            memo: HashMap::default(),
            reusable: reuse::Reusable::default(),
            last_flows: BTreeMap::new(),
            steps: 0,
            own_steps: 0,
            instance_count: 0,
            exhausted: None,
            depth: 0,
            doubts: 0,
            in_sensitive_template: false,
            secrets: BTreeSet::new(),
            declared_secrets: BTreeSet::new(),
            flows: Vec::new(),
            files_read: Vec::new(),
            files_taken_apart: BTreeSet::new(),
        }
    }

    pub fn module(&self, id: ModuleId) -> &ModuleInstance {
        &self.modules[id.0]
    }

    /// Makes paths start from another folder, and returns the one that they started from.
    pub fn stage(&mut self, staging: Arc<Staging>) -> Arc<Staging> {
        // The same expression may now give another result.
        self.reusable = reuse::Reusable::default();
        std::mem::replace(&mut self.inputs.staging, staging)
    }

    /// Whether a root variable is given a value, and so does not take its default.
    pub fn is_given(&self, name: &str) -> bool {
        self.inputs.variables.contains_key(name)
    }

    pub fn plan(&self) -> Option<&dyn Planned> {
        self.inputs.hooks.plan.as_deref()
    }

    pub fn block(&self, id: BlockId) -> &BlockInstance {
        &self.blocks[id.0]
    }

    /// Whether the project as a whole is past a limit, so that every further evaluation is refused.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted.is_some()
    }

    /// The resource instance at an address that a hole names as its source.
    pub fn resource_at(&self, address: &str) -> Option<BlockId> {
        self.resources.get(address).copied()
    }

    fn memoized(
        &mut self,
        owner: Handle,
        namespace: Namespace,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let key = (owner, namespace, name.to_owned());
        match self.memo.get(&key) {
            Some(Some(result)) => return result.clone(),
            Some(None) => {
                return Err(Error::unresolved(format!("`{name}` depends on itself")).uncatchable());
            }
            None => drop(self.memo.insert(key.clone(), None)),
        }
        let (doubts, own_steps) = (self.doubts, self.own_steps);
        let in_sensitive_template = std::mem::take(&mut self.in_sensitive_template);
        let mut result = self.nested(work).map_err(Error::uncatchable);
        if let Err(error) = &mut result {
            let assumes = match owner {
                Handle::Block(id) => &self.block(id).assumes,
                Handle::Module(id) => &self.module(id).assumes,
            };
            error.is_conditional |= !assumes.is_empty();
        }
        self.in_sensitive_template = in_sensitive_template;
        (self.doubts, self.own_steps) = (doubts, own_steps);
        self.memo.insert(key, Some(result.clone()));
        result
    }

    /// Runs `work` one level deeper, within the limits on depth and steps.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1)?;
        if self.depth >= limits::EVALUATION_DEPTH {
            let limit = limits::EVALUATION_DEPTH;
            return Err(Error::refused(format!(
                "expressions wait on one another past the limit of {limit} levels"
            )));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        self.own_steps = self.own_steps.saturating_add(steps);
        if self.steps > limits::STEPS && self.exhausted.is_none() {
            let message = format!("evaluation is past the limit of {} steps", limits::STEPS);
            self.exhausted = Some(Error::refused(message));
        }
        self.exhausted.clone().map_or(Ok(()), Err)
    }

    /// Gives an error its place. A limit on the whole project is reported here, where it is passed,
    /// since a caller may treat the failure of a minor setting as an unknown value.
    #[inline(never)]
    fn placed(&mut self, error: Error, span: &Span) -> Error {
        if let Some(limit) = self.exhausted.as_mut().filter(|limit| limit.span.is_none()) {
            limit.span = Some(span.clone());
            self.errors.push(Remark::new(limit.to_string(), span.clone()));
        }
        error.at(span)
    }

    /// Pays for work that goes through the whole of each value.
    fn spend_on<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Result<()> {
        const BYTES_PER_STEP: usize = 16;
        self.spend(values.into_iter().map(|value| value.measure().weight / BYTES_PER_STEP).sum())
    }
}
