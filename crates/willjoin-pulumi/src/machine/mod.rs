//! What following a program takes in any language: values, scopes, doubt and limits. Nothing is run.
//!
//! What cannot be followed is a hole. Both sides of an unknown condition are taken, and whatever either
//! changes is unknown afterwards.

mod collections;
mod datum;
mod doubt;
mod files;
mod flow;
mod freeze;
mod heap;

use std::collections::BTreeSet;
use std::sync::Arc;

use willjoin_model::resource::ResourceId;
use willjoin_model::{
    Dialect, Fault, Flow, Hole, Project, Recipe, Remark, SourceFile, Span, Text, limits,
};

pub use collections::{Gap, ODD_KEY, part_of};
pub use datum::{Datum, Is, is_same, nth, slice_range, source_names, sources_of, to_number};
pub use doubt::{Cell, assumption, unsure};
pub use files::in_base64;
pub use flow::Exits;
pub use heap::{ObjectId, Scope, ScopeId, Shape};

use crate::program::Surroundings;
use crate::reach::Reach;
use crate::stack::Stack;
use doubt::Doubt;
use heap::Object;

/// A step of the budget is less work than one expression, which also takes memory.
const STEPS_PER_NODE: usize = 8;
/// Frames are larger here than in the Terraform evaluator.
const DEPTH: usize = limits::EVALUATION_DEPTH / 2;

