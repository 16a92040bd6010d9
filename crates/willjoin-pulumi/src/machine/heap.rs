//! The objects and scopes that values live in.
//!
//! Both are numbered in the order that they are made, which tells what a branch made itself.

use std::sync::Arc;

use willjoin_model::resource::ResourceId;
use willjoin_model::{Hole, SourceFile, Text};

use super::{Cell, Datum, Is, Language, Machine};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub struct ObjectId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(pub usize);

#[derive(Clone)]
pub struct Object<Code> {
    pub shape: Shape<Code>,
    pub entries: Vec<(Text, Datum)>,
    pub items: Vec<Datum>,
    /// Set if it may have other entries; or if its items may not all be there, or may each stand for several.
    pub gap: Option<Arc<Hole>>,
    /// Set if code that may not have run has made or removed one of its entries.
    pub unsure_keys: Option<Arc<Hole>>,
    /// How many of its first items are certain in spite of the gap, where that is known.
    pub sure_items: Option<usize>,
}

#[derive(Clone)]
pub enum Shape<Code> {
    Plain,
    /// An `Args` or `ResourceOptions` object of the Python SDK. Its keys have the SDK's spelling.
    Record,
    Array,
    Tuple,
    Set,
    Map,
    Instance {
        class: ObjectId,
        resource: Option<ResourceId>,
    },
    Code(Code),
}

pub struct Scope<'a> {
    pub variables: Vec<(&'a str, Datum)>,
    pub parent: Option<ScopeId>,
    pub file: usize,
    /// A `var`, or an assignment in Python, goes no further out.
    pub is_function: bool,
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn allocate(
        &mut self,
        shape: Shape<L::Code>,
        entries: Vec<(Text, Datum)>,
        items: Vec<Datum>,
        gap: Option<Arc<Hole>>,
    ) -> Datum {
        self.spend(4 * (2 + entries.len() + items.len()));
        self.objects.push(Object {
            shape,
            entries,
            items,
            gap,
            unsure_keys: None,
            sure_items: None,
        });
        Is::Object(ObjectId(self.objects.len() - 1)).into()
    }

    pub fn array(&mut self, items: Vec<Datum>, gap: Option<Arc<Hole>>) -> Datum {
        self.allocate(Shape::Array, Vec::new(), items, gap)
    }

    pub fn plain(&mut self, entries: Vec<(Text, Datum)>, gap: Option<Arc<Hole>>) -> Datum {
        self.allocate(Shape::Plain, entries, Vec::new(), gap)
    }

    pub fn object(&self, value: &Datum) -> Option<&Object<L::Code>> {
        Some(&self.objects[value.as_object()?.0])
    }

    pub fn is_array(&self, value: &Datum) -> bool {
        self.object(value).is_some_and(|object| matches!(object.shape, Shape::Array | Shape::Tuple))
    }

    pub fn resource_of(&self, value: &Datum) -> Option<ResourceId> {
        match (&value.is, self.object(value).map(|object| &object.shape)) {
            (Is::Resource(id), _) => Some(*id),
            (_, Some(Shape::Instance { resource, .. })) => *resource,
            _ => None,
        }
    }

    pub fn scope_in(&mut self, parent: ScopeId, is_function: bool) -> ScopeId {
        self.spend(super::STEPS_PER_NODE);
        self.scopes.push(Scope {
            variables: Vec::new(),
            parent: Some(parent),
            file: self.scopes[parent.0].file,
            is_function,
        });
        ScopeId(self.scopes.len() - 1)
    }

    /// The outermost scope of a file.
    pub fn file_scope(
        &mut self,
        file: Arc<SourceFile>,
        variables: Vec<(&'a str, Datum)>,
    ) -> ScopeId {
        self.scopes.push(Scope {
            variables,
            parent: None,
            file: self.files.len(),
            is_function: true,
        });
        self.files.push(file);
        ScopeId(self.scopes.len() - 1)
    }

    pub fn code(&self, value: &Datum) -> Option<&L::Code> {
        if let Shape::Code(code) = &self.object(value)?.shape { Some(code) } else { None }
    }

    pub fn allocate_code(&mut self, code: L::Code) -> Datum {
        self.allocate(Shape::Code(code), Vec::new(), Vec::new(), None)
    }

    /// Messages call a resource by the first variable that holds it.
    pub fn note_binding(&mut self, name: &str, value: &Datum) {
        if let Some(id) = self.resource_of(value)
            && !name.starts_with('%')
            && !["this", "self"].contains(&name)
        {
            self.outcome.stack[id].binding.get_or_insert_with(|| name.to_owned());
        }
    }

    pub fn declare(&mut self, scope: ScopeId, name: &'a str, value: Datum) {
        self.note_binding(name, &value);
        self.scopes[scope.0].variables.push((name, value));
    }

    pub fn find(&mut self, scope: ScopeId, name: &str) -> Option<Cell> {
        let (mut next, mut looked_at) = (Some(scope), 0);
        let found = loop {
            let Some(scope) = next else { break None };
            let Scope { variables, parent, .. } = &self.scopes[scope.0];
            let index = variables.iter().rposition(|(other, _)| *other == name);
            looked_at += variables.len() - index.unwrap_or(0);
            match index {
                Some(index) => break Some(Cell::Variable(scope, index)),
                None => next = *parent,
            }
        };
        self.spend(looked_at / 32);
        found
    }
}
