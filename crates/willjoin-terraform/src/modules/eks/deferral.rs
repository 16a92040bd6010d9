//! `depends_on` on a call of the module.

use willjoin_hcl::value::ModuleId;
use willjoin_model::{Fault, FaultKind};

use super::call::{Call, Entry};
use crate::survey::Survey;

impl Survey<'_, '_> {
    pub(super) fn check_deferral(&mut self, id: ModuleId, call: &Call, groups: &[String]) {
        let Some(list) = self.deferral_of(id) else { return };
        let is_root = call.entry == Entry::Root;
        let plan_error = match () {
            () if !call.since(18, 0, 0) || (groups.is_empty() && call.since(19, 0, 0)) => return,
            () if !call.since(20, 8, 3) => Some("Invalid for_each argument"),
            () if call.since(21, 0, 0) && is_root => Some("Invalid count argument"),
            () => None,
        };
        let mut fault =
            Fault::new(FaultKind::DeferredModule { module: call.to_string(), plan_error }, list);
        fault.groups = groups.to_vec();
        self.project.faults.push(fault);
    }
}
