//! Finds what an Output leaves behind in a plain string, and puts a hole in its place.

use willjoin_model::{Dialect, Fault, FaultKind, Hole, Span, Text, TextBuilder};

use crate::kinds;
use crate::stack::Resource;
use willjoin_model::resource::{Kind, Value};

/// How the SDK's text starts, by the method that was called.
pub const BY_TO_STRING: &str = "Calling [toString] on an [Output<T>] is not supported.";
pub const BY_TO_JSON: &str = "Calling [toJSON] on an [Output<T>] is not supported.";
pub const BY_STR: &str = "Calling __str__ on an Output[T] is not supported.";
/// Each start, with how the text ends some lines later.
const MARKS: [(&str, &str); 3] =
    [(BY_TO_STRING, NODE_END), (BY_TO_JSON, NODE_END), (BY_STR, "future version of Pulumi.")];
const NODE_END: &str = "future version of @pulumi/pulumi.";
const LONGEST: usize = 1000;

/// Where an Output was put into a string, and whether that was in Python.
type Place = (Option<Span>, bool);

/// One fault for each such place. Other rules would only misread the SDK's text.
pub fn take_out(resource: &mut Resource, dialect: Dialect) -> Vec<Fault> {
    let (mut faults, mut entries) = (Vec::new(), resource.inputs.entries().to_vec());
    for (name, value) in &mut entries {
        let mut places = Vec::new();
        *value = cleaned(value, &mut places);
        faults.extend(places.into_iter().map(|(place, is_in_python)| {
            let is_for_nodes =
                kinds::is_for_nodes(&resource.kind) && !name.shape().to_lowercase().contains("tag");
            let kind = FaultKind::StringifiedOutput {
                input: format!("`{}` of {resource}", dialect.input(&name.quote())),
                is_for_nodes,
                is_in_python,
            };
            resource.fault(kind, &value.clone().at(place))
        }));
    }
    if !faults.is_empty() {
        resource.inputs.kind = Kind::Map(entries.into(), resource.inputs.gap().cloned());
    }
    faults
}

fn cleaned(value: &Value, places: &mut Vec<Place>) -> Value {
    let kind = match &value.kind {
        Kind::String(text) => Kind::String(cleaned_text(text, places, 2)),
        Kind::List(items, gap) => {
            Kind::List(items.iter().map(|item| cleaned(item, places)).collect(), gap.clone())
        }
        Kind::Map(entries, gap) => {
            let entry = |(key, value): &(Text, Value)| {
                (cleaned_text(key, places, 0), cleaned(value, places))
            };
            Kind::Map(entries.iter().map(entry).collect(), gap.clone())
        }
        other => other.clone(),
    };
    Value { kind, ..value.clone() }
}

fn cleaned_text(text: &Text, places: &mut Vec<Place>, layers: usize) -> Text {
    let (shape, found_before) = (text.shape(), places.len());
    if let Some((encoding, inner)) = (layers > 0).then(|| text.decode().ok()).flatten() {
        let inner = cleaned_text(&inner, places, layers - 1);
        return if places.len() == found_before { text.clone() } else { inner.encode(encoding) };
    }
    let (mut out, mut done) = (TextBuilder::default(), 0);
    for (start, _) in shape.match_indices("Calling ") {
        let rest = &shape[start..shape.floor_char_boundary(start + LONGEST)];
        let Some((mark, end)) =
            MARKS.into_iter().find(|(mark, _)| rest.starts_with(mark)).filter(|_| start >= done)
        else {
            continue;
        };
        places.push((text.origin_of(start..start + 1), mark == BY_STR));
        out.push_slice(text, done..start);
        out.push(&Text::hole(Hole::input(
            "Output in a plain string",
            "it is not the Output's value",
        )));
        done = start + rest.find(end).map_or(mark.len(), |at| at + end.len());
    }
    if done == 0 {
        return text.clone();
    }
    out.push_slice(text, done..text.len());
    out.finish()
}
