use willjoin_model::FaultKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "unread-group-key",
    severity: Severity::Warning,
    summary: "A key in a node group's map is renamed, misspelt or meant for another kind of group",
    explanation: r#"terraform-aws-modules/eks accepts any key in a node group's map, in every release, and drops those
that it does not know without a word. After an upgrade, the old keys still plan cleanly and do
nothing.

```hcl
eks_managed_node_groups = {
  old = { pre_userdata = local.tuning }            # v17's name
  new = { pre_bootstrap_user_data = local.tuning }
}
```

A `platform` that `ami_type` overrules (from v20.9.0), and an `ami_type` that v21.0.0 to v21.0.2
do not send, are reported too. Only a key that is, or is close to, a real key of some release is
reported, and only if your own code does not read it.

It is a warning if the key would have changed the node: its user data, image, instance type, disks,
labels, taints, network or role. It is a note if the key only names, tags, counts or rolls out
nodes, or asks for what the node gets anyway. A key that starts to be read can replace the group's
nodes, so read the plan."#,
    symptoms: &[],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::UnreadKey { key, why, changes_node } = &fault.kind else { return None };
        let message = format!("`{key}` is silently ignored: {}", why.reason);
        let severity = if *changes_node { Severity::Warning } else { Severity::Note };
        Some(Draft::of_fault(fault, Outcome::Ignored, message).at_most(severity).help(&why.cure))
    })
}
