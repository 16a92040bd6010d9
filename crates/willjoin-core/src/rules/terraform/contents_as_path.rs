use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "contents-as-path",
    severity: Severity::Error,
    summary: "A template's contents are given where its path belongs",
    explanation: r#"Terraform looks for a file whose name is the whole script, and the plan fails with
`no file exists at #!/bin/bash ...`. `terraform validate` does not notice.

It mostly follows an upgrade. In terraform-aws-modules/eks, `userdata_template_file` took the
contents from v12.1.0 to v15.2.0, and takes a path from v16.0.0. `user_data_template_path` always
takes a path.

```hcl
userdata_template_file = file("${path.module}/node.sh.tpl") # fails from v16.0.0
userdata_template_file = "${path.module}/node.sh.tpl"
```"#,
    symptoms: &[
        "no file exists at #!",
        "no file exists at MIME-Version",
        "no file exists at [settings",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::ContentsAsPath { input, contents } = &fault.kind else { return None };
        let receiver =
            input.as_ref().map_or_else(|| "this call".to_owned(), |input| format!("`{input}`"));
        let message =
            format!("{receiver} takes a path but gets a template's contents, so the plan fails");
        let draft = Draft::rejection(fault, message)
            .label(format!("no file exists at `{}`", contents.quote()));
        Some(draft.help(
            "give the file's path, without `file()` or `templatefile()` around it; text that is \
             in no file needs one",
        ))
    })
}
