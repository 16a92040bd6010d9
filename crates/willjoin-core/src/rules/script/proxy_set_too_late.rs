use willjoin_boot::sequence::Phase;
use willjoin_boot::shell::Step;
use willjoin_model::{Os, Text};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "proxy-set-too-late",
    severity: Severity::Warning,
    summary: "On AL2023 only a script sets the proxy, after nodeadm has needed it",
    explanation: r#"nodeadm calls the EC2 API before any script runs. Where the proxy is the only way out, that call
fails and the node never joins. Set it in the NodeConfig, under
`spec.instance.environment.default`, or give the subnet a VPC endpoint for EC2. Scripts are still
the place to set it for dnf."#,
    symptoms: &["operation error EC2: DescribeInstances"],
    layer: Layer::Content,
    check: |context| during(Phase::Reading, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let configures_node = |step: &&Step| {
            let files = || step.outputs.iter().chain(step.arguments()).map(Text::shape);
            let sets_proxy = step
                .arguments()
                .iter()
                .chain(&step.input)
                .any(|text| text.shape().to_lowercase().contains("https_proxy="));
            sets_proxy
                && files().any(|file| {
                    file == "/etc/environment"
                        || ["nodeadm", "kubelet.service.d"]
                            .iter()
                            .any(|name| file.contains(name) && file.starts_with('/'))
                })
        };
        let is_in_config = document
            .node_configs
            .iter()
            .any(|config| config.get("spec.instance.environment").is_some());
        let step = document
            .steps()
            .find(configures_node)
            .filter(|_| node.os == Os::Al2023 && !is_in_config && !node.runs_nodeadm())?;
        let draft = node.warning(
            Outcome::NeverJoins,
            &step.written,
            "nodeadm calls the EC2 API before this script sets the proxy",
        );
        Some(
            draft
                .assuming(["the node has no other route to the EC2 API".to_owned()])
                .help("set the proxy under `spec.instance.environment.default` in a NodeConfig"),
        )
    })
}
