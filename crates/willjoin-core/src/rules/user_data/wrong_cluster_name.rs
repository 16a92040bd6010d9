use willjoin_boot::arguments::{BootstrapCall, windows_call, windows_parameter};
use willjoin_boot::node_config;
use willjoin_boot::sequence::Phase;
use willjoin_model::Os;

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-cluster-name",
    severity: Severity::Error,
    summary: "The node is given no cluster name, or another than its cluster's",
    explanation: r#"A node signs its token for the cluster name that it is given, so with the wrong one the API server
answers `Unauthorized`, even though the endpoint is right.

`bootstrap.sh` takes the first word that is not one of its options as the name, wherever it
stands. It has no error for an unknown option, so `--flag=value` or a misspelt flag before the
name becomes the name."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "CLUSTER_NAME is not defined",
        "Unauthorized",
        "No cluster found for name",
    ],
    layer: Layer::Content,
    check: |context| during(Phase::Registration, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let call = node.bootstrap().map(|(script, at)| BootstrapCall::of(&script.steps[at]));
        let given = match (&call, node.os) {
            (Some(call), _) => match call.positionals.first() {
                Some(name) if name.shape().starts_with('-') => {
                    let message = format!(
                        "the node never joins: bootstrap.sh does not know `{}`, so it takes that \
                         as the cluster name",
                        name.quote()
                    );
                    return Some(
                        node.error(Outcome::NeverJoins, name, message)
                            .help("write each option as an exact word, a space and one value"),
                    );
                }
                None if call
                    .options
                    .iter()
                    .all(|(_, value)| value.holes().iter().all(|hole| hole.filled)) =>
                {
                    return Some(
                        node.error(
                            Outcome::NeverJoins,
                            &call.step.written,
                            "the node never joins: bootstrap.sh is given no cluster name",
                        )
                        .help("pass the cluster's name as its first argument"),
                    );
                }
                name => name.copied().cloned(),
            },
            (None, Os::Al2023) if node.is_on_its_own() => {
                node_config::merged(&document.node_configs, "spec.cluster.name").cloned()
            }
            (None, Os::Bottlerocket) if node.is_on_its_own() => {
                document.settings()?.text_at("kubernetes.cluster-name").cloned()
            }
            (None, Os::Windows) => {
                windows_parameter(&windows_call(&document.text)?, "-EKSClusterName")
                    .filter(|name| !name.shape().contains('$'))
            }
            _ => None,
        }?;
        let (cluster, expected) = (&node.group.cluster, node.group.cluster.name.as_ref()?);
        let differs = given.known().zip(expected.known()).is_some_and(|(given, expected)| {
            given != expected && !given.is_empty() && !given.contains('$')
        });
        let message = format!(
            "the node never joins: it is given the cluster name `{}`, and its cluster is `{}`",
            given.quote(),
            expected.quote()
        );
        let assumption =
            cluster.name_is_guessed.then(|| "the group's cluster tag is right".to_owned());
        let line = call.as_ref().map(|call| call.step.written.clone());
        let draft = node.error(Outcome::NeverJoins, &given, message).related(
            line.and_then(|line| line.span()).map(|span| span.first_line()),
            "the name is used here",
        );
        let is_last = document
            .unknown_type()
            .map(|_| "the part of unknown type gives no other name".to_owned());
        differs.then(|| {
            draft.assuming(assumption).assuming(is_last).help("refer to the cluster's own name")
        })
    })
}
