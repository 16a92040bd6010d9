use willjoin_boot::fallible::hazard;
use willjoin_boot::shell::{Script, Step};
use willjoin_model::{NodeGroup, Os, Span};

use super::{Context, Rule};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "errexit-before-bootstrap",
    severity: Severity::Warning,
    summary: "A command that can fail runs under `set -e`, before the bootstrap",
    explanation: r#"On AL2 nothing but the call of `/etc/eks/bootstrap.sh` starts kubelet. Under `set -e`, the first command that fails
ends the script before that call: a few lines run, kubelet stays stopped, and the node never joins.

terraform-aws-modules/eks puts `pre_bootstrap_user_data` under a `set -e` of its own whenever it writes the bootstrap,
so a hardening script that works by itself can stop a boot. Your own `#!` line there is only a comment.

```sh
yum -y remove cronie         # fails while the SSM agent holds the rpm lock
yum -y remove cronie || true
```

Move such commands after the bootstrap, or guard each one. Only commands that depend on the image, the network or a lock
count: packages, units, mounts, kernel modules, iptables and downloads. Conditions, `||`, `set +e`, functions, subshells
and `pipefail` are followed. Which command fails, if any, cannot be told from the files, so the finding lists them all."#,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|group, boot| {
        let depends_on_call = group.must_bootstrap() && matches!(group.os, Os::Al2 | Os::Unknown);
        // Each part is a process of its own, so a later part's call would still run.
        let mut calling = boot
            .parts()
            .iter()
            .filter_map(|part| part.script.as_ref())
            .filter(|script| script.bootstrap_call().is_some());
        calling
            .next()
            .filter(|_| depends_on_call && calling.next().is_none())
            .and_then(|script| draft(group, script))
    })
}

fn draft(group: &NodeGroup, script: &Script) -> Option<Draft> {
    let (before, [call, ..]) = script.steps.split_at(script.bootstrap_call()?) else { return None };
    let mut risks: Vec<(Span, &str, &Step)> = Vec::new();
    for step in before.iter().filter(|step| step.failure_prevents(call)) {
        let span = step
            .written
            .span()
            .map(|span| span.first_line())
            .filter(|span| risks.iter().all(|(other, ..)| other != span));
        risks.extend(span.and_then(|span| Some((span, hazard(step, script)?, step))));
    }
    let [(span, label, first), others @ ..] = &risks[..] else { return None };
    let which = if others.is_empty() {
        "this command".to_owned()
    } else {
        format!("any of these {} commands", risks.len())
    };
    let mut draft = Draft::warning(
        Outcome::NeverJoins,
        span.clone(),
        format!("if {which} fails, the node never joins"),
    )
    .label(*label);
    for (span, label, _) in others {
        draft = draft.related(Some(span.clone()), *label);
    }
    let wrapped = "runs this text under `set -e`, before bootstrap.sh";
    draft = match (first.abort.as_ref()?.errexit.span(), &group.wrapper) {
        (Some(own), _) => draft.related(
            Some(own),
            "with errexit (`set -e`), the first failure ends the script before bootstrap.sh",
        ),
        (None, Some(wrapper)) => {
            draft.related(Some(wrapper.span.clone()), format!("{} {wrapped}", wrapper.message))
        }
        (None, None) => {
            draft.related(Some(group.declared.clone()), format!("this module {wrapped}"))
        }
    };
    let later = group.after_bootstrap_input.map_or_else(
        || "below the call of bootstrap.sh".to_owned(),
        |input| format!("to `{input}`"),
    );
    Some(draft.help(format!(
        "move the block {later}, or guard each command against `set -e` with `|| true`"
    )))
}
