//! Follows a Python program far enough to learn its resources.
//!
//! Where CPython would raise, as on a missing key, the result is a hole and the program goes on.

mod arguments;
mod attributes;
mod calls;
mod classes;
mod comparisons;
mod comprehensions;
pub mod constructors;
mod data_classes;
mod exceptions;
mod expressions;
mod functions;
mod items;
mod library;
mod literals;
mod modules;
mod names;
mod operators;
pub mod outline;
mod sdk;
mod statements;
mod syntax;
mod text;
pub mod uncalled;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ruff_python_ast::ModModule;
use ruff_text_size::Ranged;
use willjoin_model::{Dialect, Span, Text, limits};

use crate::machine::{self, Datum, Language, Outcome, ScopeId};
use crate::program::Surroundings;
use arguments::Arguments;
use classes::Class;
use functions::Function;

type Machine<'a> = machine::Machine<'a, Python<'a>>;

#[derive(Default)]
struct Python<'a> {
    /// A place for the syntax tree of each file, which outlives the machine.
    trees: &'a [OnceCell<Box<ModModule>>],
    /// By the path of the file, or of the folder if that has no `__init__.py`.
    modules: BTreeMap<String, Datum>,
    /// The list `sys.path`.
    search_path: Datum,
    /// The scope that a `global` or `nonlocal` statement gives a name of another scope.
    outer_names: BTreeMap<(usize, &'a str), ScopeId>,
    /// The keys of dictionaries that are no strings, by the text that stands for each.
    odd_keys: BTreeMap<String, Datum>,
    /// Where each instance is made whose `__init__` is being followed.
    instantiations: Vec<Span>,
    /// Counts the steps at which the program could raise.
    risks: usize,
    /// How many `try` statements with a handler are around the present step.
    handlers: usize,
}

#[derive(Clone)]
enum Code<'a> {
    Function(Rc<Function<'a>>),
    Class(Rc<Class<'a>>),
    /// A package has the folder of its modules.
    Module {
        scope: ScopeId,
        folder: Option<Rc<str>>,
    },
    /// A function with some of its arguments, as a bound method is.
    Partial(Rc<(Datum, Arguments)>),
    /// A method of a built-in type, with its owner.
    Method(Rc<(Datum, String)>),
    /// What `super()` gives: an instance, and the class after which its attributes are looked for.
    Super(Rc<(Datum, Datum)>),
    /// A generator or a view of a dictionary, by what to call it. Its items are worked out at once.
    Iterable(&'static str),
    /// A file that is open, as what reading it gives.
    File(Datum),
    /// A `string.Template`.
    Template(Text),
}

pub fn evaluate(main: &str, around: &Surroundings<'_>) -> Outcome {
    let trees = vec![OnceCell::new(); limits::INSTANCES];
    let mut machine = Machine::new(Python { trees: &trees, ..Python::default() }, around);
    machine.run(main);
    machine.finish()
}

impl<'a> Language<'a> for Python<'a> {
    type Code = Code<'a>;
    const DIALECT: Dialect = Dialect::PulumiPython;

    fn describe(code: &Code<'a>) -> &'static str {
        match code {
            Code::Function(_) | Code::Partial(_) | Code::Method(_) => "a function",
            Code::Class(_) => "a class",
            Code::Module { .. } => "a module",
            Code::Iterable(what) => what,
            Code::Super(_) | Code::File(_) | Code::Template(_) => "an object that is no resource",
        }
    }

    fn is_harmless(path: &str) -> bool {
        const PLAIN: &str = "global @pulumi/pulumi @pulumi/aws base64 dotenv hashlib ipaddress json \
            logging os pathlib pprint re sys time typing warnings yaml";
        let package = path.split('.').next().unwrap_or_default();
        PLAIN.split(' ').any(|plain| plain == package)
    }

    fn text(machine: &mut Machine<'a>, value: &Datum) -> Text {
        machine.str_of(value)
    }

    fn get(machine: &mut Machine<'a>, owner: &Datum, key: &Datum) -> Datum {
        machine.entry(owner, key)
    }

    fn call_back(
        machine: &mut Machine<'a>,
        callback: &Datum,
        arguments: Vec<Datum>,
        site: &Span,
    ) -> Datum {
        machine.call(callback, arguments.into(), site)
    }

    fn function_source(machine: &Machine<'a>, value: &Datum) -> Option<Span> {
        let mut code = machine.code(value)?;
        while let Code::Partial(partial) = code {
            code = machine.code(&partial.0)?;
        }
        let Code::Function(function) = code else { return None };
        Some(machine.span(function.scope, &function.range))
    }
}

impl Machine<'_> {
    fn span(&self, scope: ScopeId, node: &impl Ranged) -> Span {
        self.place(scope, node.start().into()..node.end().into())
    }
}
