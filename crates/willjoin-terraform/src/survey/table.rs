//! Gives each resource an id, be it declared in source or emitted by a model.

use std::rc::Rc;

use foldhash::HashMap;
use willjoin_hcl::error::Result;
use willjoin_hcl::value::{self as hcl, BlockId, ModuleId};
use willjoin_model::ResourceType;
use willjoin_model::resource::{Place, ResourceId};

/// A resource that a model makes. It has the address that the real module gives it.
pub struct Emitted {
    pub kind: ResourceType,
    pub address: String,
    pub place: Place,
    pub attributes: Vec<(&'static str, Result<hcl::Value>)>,
    /// The declared resource that has all its other attributes.
    pub rest: Option<BlockId>,
}

impl Emitted {
    pub fn new(kind: ResourceType, address: String, place: &Place) -> Self {
        Self { kind, address, place: place.clone(), attributes: Vec::new(), rest: None }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Option<hcl::Value>>) -> Self {
        self.attributes.extend(value.into().map(|value| (name, Ok(value))));
        self
    }
}

#[derive(Clone)]
pub enum Entry {
    Declared(BlockId),
    Emitted(Rc<Emitted>),
    /// A module that is not evaluated.
    Call(ModuleId),
}

#[derive(Default)]
pub struct Table {
    entries: Vec<Entry>,
    /// An emitted resource takes the place of a declared one with its address.
    pub(super) by_address: HashMap<String, ResourceId>,
    /// The declarations of each Terraform type, with the instance of the module that holds each.
    pub(super) declarations: HashMap<String, Vec<(ModuleId, String)>>,
    /// What is emitted, and the modules that are unread.
    pub(super) listed: HashMap<ResourceType, Vec<ResourceId>>,
}

impl Table {
    pub fn declare(&mut self, kind: &str, module: ModuleId, name: &str) {
        self.declarations.entry(kind.to_owned()).or_default().push((module, name.to_owned()));
    }

    pub(super) fn add(&mut self, address: String, entry: Entry) -> ResourceId {
        let id = ResourceId(self.entries.len());
        self.entries.push(entry);
        self.by_address.insert(address, id);
        id
    }

    pub fn emit(&mut self, resource: Emitted) -> ResourceId {
        let kind = resource.kind;
        let id = self.add(resource.address.clone(), Entry::Emitted(resource.into()));
        self.listed.entry(kind).or_default().push(id);
        id
    }

    pub fn add_call(&mut self, address: String, module: ModuleId, is_unread: bool) {
        let id = self.add(address, Entry::Call(module));
        if is_unread {
            self.listed.entry(ResourceType::Unread).or_default().push(id);
        }
    }

    pub fn entry(&self, id: ResourceId) -> Entry {
        self.entries[id.0].clone()
    }
}
