//! Sorts out the failing expressions that fail only on values which nobody would apply, or have nothing to do with EKS.

use std::collections::BTreeSet;

use willjoin_model::{Fault, FaultKind, Project, Span};

use super::Survey;
use willjoin_hcl::config::Module;
use willjoin_hcl::syntax::{Expr, ExprKind};

/// The name by which the workspace is withheld, if it is the default one.
const WORKSPACE: &str = "terraform.workspace";

fn is_failure(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::FailingExpression(_))
}

/// An empty default often only stands in for what a caller, Terragrunt or a pipeline gives.
fn is_placeholder(default: &Expr) -> bool {
    match &default.kind {
        ExprKind::Literal(value) => value.is_null() || value.as_str() == Some(""),
        ExprKind::Tuple(items) => items.is_empty(),
        ExprKind::Object(items) => items.is_empty(),
        _ => false,
    }
}

impl Survey<'_, '_> {
    /// Any module call or autoscaling group is evaluated, in case it holds nodes. Without EKS, its failure is no matter.
    pub(super) fn drop_failures_without_eks(&mut self) {
        let mut resources = self.sources.iter().flat_map(|source| source.resources.keys());
        let has_eks = !self.project.groups.is_empty()
            || !self.project.modules.is_empty()
            || resources.any(|name| name.starts_with("aws_eks_"));
        if !has_eks {
            self.project.faults.retain(|fault| !is_failure(fault));
        }
    }
}

/// What is taken out here is still listed as unchecked, with the same reason.
/// `survey_with` reads the project again, with some variables withheld.
pub fn doubt_failures(
    root: &Module,
    project: &mut Project,
    mut withheld: Vec<String>,
    survey_with: &mut dyn FnMut(&[String]) -> Project,
) {
    if !project.faults.iter().any(is_failure) {
        return;
    }
    let mut failures = |withheld: &[String]| -> BTreeSet<Span> {
        survey_with(withheld)
            .faults
            .into_iter()
            .filter(is_failure)
            .map(|fault| fault.span)
            .collect()
    };
    // Settings that are looked up by workspace seldom have an entry for `default`.
    withheld.push(WORKSPACE.to_owned());
    let in_any_workspace = failures(&withheld);
    project.faults.retain(|fault| !is_failure(fault) || in_any_workspace.contains(&fault.span));

    let placeholders = root.variables.iter().filter(|(_, variable)| {
        variable.body.attribute("default").is_some_and(|default| is_placeholder(&default.value))
    });
    withheld.extend(placeholders.map(|(name, _)| name.clone()));
    let with_any_values = failures(&withheld);
    for fault in &mut project.faults {
        if is_failure(fault) && !with_any_values.contains(&fault.span) {
            fault.assumes.push("variables keep their empty defaults".to_owned());
        }
    }
}
