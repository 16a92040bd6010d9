//! Reading a variable or a property.

use willjoin_model::Text;

use super::{Code, Machine};
use crate::machine::{Datum, Is, ObjectId, ScopeId, Shape, part_of};

impl Machine<'_> {
    pub(super) fn variable(&mut self, scope: ScopeId, name: &str) -> Datum {
        match (self.find(scope, name), name) {
            (Some(cell), _) => self.read(&cell),
            (None, "undefined") => Datum::default(),
            (None, "process") => Datum::external(name),
            (None, _) => Datum::external(format!("global.{name}")),
        }
    }

    pub(super) fn property(&mut self, owner: &Datum, key: &Datum) -> Datum {
        let name = self.text(key);
        let Some(known) = name.known() else {
            let found = owner.as_object().and_then(|id| self.own_entry(id, &name));
            return found.unwrap_or_else(|| self.any_entry(owner, key));
        };
        let shown = if name.is_sensitive() { "«sensitive»" } else { known };
        match &owner.is {
            // The SDK would throw, unless this is a chain with `?.`.
            Is::Undefined | Is::Null => Datum::default(),
            Is::Unknown(hole) => part_of(hole, shown).into(),
            Is::External(path) => self.external_member(path, shown),
            Is::Resource(id) => self.attribute(*id, shown),
            Is::Output(output) => {
                let part = self.get(&output.0, key);
                self.output(part, output.1.clone())
            }
            Is::String(text) if known == "length" && text.known().is_some() => {
                text.shape().encode_utf16().count().into()
            }
            Is::Object(id) => self.get_in(*id, owner, &name, shown),
            _ => self.derived(shown, std::slice::from_ref(owner)),
        }
    }

    fn get_in(&mut self, id: ObjectId, owner: &Datum, name: &Text, shown: &str) -> Datum {
        if let Some(value) =
            self.own_entry(id, name).filter(|_| !matches!(self.objects[id.0].shape, Shape::Map))
        {
            return value;
        }
        let object = &self.objects[id.0];
        match (&object.shape, name.shape(), &object.gap) {
            (Shape::Instance { .. } | Shape::Code(Code::Class { .. }), ..) => {
                self.class_member(owner, name)
            }
            (Shape::Plain, _, Some(gap)) => part_of(gap, shown).into(),
            (Shape::Plain, ..) => Datum::default(),
            (Shape::Array, "length", None) | (Shape::Set, "size", None) => {
                object.items.len().into()
            }
            (Shape::Array, index, None) if index.parse::<usize>().is_ok() => index
                .parse()
                .ok()
                .and_then(|index: usize| object.items.get(index))
                .cloned()
                .unwrap_or_default(),
            (_, _, Some(gap)) => {
                let cause = Datum::from(Is::Unknown(gap.clone()));
                self.derived(shown, &[cause, owner.clone()])
            }
            _ => self.derived(shown, std::slice::from_ref(owner)),
        }
    }
}
