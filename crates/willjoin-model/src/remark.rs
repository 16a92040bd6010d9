//! What is said about input, beside findings: that it is unreadable, or went unchecked.

use crate::{SourceFile, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    words: Words,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Words {
    Plain(String),
    /// A host may know the file by another name than its path.
    AroundFile {
        before: &'static str,
        path: String,
        after: String,
    },
}

impl Remark {
    pub fn new(message: impl Into<String>, span: impl Into<Option<Span>>) -> Self {
        Self { words: Words::Plain(message.into()), span: span.into() }
    }

    /// With the name of the span's file between `before` and `after`.
    pub fn naming_file(before: &'static str, span: Span, after: &str) -> Self {
        let path = span.file().path.clone();
        Self {
            words: Words::AroundFile { before, path, after: after.to_owned() },
            span: Some(span),
        }
    }

    /// About a whole file, with a clause to put after its name.
    pub fn about_file(path: &str, clause: &str) -> Self {
        let start = Span::new(&SourceFile::new(path, "", false), 0..0);
        Self::naming_file("", start, &format!(" {clause}"))
    }

    /// `name_of` says what to call the file at a path.
    pub fn message(&self, name_of: impl Fn(&str) -> String) -> String {
        match &self.words {
            Words::Plain(message) => message.clone(),
            Words::AroundFile { before, path, after } => {
                format!("{before}{}{after}", name_of(path))
            }
        }
    }
}
