use willjoin_model::FaultKind;

use super::{Context, Layer, Rule};
use crate::Severity;
use crate::findings::draft::Draft;

pub const RULE: Rule = Rule {
    id: "unused-ignore",
    severity: Severity::Note,
    summary: "An `ignore` comment covers no finding",
    explanation: r#"A comment that is left behind would hide the fault if it came back. A comment covers the attribute,
block or command that it stands above or beside, and all text that flows through that.

It counts as used if any project of the same run uses it. So a comment in a module that several
projects share can be reported when only some of them are checked."#,
    symptoms: &[],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::UnusedIgnore(rule) = &fault.kind else { return None };
        let draft = Draft::note(fault.span.clone(), format!("this covers no finding of `{rule}`"));
        Some(draft.help("remove it, or move it to just above what it is for"))
    })
}
