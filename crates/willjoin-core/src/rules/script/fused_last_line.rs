use willjoin_boot::sequence::Phase;
use willjoin_model::{Edit, Remedy, Span, Text};

use crate::findings::draft::Draft;
use crate::fixes::literal;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "fused-last-line",
    severity: Severity::Warning,
    summary: "Text without a final newline runs into the module's next line",
    explanation: r#"terraform-aws-modules/eks adds no newline after `pre_bootstrap_user_data`. Its last line is then
joined to the module's `B64_CLUSTER_CA=...`, which changes that command and loses the assignment.
If the changed command fails, `set -e` ends the script before the bootstrap. A heredoc ends in a
newline; a quoted string, `join`, `trimspace` and `chomp` do not."#,
    symptoms: &["B64_CLUSTER_CA="],
    layer: Layer::Mime,
    check,
};

/// What the module writes straight after the user's text.
const NEXT_LINES: [&str; 4] =
    ["B64_CLUSTER_CA=", "export SERVICE_IPV4_CIDR=", "[string]$EKSBinDir", "& \"$env:ProgramFiles"];

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let text = &document.text;
        let (before, next) = text.pieces().zip(text.pieces().skip(1)).find(|(before, next)| {
            let is_open = before.is_known()
                && before.origin.is_some_and(Span::is_editable)
                && !before.shape.ends_with(['\n', ' ', ';']);
            is_open && NEXT_LINES.iter().any(|line| next.shape.starts_with(line))
        })?;
        let last_line = text.slice(0..next.start).line_at(next.start);
        let joined = next.shape.split(['=', '\n']).next().unwrap_or_default().trim();
        let outcome = if last_line.shape().trim_start().starts_with('#') && !before.sensitive {
            Outcome::Ignored
        } else {
            Outcome::NeverJoins
        };
        let draft = node.warning(
            outcome,
            &last_line,
            format!(
                "this text has no final newline, so its last line is joined to the module's \
                 `{joined}`"
            ),
        );
        let origin = before.origin?;
        let input = context.project.inputs.iter().find(|input| {
            input.groups.contains(&node.group.address)
                && input.text.origins().last().is_some_and(|last| last.overlaps(origin))
        });
        let edits = final_newline(&last_line, input.and_then(|input| input.expression.as_ref()));
        Some(
            draft
                .during(Phase::Command)
                .remedy(edits.map(|edits| Remedy::new("end it with a newline", edits)))
                .help("end the text with \"\\n\""),
        )
    })
}

/// The text may end in a value that serves elsewhere too, so only a file of its own, or the input, is changed.
fn final_newline(line: &Text, input: Option<&Span>) -> Option<Vec<Edit>> {
    if let Some(end) = literal::last(line).filter(|end| end.rest().is_empty()) {
        return Some(vec![Edit::after(&end, end.line_end())]);
    }
    let (input, source) = (input?, input?.source());
    if source.starts_with('"') && source.ends_with('"') {
        return Some(vec![Edit::before(&input.narrow(source.len() - 1..source.len()), "\\n")]);
    }
    input.is_in_hcl().then(|| Edit::around(input, "\"${", "}\\n\"").into())
}
