//! Subscripts, the keys of dictionaries, and iteration.

use ruff_python_ast::{Expr, ExprSlice, ExprSubscript};
use willjoin_model::Text;

use super::{Code, Machine};
use crate::machine::{Cell, Datum, Gap, Is, ODD_KEY, ScopeId, Shape, part_of};

/// The position that an index means, which may count from the end.
pub fn position(index: &Datum, length: usize) -> Option<usize> {
    let index = index.as_index()?;
    let from_start = if index < 0 { index + length as i64 } else { index };
    usize::try_from(from_start).ok().filter(|position| *position < length)
}

impl<'a> Machine<'a> {
    /// The string under which a dictionary keeps this key, or a hole.
    pub(super) fn key_of(&mut self, key: &Datum) -> Datum {
        let key = self.without_enum(key);
        let stand_in = match (&key.is, key.as_object()) {
            (Is::String(_), _) => return key,
            (_, Some(id)) if !self.is_array(&key) => Text::new(&format!("#{}", id.0)),
            _ => self.repr(&key),
        };
        let Some(known) = stand_in.known() else { return stand_in.into() };
        let marked = format!("{ODD_KEY}{known}");
        self.language.odd_keys.insert(marked.clone(), key);
        marked.as_str().into()
    }

    pub(super) fn original_key(&self, key: &Text) -> Datum {
        self.language.odd_keys.get(key.shape()).cloned().unwrap_or_else(|| key.clone().into())
    }

    /// What a dictionary or a record holds under a key. It is undefined if there is certain to be nothing.
    pub(super) fn entry(&mut self, owner: &Datum, key: &Datum) -> Datum {
        // Python takes `True` and `1.0` for the key `1`.
        let has_twins = matches!(key.is, Is::Bool(_) | Is::WholeFloat(_));
        let key = self.key_of(key);
        let name = self.text(&key);
        if let Some(found) = owner.as_object().and_then(|id| self.own_entry(id, &name)) {
            return found;
        }
        if name.known().is_none() || has_twins {
            return self.any_entry(owner, &key);
        }
        let shown = name.quote();
        let Some(object) = self.object(owner) else {
            return owner
                .hole()
                .map(|hole| part_of(&hole, shown.trim()).into())
                .unwrap_or_default();
        };
        let unknown_key = object.entries.iter().find_map(|(key, _)| key.holes().into_iter().next());
        match (&object.gap, unknown_key) {
            (Some(gap), _) => part_of(gap, &shown).into(),
            (None, Some(cause)) => self.derived("[]", &[Is::Unknown(cause).into(), owner.clone()]),
            (None, None) => Datum::default(),
        }
    }

    pub(super) fn subscript(&mut self, it: &'a ExprSubscript, scope: ScopeId) -> Datum {
        let owner = self.eval(&it.value, scope);
        if let Expr::Slice(slice) = &*it.slice {
            return self
                .slice(&owner, slice, scope)
                .unwrap_or_else(|| self.derived("slice", &[owner]));
        }
        let key = self.eval(&it.slice, scope);
        self.item(&owner, &key)
    }

    pub(super) fn item(&mut self, owner: &Datum, key: &Datum) -> Datum {
        let found = match (&owner.is, self.object(owner)) {
            (Is::Output(output), _) => {
                let part = self.item(&output.0, key);
                Some(self.output(part, output.1.clone()))
            }
            (Is::String(text), _) => {
                let ascii = text.known().filter(|known| known.is_ascii());
                ascii
                    .and_then(|known| position(key, known.len()))
                    .map(|at| text.slice(at..at + 1).into())
            }
            (Is::External(path), _) if &**path == "os.environ" => {
                Some(self.environment_variable(key))
            }
            (Is::External(path), _) if path.starts_with("typing.") => Some(owner.clone()),
            (Is::Unknown(_) | Is::External(_), _) => Some(self.entry(owner, key)),
            (_, Some(object)) => match object.shape {
                Shape::Array | Shape::Tuple if object.gap.is_none() => {
                    position(key, object.items.len()).map(|at| object.items[at].clone())
                }
                Shape::Plain => Some(self.entry(owner, key)),
                Shape::Instance { .. } => {
                    self.call_special(owner, "__getitem__", vec![key.clone()])
                }
                // A member of an enum, or a generic class with its type.
                Shape::Code(Code::Class(_)) => Some(
                    key.as_str()
                        .map_or_else(|| owner.clone(), |name| self.attribute_of(owner, name)),
                )
                .filter(|_| key.hole().is_none() || matches!(key.is, Is::External(_))),
                _ => None,
            },
            _ => None,
        };
        found
            .filter(|found| !found.is_undefined())
            .unwrap_or_else(|| self.derived("[]", &[owner.clone(), key.clone()]))
    }

