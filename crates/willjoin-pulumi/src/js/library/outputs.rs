//! Outputs, promises and the other functions of @pulumi/pulumi.
//!
//! A callback is followed at once, with holes for what is not known yet.

use std::rc::Rc;

use willjoin_model::{Hole, Span, Text, limits};

use super::nth;
use crate::js::Machine;
use crate::js::heap::{Is, Js, Shape};
use crate::survey::stringified::{BY_TO_JSON, BY_TO_STRING};
use willjoin_model::resource::ResourceId;

/// What a value holds in all, while it is taken out of its Outputs.
#[derive(Default)]
struct Unwrapping {
    awaited: Vec<ResourceId>,
    makes_secret: bool,
}

impl Machine<'_> {
    pub(in crate::js) fn output(&mut self, value: Js, awaited: Vec<ResourceId>) -> Js {
        self.wrapped(&value, Unwrapping { awaited, makes_secret: false })
    }

    fn wrapped(&mut self, value: &Js, mut found: Unwrapping) -> Js {
        let plain = self.unwrapped(value, &mut found, 0);
        Is::Output(Rc::new((plain, found.awaited))).into()
    }

    fn unwrapped(&mut self, value: &Js, found: &mut Unwrapping, depth: usize) -> Js {
        self.spend(4 + found.awaited.len() / 16);
        let plain = match (&value.is, self.object(value)) {
            // An object that holds itself would go on for ever.
            _ if self.is_halted || depth > limits::NESTING / 4 => {
                Js::unfollowed("a value that nests so deep")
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
            (_, Some(object)) if matches!(object.shape, Shape::Plain | Shape::Array) => {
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
        Js { site: value.site.clone(), ..plain }
    }

    /// Takes values out of their Outputs, and puts what `combine` makes of them into one.
    fn lifted(
        &mut self,
        values: &[Js],
        combine: impl FnOnce(&mut Self, &[Js]) -> Option<Js>,
    ) -> Js {
        let mut found = Unwrapping::default();
        let plain: Vec<Js> =
            values.iter().map(|value| self.unwrapped(value, &mut found, 0)).collect();
        let result = combine(self, &plain).unwrap_or_else(|| self.derived("output", &plain));
        self.wrapped(&result, found)
    }

    pub(in crate::js) fn concatenate_outputs(&mut self, parts: &[Js]) -> Js {
        self.lifted(parts, |this, parts| {
            let texts = parts.iter().map(|part| this.text(part)).collect();
            Some(this.joined(texts, &Text::default()))
        })
    }

    pub(super) fn secret(&mut self, value: &Js) -> Js {
        self.wrapped(value, Unwrapping { makes_secret: true, ..Unwrapping::default() })
    }

    pub(super) fn sdk_function(&mut self, name: &str, arguments: &[Js]) -> Option<Js> {
        let first = nth(arguments, 0);
        let unknown = |what: &str| {
            Js::from(Text::hole(Hole {
                filled: true,
                ..Hole::input(what, format!("the {what} is chosen when the program runs"))
            }))
        };
        Some(match name {
            "output" | "all" | "unsecret" | "Output.create" => self.output(first, Vec::new()),
            "secret" => self.secret(&first),
            "concat" => self.concatenate_outputs(arguments),
            "jsonStringify" => self.lifted(arguments, Self::stringify),
            "jsonParse" => self.lifted(arguments, |this, plain| this.parse_data(plain.first()?)),
            "Output.isInstance" if first.hole().is_none() => {
                matches!(first.is, Is::Output(_)).into()
            }
            "getProject" => self.around.config.project.as_str().into(),
            "getStack" => {
                self.around.config.stack.as_deref().map_or_else(|| unknown("stack"), Js::from)
            }
            "getOrganization" => unknown("organization"),
            "mergeOptions" => {
                let merged = self.plain(Vec::new(), None);
                arguments.iter().for_each(|options| self.copy_entries(&merged, options));
                let lists = arguments.iter().map(|options| self.get(options, &"dependsOn".into()));
                let lists: Vec<Js> = lists.filter(|list| !list.is_undefined()).collect();
                let lists = if lists.len() > 1 { self.array(lists, None) } else { nth(&lists, 0) };
                self.set(&merged, &"dependsOn".into(), lists);
                ["provider", "providers"].into_iter().for_each(|key| {
                    self.set(&merged, &key.into(), Js::unfollowed("merged providers"))
                });
                merged
            }
            "runtime.registerStackTransformation"
            | "runtime.registerResourceTransform"
            | "runtime.registerStackTransform" => {
                self.transformed =
                    self.transformation_assumption(&first).or(self.transformed.take());
                Js::default()
            }
            _ => return None,
        })
    }

    /// The owner is an Output, a promise, or something unknown that may be either.
    pub(super) fn deferred_method(
        &mut self,
        owner: &Js,
        name: &str,
        arguments: &[Js],
        site: &Span,
    ) -> Option<Js> {
        let (callback, later) =
            (nth(arguments, 0), Js::unfollowed("a callback that runs later").cause());
        let (value, awaited) = match (&owner.is, name) {
            (Is::Output(_), "toString") => {
                return Some(Text::written(BY_TO_STRING, Some(site.clone())).into());
            }
            (Is::Output(_), "toJSON") => {
                return Some(Text::written(BY_TO_JSON, Some(site.clone())).into());
            }
            (Is::Unknown(_), "toString") if arguments.is_empty() => {
                return Some(self.text(owner).into());
            }
            (Is::Promise(_), "catch" | "finally") => return Some(owner.clone()),
            (Is::Output(output), "apply") => (output.0.clone(), output.1.clone()),
            (Is::Promise(inner), "then") => (Js::clone(inner), Vec::new()),
            (Is::Unknown(hole), "apply" | "then") if self.is_function(&callback) => {
                (owner.clone(), crate::js::heap::sources_of(hole).collect())
            }
            _ => return None,
        };
        let outer = self.awaited.len();
        self.awaited.extend(&awaited);
        let result = self
            .in_doubt(&later, None, |this| this.call(&callback, Js::default(), vec![value], site));
        self.awaited.truncate(outer);
        Some(if name == "apply" { self.output(result, awaited) } else { Js::promise(result) })
    }
}
