use willjoin_boot::shell::Step;
use willjoin_model::Os;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "mime-in-script",
    severity: Severity::Error,
    summary: "A MIME document is pasted into a shell script",
    explanation: r#"The shell runs `MIME-Version:` as a command, which does not exist. Under `set -e` that ends the
script, and if the bootstrap comes later in it, the node never joins. Otherwise the parts run as
plain commands, whatever their type.

`pre_bootstrap_user_data` takes commands, not a document: the module writes the script or the MIME
around them."#,
    symptoms: &["MIME-Version:: command not found", "Content-Type:: command not found"],
    layer: Layer::Mime,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let is_header = |step: &&Step| {
            step.program().eq_ignore_ascii_case("mime-version:")
                || (step.program() == "Content-Type:" && step.written.shape().contains("multipart"))
        };
        let header = document.steps().find(is_header)?;
        let is_fatal = match (node.bootstrap(), node.os) {
            (Some((script, call)), _) => script.steps[..call].iter().any(|step| {
                std::ptr::eq(step, header) && step.failure_prevents(&script.steps[call])
            }),
            (None, os) => {
                os == Os::Al2023
                    && node.is_on_its_own()
                    && document.node_configs.is_empty()
                    && document.unknown_type().is_none()
            }
        };
        let draft = match is_fatal {
            true => node.error(
                Outcome::NeverJoins,
                &header.written,
                "the node never joins: this MIME header is inside a script, where it is an \
                 unknown command",
            ),
            false => node.warning(
                Outcome::Ignored,
                &header.written,
                "this MIME header is inside a script, so the parts below it run as plain commands",
            ),
        };
        Some(draft.help("keep only the commands, or make the MIME the whole user data"))
    })
}
