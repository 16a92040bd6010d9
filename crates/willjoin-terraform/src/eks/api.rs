//! The fields of a managed group and of its launch template that the EKS API has rules about.

use willjoin_model::{NodeGroup, Setting, Taint, Text};

use super::Survey;
use willjoin_hcl::value::Value;

const GROUP_FIELDS: [&str; 6] =
    ["ami_type", "version", "release_version", "disk_size", "remote_access", "instance_types"];

/// Each as the name of its setting, and the way to it through nested blocks.
const TEMPLATE_FIELDS: [(&str, &[&str]); 10] = [
    ("template.iam_instance_profile", &["iam_instance_profile", "name"]),
    ("template.iam_instance_profile", &["iam_instance_profile", "arn"]),
    ("template.subnet_id", &["network_interfaces", "subnet_id"]),
    ("template.market_type", &["instance_market_options", "market_type"]),
    ("template.hibernation_options", &["hibernation_options", "configured"]),
    ("template.instance_initiated_shutdown_behavior", &["instance_initiated_shutdown_behavior"]),
    ("template.instance_type", &["instance_type"]),
    ("template.vpc_security_group_ids", &["vpc_security_group_ids"]),
    ("template.security_groups", &["network_interfaces", "security_groups"]),
    ("template.image_id", &["image_id"]),
];

fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_text().is_some_and(Text::is_empty)
        || (value.items().is_some() && value.children().next().is_none())
}

/// A setting, if the value is certain to be sent.
pub fn setting(name: &'static str, value: &Value, group: &NodeGroup) -> Option<Setting> {
    let is_sent = match value.as_text() {
        Some(text) => text.is_filled(),
        None if value.items().is_some() => !is_empty(value),
        None if value.entries().is_some() => !value.children().all(is_empty),
        None => {
            !value.is_null()
                && value.equals(&false.into()) != Some(true)
                && (!value.may_be_null() || value.is_whole_variable())
        }
    };
    let span = value
        .span()
        .or_else(|| value.children().find_map(Value::span))
        .unwrap_or_else(|| group.declared.clone());
    is_sent.then(|| Setting { name, span, text: value.to_text().unwrap_or_default() })
}

pub fn labels(value: Option<&Value>) -> Vec<(Text, Text)> {
    let pairs = value.and_then(|labels| labels.entries().and(labels.pairs())).unwrap_or_default();
    pairs.iter().filter_map(|(key, value)| key.to_text().ok().zip(value.to_text().ok())).collect()
}

impl Survey<'_, '_> {
    /// Every value at the end of a way through nested blocks.
    pub(super) fn values_at(&mut self, owner: &Value, way: &[&str]) -> Vec<Value> {
        match way {
            [] => Vec::new(),
            [last] => self.optional(owner, last).into_iter().collect(),
            [block, rest @ ..] => self
                .blocks(owner, block)
                .iter()
                .flat_map(|inner| self.values_at(inner, rest))
                .collect(),
        }
    }

    pub(super) fn add_group_fields(&mut self, group: &mut NodeGroup, resource: &Value) {
        group.labels = labels(self.optional(resource, "labels").as_ref());
        let taints = self.blocks(resource, "taint");
        group.taints = self.taints(&taints);
        // For a group that exists, a plan also shows what AWS filled in.
        if self.plan.as_deref().is_some_and(|plan| plan.exists(&group.address)) && self.is_plan {
            return;
        }
        for name in GROUP_FIELDS {
            if name == "remote_access" && self.has_empty_remote_access(resource) {
                continue;
            }
            let found =
                self.optional(resource, name).and_then(|value| setting(name, &value, group));
            group.settings.extend(found);
        }
    }

    /// The provider takes a block whose fields are all empty for no block.
    fn has_empty_remote_access(&mut self, resource: &Value) -> bool {
        ["ec2_ssh_key", "source_security_group_ids"]
            .into_iter()
            .all(|field| self.values_at(resource, &["remote_access", field]).iter().all(is_empty))
    }

    pub(super) fn add_template_fields(&mut self, group: &mut NodeGroup, template: &Value) {
        group.settings.push(Setting {
            name: "template",
            span: group.declared.clone(),
            text: Text::default(),
        });
        for (name, way) in TEMPLATE_FIELDS {
            let found =
                self.values_at(template, way).iter().find_map(|value| setting(name, value, group));
            group.settings.extend(found);
        }
    }

    pub(super) fn taints(&mut self, blocks: &[Value]) -> Vec<Taint> {
        let taint = |block: &Value| {
            let mut field = |name| self.evaluator.text_setting(block, name).ok().flatten();
            Some(Taint {
                key: field("key")?,
                effect: field("effect")?,
                value: field("value").unwrap_or_default(),
            })
        };
        blocks.iter().filter_map(taint).collect()
    }
}
