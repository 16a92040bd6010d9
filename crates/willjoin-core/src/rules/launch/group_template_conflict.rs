use willjoin_model::Setting;

use crate::findings::draft::Draft;
use crate::rules::{Context, Rule, Stage};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "group-template-conflict",
    severity: Severity::Error,
    summary: "A managed group and its launch template set fields that EKS does not allow together",
    explanation: r#"The plan passes, and `CreateNodegroup` fails. The provider does not send a zero, or an empty
string, list or block, so those do not count.

| Not allowed | When |
|---|---|
| `ami_type` other than `CUSTOM`, `version`, `release_version` | The template names an image |
| `disk_size`, `remote_access` | The group has any template. Use `block_device_mappings` and `key_name` there |
| `instance_types` | The template has `instance_type` |
| An instance profile, a subnet, a spot request, hibernation or a shutdown behaviour in the template | Always |
| Security groups on both the instance and its network interface | Always |"#,
    symptoms: &[
        "You cannot specify an AMI Type other than CUSTOM",
        "Disk size must be specified within the launch template",
        "Remote access configuration cannot be specified with a launch template",
        "Launch template should not specify an instance profile",
        "Cannot specify instance types in launch template and API request",
        "when specifying an image id in your launch template",
    ],
    stage: Stage::Configuration,
    check,
};

/// A field, the other field that rules it out, and what to do.
const CONFLICTS: [(&str, &str, &str); 12] = [
    (
        "ami_type",
        "template.image_id",
        "remove it, as the image decides; a group that exists is replaced when it gets an image of its own, so read the plan",
    ),
    ("version", "template.image_id", "remove it: the image decides"),
    ("release_version", "template.image_id", "remove it: the image decides"),
    (
        "disk_size",
        "template",
        "set the size in the template's `block_device_mappings`; giving a group that exists a template replaces it",
    ),
    (
        "remote_access",
        "template",
        "set `key_name` in the template; giving a group that exists a template replaces it",
    ),
    ("instance_types", "template.instance_type", "name the types in one place only"),
    (
        "template.security_groups",
        "template.vpc_security_group_ids",
        "name the security groups in one place only",
    ),
    (
        "template.iam_instance_profile",
        "template",
        "remove it: EKS makes the instance profile from `node_role_arn`",
    ),
    ("template.subnet_id", "template", "remove it, and use the group's `subnet_ids`"),
    (
        "template.market_type",
        "template",
        "remove it, and set `capacity_type = \"SPOT\"` on the group; that replaces a group that exists",
    ),
    ("template.hibernation_options", "template", "remove it"),
    ("template.instance_initiated_shutdown_behavior", "template", "remove it"),
];

fn is_harmless(setting: &Setting) -> bool {
    match setting.name {
        "ami_type" => setting.text.known().is_none_or(|name| name == "CUSTOM"),
        // The provider does not send a zero.
        "disk_size" => setting.text.shape() == "0",
        "template.market_type" => setting.text.shape() != "spot",
        _ => false,
    }
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        CONFLICTS.into_iter().filter_map(|(name, other, help)| {
            let (field, other) = (
                node.group.setting(name).filter(|field| !is_harmless(field))?,
                node.group.setting(other)?,
            );
            let shown = |name: &'static str| name.trim_start_matches("template.");
            let message = match (name.starts_with("template."), other.name) {
                (true, "template") => format!("its launch template cannot set `{}`", shown(name)),
                (false, "template") => {
                    format!("`{name}` cannot be set on a group that has a launch template")
                }
                _ => format!(
                    "`{}` cannot be set beside the launch template's `{}`",
                    shown(name),
                    shown(other.name)
                ),
            };
            let draft = Draft::error(
                Outcome::Rejected,
                field.span.clone(),
                format!("EKS refuses the managed group: {message}"),
            );
            let is_certain = [field, other].iter().all(|setting| {
                setting.text.is_empty()
                    || setting.text.is_filled()
                    || setting.name.starts_with("template.")
            });
            let assumption = (!is_certain).then(|| format!("`{name}` is not null"));
            Some(
                draft
                    .related(
                        (other.name != "template").then(|| other.span.clone()),
                        "because of this",
                    )
                    .assuming(assumption)
                    .help(help),
            )
        })
    })
}
