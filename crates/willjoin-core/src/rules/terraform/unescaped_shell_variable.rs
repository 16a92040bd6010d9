use willjoin_model::{Edit, FaultKind, Remedy};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "unescaped-shell-variable",
    severity: Severity::Error,
    summary: "Terraform takes a shell's `${VAR}` for its own interpolation",
    explanation: r#"In a quoted string, a heredoc or a template file, `${...}` and `%{...}` belong to Terraform. Shell
syntax there fails the plan with `Invalid reference`,
`Extra characters after interpolation expression` or `vars map does not contain key`. Double the
first character. `$VAR` and `$(command)` need no escape, and neither does a script that is read
with `file()`.

```sh
echo "${HOSTNAME:-none}"; curl -w '%{http_code}' "$URL"   # Terraform's
echo "$${HOSTNAME:-none}"; curl -w '%%{http_code}' "$URL" # the shell's and curl's
```"#,
    symptoms: &[
        "Extra characters after interpolation expression",
        "A reference to a resource type must be followed by",
        "vars map does not contain key",
        "Invalid template control keyword",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::ShellExpansion { written, may_be_unset } = &fault.kind else { return None };
        let (marker, meaning) = if written.shape().starts_with('%') {
            ('%', "a template directive")
        } else {
            ('$', "an interpolation")
        };
        let escape = written
            .span()
            .filter(|span| span.source().starts_with(marker))
            .map(|span| Edit::before(&span, marker));
        let remedy = escape.map(|edit| Remedy {
            is_guess: *may_be_unset,
            ..Remedy::new(format!("double the `{marker}`"), [edit])
        });
        let written = written.quote();
        let message = format!("Terraform takes `{written}` for {meaning}, so the plan fails");
        let mut help = format!("escape it as `{marker}{written}`, so that the shell gets it");
        if *may_be_unset {
            help += "; but the script does not set it, so if Terraform should fill it in, give it the value";
        }
        Some(Draft::rejection(fault, message).remedy(remedy).help(help))
    })
}
