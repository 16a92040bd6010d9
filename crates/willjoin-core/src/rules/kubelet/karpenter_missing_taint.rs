use willjoin_model::GroupKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "karpenter-missing-taint",
    severity: Severity::Warning,
    summary: "A node of Karpenter's Custom family does not register with the unregistered taint",
    explanation: r#"For the `Custom` family Karpenter adds nothing to the user data. From v1 it expects each node to
register with the taint `karpenter.sh/unregistered:NoExecute`, which it removes once it has put
the node's labels and taints in place. Without it, pods can land on the node too early, and some
releases never finish registering it."#,
    symptoms: &["missing required startup taint", "karpenter.sh/unregistered"],
    layer: Layer::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let is_custom = node.group.kind == GroupKind::Karpenter && node.is_on_its_own();
        let lacks_taint = !document.text.shape().contains("karpenter.sh/unregistered")
            && node.boot.blind_spot().is_none();
        let draft = Draft::warning(
            Outcome::Race,
            node.user_data_place(),
            "the node does not register with the taint `karpenter.sh/unregistered:NoExecute`, \
             which Karpenter expects",
        );
        (is_custom && lacks_taint && document.could_start_node()).then(|| {
            draft.help(
                "from Karpenter v1, add it to kubelet's `--register-with-taints`; an older \
             Karpenter never takes it off",
            )
        })
    })
}
