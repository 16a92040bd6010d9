use willjoin_boot::arguments::BootstrapCall;
use willjoin_boot::node_config;
use willjoin_boot::sequence::Phase;

use super::{Context, FAILED_TO_JOIN, NEVER_JOINS, Rule, Stage, during};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "ca-not-base64",
    severity: Severity::Error,
    summary: "The cluster's certificate authority is given decoded",
    explanation: r#"`bootstrap.sh`, a NodeConfig and Bottlerocket all want the certificate in base64, as
`certificate_authority[0].data` already has it. The Kubernetes provider wants it decoded, and
copying its `base64decode(...)` is the usual cause."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "base64: invalid input",
        "illegal base64 data at input byte",
    ],
    stage: Stage::Content,
    check: |context| during(Phase::Bootstrap, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let call = node.bootstrap().map(|(script, at)| BootstrapCall::of(&script.steps[at]));
        // Without an endpoint, bootstrap.sh looks both up and ignores the one given.
        let of_call = call
            .filter(|call| call.value("--apiserver-endpoint").is_some())
            .and_then(|call| call.value("--b64-cluster-ca"));
        let of_config =
            node_config::merged(&document.node_configs, "spec.cluster.certificateAuthority");
        let given = of_call
            .or(of_config)
            .or_else(|| document.settings()?.text_at("kubernetes.cluster-certificate"))?;
        let is_decoded = given.holes().iter().any(|hole| {
            hole.name.starts_with("base64decode(") && hole.name.contains("certificate_authority")
        });
        let is_wrong = given.known().is_some_and(|text| !text.contains('$'))
            && given.trim().base64_bytes().is_err();
        let draft = node.error(
            Outcome::NeverJoins,
            given,
            "the node never joins: the certificate authority is not in base64",
        );
        (is_decoded || is_wrong)
            .then(|| draft.help("pass it as EKS gives it, without `base64decode`"))
    })
}
