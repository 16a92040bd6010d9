use willjoin_boot::arguments::{windows_call, windows_parameter};
use willjoin_boot::sequence::Phase;
use willjoin_model::{HOLE, Os};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "windows-bad-tags",
    severity: Severity::Error,
    summary: "PowerShell is not inside exactly one pair of `<powershell>` tags",
    explanation: r#"EC2Launch runs only what stands between `<powershell>` and `</powershell>`. If the bootstrap is
outside them, or has no `-EKSClusterName`, the node never joins.

From v20, terraform-aws-modules/eks passes a managed group's `pre_bootstrap_user_data` on with no
tags, unless it writes the bootstrap. Karpenter adds the tags itself, so leave them out there."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN],
    layer: Layer::Syntax,
    check: |context| during(Phase::Reading, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let (text, lower) = (&document.text, document.text.shape().to_ascii_lowercase());
        // EC2Launch v2 also has a YAML format of tasks.
        if node.os != Os::Windows
            || lower.contains("executescript")
            || lower.contains("<script>")
            || document.wide_hole().is_some()
        {
            return None;
        }
        let call = windows_call(text);
        let inside = lower
            .split_once("<powershell>")
            .and_then(|(_, rest)| rest.split_once("</powershell>"))
            .map(|(inside, _)| inside);
        if let Some((at, _)) = lower
            .match_indices("<powershell>")
            .nth(1)
            .filter(|_| inside.is_some_and(|inside| inside.contains("<powershell>")))
        {
            let draft = node.error(
                Outcome::NeverJoins,
                &text.line_at(at),
                "the node never joins: this `<powershell>` tag ends up inside another pair",
            );
            return Some(draft.help("remove your own tags, since they are added for you"));
        }
        let help = "put `<powershell>` before the commands and `</powershell>` after them";
        match (call, inside) {
            (Some(call), Some(inside)) if inside.contains(&call.shape().to_ascii_lowercase()) => {
                let has_name = windows_parameter(&call, "-EKSClusterName").is_some()
                    || call.shape().contains(['@', HOLE]);
                (!has_name).then(|| {
                    node.error(
                        Outcome::NeverJoins,
                        &call,
                        "the node never joins: the bootstrap has no `-EKSClusterName`",
                    )
                    .help("pass the cluster's name")
                })
            }
            (Some(call), _) if !node.group.is_merged() => Some(
                node.error(
                    Outcome::NeverJoins,
                    &call,
                    "the node never joins: the bootstrap is outside any `<powershell>` tags, so \
                     it is not run",
                )
                .help(help),
            ),
            (_, None) => Some(
                node.warning(
                    Outcome::Ignored,
                    &text.trim(),
                    "these commands have no `<powershell>` tags around them, so they may not run",
                )
                .help(help),
            ),
            _ => None,
        }
    })
}
