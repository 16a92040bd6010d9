//! The built-in functions.

use willjoin_model::{Hole, Span, limits};

use crate::machine::{Cell, Datum, Gap, Is, Shape, assumption};
use crate::python::comparisons::{all, any};
use crate::python::functions::Binding;
use crate::python::literals::{float, whole};
use crate::python::operators::{is_float, number_of};
use crate::python::{Arguments, Code, Machine};

impl Machine<'_> {
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let (first, second) = (arguments.first(), arguments.get(1, ""));
        let is_alone = arguments.only_positional().is_some_and(|given| given.len() == 1);
        let with_binding = |this: &mut Self, binding| {
            this.changed_function(&first, |function| function.binding = binding)
        };
        match name {
            "print" => Some(Is::Null.into()),
            "str" if is_alone => Some(self.text(&first).into()),
            "str" if matches!(first.is, Is::Buffer { .. }) => self.library_method(
                &first,
                "decode",
                &vec![arguments.get(1, "encoding")].into(),
                site,
            ),
            "bytes" if !arguments.get(1, "encoding").is_undefined() => self.library_method(
                &first,
                "encode",
                &vec![arguments.get(1, "encoding")].into(),
                site,
            ),
            "repr" => Some(self.repr(&first).into()),
            "bool" if is_alone => Some(self.as_bool(&first)),
            "int" if is_alone => {
                whole(number_of(&first).or_else(|| Some(parsed::<i64>(&first)? as f64))?.trunc())
            }
            "float" => float(number_of(&first).or_else(|| parsed(&first))?),
            "abs" if !is_float(&first) => whole(number_of(&first)?.abs()),
            "len" => self.length(&first).map(Datum::from),
            "open" => self.open(arguments, site),
            "isinstance" => {
                let answer = self.is_of_type(&first, &second);
                Some(self.decided(answer, &[first]))
            }
            "type" if self.is_instance(&first) => Some(self.lineage(&first).swap_remove(0)),
            // The model gives a resource of a package any attribute that it is asked for.
            "getattr" | "hasattr"
                if matches!(first.is, Is::Resource(_))
                    && (name == "hasattr" || !arguments.get(2, "").is_undefined()) =>
            {
                None
            }
            "getattr" => {
                let found = self.attribute_of(&first, second.as_str()?);
                Some(if found.is_undefined() { arguments.get(2, "") } else { found })
                    .filter(|it| !it.is_undefined())
            }
            "hasattr" => {
                let found = self.attribute_of(&first, second.as_str()?);
                found.hole().is_none().then(|| (!found.is_undefined()).into())
            }
            "setattr" => {
                match second.as_str() {
                    Some(attribute) => {
                        self.set_named_attribute(&first, attribute, arguments.get(2, ""))
                    }
                    None => self.forget(&first, &second.cause()),
                }
                Some(Is::Null.into())
            }
            "property" if is_alone => with_binding(self, Binding::Property),
            "staticmethod" => with_binding(self, Binding::Static),
            "classmethod" => with_binding(self, Binding::Class),
            "dict" => {
                let made = self.plain(Vec::new(), None);
                self.dictionary_method(&made, "update", arguments);
                Some(made)
            }
            _ if name.starts_with("str.") && is_alone => {
                self.library_method(&first, &name[4..], &Arguments::default(), site)
            }
            _ => self.iterating_builtin(name, arguments, site),
        }
    }

    fn iterating_builtin(
        &mut self,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let (first, second) = (arguments.first(), arguments.get(1, ""));
        let iterator = Shape::Code(Code::Iterable("an iterator"));
        let over_first = |this: &mut Self| {
            if first.is_undefined() { (Vec::new(), None) } else { this.iterate(&first) }
        };
        let (shape, (items, gap)) = match name {
            "list" => (Shape::Array, over_first(self)),
            "tuple" => (Shape::Tuple, over_first(self)),
            "iter" if second.is_undefined() => (iterator, over_first(self)),
            "set" | "frozenset" => {
                let items = self.iterating_builtin("list", arguments, site)?;
                return Some(self.set_of(&items));
            }
            "range" => (Shape::Array, (self.range(arguments.only_positional()?)?, None)),
            "sorted" => (Shape::Array, self.sorted(&first, arguments, site)),
            "reversed" => {
                let (items, gap) = over_first(self);
                (iterator, (items.into_iter().rev().collect(), gap))
            }
            "enumerate" => (iterator, self.numbered(&first, &arguments.get(1, "start"))?),
            "zip" if arguments.gap.is_none() => (iterator, self.zipped(&arguments.positional)),
            "map" | "filter" if arguments.only_positional()?.len() == 2 => {
                return Some(self.mapped(name == "filter", &first, &second, site));
            }
            "next" => return self.next(&first, second),
            "any" | "all" => {
                let (items, gap) = over_first(self);
                let answers: Vec<_> = items.iter().map(|item| self.truth(item)).collect();
                let answer = if name == "any" { any(&answers) } else { all(&answers) };
                return answer.filter(|_| gap.is_none()).map(Datum::from);
            }
            "sum" => {
                let (items, None) = over_first(self) else { return None };
                let start = Some(arguments.get(1, "start"))
                    .filter(|start| !start.is_undefined())
                    .unwrap_or(0.into());
                return Some(items.iter().fold(start, |sum, item| {
                    self.binary(ruff_python_ast::Operator::Add, &sum, item, site)
                }));
            }
            "min" | "max" => {
                let among = if second.is_undefined() {
                    first
                } else {
                    self.array(arguments.positional.clone(), arguments.gap.clone())
                };
                let mut order = arguments.clone();
                order.named.push(("reverse".into(), (name == "max").into()));
                let (items, None) = self.sorted(&among, &order, site) else { return None };
                return items.into_iter().next();
            }
            _ => return None,
        };
        Some(self.allocate(shape, Vec::new(), items, gap))
    }

    fn length(&mut self, value: &Datum) -> Option<usize> {
        if let Some(known) = value.as_str() {
            self.spend(known.len() / 16);
            return Some(known.chars().count());
        }
        let (items, gap) = self.iterate(value);
        // Unknown members of a set, or keys, may be the same.
        let may_coincide = !self.is_array(value)
            && items.iter().any(|item| {
                item.hole().is_some()
                    || matches!(&item.is, Is::String(text) if text.known().is_none())
            });
        (gap.is_none() && !may_coincide).then_some(items.len())
    }

    fn range(&mut self, bounds: &[Datum]) -> Option<Vec<Datum>> {
        let bounds: Vec<i64> = bounds.iter().map(Datum::as_index).collect::<Option<_>>()?;
        let (start, end, step) = match bounds[..] {
            [end] => (0.0, end as f64, 1.0),
            [start, end] => (start as f64, end as f64, 1.0),
            [start, end, step] if step != 0 => (start as f64, end as f64, step as f64),
            _ => return None,
        };
        let count = ((end - start) / step).ceil().max(0.0) as usize;
        self.affords(count.saturating_mul(limits::ELEMENT_BYTES)).then_some(())?;
        (0..count).map(|index| whole(start + index as f64 * step)).collect()
    }

    pub(super) fn pair(&mut self, members: Vec<Datum>) -> Datum {
        self.allocate(Shape::Tuple, Vec::new(), members, None)
    }

    fn numbered(&mut self, over: &Datum, start: &Datum) -> Option<(Vec<Datum>, Gap)> {
        let start = if start.is_undefined() { 0 } else { start.as_index()? };
        let (items, gap) = self.iterate(over);
        let mut pairs = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            let number = match &gap {
                Some(gap) => Hole { filled: false, ..gap.through("index") }.into(),
                None => whole(start as f64 + index as f64)?,
            };
            pairs.push(self.pair(vec![number, item]));
        }
        Some((pairs, gap))
    }

    fn zipped(&mut self, lists: &[Datum]) -> (Vec<Datum>, Gap) {
        let mut columns: Vec<(Vec<Datum>, Gap)> =
            lists.iter().map(|list| self.iterate(list)).collect();
        let gap = columns.iter().find_map(|(_, gap)| gap.clone());
        let certain = columns.iter().filter(|(_, gap)| gap.is_none()).map(|(items, _)| items.len());
        let count = certain.min().unwrap_or(usize::from(gap.is_some()));
        // In a list with a gap, no item is known to be at a given position.
        for (list, (items, _)) in
            lists.iter().zip(&mut columns).filter(|(_, (_, gap))| gap.is_some())
        {
            *items = (0..count).map(|index| self.item(list, &index.into())).collect();
        }
        let rows = (0..count).map(|index| {
            self.pair(columns.iter().map(|(items, _)| items[index].clone()).collect())
        });
        (rows.collect(), gap)
    }

    fn mapped(&mut self, is_filter: bool, function: &Datum, over: &Datum, site: &Span) -> Datum {
        let (items, mut gap) = self.iterate(over);
        self.open_doubt(gap.as_deref().map(assumption));
        let mut kept = Vec::new();
        for item in items {
            let result = match function.is {
                Is::Null => item.clone(),
                _ => self.call(function, vec![item.clone()].into(), site),
            };
            if !is_filter {
                kept.push(result);
                continue;
            }
            let condition = self.as_bool(&result);
            gap = gap.or(condition.hole());
            kept.extend((condition.truth() != Some(false)).then_some(item));
        }
        self.close_doubt(gap.as_ref());
        self.allocate(Shape::Code(Code::Iterable("an iterator")), Vec::new(), kept, gap)
    }

    fn next(&mut self, iterator: &Datum, default: Datum) -> Option<Datum> {
        // A file is not followed line by line, but the read uses it up.
        if self.take_contents(iterator).is_some() {
            return None;
        }
        let id = iterator
            .as_object()
            .filter(|_| matches!(self.code(iterator), Some(Code::Iterable(_))))?;
        let object = Some(&self.objects[id.0]).filter(|object| object.gap.is_none())?;
        if object.items.is_empty() {
            return Some(default).filter(|default| !default.is_undefined());
        }
        self.spend(self.objects[id.0].items.len() / 8);
        self.note_change(&Cell::Items(id), Datum::default());
        Some(self.objects[id.0].items.remove(0))
    }

    /// The members of a tuple, or else the value alone. One hole stands for a tuple of unknown length.
    pub(super) fn alternatives(&mut self, value: &Datum) -> Vec<Datum> {
        if !self.is_array(value) {
            return vec![value.clone()];
        }
        match self.iterate(value) {
            (members, None) => members,
            (_, Some(gap)) => vec![Is::Unknown(gap).into()],
        }
    }

    fn is_of_type(&mut self, value: &Datum, kind: &Datum) -> Option<bool> {
        let kinds = self.alternatives(kind);
        let answers: Vec<_> = kinds.iter().map(|kind| self.is_of_one_type(value, kind)).collect();
        any(&answers).filter(|_| value.hole().is_none())
    }

    fn is_of_one_type(&mut self, value: &Datum, kind: &Datum) -> Option<bool> {
        let Is::External(path) = &kind.is else {
            let class =
                kind.as_object().filter(|_| matches!(self.code(kind), Some(Code::Class(_))))?;
            return Some(
                self.is_instance(value)
                    && self.lineage(value).iter().any(|own| own.as_object() == Some(class)),
            );
        };
        if self.is_instance(value) && self.lineage(value).iter().any(|class| class.hole().is_some())
        {
            return self.has_base(value, &[path]).then_some(true);
        }
        let shape = self.object(value).map(|object| &object.shape);
        Some(match &**path {
            "global.str" => matches!(value.is, Is::String(_)),
            "global.bytes" => matches!(value.is, Is::Buffer { .. }),
            "global.bool" => matches!(value.is, Is::Bool(_)),
            "global.int" => number_of(value).is_some() && !is_float(value),
            "global.float" => is_float(value),
            "global.list" => matches!(shape, Some(Shape::Array)),
            "global.tuple" => matches!(shape, Some(Shape::Tuple)),
            "global.set" => matches!(shape, Some(Shape::Set)),
            "global.dict" | "collections.abc.Mapping" | "typing.Mapping" => {
                matches!(shape, Some(Shape::Plain))
            }
            "pathlib.Path" => matches!(value.is, Is::Path(_)),
            "@pulumi/pulumi.Output" => matches!(value.is, Is::Output(_)),
            "@pulumi/pulumi.Resource" => self.resource_of(value).is_some(),
            _ => return None,
        })
    }
}

/// A number from a string that is no secret.
fn parsed<T: std::str::FromStr>(value: &Datum) -> Option<T> {
    let Is::String(text) = &value.is else { return None };
    text.known().filter(|_| !text.is_sensitive())?.trim().parse().ok()
}
