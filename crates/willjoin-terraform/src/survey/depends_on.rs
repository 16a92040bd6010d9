//! The forms of `depends_on` that Terraform refuses.

use willjoin_hcl::syntax::{Expr, ExprKind, Step};
use willjoin_model::{Explanation, Fault, FaultKind};

use super::Survey;

impl Survey<'_, '_> {
    pub(super) fn report_invalid_dependencies(&mut self) {
        let blocks = self.sources.iter().flat_map(|source| {
            source.resources.values().chain(source.calls.values()).chain(source.outputs.values())
        });
        let lists = blocks.filter_map(|block| block.body.attribute("depends_on"));
        self.project.faults.extend(lists.flat_map(|list| invalid_dependencies(&list.value)));
    }
}

fn invalid_dependencies(list: &Expr) -> Vec<Fault> {
    let fault = |expr: &Expr, reason: &str, cure: &str| {
        Fault::new(
            FaultKind::InvalidDependency(Explanation::new(reason, cure)),
            expr.span.first_line(),
        )
    };
    let ExprKind::Tuple(entries) = &list.kind else {
        return vec![fault(
            list,
            "it must be a static list, and this is an expression",
            "write `[a.b, c.d]`; a resource's name alone covers all of its instances",
        )];
    };
    let check = |entry: &Expr| {
        let (root, steps) = match &entry.kind {
            // Quoted references are deprecated, but still taken.
            ExprKind::Literal(value) if value.as_str().is_some() => return None,
            ExprKind::Traversal(root, steps) if let ExprKind::Name(root) = &root.kind => {
                (root.as_str(), &steps[..])
            }
            _ => ("", &[][..]),
        };
        let is_static = |step: &Step| match step {
            Step::Index(key) => matches!(key.kind, ExprKind::Literal(_)),
            other => matches!(other, Step::Attribute(_)),
        };
        if root.is_empty() || !steps.iter().all(is_static) {
            return Some(fault(
                entry,
                "each entry must be a static reference, and this is an expression",
                "name the whole resource or module, with no function, splat or computed index",
            ));
        }
        let names = if matches!(root, "data" | "ephemeral" | "resource") { 2 } else { 1 };
        let is_whole = match (root, steps.get(names..).unwrap_or_default()) {
            (_, []) | ("module", [_] | [Step::Index(_), Step::Attribute(_)]) => true,
            ("var" | "local", _) => false,
            (_, rest) => matches!(rest, [Step::Index(_)]),
        };
        (!is_whole).then(|| {
            fault(
                entry,
                "each entry must be a whole object, and this is an attribute of one",
                "drop the attribute",
            )
        })
    };
    entries.iter().filter_map(check).collect()
}
