use willjoin_model::FaultKind;

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};

pub const RULE: Rule = Rule {
    id: "generated-file-read",
    severity: Severity::Error,
    summary: "A function reads a file that a resource of the same apply writes",
    explanation: r#"`file` and `templatefile` run at plan time, whatever `depends_on` says. On a fresh checkout the
file is not there yet, and the plan fails. Where an earlier run left it, the node gets that run's
contents. Use the resource's `content`, or a local that both share."#,
    symptoms: &["no file exists at"],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::GeneratedFile { writer, exists } = &fault.kind else { return None };
        let draft = match exists {
            true => Draft::rejection(
                fault,
                format!(
                    "this reads what an earlier run left, since {writer} writes the file only at \
                     apply"
                ),
            )
            .at_most(Severity::Warning),
            false => Draft::rejection(
                fault,
                format!(
                    "the plan fails, as no file exists yet: {writer} writes it in the same apply"
                ),
            ),
        };
        Some(draft.help(format!("use `{writer}.content` in place of the file")))
    })
}
