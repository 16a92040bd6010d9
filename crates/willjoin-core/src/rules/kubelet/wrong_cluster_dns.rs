use willjoin_boot::arguments::{BootstrapCall, windows_call, windows_parameter};
use willjoin_boot::node_config;
use willjoin_model::{Part, Text, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-cluster-dns",
    severity: Severity::Error,
    summary: "The node works out the wrong address for cluster DNS",
    explanation: r#"The node joins, and its pods cannot resolve names. Cluster DNS is the tenth address of the service
range. Given the endpoint and the certificate, AL2's `bootstrap.sh` does not ask EKS for that
range, and guesses `10.100.0.10` or `172.20.0.10`. Windows guesses too. On AL2023,
`spec.cluster.cidr` must be the service range, and not the VPC's.

Before v20.8.3, terraform-aws-modules/eks does not pass a custom range to self-managed groups."#,
    symptoms: &["i/o timeout 172.20.0.10:53", "10.100.0.10:53"],
    layer: Layer::Content,
    check,
};

const GUESSED_RANGES: [&str; 2] = ["10.100.0.0/", "172.20.0.0/"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let range = node
            .group
            .cluster
            .service_cidr
            .as_ref()
            .filter(|range| range.known().is_some_and(|range| range.contains('/')))?;
        let names_dns = document.text.shape().contains("clusterDNS")
            || node.kubelet.flags.iter().any(|flag| flag.name.shape() == "--cluster-dns");
        let is_guessable = GUESSED_RANGES.iter().any(|guess| range.shape().starts_with(guess));
        let start =
            format!("pods cannot resolve names: the service range is {}, and", range.quote());
        if names_dns || !node.is_on_its_own() || document.wide_hole().is_some() {
            return None;
        }
        let draft = if let Some(given) =
            node_config::merged(&document.node_configs, "spec.cluster.cidr")
        {
            let network = |range: &Text| {
                range.known().and_then(|range| Some(range.split_once('/')?.0.to_owned()))
            };
            let draft = node.error(
                Outcome::Degraded,
                given,
                format!("{start} the NodeConfig derives the DNS address from {}", given.quote()),
            );
            (network(given)? != network(range)?)
                .then(|| draft.help("set `cidr` to the cluster's service range"))?
        } else if let Some((script, at)) = node.bootstrap() {
            let call = BootstrapCall::of(&script.steps[at]);
            let has = |option: &str| call.value(option).is_some();
            let guesses = has("--b64-cluster-ca")
                && has("--apiserver-endpoint")
                && !has("--dns-cluster-ip")
                && !has("--service-ipv4-cidr")
                && !call.is_open();
            let span =
                call.step.written.slice(0..1).span().map_or_else(
                    || node.group.declared.clone(),
                    |_| node.place(&call.step.written),
                );
            let draft = Draft::error(
                Outcome::Degraded,
                span,
                format!("{start} bootstrap.sh is not told, so it guesses the DNS address"),
            );
            (guesses && !is_guessable).then(|| {
                draft.help(message![
                    "pass `--dns-cluster-ip` with `cidrhost(RANGE, 10)` to bootstrap.sh, in ",
                    Part::Attribute("bootstrap_extra_args"),
                    Part::Either {
                        terraform: " if a module writes the call",
                        pulumi: " if @pulumi/eks writes the call"
                    }
                ])
            })?
        } else {
            let call = windows_call(&document.text)?;
            let has = |name: &str| windows_parameter(&call, name).is_some();
            let draft = node.warning(
                Outcome::Degraded,
                &call,
                format!("{start} the Windows bootstrap is not told, so it guesses the DNS address"),
            );
            (!is_guessable && !has("-ServiceCIDR") && !has("-DNSClusterIP"))
                .then(|| draft.help("pass `-ServiceCIDR`"))?
        };
        Some(draft.related(range.span(), "the service range"))
    })
}
