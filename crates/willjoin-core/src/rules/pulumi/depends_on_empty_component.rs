use willjoin_model::FaultKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "depends-on-empty-component",
    severity: Severity::Warning,
    summary: "`dependsOn` names a Pulumi component that has no children to wait for",
    explanation: r#"A dependency on a component of the same process stands for the children that it has at that moment.
`helm.v3.Chart`, `yaml.ConfigFile`, `yaml.ConfigGroup` and `kustomize.Directory` make theirs later,
inside an `apply`, so nothing is waited for, and a custom resource can be created before its CRD.

```ts
{ dependsOn: chart.ready } // not [chart]
```

The same holds for a component of your own that makes all its resources inside an `apply`, or gives
none of them `{ parent: this }`."#,
    symptoms: &["no matches for kind"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::EmptyDependency(why) = &fault.kind else { return None };
        let draft = Draft::of_fault(
            fault,
            Outcome::Race,
            format!("this dependency waits for nothing: {}", why.reason),
        );
        Some(draft.at_most(Severity::Warning).help(&why.cure))
    })
}
