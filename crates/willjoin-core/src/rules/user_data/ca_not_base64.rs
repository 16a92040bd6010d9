use willjoin_boot::arguments::BootstrapCall;
use willjoin_boot::sequence::Phase;
use willjoin_model::Text;

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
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
    layer: Layer::Content,
    check: |context| during(Phase::Bootstrap, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let call = node.bootstrap().map(|(script, at)| BootstrapCall::of(&script.steps[at]));
        // Without an endpoint, bootstrap.sh looks both up and ignores the one given.
        let of_call = call
            .filter(|call| call.value("--apiserver-endpoint").is_some())
            .and_then(|call| call.value("--b64-cluster-ca"));
        // nodeadm decodes each part by itself, so a value counts even if a later one replaces it.
        let of_configs = document
            .node_configs
            .iter()
            .rev()
            .filter_map(|config| config.root()?.text_at("spec.cluster.certificateAuthority"));
        // Karpenter writes its own over Bottlerocket's.
        let of_settings = match document.settings() {
            Some(settings) if !node.is_completed_by_karpenter() => {
                settings.text_at("kubernetes.cluster-certificate")
            }
            _ => None,
        };
        let wrong = of_call
            .into_iter()
            .chain(of_configs)
            .chain(of_settings)
            .find(|given| is_wrong(given))?;
        let message = "the node never joins: the certificate authority is not in base64";
        let draft = node.error(Outcome::NeverJoins, wrong, message);
        Some(draft.help("pass it as EKS gives it, without `base64decode`"))
    })
}

fn is_wrong(given: &Text) -> bool {
    match given.known() {
        Some(text) => !text.contains('$') && given.trim().base64_bytes().is_err(),
        None => given.holes().iter().any(|hole| {
            hole.name.starts_with("base64decode(") && hole.name.contains("certificate_authority")
        }),
    }
}
