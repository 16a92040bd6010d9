use std::collections::BTreeSet;

use willjoin_boot::sequence::Phase;
use willjoin_boot::shell::{Script, Step};
use willjoin_model::{Edit, Label, NodeGroup, Remedy, Span};

use crate::findings::draft::Draft;
use crate::fixes::literal;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "errexit-before-bootstrap",
    severity: Severity::Warning,
    summary: "A command that can fail runs under `set -e`, before the bootstrap",
    explanation: r#"On AL2 nothing but the call of `/etc/eks/bootstrap.sh` starts kubelet. Under `set -e`, the first
command that fails ends the script before that call: a few lines run, kubelet stays stopped, and
the node never joins.

terraform-aws-modules/eks puts `pre_bootstrap_user_data` under a `set -e` of its own whenever it
writes the bootstrap, so a hardening script that works by itself can stop a boot. Your own `#!`
line there is only a comment.

```sh
yum -y remove cronie         # fails while the SSM agent holds the rpm lock
yum -y remove cronie || true
```

Move such commands after the bootstrap, or guard each one. Only commands that depend on the image,
the network or a lock count: packages, units, mounts, kernel modules, iptables and downloads.
Conditions, `||`, `set +e`, functions, subshells and `pipefail` are followed. Which command fails,
if any, cannot be told from the files, so the finding lists them all."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "Failed running /var/lib/cloud/instance/scripts",
        "Failed to run module scripts-user",
    ],
    layer: Layer::Content,
    check: |context| during(Phase::Hazard, check(context)),
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        node.bootstrap().and_then(|(script, call)| draft(node.group, script, call))
    })
}

fn draft(group: &NodeGroup, script: &Script, call: usize) -> Option<Draft> {
    let mut risks: Vec<(Span, String, &Step)> = Vec::new();
    // A function's commands are followed at each call, and listed once.
    let mut listed = BTreeSet::new();
    let hazards = script.hazards_before(call, group.kubernetes_version);
    for &(step, hazard) in &hazards {
        let Some(span) = step.written.span() else { continue };
        let label = if span.file().quotable {
            hazard.to_owned()
        } else {
            format!("`{}` {hazard}", step.written.quote())
        };
        if listed.insert((span.first_line(), label.clone())) {
            risks.push((span.first_line(), label, step));
        }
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
    .label(label);
    draft.related.extend(others.iter().map(|(span, label, _)| Label::new(span.clone(), label)));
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
    let guards: Option<Vec<Edit>> = hazards
        .iter()
        .filter(|(step, _)| step.written.span().is_some())
        .map(|(step, _)| guard(step))
        .collect();
    Some(
        draft
            .remedy(guards.map(|guards| Remedy::new("guard each command with `|| true`", guards)))
            .help(format!(
                "move the block {later}, or guard each command against `set -e` with `|| true`"
            )),
    )
}

/// `|| true` must come after the command's redirections, and after the whole of a pipeline.
fn guard(step: &Step) -> Option<Edit> {
    let statement = step.pipeline.as_ref().unwrap_or(&step.written);
    let end = literal::extent(statement).filter(|_| !statement.shape().contains("<<"))?;
    Some(Edit::after(&end, " || true"))
}
