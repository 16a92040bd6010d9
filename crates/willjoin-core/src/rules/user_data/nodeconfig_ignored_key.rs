use willjoin_boot::node_config::Deviation;
use willjoin_model::{Os, Text};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "nodeconfig-ignored-key",
    severity: Severity::Warning,
    summary: "nodeadm silently ignores part of a NodeConfig",
    explanation: r#"nodeadm is not strict. It skips a key that is unknown, misplaced or in the wrong case. A repeated
key replaces the earlier one whole, so a second `spec:` erases the cluster's details. Only the
first YAML document of a part is read. Kubelet's own settings belong under `spec.kubelet.config`."#,
    symptoms: &[],
    layer: Layer::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        document.node_configs.iter().filter(|_| node.os == Os::Al2023).flat_map(|config| {
            let ignored = |text: &Text, message: String, help: String| {
                node.warning(Outcome::Ignored, text, message).help(help)
            };
            let keys =
                config.deviations().into_iter().filter_map(move |deviation| match deviation {
                    Deviation::UnknownKey { key, home } => {
                        let last_name = home.as_deref().and_then(|home| home.rsplit('.').next());
                        let differs_in_case = last_name.is_some_and(|name| {
                            name != key.shape() && name.eq_ignore_ascii_case(key.shape())
                        });
                        let why = if differs_in_case { "; keys are case-sensitive" } else { "" };
                        let help = home.map_or_else(
                            || {
                                "remove it; a setting of kubelet goes under `spec.kubelet.config`"
                                    .to_owned()
                            },
                            |home| format!("write it as `{home}`"),
                        );
                        Some(ignored(
                            &key,
                            format!(
                                "nodeadm has no key `{}` here, and ignores it{why}",
                                key.quote()
                            ),
                            help,
                        ))
                    }
                    Deviation::RepeatedKey(key) => Some(ignored(
                        &key,
                        format!("this second `{}` replaces the first one whole", key.quote()),
                        "join the two".to_owned(),
                    )),
                    Deviation::WrongType { .. } => None,
                });
            let second = config
                .documents
                .iter()
                .flatten()
                .skip(1)
                .find(|document| !document.entries().is_empty());
            keys.chain(second.map(|second| {
                ignored(
                    &second.written,
                    "nodeadm reads only the first YAML document of a part".to_owned(),
                    "give this one a MIME part of its own".to_owned(),
                )
            }))
        })
    })
}
