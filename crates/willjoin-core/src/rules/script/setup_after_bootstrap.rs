use willjoin_boot::shell::{Script, Step};
use willjoin_model::{FaultKind, Part, Text, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "setup-after-bootstrap",
    severity: Severity::Warning,
    summary: "`nodeUserData` prepares a bootstrap that has already run",
    explanation: r#"On AL2, @pulumi/eks calls `bootstrap.sh` first, and runs `nodeUserData` after it. An edit of
`bootstrap.sh`, or a variable exported for it, comes too late. So does a change to the configuration
of kubelet or the container runtime, proxy settings included, unless the script restarts them. A
second call of `bootstrap.sh` does not restart kubelet either.

Use `kubeletExtraArgs` or `bootstrapExtraArgs`, or write all of the user data in
`nodeUserDataOverride`."#,
    symptoms: &[],
    layer: Layer::Configuration,
    check,
};

const BOOTSTRAP: &str = "/etc/eks/bootstrap.sh";
const VARIABLES: [&str; 4] =
    ["KUBELET_EXTRA_ARGS", "USE_MAX_PODS", "CONTAINER_RUNTIME", "DNS_CLUSTER_IP"];
const CONFIGURATION: [&str; 7] = [
    "/etc/kubernetes/kubelet/",
    "/etc/containerd/config.toml",
    "/etc/eks/containerd/",
    "/etc/docker/daemon.json",
    "kubelet.service.d/",
    "containerd.service.d/",
    "docker.service.d/",
];

fn changed_files(step: &Step) -> impl Iterator<Item = &str> {
    let edits = step.program() == "tee"
        || (step.program() == "sed"
            && step.arguments().iter().any(|word| word.shape().starts_with("-i")));
    let moved_to = ["mv", "cp"].contains(&step.program()).then(|| step.operands().last()).flatten();
    step.outputs
        .iter()
        .map(Text::shape)
        .chain(step.operands().filter(move |_| edits))
        .chain(moved_to)
}

fn may_restart(step: &Step) -> bool {
    step.has_argument(&["restart", "try-restart", "reload", "start"])
        || step.program() == "reboot"
        || step.is_unknown()
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::WrappedScript(text) = &fault.kind else { return None };
        let script = Script::read(text).filter(|script| script.unread.is_none())?;
        let (step, what) = script.steps.iter().enumerate().find_map(|(index, step)| {
            let exports = step.written.shape().starts_with("export ")
                && VARIABLES.iter().any(|name| step.written.shape().contains(name));
            let what = match () {
                () if script.steps[index..].iter().any(may_restart) => return None,
                () if step.program() == "bootstrap.sh"
                    && step.command().first()?.shape() == BOOTSTRAP =>
                {
                    "calls bootstrap.sh again, which leaves the running kubelet as it is"
                }
                () if exports || changed_files(step).any(|file| file == BOOTSTRAP) => {
                    "is meant for bootstrap.sh"
                }
                () if changed_files(step)
                    .any(|file| CONFIGURATION.iter().any(|part| file.contains(part))) =>
                {
                    "configures a service that is never restarted"
                }
                () => return None,
            };
            Some((step, what))
        })?;
        let message = message![format!("this {what}: "), Part::AboutPulumi("`nodeUserData` runs after the bootstrap")];
        let mut draft =
            Draft::of_fault(fault, Outcome::Ignored, message).at_most(Severity::Warning);
        draft.span = step.written.span().map_or(draft.span, |span| span.first_line());
        Some(draft.related(Some(fault.span.clone()), "the script is handed over here").help(
            Part::AboutPulumi("use `kubeletExtraArgs` or `bootstrapExtraArgs`, restart the service, or write all of \
             the user data in `nodeUserDataOverride`"),
        ))
    })
}
