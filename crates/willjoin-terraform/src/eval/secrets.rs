//! Notes where the sensitive values that evaluation meets are written, so that no snippet or diff shows them.

use willjoin_model::{Span, Text, sensitive_attributes};

use super::Evaluator;
use crate::syntax::references::literal_spans;
use crate::value::{Entries, Kind, Value};

impl Evaluator<'_, '_> {
    pub(super) fn conceal(&mut self, value: &Value) {
        if let Some(text) = value.as_text() {
            self.conceal_text(text, Pieces::All);
        } else if let Some(site) = value.site.as_ref().filter(|_| value.is_known()) {
            self.conceal_span(&site.value);
        }
        value.children().for_each(|child| self.conceal(child));
    }

    pub(super) fn conceal_text(&mut self, text: &Text, which: Pieces) {
        text.visit_pieces(&mut |piece| {
            let is_secret = piece.is_known() && (which == Pieces::All || piece.sensitive);
            if let (true, Some(origin)) = (is_secret, piece.origin) {
                self.conceal_span(origin);
            }
        });
    }

    /// If the span is in a root variable's value, the values which that one overrides are secrets too.
    fn conceal_span(&mut self, span: &Span) {
        if !self.secrets.insert(span.clone()) {
            return;
        }
        let Some((given, unused)) = self.inputs.overridden.range_mut(..=span).next_back() else {
            return;
        };
        if given.overlaps(span) {
            for attribute in std::mem::take(unused) {
                self.secrets.extend(literal_spans(&attribute.value));
            }
        }
    }

    /// `value`, with the parts marked that its provider marks. `path` is that of the attribute.
    pub(super) fn with_provider_marks(&mut self, value: Value, path: &str) -> Value {
        // A hole shows nothing, and a mark on it would spread to whatever it decides.
        if value.is_unknown() || value.is_null() {
            return value;
        }
        if sensitive_attributes::contains(path) {
            self.conceal(&value);
            return value.sensitive_if(true);
        }
        if !sensitive_attributes::any_below(path) {
            return value;
        }
        let kind = match &value.kind {
            Kind::Object(entries) => {
                let mut marked = Entries::new();
                for (name, entry) in entries.iter() {
                    let entry = self.with_provider_marks(entry.clone(), &format!("{path}.{name}"));
                    marked.insert(name.clone(), entry);
                }
                Kind::Object(marked.into())
            }
            _ => value.map_children(|item| self.with_provider_marks(item.clone(), path)),
        };
        value.with_kind(kind)
    }
}

/// Which pieces of a text are secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pieces {
    All,
    Marked,
}
