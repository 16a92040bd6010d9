//! The resources of one stack, whether a program, the guard, a policy pack or the CLI told of them.

use std::fmt;

use willjoin_model::{Dialect, Fault, FaultKind, Hole, Span, Text};

use crate::kinds;
use willjoin_model::resource::{Extent, Kind, ResourceId, Value};

#[derive(Clone)]
pub struct Resource {
    /// Its type token, or for a lookup the function's name.
    pub kind: String,
    pub name: String,
    /// The variable that holds it.
    pub binding: Option<String>,
    pub span: Span,
    pub inputs: Value,
    /// What it is known by once it exists: its id, name and ARN.
    pub identifiers: Vec<Text>,
    /// `dependsOn` and its kin, as the program gives them.
    pub options: Value,
    pub parent: Option<ResourceId>,
    /// What it waits for, beyond what its inputs and options show.
    pub after: Vec<ResourceId>,
    /// Certain to be a resource of a provider, and no component.
    pub is_custom: bool,
    /// It is read, not created.
    pub is_external: bool,
    /// Code that could not be followed was given it.
    pub has_escaped: bool,
    /// It is made in a callback, once some other resource exists.
    pub is_late: bool,
    /// What its constructor made, for a component of the program's own.
    pub made: Vec<ResourceId>,
    pub assumes: Vec<String>,
}

impl Resource {
    pub fn new(kind: &str, name: String, span: Span, inputs: Value) -> Self {
        Self {
            kind: kind.to_owned(),
            name,
            binding: None,
            span,
            inputs,
            identifiers: Vec::new(),
            options: Value::default(),
            parent: None,
            after: Vec::new(),
            is_custom: false,
            is_external: false,
            has_escaped: false,
            is_late: false,
            made: Vec::new(),
            assumes: Vec::new(),
        }
    }

    /// Where an input or an option is written, or else the resource itself.
    pub fn place(&self, value: &Value) -> Span {
        value.span.clone().unwrap_or_else(|| self.span.clone())
    }

    pub fn fault(&self, kind: FaultKind, value: &Value) -> Fault {
        Fault { assumes: self.assumes.clone(), ..Fault::new(kind, self.place(value)) }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} \"{}\"", self.kind.rsplit(':').next().unwrap_or_default(), self.name)
    }
}

pub struct Stack {
    pub resources: Vec<Resource>,
    pub extent: Extent,
    /// That of the program's language.
    pub dialect: Dialect,
}

impl Default for Stack {
    fn default() -> Self {
        Self { resources: Vec::new(), extent: Extent::default(), dialect: Dialect::Pulumi }
    }
}

impl std::ops::Index<ResourceId> for Stack {
    type Output = Resource;

    fn index(&self, id: ResourceId) -> &Resource {
        &self.resources[id.0]
    }
}

impl std::ops::IndexMut<ResourceId> for Stack {
    fn index_mut(&mut self, id: ResourceId) -> &mut Resource {
        &mut self.resources[id.0]
    }
}

impl Stack {
    pub fn add(&mut self, resource: Resource) -> ResourceId {
        self.resources.push(resource);
        ResourceId(self.resources.len() - 1)
    }

    /// Adds a resource that a component makes, which has `suffix` after the component's name.
    pub fn add_child(
        &mut self,
        parent: ResourceId,
        kind: &str,
        suffix: &str,
        inputs: Value,
    ) -> ResourceId {
        let own = &self[parent];
        let child = Resource::new(kind, format!("{}{suffix}", own.name), own.span.clone(), inputs);
        self.add(Resource {
            parent: Some(parent),
            is_custom: true,
            assumes: own.assumes.clone(),
            ..child
        })
    }

    /// Those that were added with the component, before the program went on.
    pub fn first_children(&self, parent: ResourceId) -> impl Iterator<Item = ResourceId> {
        let later = (parent.0 + 1..self.resources.len()).map(ResourceId);
        later.take_while(move |id| self[*id].parent == Some(parent))
    }

    pub fn ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.resources.len()).map(ResourceId)
    }

    /// The resource itself, and then its parents. A parent always comes before its child in the stack.
    pub fn lineage(&self, id: ResourceId) -> impl Iterator<Item = ResourceId> {
        std::iter::successors(Some(id), |id| self[*id].parent)
    }

    /// The component of @pulumi/eks that made this resource, or else the resource itself.
    pub fn owner(&self, id: ResourceId) -> ResourceId {
        let is_maker = |parent: &ResourceId| {
            let suffix = self[id].name.strip_prefix(&self[*parent].name);
            suffix.is_some_and(|suffix| kinds::makes(&self[*parent].kind, &self[id].kind, suffix))
        };
        self[id].parent.filter(is_maker).unwrap_or(id)
    }

    /// The end of its URN, which no stack's or project's name changes.
    pub fn address(&self, id: ResourceId) -> String {
        let kinds = self.lineage(id).map(|id| &*self[id].kind);
        let mut kinds: Vec<&str> = kinds.filter(|kind| *kind != kinds::STACK).collect();
        kinds.reverse();
        format!("{}::{}", kinds.join("$"), self[id].name)
    }

    /// An output of a resource that is certain to be a string, and not an empty one.
    pub fn output(&self, id: ResourceId, name: &str) -> Value {
        let resource = &self[self.owner(id)];
        let name = format!(
            "{}.{}",
            resource.binding.as_ref().unwrap_or(&resource.name),
            self.dialect.input(name)
        );
        let hole = Hole { sources: Vec::new(), ..Hole::computed(name, "", true) };
        Value { from: vec![id], ..Text::hole(hole).into() }
    }

    /// The resources of some kinds that a value is, comes from, or spells the name of.
    pub fn referents(&self, value: &Value, kinds: &[&str]) -> Vec<ResourceId> {
        let is_wanted = |id: &ResourceId| kinds.contains(&&*self[*id].kind);
        let mut found: Vec<ResourceId> = value.sources().into_iter().filter(is_wanted).collect();
        if let (Kind::String(text), []) = (&value.kind, &found[..]) {
            let is_named =
                |id: &ResourceId| self[*id].identifiers.iter().any(|own| own.is_same_as(text));
            found.extend(self.ids().filter(is_wanted).filter(is_named));
        }
        found
    }

    pub fn referent(&self, value: &Value, kinds: &[&str]) -> Option<ResourceId> {
        <[ResourceId; 1]>::try_from(self.referents(value, kinds)).ok().map(|[only]| only)
    }
}
