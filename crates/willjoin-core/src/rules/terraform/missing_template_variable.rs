use willjoin_model::{Edit, FaultKind, Remedy, spelling};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "missing-template-variable",
    severity: Severity::Error,
    summary: "A template uses a variable that it is not given",
    explanation: r#"The plan fails with `vars map does not contain key`, even if the variable is in a branch that is
not taken.

terraform-aws-modules/eks gives your template a fixed set of variables, which changes between
releases: v18 renamed `endpoint` to `cluster_endpoint` and dropped `userdata_template_extra_args`,
and v20.8.3 dropped `cluster_service_ipv4_cidr`. The finding lists the variables that your release
gives.

```hcl
templatefile("${path.module}/node.sh.tpl", { name = var.name })                     # it uses ${endpoint}
templatefile("${path.module}/node.sh.tpl", { name = var.name, endpoint = var.url })
```"#,
    symptoms: &["vars map does not contain key", "Unknown variable; There is no variable named"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::MissingTemplateVariable { name, given, advice } = &fault.kind else {
            return None;
        };
        let names = || given.iter().map(String::as_str);
        let same_but_for_prefix = |other: &&str| {
            other.strip_prefix("cluster_") == Some(name)
                || name.strip_prefix("cluster_") == Some(other)
        };
        let meant = spelling::nearest(name, names()).or_else(|| names().find(same_but_for_prefix));
        let remedy = meant.filter(|_| fault.span.source() == name).map(|meant| {
            Remedy::new(format!("write `{meant}`"), [Edit::replace(&fault.span, meant)]).guessed()
        });
        let help = match (meant, advice) {
            (Some(near), _) => format!("write `{near}`, which it is given"),
            (None, Some(advice)) => advice.clone(),
            (None, None) => format!(
                "add `{name}` to the vars map, or write `$${{{name}}}` if the shell should expand \
                 it"
            ),
        };
        let label = if given.is_empty() {
            "it is given no variables".to_owned()
        } else {
            format!("it is given: {}", given.join(", "))
        };
        let message = format!("the template's vars map has no `{name}`, so the plan fails");
        Some(Draft::rejection(fault, message).label(label).help(help).remedy(remedy))
    })
}
