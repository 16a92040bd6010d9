//! Notes where the sensitive values that evaluation meets are written, so that no snippet or diff shows them.

use willjoin_model::{Span, Text, sensitive_attributes};

use super::Evaluator;
use crate::syntax::references::literal_spans;
use crate::value::{Entries, Kind, Value};

impl Evaluator<'_, '_> {
    /// For a value that the configuration itself marks as sensitive.
    pub(super) fn conceal(&mut self, value: &Value) {
        for span in places_of(value) {
            self.conceal_span(&span);
            self.declared_secrets.insert(span);
        }
    }

    /// Conceals only the pieces that are marked.
    pub(super) fn conceal_text(&mut self, text: &Text) {
        text.visit_pieces(&mut |piece| {
            if let (true, Some(origin)) = (piece.is_known() && piece.sensitive, piece.origin) {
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
            places_of(&value).iter().for_each(|span| self.conceal_span(span));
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

/// Where the known parts of a value are written.
fn places_of(value: &Value) -> Vec<Span> {
    let mut places = Vec::new();
    if let Some(text) = value.as_text() {
        text.visit_pieces(&mut |piece| {
            if piece.is_known() {
                places.extend(piece.origin.cloned());
            }
        });
    } else if value.is_known() {
        places.extend(value.site.as_ref().map(|site| site.value.clone()));
    }
    places.extend(value.children().flat_map(places_of));
    places
}
