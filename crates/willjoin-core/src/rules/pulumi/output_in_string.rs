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

It is an error in what a node is made from, and a warning in the inputs of any other resource.

In Python an f-string, `format`, `%` and `str` give such advice, which starts with `Calling __str__ on an Output[T]`.
`+`, `join`, `json.dumps` and the methods of strings raise a `TypeError`."#,
    symptoms: &[
        "Calling [toString] on an [Output<T>]",
        "Calling [toJSON] on an [Output<T>]",
        "Calling __str__ on an Output[T]",
        "can only concatenate str (not \"Output\") to str",
        "Object of type Output is not JSON serializable",
    ],
    layer: Layer::Configuration,
    check,
};

const IN_PYTHON: &str = "build the text with `pulumi.Output.format`, `pulumi.Output.concat`, `pulumi.Output.json_dumps` or `apply`";
const IN_NODE: &str = "build the text with `pulumi.interpolate`, `pulumi.jsonStringify` or `apply`";

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| match &fault.kind {
        FaultKind::StringifiedOutput { input, is_for_nodes, is_in_python } => {
            let (call, help) = if *is_in_python {
                ("__str__ on an Output[T]", IN_PYTHON)
            } else {
                ("toString on an Output<T>", IN_NODE)
            };
            let message = format!(
                "{input} gets the SDK's warning about calling {call}, in place of the value"
            );
            let draft = Draft::of_fault(fault, Outcome::Degraded, message).help(help);
            Some(if *is_for_nodes { draft } else { draft.at_most(Severity::Warning) })
        }
        FaultKind::OutputAsString { operation } => {
            let message =
                format!("the program raises a TypeError: {operation} does not work on an Output");
            Some(Draft::rejection(fault, message).help(IN_PYTHON))
        }
        _ => None,
    })
}
