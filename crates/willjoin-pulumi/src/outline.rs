//! What comments and fixes need to know of a program's file as it is written.

use std::ops::Range;
use std::sync::Arc;

use willjoin_model::{SourceFile, Span};

use crate::{javascript, python};

/// The nodes of one file's syntax tree, each before those inside it.
#[derive(Default)]
pub struct Outline {
    nodes: Vec<Node>,
    /// The nodes around the one that is being visited.
    open: Vec<usize>,
    /// The constants at the top of the file whose value is written out as text.
    constant_texts: Vec<String>,
}

struct Node {
    range: Range<usize>,
    parent: Option<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The making of a resource.
    New,
    /// A string, a template with its tag, or the contents of a named file.
    Text,
    /// It runs once, and uses what it holds in one place: a statement, a property or a list.
    Plain,
    /// An import, which has no reader that a fix could surprise.
    Import,
    /// A function, a loop, a condition, or anything else.
    Other,
}

impl Outline {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        if Span::new(file, 0..0).is_in_python() {
            python::outline::of(file)
        } else {
            javascript::syntax::outline(file)
        }
    }

    pub(crate) fn enter(&mut self, range: Range<usize>, role: Role) {
        self.nodes.push(Node { range, parent: self.open.last().copied(), role });
        self.open.push(self.nodes.len() - 1);
    }

    pub(crate) fn leave(&mut self) {
        self.open.pop();
    }

    /// Notes a name that is given text, if that happens at the top of the file.
    pub(crate) fn note_text(&mut self, name: &str) {
        if self.open.iter().all(|at| self.nodes[*at].role == Role::Plain) {
            self.constant_texts.push(name.to_owned());
        }
    }

    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    /// The ranges of its statements, properties and expressions. A template counts as one, whatever it holds.
    pub fn extents(&self) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut last_text = 0..0;
        for node in &self.nodes {
            if last_text.contains(&node.range.start) {
                continue;
            }
            found.push(node.range.clone());
            if node.role == Role::Text {
                last_text = node.range.clone();
            }
        }
        found
    }

    /// The nodes that hold an offset or end at it, from the innermost on.
    fn around(&self, offset: usize) -> impl Iterator<Item = &Node> {
        let started = self.nodes.partition_point(|node| node.range.start <= offset);
        let indexes = std::iter::successors(started.checked_sub(1), |at| self.nodes[*at].parent);
        indexes.map(|at| &self.nodes[at]).filter(move |node| offset <= node.range.end)
    }

    /// Whether `place` is written in the arguments of one resource, which is made once and under no condition.
    pub fn has_one_reader(&self, place: &Span) -> bool {
        let roles: Vec<Role> = self.around(place.range().start).map(|node| node.role).collect();
        (roles.contains(&Role::New) || roles.contains(&Role::Import))
            && !roles.contains(&Role::Other)
    }

    /// Whether an edit here goes around an expression that could give other text, or none.
    pub fn wraps_varying_value(&self, place: &Span) -> bool {
        let start = place.range().start;
        let Some(wrapped) = self.around(start).filter(|node| node.range.start == start).last()
        else {
            return false;
        };
        let written = &place.file().text[wrapped.range.clone()];
        ![Role::Text, Role::Import].contains(&wrapped.role)
            && !self.constant_texts.iter().any(|name| name == written)
    }
}

/// The name of each function and class at the top of a file, with a call of it whose arguments are unknown.
pub fn calls_of_declarations(file: &Arc<SourceFile>) -> Vec<(String, String)> {
    if Span::new(file, 0..0).is_in_python() {
        python::uncalled::calls(file)
    } else {
        javascript::uncalled::calls(file)
    }
}
