//! What the module passes on of a group's instances from v18: their types, volumes, metadata options and number.

use willjoin_hcl::value::Value;
use willjoin_model::GroupKind;

use super::call::Entry;
use super::groups::{Launch, ModelledGroup};
use super::settings::Settings;
use super::user_data::DEFAULT_AMI_TYPE;
use crate::modules::public::{block, concat, entries_of, is_on, key_of, merge, unmodelled};
use crate::survey::table::Emitted;

impl Settings {
    /// Adds to the group's own resource.
    pub(super) fn with_instances(&self, resource: Emitted, group: &ModelledGroup) -> Emitted {
        if !self.call.since(18, 0, 0) {
            return resource.with(
                "instance_types",
                self.own("instance_types").unwrap_or(Value::tuple(Vec::new())),
            );
        }
        let is_managed = self.kind == GroupKind::Managed;
        let least = usize::from(
            self.call.since(21, 0, 0) || (is_managed && self.call.entry == Entry::Root),
        );
        let [least, desired, most] = [("min_size", least), ("desired_size", 1), ("max_size", 3)]
            .map(|(key, default)| Some(self.optional(key).unwrap_or(default.into())));
        if is_managed {
            return resource
                .with(
                    "scaling_config",
                    block([("min_size", least), ("desired_size", desired), ("max_size", most)]),
                )
                .with("instance_types", self.optional("instance_types"))
                .with(
                    "disk_size",
                    self.optional("disk_size").filter(|_| matches!(group.launch, Launch::Without)),
                );
        }
        resource
            .with("min_size", least)
            .with("desired_capacity", desired)
            .with("max_size", most)
            .with("ami_type", group.looked_up.as_ref().map(|_| self.looked_up_type()))
            .with("mixed_instances_policy", self.overrides())
    }

    /// The type of the image that the module looks up for a self-managed group.
    fn looked_up_type(&self) -> Value {
        let default = if self.call.since(21, 0, 0) { DEFAULT_AMI_TYPE } else { "AL2_x86_64" };
        self.optional("ami_type").filter(|_| self.call.since(20, 9, 0)).unwrap_or(default.into())
    }

    fn overrides(&self) -> Option<Value> {
        if is_on(self.optional("use_mixed_instances_policy").as_ref(), false) == Some(false) {
            return None;
        }
        let policy = self.optional("mixed_instances_policy")?;
        let holder =
            if self.call.since(21, 0, 0) { key_of(&policy, "launch_template")? } else { policy };
        Some(block([("launch_template", Some(block([("override", key_of(&holder, "override"))])))]))
    }

    /// Adds to the launch template that the module writes.
    pub(super) fn with_template_settings(&self, template: Emitted) -> Emitted {
        if !self.call.since(18, 0, 0) {
            return template
                .with("associate_public_ip_address", unmodelled("public addresses before v18"));
        }
        let mappings = self.optional("block_device_mappings").map(|given| match given.items() {
            Some(_) => given,
            None => concat(entries_of(Some(given)).into_iter().map(|(_, mapping)| Some(mapping))),
        });
        let interfaces =
            self.optional("network_interfaces").map(Value::into_items_or_self).unwrap_or_default();
        let has_default_type = self.call.since(21, 0, 0) || self.call.entry == Entry::Root;
        let default_type = (has_default_type && self.optional("instance_requirements").is_none())
            .then(|| "m6i.large".into());
        let instance_type = self
            .optional("instance_type")
            .or(default_type)
            .filter(|_| self.kind != GroupKind::Managed);
        template
            .with("block_device_mappings", mappings)
            .with("metadata_options", self.metadata_options())
            .with("instance_type", instance_type)
            .with(
                "associate_public_ip_address",
                interfaces.iter().find_map(|it| key_of(it, "associate_public_ip_address")),
            )
    }

    /// Before v21, options that are given replace all of the defaults.
    fn metadata_options(&self) -> Value {
        let is_v21 = self.call.since(21, 0, 0);
        let defaults = block([
            ("http_endpoint", Some("enabled".into())),
            ("http_tokens", Some("required".into())),
            ("http_put_response_hop_limit", Some(if is_v21 { 1 } else { 2 }.into())),
        ]);
        match self.optional("metadata_options") {
            Some(given) if is_v21 && !given.is_unknown() => {
                given.with_kind(merge([Some(defaults), Some(given.clone())]).kind)
            }
            given => given.unwrap_or(defaults),
        }
    }
}
