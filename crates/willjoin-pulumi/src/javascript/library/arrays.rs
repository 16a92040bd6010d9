//! Methods of arrays, sets and maps.

use willjoin_model::{Hole, Span, Text};

use crate::javascript::Machine;
use crate::machine::slice_range;
use crate::machine::{Cell, Datum, Gap, Is, Shape, assumption, is_same, nth, unsure};

impl Machine<'_> {
    /// Each item, with what the callback makes of it.
    pub(super) fn map_items(
        &mut self,
        array: &Datum,
        callback: &Datum,
        site: &Span,
    ) -> (Vec<(Datum, Datum)>, Gap) {
        let (items, gap) = self.items_of(array);
        let mut mapped = Vec::new();
        let follow = |this: &mut Self| {
            for (index, item) in items.into_iter().enumerate() {
                let index = gap.as_ref().map_or_else(
                    || index.into(),
                    |gap| Hole { filled: false, ..gap.through("index") }.into(),
                );
                let result = match &callback.is {
                    Is::External(path) if path.starts_with("global.") => {
                        this.call(callback, Datum::default(), vec![item.clone()], site)
                    }
                    _ => this.call(
                        callback,
                        Datum::default(),
                        vec![item.clone(), index, array.clone()],
                        site,
                    ),
                };
                mapped.push((item, result));
            }
        };
        match gap.clone() {
            Some(cause) => self.in_doubt(&cause, Some(assumption(&cause)), follow),
            None => follow(self),
        }
        (mapped, gap)
    }

    /// The owner may also be unknown.
    pub(super) fn array_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let first = nth(arguments, 0);
        if self.is_function(&first)
            || (matches!(first.is, Is::External(_)) && ["map", "filter"].contains(&name))
        {
            return self.with_callback(owner, name, arguments, site);
        }
        let id = owner.as_object()?;
        if name == "push" {
            arguments.iter().for_each(|item| self.write(Cell::Items(id), item.clone()));
            return Some(Datum::unfollowed("a length"));
        }
        let (items, gap) = self.items_of(owner);
        Some(match name {
            "concat" => self.flattened([std::slice::from_ref(owner), arguments].concat(), None),
            "flat" if arguments.is_empty() => self.flattened(items, gap),
            "values" => owner.clone(),
            "includes" => {
                let answers: Vec<Option<bool>> =
                    items.iter().map(|item| is_same(item, &first)).collect();
                let answer = if answers.contains(&Some(true)) {
                    Some(true)
                } else {
                    (!answers.contains(&None)).then_some(false)
                };
                self.decided(answer.filter(|_| gap.is_none()), &[arguments, &items].concat())
            }
            "unshift" | "pop" | "shift" | "splice" | "fill" | "reverse" | "sort" => {
                self.rearranged(owner, name, arguments)
            }
            _ if gap.is_some() => return None,
            "join" => {
                let separator =
                    if first.is_undefined() { Text::new(",") } else { self.text(&first) };
                let texts = items
                    .iter()
                    .map(|item| {
                        if item.is_nullish() == Some(true) {
                            Text::default()
                        } else {
                            self.text(item)
                        }
                    })
                    .collect();
                self.joined(texts, &separator)
            }
            "slice" => self.array(items[slice_range(arguments, items.len())?].to_vec(), None),
            "at" if first.as_index()? < -(items.len() as i64) => Datum::default(),
            "at" => {
                items.get(slice_range(arguments, items.len())?.start).cloned().unwrap_or_default()
            }
            "keys" => self.array((0..items.len()).map(Datum::from).collect(), None),
            "entries" => {
                let pairs = items
                    .into_iter()
                    .enumerate()
                    .map(|(index, item)| self.array(vec![index.into(), item], None))
                    .collect();
                self.array(pairs, None)
            }
            _ => return None,
        })
    }

    /// The array keeps its items, but their order and number are no longer known.
    fn rearranged(&mut self, owner: &Datum, name: &str, arguments: &[Datum]) -> Datum {
        let result = self.derived(name, &[std::slice::from_ref(owner), arguments].concat());
        if let Some(id) = owner.as_object() {
            self.note_change(&Cell::Items(id), Datum::default());
            let object = &mut self.objects[id.0];
            match name {
                "fill" if arguments.len() == 1 => object.items.fill(nth(arguments, 0)),
                "reverse" => object.items.reverse(),
                "unshift" => drop(object.items.splice(0..0, arguments.iter().cloned())),
                _ => {
                    object.items.extend(arguments.iter().skip(2).cloned());
                    object.gap = Some(unsure(&result.cause()));
                }
            }
        }
        if ["fill", "reverse", "sort"].contains(&name) { owner.clone() } else { result }
    }

    fn with_callback(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let callback = nth(arguments, 0);
        match name {
            "reduce" => return self.reduce(owner, arguments, site),
            "sort" => return Some(self.rearranged(owner, name, &[])),
            "map" | "forEach" | "flatMap" | "filter" | "find" | "some" | "every" => {}
            _ => return None,
        }
        let (mapped, gap) = self.map_items(owner, &callback, site);
        let results: Vec<Datum> = mapped.iter().map(|(_, result)| result.clone()).collect();
        let doubt = gap.clone().or_else(|| {
            results
                .iter()
                .find(|result| result.truth().is_none())
                .map(|result| unsure(&result.cause()))
        });
        let mut kept = mapped
            .into_iter()
            .filter(|(_, result)| result.truth() != Some(false))
            .map(|(item, _)| item);
        Some(match (name, &doubt) {
            ("forEach", _) => Datum::default(),
            ("map", _) => self.array(results, gap),
            ("flatMap", _) => self.flattened(results, gap),
            ("filter", _) => self.array(kept.collect(), doubt),
            (_, Some(cause)) => {
                self.derived(name, &[Is::Unknown(cause.clone()).into(), owner.clone()])
            }
            ("find", None) => kept.next().unwrap_or_default(),
            ("some", None) => kept.next().is_some().into(),
            (_, None) => (kept.count() == results.len()).into(),
        })
    }

    fn reduce(&mut self, owner: &Datum, arguments: &[Datum], site: &Span) -> Option<Datum> {
        let (items, gap) = self.items_of(owner);
        let mut items = items.into_iter().enumerate();
        let start = arguments.get(1).cloned().or_else(|| Some(items.next()?.1))?;
        let fold = |this: &mut Self| {
            items.fold(start.clone(), |sum, (index, item)| {
                this.call(&nth(arguments, 0), Datum::default(), vec![sum, item, index.into()], site)
            })
        };
        let Some(cause) = gap else { return Some(fold(self)) };
        let sum = self.in_doubt(&cause, Some(assumption(&cause)), fold);
        Some(self.either(start, sum, &cause))
    }

    pub(super) fn collection_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let (id, key) = (owner.as_object()?, nth(arguments, 0));
        let is_map = matches!(self.objects[id.0].shape, Shape::Map);
        let (items, gap) = self.items_of(owner);
        let column = |this: &mut Self, index: usize| {
            items
                .iter()
                .map(|item| if is_map { this.get(item, &index.into()) } else { item.clone() })
                .collect::<Vec<_>>()
        };
        let (keys, values) = (column(self, 0), column(self, 1));
        let is_exact = gap.is_none() && keys.iter().all(|own| is_same(own, &key).is_some());
        let found = keys.iter().position(|own| is_same(own, &key) == Some(true));
        Some(match name {
            "set" if matches!(key.is, Is::String(_)) => {
                self.set(owner, &key, nth(arguments, 1));
                owner.clone()
            }
            "add" => {
                found.is_none().then(|| self.write(Cell::Items(id), key));
                owner.clone()
            }
            "get" if is_exact => found.map(|index| values[index].clone()).unwrap_or_default(),
            "has" if is_exact && found.is_none_or(|index| values[index].hole().is_none()) => {
                found.is_some().into()
            }
            "keys" => self.array(keys, gap),
            "values" => self.array(values, gap),
            "entries" if is_map => self.array(items, gap),
            "forEach" if gap.is_none() => {
                values.into_iter().zip(keys).for_each(|(value, own)| {
                    drop(self.call(&key, Datum::default(), vec![value, own], site))
                });
                Datum::default()
            }
            "set" | "delete" | "clear" => self.rearranged(owner, name, &[]),
            _ => return None,
        })
    }
}
