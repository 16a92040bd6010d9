//! What is said about input, beside findings: that it is unreadable, or went unchecked.

use crate::{SourceFile, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub message: String,
    pub span: Option<Span>,
}

impl Remark {
    pub fn new(message: impl Into<String>, span: impl Into<Option<Span>>) -> Self {
        Self { message: message.into(), span: span.into() }
    }

    /// About a whole file, with a clause to put after its name.
    pub fn about_file(path: &str, clause: &str) -> Self {
        Self::new(format!("{path} {clause}"), Span::new(&SourceFile::new(path, "", false), 0..0))
    }
}
