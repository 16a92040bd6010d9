//! Outputs, promises and the other functions of @pulumi/pulumi.
//!
//! A callback is followed at once, with holes for what is not known yet.

use crate::machine::{Datum, Is, Language, Machine, Shape, nth};
use std::rc::Rc;

use willjoin_model::{Hole, Span, Text, limits};

use willjoin_model::resource::ResourceId;

/// What a value holds in all, while it is taken out of its Outputs.
#[derive(Default)]
struct Unwrapping {
    awaited: Vec<ResourceId>,
    makes_secret: bool,
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn output(&mut self, value: Datum, awaited: Vec<ResourceId>) -> Datum {
        self.wrapped(&value, Unwrapping { awaited, makes_secret: false })
    }

    fn wrapped(&mut self, value: &Datum, mut found: Unwrapping) -> Datum {
        let plain = self.unwrapped(value, &mut found, 0);
        Is::Output(Rc::new((plain, found.awaited))).into()
    }

    fn unwrapped(&mut self, value: &Datum, found: &mut Unwrapping, depth: usize) -> Datum {
        self.spend(4 + found.awaited.len() / 16);
        let plain = match (&value.is, self.object(value)) {
            // An object that holds itself would go on for ever.
            _ if self.is_halted || depth > limits::NESTING / 4 => {
                Datum::unfollowed("a value that nests so deep")
            }
            (Is::Output(output), _) => {
                found.awaited.extend(
                    output.1.iter().filter(|id| !found.awaited.contains(id)).collect::<Vec<_>>(),
                );
                if found.makes_secret {
                    self.unwrapped(&output.0, found, depth)
                } else {
                    output.0.clone()
                }
            }
            (Is::Promise(inner), _) => self.unwrapped(inner, found, depth + 1),
            (Is::String(text), _) if found.makes_secret => {
                self.outcome.project.secrets.extend(text.origins());
                text.with_sensitivity(true).into()
            }
            (_, Some(object))
                if matches!(
                    object.shape,
                    Shape::Plain | Shape::Record | Shape::Array | Shape::Tuple
                ) =>
            {
                let (shape, entries, items, gap) = (
                    object.shape.clone(),
                    object.entries.clone(),
                    object.items.clone(),
                    object.gap.clone(),
                );
                let entries = entries
                    .into_iter()
                    .map(|(key, value)| (key, self.unwrapped(&value, found, depth + 1)))
                    .collect();
                let items =
                    items.iter().map(|item| self.unwrapped(item, found, depth + 1)).collect();
                self.allocate(shape, entries, items, gap)
            }
            _ => value.clone(),
        };
        Datum { site: value.site.clone(), ..plain }
    }

    /// Takes values out of their Outputs, and puts what `combine` makes of them into one.
    pub fn lifted(
        &mut self,
        values: &[Datum],
        combine: impl FnOnce(&mut Self, &[Datum]) -> Option<Datum>,
    ) -> Datum {
        let mut found = Unwrapping::default();
        let plain: Vec<Datum> =
            values.iter().map(|value| self.unwrapped(value, &mut found, 0)).collect();
        let result = combine(self, &plain).unwrap_or_else(|| self.derived("output", &plain));
        self.wrapped(&result, found)
    }

    pub fn concatenate_outputs(&mut self, parts: &[Datum]) -> Datum {
        self.lifted(parts, |this, parts| {
            let texts = parts.iter().map(|part| this.text(part)).collect();
            Some(this.joined(texts, &Text::default()))
        })
    }

    pub fn secret(&mut self, value: &Datum) -> Datum {
        self.wrapped(value, Unwrapping { makes_secret: true, ..Unwrapping::default() })
    }

    /// What a callback makes of a value that it gets only once the `awaited` resources exist.
    pub fn once_ready(
        &mut self,
        value: Datum,
        awaited: &[ResourceId],
        callback: &Datum,
        site: &Span,
    ) -> Datum {
        let later = Datum::unfollowed("a callback that runs later").cause();
        let outer = self.awaited.len();
        self.awaited.extend(awaited);
        let result =
            self.in_doubt(&later, None, |this| L::call_back(this, callback, vec![value], site));
        self.awaited.truncate(outer);
        result
    }

    /// A function of the core package, by the name that it has in Node.js.
    pub fn sdk_function(&mut self, name: &str, arguments: &[Datum]) -> Option<Datum> {
        let first = nth(arguments, 0);
        let unknown = |what: &str| {
            Datum::from(Text::hole(Hole {
                filled: true,
                ..Hole::input(what, format!("the {what} is chosen when the program runs"))
            }))
        };
        Some(match name {
            "output" | "all" | "unsecret" | "Output.create" => self.output(first, Vec::new()),
            "secret" => self.secret(&first),
            "concat" => self.concatenate_outputs(arguments),
            "jsonParse" => self.lifted(arguments, |this, plain| this.parse_data(plain.first()?)),
            "Output.isInstance" if first.hole().is_none() => {
                matches!(first.is, Is::Output(_)).into()
            }
            "getProject" => self.around.config.project.as_str().into(),
            "getStack" => {
                self.around.config.stack.as_deref().map_or_else(|| unknown("stack"), Datum::from)
            }
            "getOrganization" => unknown("organization"),
            "mergeOptions" => {
                let merged = self.plain(Vec::new(), None);
                arguments.iter().for_each(|options| self.copy_entries(&merged, options));
                let lists = arguments.iter().map(|options| self.get(options, &"dependsOn".into()));
                let lists: Vec<Datum> = lists.filter(|list| !list.is_undefined()).collect();
                let lists =
                    if lists.len() > 1 { self.flattened(lists, None) } else { nth(&lists, 0) };
                self.set(&merged, &"dependsOn".into(), lists);
                ["provider", "providers"].into_iter().for_each(|key| {
                    self.set(&merged, &key.into(), Datum::unfollowed("merged providers"))
                });
                merged
            }
            "runtime.registerStackTransformation"
            | "runtime.registerResourceTransform"
            | "runtime.registerStackTransform" => {
                self.transformed =
                    self.transformation_assumption(&first).or(self.transformed.take());
                Datum::default()
            }
            _ => return None,
        })
    }
}
