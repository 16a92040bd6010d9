//! What the language and its standard library provide. `None` from any of these means "not modelled".

mod builtins;
mod collections;
mod encodings;
mod files;
mod formatting;
mod paths;
mod strings;
mod templates;

use willjoin_model::{Hole, Span, Text};

pub use strings::is_string_method;

use super::functions::Binding;
use super::{Arguments, Code, Machine};
use crate::machine::{Datum, Is, Shape, part_of};

/// Decorators and hints that give back what they are given.
const TRANSPARENT: &str = "abc.abstractmethod enum.unique functools.total_ordering typing.final typing.overload \
    typing.override typing.runtime_checkable typing_extensions.override";

impl Machine<'_> {
    pub(super) fn library_function(
        &mut self,
        path: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        if path.starts_with("@pulumi") {
            return self.sdk_call(path, arguments, site);
        }
        if let Some(name) = path.strip_prefix("global.") {
            return self.builtin(name, arguments, site);
        }
        self.standard_function(path, arguments, site)
            .or_else(|| self.path_function(path, arguments, site))
            .or_else(|| self.encoding_function(path, arguments, site))
    }

    fn standard_function(
        &mut self,
        path: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let first = arguments.first();
        match path {
            _ if TRANSPARENT.split(' ').any(|known| known == path) => Some(first),
            "typing.cast" => Some(arguments.get(1, "val")),
            "functools.wraps" => Some(Datum::external("typing.final")),
            "functools.partial" => {
                let mut bound = arguments.clone();
                (!bound.positional.is_empty() && bound.gap.is_none())
                    .then(|| bound.positional.remove(0))?;
                Some(self.partial(first, bound))
            }
            "functools.cache" | "functools.lru_cache" => {
                let cached = self.changed_function(&first, |function| function.is_cached = true);
                Some(cached.unwrap_or_else(|| Datum::external("functools.cache")))
            }
            "functools.cached_property" => self.changed_function(&first, |function| {
                (function.is_cached, function.binding) = (true, Binding::Property);
            }),
            "dataclasses.dataclass" => Some(self.data_class(arguments)),
            "dataclasses.field" => Some(self.field_description(arguments)),
            "dataclasses.replace" => self.with_fields_replaced(arguments, site),
            "dataclasses.asdict" => self.is_instance(&first).then(|| self.copied(&first, true, 0)),
            "copy.copy" => Some(self.shallow_copy(&first)),
            "copy.deepcopy" => Some(self.copied(&first, false, 0)),
            "collections.OrderedDict" => self.builtin("dict", arguments, site),
            "types.SimpleNamespace" => Some(self.record(arguments)),
            "itertools.chain" => {
                let chained = self.allocate_code(Code::Iterable("an iterator"));
                for part in arguments.only_positional()? {
                    let items = self.iterate(part);
                    self.extend(&chained, items);
                }
                Some(chained)
            }
            "importlib.import_module" => {
                Some(match first.as_str().filter(|name| !name.starts_with('.')) {
                    Some(name) => self.import_module(name, site),
                    None => self.unknown_module(&first, site),
                })
            }
            "os.getenv" | "os.environ.get" => Some(self.environment_variable(&first)),
            "sys.exit" => {
                self.raise(site);
                None
            }
            "contextlib.suppress" => Some(Datum::external(super::exceptions::SUPPRESSOR)),
            "logging.getLogger" => Some(Datum::external("logging.Logger")),
            "textwrap.dedent" | "textwrap.indent" | "string.Template" => {
                self.template_function(path, arguments)
            }
            _ => None,
        }
    }

    /// Its default is only a guess, since the environment is the caller's business.
    pub(super) fn environment_variable(&mut self, name: &Datum) -> Datum {
        let name = format!("os.environ.{}", self.text(name).quote());
        Hole::input(&name, format!("`{name}` is set only when the program runs")).into()
    }

    pub(super) fn library_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let owner = &if is_string_method(name) && !self.defines(owner, name) {
            self.without_enum(owner)
        } else {
            owner.clone()
        };
        if let Some(result) = self.sdk_method(owner, name, arguments, site) {
            return Some(result);
        }
        match (&owner.is, self.object(owner).map(|object| object.shape.clone())) {
            (Is::String(text), _) => self.string_method(text, name, arguments, site),
            (Is::Buffer { text, is_gzipped: false }, _) => {
                self.bytes_method(text, name, arguments, site)
            }
            (Is::Path(path), _) => self.path_method(path, name, arguments, site),
            (Is::Unknown(hole), _) => match name {
                "get" => Some(
                    Hole { filled: false, ..part_of(hole, &self.text(&arguments.first()).quote()) }
                        .into(),
                ),
                "copy" | "decode" => Some(owner.clone()),
                "encode" | "strip" | "lower" | "upper" => {
                    self.string_method(&Text::hole(hole.clone()), name, arguments, site)
                }
                _ => None,
            },
            (_, Some(Shape::Plain)) => self.dictionary_method(owner, name, arguments),
            (_, Some(Shape::Array | Shape::Tuple | Shape::Set)) => {
                self.list_method(owner, name, arguments, site)
            }
            (_, Some(Shape::Code(Code::File(_)))) => self.file_method(owner, name, arguments),
            (_, Some(Shape::Code(Code::Template(text)))) => {
                self.template_method(&text, name, arguments)
            }
            (_, Some(Shape::Code(Code::Function(_)))) if name == "setter" => {
                self.changed_function(owner, |function| function.setter = Some(arguments.first()))
            }
            (_, Some(Shape::Code(Code::Super(_)))) if name == "__init__" => {
                let (instance, classes) = self.receiver_and_classes(owner);
                self.initialize(&instance, &classes, arguments.clone(), site);
                Some(Is::Null.into())
            }
            // As in `pulumi.ComponentResource.__init__(self, …)`.
            (Is::External(_), _) if name == "__init__" && self.is_instance(&arguments.first()) => {
                let mut rest = arguments.clone();
                rest.before_gap = rest.before_gap.saturating_sub(1);
                let instance = rest.positional.remove(0);
                self.initialize(&instance, std::slice::from_ref(owner), rest, site);
                Some(Is::Null.into())
            }
            // How a frozen dataclass sets a field.
            (Is::External(_), _) if name == "__setattr__" => {
                self.builtin("setattr", arguments, site)
            }
            _ => None,
        }
    }
}
