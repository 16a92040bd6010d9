//! The forms of `depends_on` that Terraform refuses, and what it does to the data sources of a module.

use willjoin_hcl::syntax::{Expr, ExprKind, Step};
use willjoin_hcl::value::ModuleId;
use willjoin_model::{Explanation, Fault, FaultKind, ResourceType, Span};

use super::Survey;

impl Survey<'_, '_> {
    /// The outermost `depends_on` on this call or one around it. It puts off every data source inside until apply.
    pub fn deferral_of(&self, call: ModuleId) -> Option<Span> {
        let callers = std::iter::successors(Some(call), |id| self.evaluator.module(*id).parent);
        let lists = callers.filter_map(|id| {
            self.evaluator.module(id).call.as_ref()?.0.body.attribute("depends_on")
        });
        let is_empty =
            |list: &Expr| matches!(&list.kind, ExprKind::Tuple(entries) if entries.is_empty());
        lists.filter(|list| !is_empty(&list.value)).last().map(|list| list.site.span())
    }

    /// An attachment is replaced when its ARN turns unknown, as it does with the data source in it.
    pub(super) fn report_deferred_policies(&mut self) {
        let kinds = ResourceType::RolePolicyAttachment.terraform_names();
        for id in self.declared(kinds).into_iter().flatten() {
            let (module, assumes) =
                (self.evaluator.block(id).module, self.evaluator.block(id).assumes.clone());
            let Some(list) = self.deferral_of(module) else { continue };
            let Ok(Some(arn)) = self.setting_of(id, "policy_arn") else { continue };
            let address = self.evaluator.module(module).address.clone();
            let own_lookups = format!("{address}.data.");
            let is_deferred = arn
                .holes()
                .iter()
                .flat_map(|hole| &hole.sources)
                .any(|it| it.starts_with(&own_lookups));
            if is_deferred
                && arn.as_text().is_some_and(|arn| arn.shape().contains("AmazonEKSWorkerNode"))
            {
                let fault = Fault::new(FaultKind::ReplacedPolicies { module: address }, list);
                self.project.faults.push(Fault { assumes, ..fault });
            }
        }
    }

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
