//! Messages in typed parts, and the dialects that spell them. Nothing rewrites a finished sentence.

mod dialect;
mod interface;

pub use dialect::Dialect;
pub use interface::{Advice, Interface};

use crate::ResourceType;

/// A sentence that can be spelt for any front end. [`message!`](crate::message) makes one.
#[derive(Clone, Debug, Default)]
pub struct Message(pub Vec<Part>);

#[derive(Clone, Debug)]
pub enum Part {
    /// The same in every dialect: prose, or the user's own text.
    Words(String),
    /// An attribute or a resource option, by the name that Terraform has for it.
    Attribute(&'static str),
    /// An attribute with the value to give it, as code.
    Assignment(&'static str, String),
    Type(ResourceType),
    /// Advice that differs by more than spelling. A manifest gets Terraform's.
    Either {
        terraform: &'static str,
        pulumi: &'static str,
    },
    /// Advice that shows code.
    Code {
        terraform: &'static str,
        javascript: &'static str,
        python: &'static str,
    },
    /// willjoin's own words, with packages and inputs as the Node.js SDK names them.
    AboutPulumi(&'static str),
}

/// Joins strings and [`Part`]s into a [`Message`].
#[macro_export]
macro_rules! message {
    ($($part:expr),* $(,)?) => {
        $crate::wording::Message(vec![$($crate::wording::Part::from($part)),*])
    };
}

impl From<&str> for Part {
    fn from(words: &str) -> Self {
        Self::Words(words.to_owned())
    }
}

impl From<&String> for Part {
    fn from(words: &String) -> Self {
        Self::Words(words.clone())
    }
}

impl From<String> for Part {
    fn from(words: String) -> Self {
        Self::Words(words)
    }
}

impl<T: Into<Part>> From<T> for Message {
    fn from(part: T) -> Self {
        Self(vec![part.into()])
    }
}

impl Message {
    pub fn then(mut self, rest: impl Into<Message>) -> Self {
        self.0.extend(rest.into().0);
        self
    }
}
