//! Why an expression has no value.

use std::fmt;
use std::sync::Arc;

use willjoin_model::{Explanation, Hole, Span, Text, limits};

use crate::value::{Type, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: Arc<ErrorKind>,
    /// The innermost expression that failed.
    pub span: Option<Span>,
    /// `try` catches only what fails in its own argument, not in a local or a resource that it reads.
    pub catchable: bool,
    /// It arose in a resource or a module that may not be created.
    pub is_conditional: bool,
}

/// Messages never quote a value, which might be secret.
#[derive(Debug)]
pub enum ErrorKind {
    /// Terraform would refuse this too.
    Invalid(String),
    /// The files at hand give no value, but Terraform may get one: from a generated file, or by a provider's schema.
    Unresolved(String),
    /// Input that willjoin cannot read: a passed limit, or a broken file.
    Refused(String),
    NoFile {
        path: Value,
        found_at: Option<String>,
    },
    /// The built-in model knows that the real module fails here.
    Rejected(Explanation),
    /// The built-in model cannot go on, because this hole decides what the module does.
    Undecided(Arc<Hole>),
    /// A file, by its path, that is read as text and is none.
    NotUtf8(String),
    /// A template cannot be parsed.
    BrokenTemplate(String),
    /// Names that are not defined, and shell syntax, in a template.
    Undefined(Undefined),
}

#[derive(Debug)]
pub struct Undefined {
    pub names: Vec<(String, Span)>,
    pub shell_expansions: Vec<Text>,
    /// The variables that the template was given. `None` in a configuration file.
    pub given: Option<Vec<String>>,
    /// The template's path or text, which tells where it was handed over.
    pub template: Option<Value>,
}

impl Error {
    pub fn new(kind: ErrorKind) -> Self {
        let catchable = !matches!(kind, ErrorKind::Refused(_));
        Self { kind: Arc::new(kind), span: None, catchable, is_conditional: false }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid(message.into()))
    }

    pub fn unresolved(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unresolved(message.into()))
    }

    /// For values that `Type::unify` brings to no one type. Terraform does that for some nested mixes all the same.
    pub fn not_unified(message: &str, types: &[Type]) -> Self {
        let is_collection = |ty: &Type| *ty != Type::Any && !ty.is_primitive();
        if types.iter().any(Type::is_primitive) && types.iter().any(is_collection) {
            Self::invalid(message)
        } else {
            Self::unresolved(message)
        }
    }

    /// The same failure, said to be that of `what`.
    pub fn within(&self, what: &str) -> Self {
        match *self.kind {
            ErrorKind::Invalid(_) => Self::invalid(format!("{what}: {self}")),
            _ => Self::unresolved(format!("{what}: {self}")),
        }
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused(message.into()))
    }

    /// Terraform finds these before it evaluates anything, so `try` does not help.
    pub fn undefined_in_configuration(names: Vec<(String, Span)>) -> Self {
        let undefined =
            Undefined { names, shell_expansions: Vec::new(), given: None, template: None };
        Self::new(ErrorKind::Undefined(undefined)).uncatchable()
    }

    pub fn too_large() -> Self {
        let mebibytes = limits::VALUE_BYTES >> 20;
        Self::refused(format!("a value is past the limit of {mebibytes} MiB"))
    }

    pub fn too_deep() -> Self {
        Self::refused(format!("a value is past the limit of {} levels of nesting", limits::NESTING))
    }

    pub fn at(mut self, span: &Span) -> Self {
        self.span.get_or_insert_with(|| span.clone());
        self
    }

    pub fn uncatchable(self) -> Self {
        Self { catchable: false, ..self }
    }

    pub fn is_undecided(&self) -> bool {
        matches!(*self.kind, ErrorKind::Undecided(_))
    }

    /// The text that was being rendered when this happened, as far as it is at hand.
    pub fn texts(&self) -> Vec<Text> {
        match &*self.kind {
            ErrorKind::NoFile { path, .. } => path.as_text().cloned().into_iter().collect(),
            ErrorKind::Undefined(undefined) => {
                let expansions = undefined.shell_expansions.iter().filter_map(Text::span);
                let spans = undefined.names.iter().map(|(_, span)| span.clone()).chain(expansions);
                spans
                    .take(1)
                    .filter(|_| undefined.given.is_some())
                    .map(|span| Text::of_file(span.file()))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn is_refusal(&self) -> bool {
        matches!(*self.kind, ErrorKind::Refused(_))
    }
}

/// Whether what was given as a path is a file's text.
pub fn is_contents(path: &Text) -> bool {
    path.shape().contains('\n') || path.shape().starts_with("#!")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.kind {
            ErrorKind::Invalid(message)
            | ErrorKind::Unresolved(message)
            | ErrorKind::Refused(message) => f.write_str(message),
            ErrorKind::NoFile { path, .. } if path.as_text().is_some_and(is_contents) => {
                f.write_str("a file's contents stand where its path belongs")
            }
            ErrorKind::NoFile { .. } => f.write_str("a file that it reads does not exist"),
            ErrorKind::BrokenTemplate(message) => {
                write!(f, "a template cannot be parsed: {message}")
            }
            ErrorKind::NotUtf8(path) => {
                write!(f, "{path} is not UTF-8, and Terraform reads only UTF-8")
            }
            ErrorKind::Rejected(why) => f.write_str(&why.reason),
            ErrorKind::Undecided(hole) => f.write_str(&hole.reason),
            ErrorKind::Undefined(_) => f.write_str("a template uses a name that is not defined"),
        }
    }
}
