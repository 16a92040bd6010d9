//! Where each entry and item of a YAML text starts and ends.

use std::ops::Range;

use willjoin_model::yaml::{self, Dialect, Events, Kind};

/// A collection that is still being read, or the stream of documents.
#[derive(Default)]
struct Open {
    is_map: bool,
    is_flow: bool,
    /// How many keys, values or items have started.
    nodes: usize,
    /// The index of the extent that is still growing.
    current: Option<usize>,
}

/// The byte range of each map entry, from its key to the end of its value, and of each list item,
/// with its dash, as far as the text parses.
///
/// They are in the order of their starts, and an outer one comes before those inside it. None ends
/// in white space or a comment.
pub fn yaml_extents(text: &str) -> Vec<Range<usize>> {
    let mut extents: Vec<Range<usize>> = Vec::new();
    let mut open = vec![Open::default()];
    // The end of the last token that belongs to a node.
    let mut end = 0;
    for event in Events::new(text, Dialect::Lenient).map_while(Result::ok) {
        let is_document = open.len() == 1;
        let Some(parent) = open.last_mut() else { break };
        if event.kind == Kind::DocumentEnd {
            continue;
        }
        if event.kind == Kind::Close {
            if parent.is_flow && text[event.written.clone()].starts_with([']', '}']) {
                end = event.written.end;
            }
            open.pop();
        } else {
            let is_value = parent.is_map && parent.nodes % 2 == 1;
            if !is_value && !is_document {
                let has_dash = !parent.is_map && !parent.is_flow;
                let dash = if has_dash { dash_between(text, end, event.start) } else { None };
                let start = dash.unwrap_or(event.start);
                parent.current = Some(extents.len());
                extents.push(start..start);
            }
            parent.nodes += 1;
            end = match event.kind {
                Kind::Open { is_map, is_flow } => {
                    open.push(Open { is_map, is_flow, ..Open::default() });
                    event.written.start
                }
                _ => event.start + text[event.start..event.written.end].trim_end().len(),
            };
        }
        for index in open.iter().filter_map(|collection| collection.current) {
            extents[index].end = extents[index].end.max(end);
        }
    }
    extents.retain(|extent| !extent.is_empty());
    extents
}

fn dash_between(text: &str, start: usize, end: usize) -> Option<usize> {
    let rest = yaml::skip_comments(text.get(start..end)?);
    rest.starts_with('-').then(|| end - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extents(text: &str) -> Vec<&str> {
        yaml_extents(text).into_iter().map(|extent| &text[extent]).collect()
    }

    #[test]
    fn an_entry_ends_with_its_value_and_an_item_starts_at_its_dash() {
        let list = "a:\n- b: |\n    `x\n\n  c: [\n  1\n] # one\n- # two\n  &d e";
        let text = format!("\u{feff}# top\n{list}\n\n# next\nf:\n---\ng: h\n");
        assert_eq!(
            extents(&text),
            [
                list,
                "- b: |\n    `x\n\n  c: [\n  1\n]",
                "b: |\n    `x",
                "c: [\n  1\n]",
                "1",
                "- # two\n  &d e",
                "f:",
                "g: h",
            ]
        );
    }

    #[test]
    fn what_comes_before_a_fault_is_kept() {
        assert_eq!(extents("a: 'é'\nb: @\nc: 1\n")[0], "a: 'é'");
    }
}
