//! Settings that the module reads, and then does not act on as anyone would expect.

use willjoin_model::{Explanation, Fault, FaultKind, GroupKind, NodeGroup};

use super::groups::Template;
use super::settings::Settings;
use super::user_data::{self, Family};
use crate::survey::Survey;

impl Settings {
    /// The first releases of v21 lose it on the way from the root module.
    pub(super) fn sends_ami_type(&self) -> bool {
        !self.call.since(21, 0, 0) || self.call.since(21, 0, 3) || self.collection.is_none()
    }
}

impl Survey<'_, '_> {
    pub(super) fn note_traps(&mut self, settings: &Settings, group: &NodeGroup) {
        let (call, get) = (&settings.call, |key: &str| settings.get(key).ok().flatten());
        let family = user_data::family(settings).ok().flatten();
        let mut report = |key: &str, kind: FaultKind| {
            let fault = settings.site(key).map(|site| Fault::new(kind, site));
            self.project.faults.extend(fault.map(|fault| Fault {
                groups: vec![group.address.clone()],
                assumes: group.assumes.clone(),
                ..fault
            }));
        };
        let ignored = |key: &str, reason: &str, cure: &str| FaultKind::UnreadKey {
            key: key.to_owned(),
            why: Explanation::new(format!("{call} {reason}"), cure),
            changes_node: true,
        };

        let platform = get("platform").and_then(|platform| Family::of_platform(platform.as_str()?));
        if platform.is_some_and(|platform| platform != Family::Al2 && Some(platform) != family)
            && family.is_some()
        {
            report(
                "platform",
                ignored(
                    "platform",
                    "lets `ami_type` overrule it, even by its default",
                    "set `ami_type` to a type of that OS",
                ),
            );
        }
        if !settings.sends_ami_type()
            && group.is_merged()
            && get("ami_type").is_some_and(|given| {
                given.as_str().is_some_and(|name| name != user_data::DEFAULT_AMI_TYPE)
            })
        {
            report(
                "ami_type",
                ignored(
                    "ami_type",
                    "does not send it to EKS, which picks its default image",
                    "use v21.0.3 or later, which replaces a group that was made with another type",
                ),
            );
        }
        let is_without_template =
            matches!(settings.template(), Ok(Template::Without("create_launch_template")));
        if call.since(19, 0, 0) && is_without_template {
            let is_managed = settings.kind == GroupKind::Managed;
            let cure = if is_managed {
                "set `use_custom_launch_template = false` to have none, or give \
                 `launch_template_id`"
            } else {
                "give `launch_template_id`"
            };
            let reason = format!(
                "with `create_launch_template` off, {call} still gives the group a launch \
                 template, whose id is empty"
            );
            report(
                "create_launch_template",
                FaultKind::EmptyTemplateId(Explanation::new(reason, cure)),
            );
        }
        let (enable, count) = (user_data::bootstraps(settings).unwrap_or(false), |key| {
            get(key).map_or(0, |parts| parts.children().count())
        });
        let parts = count("cloudinit_pre_nodeadm")
            + if enable { 1 + count("cloudinit_post_nodeadm") } else { 0 };
        if family == Some(Family::Al2023) && parts > 10 {
            let key = if get("cloudinit_pre_nodeadm").is_some() {
                "cloudinit_pre_nodeadm"
            } else {
                "cloudinit_post_nodeadm"
            };
            report(key, FaultKind::ReorderedParts(parts));
        }
    }
}