/// What the machine and the SDK's model need of a language. A value of it is that language's own state.
pub trait Language<'a>: Sized {
    /// Its functions, its classes, and whatever else is no plain data.
    type Code: Clone;
    const DIALECT: Dialect;

    /// What to call such an object in a message: "a function".
    fn describe(code: &Self::Code) -> &'static str;
    /// Whether a function that is not followed is known to leave its arguments alone.
    fn is_harmless(path: &str) -> bool;
    /// The value as a string.
    fn text(machine: &mut Machine<'a, Self>, value: &Datum) -> Text;
    /// What `owner` holds under `key`. It is undefined if there is nothing.
    fn get(machine: &mut Machine<'a, Self>, owner: &Datum, key: &Datum) -> Datum;
    fn call_back(
        machine: &mut Machine<'a, Self>,
        callback: &Datum,
        arguments: Vec<Datum>,
        site: &Span,
    ) -> Datum;
    /// Where a function of the program's own is written. `None` for anything else.
    fn function_source(machine: &Machine<'a, Self>, value: &Datum) -> Option<Span>;
}

pub struct Machine<'a, L: Language<'a>> {
    pub language: L,
    pub around: &'a Surroundings<'a>,
    pub files: Vec<Arc<SourceFile>>,
    pub scopes: Vec<Scope<'a>>,
    pub objects: Vec<Object<L::Code>>,
    doubts: Vec<Doubt>,
    /// The functions that are being followed, each with the number of unknown conditions at its call.
    active: Vec<((usize, u32), usize)>,
    /// The resources that the enclosing `apply` callbacks wait for.
    pub awaited: Vec<ResourceId>,
    /// What rests on a transformation that the program registers.
    pub transformed: Option<String>,
    /// The files that the program has written, which so cannot be read ahead of it.
    written_files: BTreeSet<String>,
    /// The program has done something that could make another file, or change where a relative path leads.
    may_have_made_files: bool,
    steps: usize,
    depth: usize,
    pub is_halted: bool,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    pub stack: Stack,
    pub project: Project,
    /// Files that do not exist, each with the name of the hole that stands for it.
    pub absent_files: Vec<(String, Fault)>,
    pub reach: Reach,
    /// The program is certain to stop with an error of its own.
    pub has_raised: bool,
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn new(language: L, around: &'a Surroundings<'a>) -> Self {
        Self {
            language,
            around,
            files: Vec::new(),
            scopes: Vec::new(),
            objects: Vec::new(),
            doubts: Vec::new(),
            active: Vec::new(),
            awaited: Vec::new(),
            transformed: None,
            written_files: BTreeSet::new(),
            may_have_made_files: false,
            steps: 0,
            depth: 0,
            is_halted: false,
            outcome: Outcome::default(),
        }
    }

    pub fn finish(mut self) -> Outcome {
        self.outcome.reach.files = self.files;
        self.outcome.stack.dialect = L::DIALECT;
        self.outcome
    }

    pub fn text(&mut self, value: &Datum) -> Text {
        L::text(self, value)
    }

    pub fn get(&mut self, owner: &Datum, key: &Datum) -> Datum {
        L::get(self, owner, key)
    }

    pub fn is_function(&self, value: &Datum) -> bool {
        L::function_source(self, value).is_some()
    }

    pub fn is_harmless(&self, callee: &Datum) -> bool {
        matches!(&callee.is, Is::External(path) if L::is_harmless(path))
    }

    pub fn place(&self, scope: ScopeId, range: std::ops::Range<u32>) -> Span {
        Span::new(&self.files[self.scopes[scope.0].file], range.start as usize..range.end as usize)
    }

    pub fn halt(&mut self, error: Remark) {
        if !std::mem::replace(&mut self.is_halted, true) {
            self.outcome.project.errors.push(error);
        }
    }

    pub fn refuse(&mut self, clause: &str) {
        let main = self.files.first().map_or("the program", |file| &file.path);
        self.halt(Remark::about_file(main, clause));
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > limits::STEPS && !self.is_halted {
            self.refuse(&format!(
                "is past the limit of {} million evaluation steps",
                limits::STEPS / 1_000_000
            ));
        }
    }

    /// Whether a value of this many bytes may be made.
    pub fn affords(&mut self, bytes: usize) -> bool {
        self.spend(bytes / 16);
        if bytes > limits::VALUE_BYTES {
            self.refuse(&format!(
                "makes a value that is past the limit of {} MiB",
                limits::VALUE_BYTES >> 20
            ));
        }
        !self.is_halted
    }

    pub fn joined(&mut self, texts: Vec<Text>, separator: &Text) -> Datum {
        let size: usize = texts.iter().map(|text| text.weight() + separator.weight()).sum();
        if !self.affords(size) {
            return Datum::unfollowed("a string");
        }
        let separated = texts.into_iter().flat_map(|text| [separator.clone(), text]).skip(1);
        separated.collect::<Text>().into()
    }

    pub fn repeated(&mut self, text: &Text, count: usize) -> Option<Text> {
        self.affords(count.saturating_mul(text.weight().max(1))).then_some(())?;
        Some(match text.known() {
            // One piece for each repeat would make every later step slow.
            Some(known) => text.rewritten(&known.repeat(count)),
            None => std::iter::repeat_n(text.clone(), count).collect(),
        })
    }

    /// What an import gives whose name is unknown.
    pub fn unknown_module(&mut self, name: &Datum, site: &Span) -> Datum {
        let reason = "the name of this module is unknown, so what it makes was not checked";
        self.note_unchecked(reason.to_owned(), site);
        self.derived("require", std::slice::from_ref(name))
    }

    pub fn note_flow(&mut self, through: &Span, value: &Datum) {
        if through.file().has_directive() {
            let mut texts = Vec::new();
            self.freeze(value).visit(&mut |part| texts.extend(part.text()));
            self.outcome.project.flows.push(Flow::new(through, &texts));
        }
    }

    /// For code that is not followed, and may make groups.
    pub fn note_unchecked(&mut self, reason: String, site: &Span) {
        let remark = Remark::new(reason, site.clone()).hiding_groups();
        if !self.outcome.project.unchecked.contains(&remark) {
            self.outcome.project.unchecked.push(remark);
        }
    }

    /// Goes one level down, unless a limit is in the way.
    pub fn descend<T>(&mut self, site: &Span, follow: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(STEPS_PER_NODE);
        if self.depth >= DEPTH {
            let message = format!(
                "{} is past the limit of {DEPTH} calls and expressions inside one another",
                site.file().path
            );
            self.halt(Remark::new(message, site.first_line()));
        }
        if self.is_halted {
            return None;
        }
        self.depth += 1;
        let result = follow(self);
        self.depth -= 1;
        Some(result)
    }

    /// What `operation` makes of values, where it is not followed.
    pub fn derived(&mut self, operation: &str, operands: &[Datum]) -> Datum {
        let (mut holes, mut sources) = (Vec::new(), Vec::new());
        let mut recipe = Recipe::Plain.with(operation);
        for operand in operands {
            let frozen = self.freeze(operand);
            frozen.visit(&mut |part| {
                holes.extend(
                    part.gap()
                        .cloned()
                        .into_iter()
                        .chain(part.text().iter().flat_map(Text::holes))
                        .take(1),
                )
            });
            sources.extend(frozen.sources());
            recipe = recipe.and(frozen.recipe());
        }
        holes.truncate(1);
        Datum::from(Hole {
            sources: source_names(&sources),
            ..Hole::from_operands(operation, &holes).made_by(recipe)
        })
    }
}
