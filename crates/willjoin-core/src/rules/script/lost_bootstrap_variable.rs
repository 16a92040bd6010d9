use willjoin_boot::arguments::OPTIONS;
use willjoin_boot::shell::Step;
use willjoin_model::{Os, Text};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "lost-bootstrap-variable",
    severity: Severity::Warning,
    summary: "A variable is set for `bootstrap.sh`, which never sees it",
    explanation: r#"`bootstrap.sh` takes defaults from exported variables such as `KUBELET_EXTRA_ARGS` and
`USE_MAX_PODS`, but only from its own environment. Where EKS writes the call, that is in a
separate MIME part and process, so an `export` in yours does nothing. And a flag replaces its
variable: EKS always passes `--kubelet-extra-args` so that one is lost even through v17's
`bootstrap_env`.

Use the group's own `labels` and `taints`, or name an image and call `bootstrap.sh` yourself."#,
    symptoms: &[],
    layer: Layer::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        if !node.group.is_merged()
            || node.os == Os::Al2023
            || document.steps().any(Step::is_bootstrap_call)
        {
            return None;
        }
        let help = "use the group's `labels` and `taints`, or give it its own image and pass the \
                    value to bootstrap.sh";
        let exports =
            document.steps().filter(|step| step.program() == "export").flat_map(Step::arguments);
        let is_read = |name: &&Text| {
            OPTIONS.iter().any(|(_, variable)| *variable == name.shape()) && name.span().is_some()
        };
        let is_used_here = |name: &&Text| {
            [format!("${}", name.shape()), format!("${{{}", name.shape())]
                .iter()
                .any(|usage| document.text.shape().contains(usage))
        };
        if let Some(name) = exports.filter(is_read).find(|name| !is_used_here(name)) {
            let message = format!(
                "this export of `{}` is lost: EKS runs bootstrap.sh in a separate MIME part and \
                 process",
                name.quote()
            );
            return Some(node.warning(Outcome::Ignored, name, message).help(help));
        }
        // What is written to a profile that bootstrap.sh is made to read.
        let profiles = document
            .steps()
            .filter(|step| step.outputs.iter().any(|file| file.shape().contains("profile.d")));
        let lines = profiles
            .flat_map(|step| step.arguments().iter().chain(&step.input))
            .flat_map(Text::lines);
        let name = lines
            .filter_map(|line| {
                Some(line.narrow(line.shape().trim().strip_prefix("export ")?.split('=').next()?))
            })
            .find(|name| {
                name.shape() == "KUBELET_EXTRA_ARGS"
                    && !document.text.shape().contains("KUBELET_EXTRA_ARGS=$2")
            })?;
        Some(
            node.warning(
                Outcome::Ignored,
                &name,
                "this `KUBELET_EXTRA_ARGS` is lost: the `--kubelet-extra-args` flag that EKS \
                 passes replaces it",
            )
            .help(help),
        )
    })
}
