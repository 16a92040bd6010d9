use willjoin_model::{Fault, FaultKind, Remedy};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "not-a-resource",
    severity: Severity::Error,
    summary: "Pulumi's `dependsOn`, `parent` or `provider` is given something that is no resource",
    explanation: r#"The SDK's message for a bad `dependsOn` names no resource, and its stack has no frame of yours.

| Option | Takes | Refuses |
|---|---|---|
| `dependsOn` | Resources, in any nesting of arrays, promises and Outputs. `undefined` and other false values are skipped | A name or a URN; `x.id` or any other output; `cluster.core`; an object of resources; a `Set`; the result of a lookup |
| `parent` | A resource | The same, and also an Output or a promise of a resource, such as `cluster.eksCluster` from @pulumi/eks 3 |
| `provider` | A provider | Anything else, `null` included |
| `providers` | Nothing on a resource that is no component | |

Python's `depends_on` is stricter. It takes a resource, or a list or a tuple of resources and Outputs of them, and refuses `None` in the list, a list inside it, a generator and a bare `values()`.

`dependsOn: [x.id]` passes the first preview, while the id is unknown, and fails in the update.

If the trace has frames in `cmd/provider`, or the resource that fails is a CloudFormation stack that
you did not declare, your `dependsOn` is not at fault: see `plugin-loses-vpc-cni`."#,
    symptoms: &[
        "was passed a value that was not a Resource",
        "'depends_on' was passed a value … that was not a Resource",
        "Resource parent is not a valid Resource",
        "provider.getPackage is not a function",
        "Do not supply 'providers' option to a CustomResource",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    // The elements of one list give one finding. Its fix mends them all, or the next would take the first one's place.
    let mut drafts = Vec::new();
    let faults = context.project.faults.iter();
    let faults: Vec<&Fault> =
        faults.filter(|it| matches!(it.kind, FaultKind::NotAResource(_))).collect();
    for list in faults.chunk_by(|a, b| a.span == b.span) {
        let remedies = || list.iter().filter_map(|fault| fault.remedy.as_ref());
        let mut remedy = remedies().next().map(|first| Remedy {
            leaves_nodes_alone: true,
            ..Remedy::new(&first.title, remedies().flat_map(|each| each.edits.clone()))
        });
        for fault in list {
            let FaultKind::NotAResource(why) = &fault.kind else { continue };
            drafts.push(Draft::rejection(fault, &why.reason).help(&why.cure).remedy(remedy.take()));
        }
    }
    drafts
}
