use willjoin_model::Field::{self, Group, Template};
use willjoin_model::{Message, NodeGroup, Part, Setting, Topic, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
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
    layer: Layer::Configuration,
    check,
};

/// A field, and the other field that rules it out.
const CONFLICTS: [(Field, Field); 12] = [
    (Field::AMI_TYPE, Field::IMAGE_ID),
    (Field::VERSION, Field::IMAGE_ID),
    (Field::RELEASE_VERSION, Field::IMAGE_ID),
    (Group("disk_size"), Field::LAUNCH_TEMPLATE),
    (Group("remote_access"), Field::LAUNCH_TEMPLATE),
    (Group("instance_types"), Template("instance_type")),
    (Template("security_groups"), Template("vpc_security_group_ids")),
    (Template("iam_instance_profile"), Field::LAUNCH_TEMPLATE),
    (Template("subnet_id"), Field::LAUNCH_TEMPLATE),
    (Template("market_type"), Field::LAUNCH_TEMPLATE),
    (Template("hibernation_options"), Field::LAUNCH_TEMPLATE),
    (Template("instance_initiated_shutdown_behavior"), Field::LAUNCH_TEMPLATE),
];

fn help(field: Field) -> Message {
    const REPLACES: &str = "; giving a group that exists a template replaces it";
    match field.name() {
        "ami_type" => Message::from(
            "remove it, as the image decides; a group that exists is replaced when it gets an \
             image of its own, so read the plan",
        ),
        "version" | "release_version" => "remove it: the image decides".into(),
        "disk_size" => message![
            "set the size in the template's ",
            Part::Attribute("block_device_mappings"),
            REPLACES
        ],
        "remote_access" => {
            message!["set ", Part::Attribute("key_name"), " in the template", REPLACES]
        }
        "instance_types" => "name the types in one place only".into(),
        "security_groups" => "name the security groups in one place only".into(),
        "iam_instance_profile" => message![
            "remove it: EKS makes the instance profile from ",
            Part::Attribute("node_role_arn")
        ],
        "subnet_id" => message!["remove it, and use the group's ", Part::Attribute("subnet_ids")],
        "market_type" => message![
            "remove it, and set ",
            Part::Assignment("capacity_type", "\"SPOT\"".to_owned()),
            " on the group; that replaces a group that exists",
        ],
        _ => "remove it".into(),
    }
}

fn is_harmless(setting: &Setting) -> bool {
    match setting.field.name() {
        "ami_type" => setting.text.known().is_none_or(|name| name == "CUSTOM"),
        // The provider does not send a zero.
        "disk_size" => setting.text.shape() == "0",
        "market_type" => setting.text.shape() != "spot",
        _ => false,
    }
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        CONFLICTS
            .into_iter()
            .filter_map(|(field, other)| conflict(context, node.group, field, other))
    })
}

fn conflict(context: &Context<'_>, group: &NodeGroup, field: Field, other: Field) -> Option<Draft> {
    let may_be_sent =
        |field| group.setting(field).is_some() || group.unknown(Topic::Field(field)).is_some();
    if !may_be_sent(field) || !may_be_sent(other) || group.setting(field).is_some_and(is_harmless) {
        return None;
    }
    let (name, other_name) = (Part::Attribute(field.name()), Part::Attribute(other.name()));
    let (Some(setting), Some(cause)) = (group.setting(field), group.setting(other)) else {
        let unknown = group.unknown(Topic::Field(field)).or(group.unknown(Topic::Field(other)))?;
        context.skip(
            Stage::Launch,
            Some(&group.address),
            unknown.hiding("a field that EKS may refuse"),
        );
        return None;
    };
    let why = match (field, other) {
        (Template(_), Field::LAUNCH_TEMPLATE) => {
            message!["its launch template cannot set ", name.clone()]
        }
        (Group(_), Field::LAUNCH_TEMPLATE) => {
            message![name.clone(), " cannot be set on a group that has a launch template"]
        }
        _ => message![name.clone(), " cannot be set beside the launch template's ", other_name],
    };
    let message = Message::from("EKS refuses the managed group: ").then(why);
    let mut draft =
        Draft::error(Outcome::Rejected, setting.span.clone(), message).help(help(field));
    if other != Field::LAUNCH_TEMPLATE {
        draft = draft.related(Some(cause.span.clone()), "because of this");
    }
    if matches!(field, Group(_)) && !setting.text.is_empty() && !setting.text.is_filled() {
        draft.assumes.push(context.project.dialect.spell(&message![name, " is not null"]));
    }
    Some(draft)
}
