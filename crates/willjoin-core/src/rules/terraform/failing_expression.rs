use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "failing-expression",
    severity: Severity::Error,
    summary: "Terraform cannot evaluate an expression that a node group needs",
    explanation: r#"A function or an operator gets a value that it refuses, on the way to a group's user data, or to
the `count` or `for_each` that makes the group. Terraform stops at the plan, or at the apply if the
value is only known then.

```hcl
user_data = base64decode(file("node.sh")) # the script is not base64
user_data = base64encode(file("node.sh"))
```

Others are a key that a map lacks, a null or a list inside a string, and a value that does not fit
a variable's type. What `try` or `can` catches does not count, and neither does a branch that is
not taken, or that an unknown value decides.

It is a warning if it needs a variable to keep an empty default, or a resource to exist whose count
is unknown. A failure that only the `default` workspace has is listed as unchecked."#,
    symptoms: &["Error in function call", "Invalid template interpolation value"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::FailingExpression(reason) = &fault.kind else { return None };
        let help = if reason.contains("not base64") {
            "plain text needs no decoding; a launch template takes `base64encode()` of it"
        } else {
            "correct the expression, or the value that it is given; `terraform console` evaluates it"
        };
        Some(Draft::rejection(fault, format!("Terraform fails here: {reason}")).help(help))
    })
}
