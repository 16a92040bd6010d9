//! `Object`, `Array`, `JSON`, `Promise` and the conversions.

use willjoin_model::{Span, Text, limits};

use crate::emit;
use crate::javascript::Machine;
use crate::machine::{Datum, Is, Shape, nth, to_number};
use crate::survey::stringified::BY_TO_JSON;
use willjoin_model::resource::{Kind, Value, Wrapper};

/// As `JSON.stringify` sees a value.
fn with_outputs_stringified(value: &Value) -> Value {
    let kind = match &value.kind {
        _ if value.wrapper == Some(Wrapper::Output) => {
            Kind::String(Text::written(BY_TO_JSON, value.span.clone()))
        }
        Kind::List(items, gap) => {
            Kind::List(items.iter().map(with_outputs_stringified).collect(), gap.clone())
        }
        Kind::Map(entries, gap) => Kind::Map(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), with_outputs_stringified(value)))
                .collect(),
            gap.clone(),
        ),
        other => other.clone(),
    };
    Value { kind, ..value.clone() }
}

impl Machine<'_> {
    pub(super) fn global_function(
        &mut self,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let first = nth(arguments, 0);
        Some(match name {
            "String" => self.text(&first).into(),
            "Boolean" => self.decided(first.truth(), arguments),
            "Number" | "parseFloat" => Is::Number(to_number(&first)?).into(),
            "parseInt" if nth(arguments, 1).as_index().is_none_or(|radix| radix == 10) => {
                Is::Number(to_number(&first)?.trunc()).into()
            }
            "Math.floor" => Is::Number(to_number(&first)?.floor()).into(),
            "Math.ceil" => Is::Number(to_number(&first)?.ceil()).into(),
            "Math.max" | "Math.min" => {
                let numbers: Vec<f64> = arguments.iter().map(to_number).collect::<Option<_>>()?;
                Is::Number(numbers.into_iter().reduce(if name == "Math.max" {
                    f64::max
                } else {
                    f64::min
                })?)
                .into()
            }
            "JSON.stringify" => self.stringify(arguments)?,
            "JSON.parse" => self.parse_data(&first)?,
            "Promise.resolve" => Datum::promise(first),
            "Promise.all" => {
                let (items, gap) = self.items_of(&first);
                let values = items.into_iter().map(|item| {
                    if let Is::Promise(inner) = &item.is { Datum::clone(inner) } else { item }
                });
                Datum::promise(self.array(values.collect(), gap))
            }
            "Array.isArray" if first.hole().is_none() => self.is_array(&first).into(),
            "Array" => self.collection("Array", &first)?,
            "Array.from" => self.array_from(&first, &nth(arguments, 1), site)?,
            _ => return self.object_function(name.strip_prefix("Object.")?, arguments),
        })
    }

    fn object_function(&mut self, name: &str, arguments: &[Datum]) -> Option<Datum> {
        let first = nth(arguments, 0);
        match name {
            "freeze" | "seal" | "defineProperty" => Some(first),
            "assign" => {
                arguments.iter().skip(1).for_each(|source| self.copy_entries(&first, source));
                Some(first)
            }
            "fromEntries" => {
                let made = self.plain(Vec::new(), None);
                self.add_pairs(&made, &first);
                Some(made)
            }
            "keys" | "values" | "entries" => {
                let (entries, gap) = self.entries_of(&first);
                let items = entries.into_iter().map(|(key, value)| match name {
                    "keys" => key.into(),
                    "values" => value,
                    _ => self.array(vec![key.into(), value], None),
                });
                let items = items.collect();
                Some(self.array(items, gap))
            }
            _ => None,
        }
    }

    fn add_pairs(&mut self, into: &Datum, pairs: &Datum) {
        let (pairs, gap) = self.items_of(pairs);
        for pair in pairs {
            let [key, value] = [0, 1].map(|index: usize| self.get(&pair, &index.into()));
            self.set(into, &key, value);
        }
        if let Some((id, gap)) = into.as_object().zip(gap) {
            self.objects[id.0].gap = Some(gap);
        }
    }

    /// `new Array`, `new Set` or `new Map`.
    pub(super) fn collection(&mut self, name: &str, from: &Datum) -> Option<Datum> {
        let shape = match name {
            "Array" if from.is_undefined() => Shape::Array,
            "Array" => {
                let length = usize::try_from(from.as_index()?)
                    .ok()
                    .filter(|length| *length <= limits::INSTANCES * 10)?;
                return Some(self.array(vec![Datum::default(); length], None));
            }
            "Set" => Shape::Set,
            "Map" => Shape::Map,
            _ => return None,
        };
        let made = self.allocate(shape, Vec::new(), Vec::new(), None);
        match name {
            _ if from.is_nullish() == Some(true) => {}
            "Map" => self.add_pairs(&made, from),
            _ => {
                let ((items, gap), site) = (self.items_of(from), from.site.as_ref()?);
                items
                    .into_iter()
                    .for_each(|item| drop(self.collection_method(&made, "add", &[item], site)));
                self.objects[made.as_object()?.0].gap = gap;
            }
        }
        Some(made)
    }

    fn array_from(&mut self, source: &Datum, callback: &Datum, site: &Span) -> Option<Datum> {
        let source = match self.object(source).map(|object| &object.shape) {
            Some(Shape::Plain) => {
                let length = self.get(source, &"length".into());
                self.collection("Array", &length).unwrap_or(length)
            }
            _ => source.clone(),
        };
        if !callback.is_undefined() {
            return self.array_method(&source, "map", std::slice::from_ref(callback), site);
        }
        let (items, gap) = self.items_of(&source);
        Some(self.array(items, gap))
    }

    pub(super) fn stringify(&mut self, arguments: &[Datum]) -> Option<Datum> {
        let (value, space) = (self.freeze(&nth(arguments, 0)), nth(arguments, 2));
        let step = space.as_str().map_or_else(
            || " ".repeat(space.as_index().unwrap_or(0).clamp(0, 10) as usize),
            str::to_owned,
        );
        let is_plain = nth(arguments, 1).is_nullish() == Some(true)
            && !matches!(value.kind, Kind::Absent)
            && step.len() <= 10;
        self.emitted(&with_outputs_stringified(&value), |value| emit::json(value, &step))
            .filter(|_| is_plain)
    }
}
