//! Adds what a resource should wait for to its `depends_on`.

use willjoin_model::resource::{DependsOn, Place};
use willjoin_model::{Edit, Graph, Remedy, Span};

/// `None` unless `later` can name each of `earlier`, and none of those may wait for it in turn.
pub fn wait_for(graph: &Graph, later: &Place, earlier: &[&Place]) -> Option<Remedy> {
    let mut names = Vec::new();
    for other in earlier {
        let name = graph.name_seen_from(later.node, other.node);
        let is_sibling = graph.depth(later.node) == graph.depth(other.node)
            && graph
                .name(other.node)
                .strip_suffix(name)
                .is_some_and(|calls| graph.name(later.node).starts_with(calls));
        let is_module = name.starts_with("module.") && graph.depth(later.node) == 0;
        let may_close_cycle = graph.may_be_after(other.node, later.node)
            || (is_module
                && graph.of_call(name).any(|whole| graph.may_be_after(whole, later.node)));
        if !(is_sibling || is_module) || may_close_cycle {
            return None;
        }
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let list = names.join(", ");
    let edit = match later.depends_on.as_ref()? {
        DependsOn::Listed(bracket) => match bracket.rest().split_once('\n') {
            Some((line, _)) if line.trim().is_empty() => {
                let line = |name| format!("{}{}  {name},", bracket.line_end(), bracket.margin());
                Edit::after(bracket, names.iter().map(line).collect::<String>())
            }
            _ if bracket.rest().trim_start().starts_with(']') => Edit::after(bracket, &list),
            _ => Edit::after(bracket, format!("{list}, ")),
        },
        DependsOn::Absent(brace) => {
            let (end, margin) = (brace.line_end(), brace.margin());
            let start = brace.range().start - margin.len();
            let line = Span::new(brace.file(), start..start);
            Edit::before(&line, format!("{end}{margin}  depends_on = [{list}]{end}"))
        }
    };
    Some(Remedy { leaves_nodes_alone: true, ..Remedy::new(format!("wait for {list}"), [edit]) })
}
