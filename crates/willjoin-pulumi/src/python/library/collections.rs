//! Methods of lists, sets and dictionaries, and copies of them.

use willjoin_model::{Span, limits};

use crate::machine::{Cell, Datum, Gap, Is, Shape, unsure};
use crate::python::items::position;
use crate::python::{Arguments, Code, Machine};

impl Machine<'_> {
    pub(super) fn list_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let (id, first) = (owner.as_object()?, arguments.first());
        match name {
            "append" => self.extend(owner, (vec![first], None)),
            "extend" => {
                let items = self.iterate(&first);
                self.extend(owner, items);
            }
            "add" => self.add_member(owner, first),
            "update" => {
                for given in arguments.all() {
                    self.add_members(owner, &given);
                }
            }
            "copy" => return Some(self.shallow_copy(owner)),
            "index" if arguments.positional.len() == 1 => {
                return self.index_of(owner, &first).map(Datum::from);
            }
            "insert" | "pop" | "remove" | "discard" | "clear" | "reverse" | "sort" => {
                self.spend(self.objects[id.0].items.len() / 8);
                self.note_change(&Cell::Items(id), Datum::default());
                let result = self.rearrange(owner, name, arguments, site);
                return result.or_else(|| {
                    let unknown =
                        self.derived(name, &[vec![owner.clone()], arguments.all()].concat());
                    let added = Vec::from_iter(arguments.positional.get(1).cloned());
                    self.extend(owner, (added, Some(unsure(&unknown.cause()))));
                    Some(unknown)
                });
            }
            _ if name.ends_with("_update") => {
                self.forget(owner, &Datum::unfollowed("this method of a set").cause())
            }
            _ => return None,
        }
        Some(Is::Null.into())
    }

    /// `None` if which item is meant is unknown.
    fn rearrange(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let (id, first) = (owner.as_object()?, arguments.first());
        let length = self.objects[id.0].items.len();
        match name {
            "clear" => self.objects[id.0].items.clear(),
            "reverse" => self.objects[id.0].items.reverse(),
            "insert" => {
                let at = crate::machine::slice_range(&[first], length)?.start;
                self.objects[id.0].items.insert(at, arguments.get(1, ""));
            }
            "sort" => {
                (self.objects[id.0].items, self.objects[id.0].gap) =
                    self.sorted(owner, arguments, site)
            }
            "pop" if self.objects[id.0].gap.is_none() && self.is_array(owner) => {
                let at = if first.is_undefined() {
                    length.checked_sub(1)?
                } else {
                    position(&first, length)?
                };
                return Some(self.objects[id.0].items.remove(at));
            }
            "remove" | "discard" => {
                let at = self.index_of(owner, &first)?;
                self.objects[id.0].items.remove(at);
            }
            _ => return None,
        }
        Some(Is::Null.into())
    }

    fn index_of(&mut self, list: &Datum, wanted: &Datum) -> Option<usize> {
        let (items, None) = self.iterate(list) else { return None };
        for (index, item) in items.iter().enumerate() {
            if self.equal(item, wanted)? {
                return Some(index);
            }
        }
        None
    }

    fn add_member(&mut self, set: &Datum, member: Datum) {
        if !self.is_halted && self.contains(set, &member) != Some(true) {
            self.extend(set, (vec![member], None));
        }
    }

    fn add_members(&mut self, set: &Datum, list: &Datum) {
        let (items, gap) = self.iterate(list);
        items.into_iter().for_each(|item| self.add_member(set, item));
        self.extend(set, (Vec::new(), gap));
    }

    pub(in crate::python) fn set_of(&mut self, list: &Datum) -> Datum {
        let set = self.allocate(Shape::Set, Vec::new(), Vec::new(), None);
        self.add_members(&set, list);
        set
    }

    /// With a gap if the order is unknown.
    pub(super) fn sorted(
        &mut self,
        list: &Datum,
        options: &Arguments,
        site: &Span,
    ) -> (Vec<Datum>, Gap) {
        let (key, reverse) = (options.named("key"), options.named("reverse"));
        let (items, gap) = self.iterate(list);
        let mut ranked = Vec::new();
        for item in items {
            let by = if key.is_nullish() == Some(true) {
                item.clone()
            } else {
                self.call(&key, vec![item.clone()].into(), site)
            };
            ranked.push((self.rank(&by), item));
        }
        self.spend(ranked.len() * 4);
        let is_reversed = reverse.truth();
        ranked
            .sort_by(|(a, _), (b, _)| if is_reversed == Some(true) { b.cmp(a) } else { a.cmp(b) });
        let is_known = is_reversed.is_some()
            && ranked.windows(2).all(|pair| pair[0].0.is_comparable(&pair[1].0));
        let doubt = (!is_known)
            .then(|| unsure(&self.derived("sorted", std::slice::from_ref(list)).cause()));
        (ranked.into_iter().map(|(_, item)| item).collect(), gap.or(doubt))
    }

    pub(in crate::python) fn dictionary_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Datum> {
        let (first, default) = (arguments.first(), arguments.get(1, ""));
        match name {
            "get" | "pop" | "setdefault" => {
                let found = self.entry(owner, &first);
                if name == "pop" && !found.is_undefined() {
                    let key = self.key_of(&first);
                    self.delete(owner, &key);
                }
                if !found.is_undefined() {
                    return Some(found);
                }
                let default =
                    if default.is_undefined() && name != "pop" { Is::Null.into() } else { default };
                if name == "setdefault" {
                    self.set_item(owner, &first, default.clone());
                }
                Some(default).filter(|default| !default.is_undefined())
            }
            "keys" | "values" | "items" => {
                let (entries, gap) = self.certain_entries(owner);
                let item = |(key, value)| match name {
                    "keys" => key,
                    "values" => value,
                    _ => self.pair(vec![key, value]),
                };
                let items = entries.into_iter().map(item).collect();
                Some(self.allocate(
                    Shape::Code(Code::Iterable("a view of a dictionary")),
                    Vec::new(),
                    items,
                    gap,
                ))
            }
            "update" => {
                self.add_entries(owner, &first);
                let named = self.plain(arguments.named.clone(), arguments.more_named.clone());
                self.copy_entries(owner, &named);
                Some(Is::Null.into())
            }
            "copy" => Some(self.shallow_copy(owner)),
            "clear" | "popitem" => {
                self.forget(owner, &Datum::unfollowed("this method of a dictionary").cause());
                None
            }
            _ => None,
        }
    }

    /// From a dictionary, or from pairs.
    fn add_entries(&mut self, into: &Datum, from: &Datum) {
        if self.object(from).is_none_or(|object| matches!(object.shape, Shape::Plain)) {
            return self.copy_entries(into, from);
        }
        let pairs = self.iterate(from);
        self.for_each_item(pairs, &mut |this, pair| {
            let [key, value] = [0, 1].map(|index: usize| this.item(&pair, &index.into()));
            this.set_item(into, &key, value);
            crate::machine::Exits::onward()
        });
    }

    pub(in crate::python) fn shallow_copy(&mut self, value: &Datum) -> Datum {
        self.rebuilt(value, &mut |_, _, part| part.clone())
    }

    /// A deep copy. With `as_dictionaries`, each dataclass in it becomes one.
    pub(super) fn copied(&mut self, value: &Datum, as_dictionaries: bool, depth: usize) -> Datum {
        if depth > limits::NESTING / 4 || self.is_halted {
            return Datum::unfollowed("a value that nests so deep");
        }
        let fields = as_dictionaries.then(|| self.field_values(value)).flatten();
        let value = fields.map_or_else(|| value.clone(), |fields| self.plain(fields, None));
        self.rebuilt(&value, &mut |this, _, part| this.copied(part, as_dictionaries, depth + 1))
    }

    /// A new collection or instance, with what `change` makes of each key and what it holds. An item's key is empty.
    pub(in crate::python) fn rebuilt(
        &mut self,
        value: &Datum,
        change: &mut dyn FnMut(&mut Self, &str, &Datum) -> Datum,
    ) -> Datum {
        let is_data = self.code(value).is_none()
            && self.resource_of(value).is_none()
            && !self.is_enum_member(value);
        let Some(mut object) = self.object(value).filter(|_| is_data).cloned() else {
            return value.clone();
        };
        self.spend(8 + 4 * (object.entries.len() + object.items.len()));
        for (key, part) in &mut object.entries {
            *part = Datum { site: part.site.clone(), ..change(self, key.shape(), part) };
        }
        for item in &mut object.items {
            *item = Datum { site: item.site.clone(), ..change(self, "", item) };
        }
        self.objects.push(object);
        Datum {
            is: Is::Object(crate::machine::ObjectId(self.objects.len() - 1)),
            site: value.site.clone(),
        }
    }
}
