//! Turns keywords, `Args` objects and dictionaries into inputs as the Node.js SDK has them.

use std::rc::Rc;

use willjoin_model::{Dialect, Fault, FaultKind, Hole, Span, Text, limits};

use crate::machine::{Datum, Is, Shape};
use crate::python::{Arguments, Machine};

/// The keywords of a constructor that are no inputs.
const NO_INPUTS: [&str; 3] = ["resource_name", "args", "opts"];

/// Inputs whose keys are the user's own at every depth, beside those that end in `Tags`.
const FREE_FORM: &str = "annotations bottlerocketSettings configurationValues context data environment labels \
    parameters spec stringData tags tagsAll triggers values variables";
/// Inputs whose keys are the user's own, and whose values are objects of the SDK.
const KEYED: [&str; 4] = ["accessEntries", "accessPolicies", "storageClasses", "taints"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keys {
    OfSdk,
    OwnAtTop,
    Own,
}

impl Keys {
    /// Of what a dictionary with such keys holds under `key`.
    fn below(self, key: &str) -> Self {
        match self {
            Self::Own => Self::Own,
            Self::OwnAtTop => Self::OfSdk,
            Self::OfSdk if KEYED.contains(&key) => Self::OwnAtTop,
            Self::OfSdk
                if key.ends_with("Tags") || FREE_FORM.split(' ').any(|free| free == key) =>
            {
                Self::Own
            }
            Self::OfSdk => Self::OfSdk,
        }
    }
}

/// The SDK takes either spelling of a key.
fn spelt_for_node(key: &Text) -> Text {
    let is_snake = |known: &&str| {
        known.contains('_')
            && known.bytes().all(|c| c == b'_' || c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    key.known()
        .filter(is_snake)
        .map_or_else(|| key.clone(), |known| key.rewritten(&Dialect::name_in_node(known)))
}

impl Machine<'_> {
    /// An `Args` object or the like, from its keywords.
    pub(in crate::python) fn record(&mut self, arguments: &Arguments) -> Datum {
        let entries =
            arguments.named.iter().map(|(name, value)| (spelt_for_node(name), value.clone()));
        self.allocate(Shape::Record, entries.collect(), Vec::new(), arguments.more_named.clone())
    }

    /// A constructor takes `(name, args, opts)` or `(name, opts, **inputs)`. Beside `args` it drops other inputs.
    pub(super) fn inputs_and_options(
        &mut self,
        arguments: &Arguments,
        site: &Span,
    ) -> (Datum, Datum) {
        let mut keywords = arguments.clone();
        keywords.named.retain(|(name, _)| !NO_INPUTS.contains(&name.shape()));
        let second = arguments.positional.get(1).cloned().unwrap_or_default();
        let has_keywords = !keywords.named.is_empty() || keywords.more_named.is_some();
        // Every `ResourceOptions` has the one key, and a merge of them the other.
        let is_options = self.object(&second).is_some_and(|it| {
            it.entries.iter().any(|(key, _)| ["parent", "providers"].contains(&key.shape()))
        });
        let (inputs, options) = if arguments.has("args") {
            (arguments.named("args"), arguments.named("opts"))
        } else if second.is_nullish() == Some(true)
            || is_options
            || (has_keywords && second.hole().is_some())
        {
            let options =
                if second.is_nullish() == Some(true) { arguments.get(2, "opts") } else { second };
            (self.record(&keywords), options)
        } else {
            (second, arguments.get(2, "opts"))
        };
        (self.sdk_value(&inputs, site), self.sdk_options(&options))
    }

    pub(super) fn lookup_inputs(&mut self, arguments: &Arguments, site: &Span) -> Datum {
        let mut keywords = arguments.clone();
        keywords.named.retain(|(name, _)| name.shape() != "opts");
        // Which parameter a positional argument is for is not known here.
        if let Some(first) = arguments.positional.first() {
            keywords.more_named =
                Some(self.derived("argument", std::slice::from_ref(first)).cause());
        }
        let record = self.record(&keywords);
        self.sdk_value(&record, site)
    }

    /// An option that is `None` is not given.
    pub(super) fn sdk_options(&mut self, options: &Datum) -> Datum {
        let copy = self.shallow_copy(options);
        if let Some(id) = copy.as_object().filter(|id| Some(*id) != options.as_object()) {
            let object = &mut self.objects[id.0];
            // Beside a gap it must stay, to show that nothing else gives it.
            let has_gap = object.gap.is_some();
            object.entries.retain(|(_, value)| has_gap || value.is_nullish() != Some(true));
            let nones = object.entries.iter_mut().filter(|(_, value)| matches!(value.is, Is::Null));
            nones.for_each(|(_, value)| value.is = Is::Undefined);
        }
        copy
    }

    pub(super) fn sdk_value(&mut self, value: &Datum, site: &Span) -> Datum {
        self.converted(value, ("", Keys::OfSdk), site, 0)
    }

    fn converted(
        &mut self,
        value: &Datum,
        (name, keys): (&str, Keys),
        site: &Span,
        depth: usize,
    ) -> Datum {
        if depth > limits::NESTING / 2 || self.is_halted {
            return Datum::unfollowed("a value that nests so deep");
        }
        let shape = self.object(value).map(|object| object.shape.clone());
        let converted = match (&value.is, shape) {
            (Is::Output(output), _) => {
                let inner = self.converted(
                    &Datum { site: value.site.clone(), ..output.0.clone() },
                    (name, keys),
                    site,
                    depth + 1,
                );
                Is::Output(Rc::new((inner, output.1.clone()))).into()
            }
            (Is::String(text), _)
                if is_user_data(name)
                    && text.shape().starts_with("b'")
                    && text.shape().ends_with('\'') =>
            {
                self.refuse_bytes(name, value, site)
            }
            (Is::Buffer { .. }, _) => self.refuse_bytes(name, value, site),
            _ if self.is_enum_member(value) => self.attribute_of(value, "value"),
            // In a list the keys are the SDK's again, as in the `tags` of an autoscaling group.
            (_, Some(Shape::Array | Shape::Tuple)) => {
                let keys =
                    if name == "tags" || keys == Keys::OwnAtTop { Keys::OfSdk } else { keys };
                self.rebuilt(value, &mut |this, _, item| {
                    this.converted(item, (name, keys), site, depth + 1)
                })
            }
            (_, Some(shape @ (Shape::Plain | Shape::Record))) => {
                let keys = if matches!(shape, Shape::Record) { Keys::OfSdk } else { keys };
                let copy = self.sdk_options(value);
                if let Some(id) = copy.as_object().filter(|_| keys == Keys::OfSdk) {
                    self.objects[id.0]
                        .entries
                        .iter_mut()
                        .for_each(|(key, _)| *key = spelt_for_node(key));
                }
                self.rebuilt(&copy, &mut |this, key, part| {
                    this.converted(part, (key, keys.below(key)), site, depth + 1)
                })
            }
            (_, Some(_)) if self.resource_of(value).is_none() => {
                self.derived("input", std::slice::from_ref(value))
            }
            _ => value.clone(),
        };
        Datum { site: value.site.clone(), ..converted }
    }

    fn refuse_bytes(&mut self, name: &str, value: &Datum, site: &Span) -> Datum {
        if is_user_data(name) && self.is_uncaught() {
            let kind = FaultKind::BytesAsUserData {
                input: Dialect::PulumiPython.input(name),
                is_in_str: matches!(value.is, Is::String(_)),
            };
            let fault = Fault::new(kind, value.site.as_ref().unwrap_or(site).first_line());
            self.outcome.project.faults.push(Fault { assumes: self.assumptions(), ..fault });
        }
        Hole::derived("bytes", "the SDK takes no bytes").into()
    }
}

fn is_user_data(input: &str) -> bool {
    input.to_lowercase().contains("userdata")
}
