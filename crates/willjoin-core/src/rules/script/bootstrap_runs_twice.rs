use willjoin_boot::arguments::windows_call;
use willjoin_boot::shell::Step;
use willjoin_model::{Os, Span};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bootstrap-runs-twice",
    severity: Severity::Warning,
    summary: "The user data starts the node, although something else does that too",
    explanation: r#"On a managed group with no image of its own, EKS adds its own bootstrap after your parts, and
Karpenter does the same for every family but `Custom`. A second start is unsupported: kubelet
first registers without the labels that they need, and the group can fail. On AL2023, systemd
already runs `nodeadm init`; running it early from a script can let systemd take over the CNI's
network interfaces.

Either leave the bootstrap to them, or name an image and do all of it yourself."#,
    symptoms: &[NEVER_JOINS, FAILED_TO_JOIN],
    layer: Layer::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let other = node.group.completed_by.or(node.group.is_merged().then_some("EKS"));
        let by_user = |step: &&Step| step.written.span().is_some();
        let own_call = document
            .steps()
            .filter(|step| step.is_bootstrap_call() && node.os != Os::Al2023)
            .find(|step| other == Some("EKS") || by_user(step));
        let on_windows = windows_call(&document.text)
            .filter(|call| other == Some("EKS") || call.span().is_some());
        if let Some((other, call)) =
            other.zip(own_call.map(|step| step.written.clone()).or(on_windows))
        {
            let span = call
                .span()
                .filter(|_| call.slice(0..1).span().is_some())
                .map(|span| span.first_line());
            let has_user_text =
                document.text.pieces().any(|piece| piece.origin.is_some_and(Span::is_editable));
            let draft = Draft::warning(
                Outcome::Race,
                span.unwrap_or_else(|| node.user_data_place()),
                format!(
                    "the bootstrap runs twice: this user data calls it, and {other} adds its own \
                     call"
                ),
            );
            let inputs = context
                .project
                .inputs
                .iter()
                .filter(|input| input.groups.contains(&node.group.address) && has_user_text);
            let draft = inputs.fold(draft, |draft, input| {
                draft.related(Some(input.site.clone()), "the module writes the call for this input")
            });
            return Some(draft.help(
                "remove the call of bootstrap.sh or Start-EKSBootstrap.ps1, or give the group an \
                 image of its own so that nothing is added",
            ));
        }
        let stops_units = document
            .steps()
            .any(|step| step.program() == "systemctl" && step.written.shape().contains("nodeadm"));
        let init = document
            .steps()
            .find(|step| step.program() == "nodeadm" && step.has_argument(&["init"]));
        let init = init
            .filter(|_| !stops_units && (other.is_some() || !document.node_configs.is_empty()))?;
        Some(
            node.warning(
                Outcome::Race,
                &init.written,
                "`nodeadm init` runs twice, since systemd runs it too",
            )
            .help("remove it; a file in /etc/eks/nodeadm.d can still change the config"),
        )
    })
}
