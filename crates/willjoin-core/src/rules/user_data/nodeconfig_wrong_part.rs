use willjoin_boot::cloud_init::{self, Part, PartKind};
use willjoin_boot::sequence::Phase;
use willjoin_boot::{Format, node_config};
use willjoin_model::Os;

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "nodeconfig-wrong-part",
    severity: Severity::Error,
    summary: "A NodeConfig is in a MIME part that nodeadm does not read",
    explanation: r#"nodeadm reads only top-level parts whose type is `application/node.eks.aws`. It skips a part with
any other type or with none, which `cloudinit_config` makes `text/plain`, and it does not look
inside a nested multipart. If no other part has the cluster's details, the node never joins."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN, "could not find NodeConfig within UserData"],
    layer: Layer::Syntax,
    check: |context| during(Phase::Reading, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let is_skipped = |part: &&Part| {
            node_config::looks_like_one(&part.body)
                && (part.is_nested
                    || !matches!(part.kind, PartKind::NodeConfig | PartKind::Unknown))
        };
        let is_read_by_nodeadm = node.os == Os::Al2023
            && document.format == Format::Mime
            && cloud_init::looks_like_mime(&document.text);
        document.parts.iter().filter(is_skipped).filter(move |_| is_read_by_nodeadm).map(|part| {
            let place = part
                .content_type
                .as_ref()
                .filter(|value| value.span().is_some() && !part.is_nested)
                .unwrap_or(&part.body);
            let why = if part.is_nested {
                "it is in a nested multipart"
            } else {
                "its content type is not `application/node.eks.aws`"
            };
            let draft = match node.is_on_its_own()
                && node_config::merged(&document.node_configs, "spec.cluster.name").is_none()
                && !node.runs_nodeadm()
                && document.unknown_type().is_none()
            {
                true => node.error(
                    Outcome::NeverJoins,
                    place,
                    format!("the node never joins: nodeadm skips this NodeConfig, as {why}"),
                ),
                false => node.warning(
                    Outcome::Ignored,
                    place,
                    format!("nodeadm skips this NodeConfig, as {why}"),
                ),
            };
            draft.help("put it in a top-level part with `Content-Type: application/node.eks.aws`")
        })
    })
}
