//! What is checked as one project: source, a plan, or source with a plan beside it.

use std::sync::Arc;

use willjoin_hcl::RootModule;

use crate::Plan;

pub struct Root {
    pub module: RootModule,
    pub(crate) plan: Option<Arc<Plan>>,
    has_source: bool,
}

impl Root {
    /// A `plan` fills in the variables, and what providers report.
    pub fn of_source(module: RootModule, plan: Option<Arc<Plan>>) -> Self {
        Self { module, plan, has_source: true }
    }

    pub fn of_plan(plan: Arc<Plan>) -> Self {
        let module = RootModule::without_variables(plan.module.clone());
        Self { module, plan: Some(plan), has_source: false }
    }

    pub fn is_plan(&self) -> bool {
        !self.has_source
    }

    pub(crate) fn path(&self) -> &str {
        match &self.plan {
            Some(plan) if self.is_plan() => plan.path(),
            _ => self.module.folder(),
        }
    }
}