    fn slice(&mut self, owner: &Datum, slice: &'a ExprSlice, scope: ScopeId) -> Option<Datum> {
        let [start, end, step] = [&slice.lower, &slice.upper, &slice.step]
            .map(|part| part.as_ref().map(|part| self.eval(part, scope)).unwrap_or_default());
        let is_reversal = step.as_index() == Some(-1) && start.is_undefined() && end.is_undefined();
        if !step.is_undefined() && !is_reversal {
            return None;
        }
        let bounds = [start, end]
            .map(|bound| if matches!(bound.is, Is::Null) { Datum::default() } else { bound });
        if let Is::String(text) = &owner.is {
            let length = text.known().filter(|known| known.is_ascii() && !is_reversal)?.len();
            self.spend(length / 16);
            return Some(text.slice(crate::machine::slice_range(&bounds, length)?).into());
        }
        let object =
            self.object(owner).filter(|object| object.gap.is_none() && self.is_array(owner))?;
        let mut items =
            object.items[crate::machine::slice_range(&bounds, object.items.len())?].to_vec();
        if is_reversal {
            items.reverse();
        }
        Some(self.allocate(object.shape.clone(), Vec::new(), items, None))
    }

    pub(super) fn set_item(&mut self, owner: &Datum, key: &Datum, value: Datum) {
        let Some((id, object)) = owner.as_object().zip(self.object(owner)) else { return };
        match (&object.shape, position(key, object.items.len()).filter(|_| object.gap.is_none())) {
            (Shape::Plain, _) => {
                let key = self.key_of(key);
                self.set(owner, &key, value);
            }
            (Shape::Array, Some(at)) => {
                self.note_change(&Cell::Items(id), Datum::default());
                self.objects[id.0].items[at] = value;
            }
            _ => self.forget(owner, &Datum::unfollowed("this assignment").cause()),
        }
    }

    /// What a `for` takes from a value. With a gap, the items may not all be there, or may each stand for several.
    pub(super) fn iterate(&mut self, value: &Datum) -> (Vec<Datum>, Gap) {
        if let (Is::String(text), Some(known)) = (&value.is, value.as_str())
            && self.affords(known.len().saturating_mul(64))
        {
            return (
                known.split_inclusive(|_| true).map(|letter| text.narrow(letter).into()).collect(),
                None,
            );
        }
        let Some(object) = self.object(value) else { return self.items_of(value) };
        match &object.shape {
            Shape::Plain => {
                let (entries, gap) = self.certain_entries(value);
                (entries.into_iter().map(|(key, _)| key).collect(), gap)
            }
            Shape::Code(Code::File(_)) => {
                let lines = self.take_contents(value).and_then(|text| self.lines_of(&text, true));
                self.items_of(&lines.unwrap_or_else(|| Datum::unfollowed("the lines of a file")))
            }
            // The items of a class are the members of an enum.
            Shape::Code(Code::Iterable(_) | Code::Class(_)) => {
                let items = (object.items.clone(), object.gap.clone());
                self.spend(items.0.len());
                items
            }
            _ => self.items_of(value),
        }
    }

    /// The keys and values of a dictionary, with a gap also if a key is one that only a branch has made.
    pub(super) fn certain_entries(&mut self, dictionary: &Datum) -> (Vec<(Datum, Datum)>, Gap) {
        let (entries, gap) = self.entries_of(dictionary);
        let unsure = dictionary.as_object().and_then(|id| self.objects[id.0].unsure_keys.clone());
        (
            entries.into_iter().map(|(key, value)| (self.original_key(&key), value)).collect(),
            gap.or(unsure),
        )
    }
}
