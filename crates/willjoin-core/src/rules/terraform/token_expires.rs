use willjoin_model::FaultKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "token-expires",
    severity: Severity::Warning,
    summary: "A provider's token for the cluster may expire during the apply that makes the \
              cluster",
    explanation: r#"`aws_eks_cluster_auth` is read once, and its token lasts 15 minutes. A cluster and its nodes often take
longer, and a saved plan keeps the token that it was made with. An `exec` block gets a new one when it
is needed.

A second apply gets past it, so this is a note. It is a warning where the token is read before the
cluster exists, and the provider writes the aws-auth that self-managed nodes wait for."#,
    symptoms: &[
        "Error: Unauthorized",
        "the server has asked for the client to provide credentials",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::ExpiringToken { provider, strands_nodes } = fault.kind else { return None };
        let cause = format!(
            "the token of the {provider} provider expires after 15 minutes, which the first apply \
             can outlast"
        );
        let draft = if strands_nodes {
            Draft::of_fault(fault, Outcome::Race, format!("aws-auth may never be written: {cause}"))
                .at_most(Severity::Warning)
        } else {
            Draft::note(fault.span.clone(), cause)
        };
        Some(draft.help("use an `exec` block that runs `aws eks get-token`"))
    })
}
