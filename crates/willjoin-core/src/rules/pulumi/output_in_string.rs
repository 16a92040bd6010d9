use willjoin_model::FaultKind;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "output-in-string",
    severity: Severity::Error,
    summary: "A Pulumi Output is put into a plain string",
    explanation: r#"An Output in an untagged template, after a `+`, or in `JSON.stringify` does not give its value. It
gives several lines of advice that start with `Calling [toString] on an [Output<T>]`. Nothing throws,
and base64 hides the text, so it is first seen on the node.

```ts
pulumi.interpolate`mount ${share.dnsName}:/ /mnt` // not a plain template
```

It is an error in what a node is made from, and a warning in the inputs of any other resource."#,
    symptoms: &["Calling [toString] on an [Output<T>]", "Calling [toJSON] on an [Output<T>]"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::StringifiedOutput { input, is_for_nodes } = &fault.kind else { return None };
        let message = format!(
            "{input} gets the SDK's warning about calling toString on an Output<T>, in place of \
             the value"
        );
        let draft = Draft::of_fault(fault, Outcome::Degraded, message)
            .help("build the text with `pulumi.interpolate`, `pulumi.jsonStringify` or `apply`");
        Some(if *is_for_nodes { draft } else { draft.at_most(Severity::Warning) })
    })
}
