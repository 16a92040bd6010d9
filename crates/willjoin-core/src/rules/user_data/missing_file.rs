use willjoin_model::{FaultKind, Message, Part, message};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "missing-file",
    severity: Severity::Error,
    summary: "A template or script that user data needs does not exist",
    explanation: r#"The plan fails with `no file exists at ...`. Terraform reads a relative path from the root
module's folder, not from the module that names it, and reads it at plan time, before any resource
could write it.

```hcl
user_data = base64encode(templatefile("node.sh.tpl", {}))                # from the root module
user_data = base64encode(templatefile("${path.module}/node.sh.tpl", {}))
```

A file that is absent and ignored by git may be generated, so it is listed as unchecked instead.
So is one that a Pulumi program reads after it has written files, run another program or changed
its working directory."#,
    symptoms: &["no file exists at"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::MissingFile { path, found_at } = &fault.kind else { return None };
        let help: Message = match found_at.as_ref().filter(|_| !path.is_sensitive()) {
            Some(other) => format!(
                "{other} exists; a path that starts with `${{path.module}}` is read from the \
                 module's own folder"
            ).into(),
None => message!["correct the path, or add the file; it must exist ", Part::Either { terraform: "before the plan, so no resource of the same apply can write it", pulumi: "when the program starts; a relative path is read from the project's folder" }],
        };
        Some(
            Draft::rejection(
                fault,
                message![format!("no file exists at `{}`, so the ", path.quote()), Part::Either { terraform: "plan", pulumi: "program" }, " fails"],
            )
            .help(help),
        )
    })
}
