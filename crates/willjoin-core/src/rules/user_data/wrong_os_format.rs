use willjoin_boot::Format;
use willjoin_boot::shell::Step;
use willjoin_model::{GroupKind, Message, Os, Part, Span, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-os-format",
    severity: Severity::Error,
    summary: "The user data is written for another OS than the image's",
    explanation: r#"Each OS reads one format, and does nothing useful with another.

| Image | Reads |
|---|---|
| AL2 | Scripts, alone or in MIME. It has no nodeadm |
| AL2023 | A NodeConfig, alone or in MIME beside scripts |
| Bottlerocket | TOML, and nothing else |
| Windows | PowerShell inside `<powershell>` tags |

A module or Karpenter picks the format from a setting, and not from the image: `platform` up to
module v20.8.5, `ami_type` after it (AL2 by default, and AL2023 from v21), and `amiFamily` in
Karpenter."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "Bottlerocket user data",
        "early-boot-config",
        "Error parsing TOML user data",
    ],
    layer: Layer::Format,
    check,
};

const TELL_THE_OS: Part = Part::Either {
    terraform: "tell the module the OS, with `ami_type`, or with `platform` before v20.9.0",
    pulumi: "tell @pulumi/eks the image's OS, with `operatingSystem` from version 3",
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let (group, os) = (node.group, node.group.os);
        let is_unreadable_toml = matches!(document.toml, Some(Err(_)));
        let has_only_config = !document.node_configs.is_empty()
            && !document.steps().any(Step::could_start_node)
            && document.unknown_type().is_none();
        let given = match (os, document.format) {
            (Os::Bottlerocket | Os::Windows, Format::Mime) => {
                "MIME for Amazon Linux, not TOML or PowerShell"
            }
            (Os::Bottlerocket, Format::Script | Format::CloudConfig) if is_unreadable_toml => {
                "a script, not TOML"
            }
            (Os::Windows, Format::Script) => "a Linux script",
            (Os::Bottlerocket | Os::Windows, Format::NodeConfig) => "a NodeConfig for AL2023",
            (Os::Al2, _) if has_only_config => "a NodeConfig, which only AL2023 reads",
            (Os::Al2 | Os::Al2023 | Os::Windows, Format::Toml) => "TOML for Bottlerocket",
            (Os::Al2 | Os::Al2023 | Os::Bottlerocket, Format::PowerShell) => {
                "PowerShell for Windows"
            }
            _ => return None,
        };
        let (draft, consequence): (fn(Outcome, Span, String) -> Draft, _) =
            match (group.is_merged(), os, document.format) {
                (true, Os::Al2, Format::Mime) => {
                    (Draft::warning, (Outcome::Ignored, "the settings are lost"))
                }
                (true, ..) => (Draft::error, (Outcome::Rejected, "EKS refuses the group")),
                (false, ..) => (Draft::error, (Outcome::NeverJoins, "the node never joins")),
            };
        let help: Message = match (group.kind, &group.wrapper) {
            (GroupKind::Karpenter, _) => "make `amiFamily` and the image agree".into(),
            (_, Some(_)) => {
                message![TELL_THE_OS, format!(", and give it settings that {os} reads")]
            }
            (_, None) => format!("write the user data for {os}, or use another image").into(),
        };
        let span = group
            .user_data_site
            .clone()
            .or(group.bootstrap_switch.clone())
            .unwrap_or_else(|| node.user_data_place());
        let draft = draft(
            consequence.0,
            span,
            format!("{}: the image is {os}, and its user data is {given}", consequence.1),
        );
        Some(
            draft
                .related(group.os_site.clone(), format!("this is {os}"))
                .assuming(node.os_assumption())
                .help(help),
        )
    })
}
