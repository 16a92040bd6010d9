use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "split-command-line",
    severity: Severity::Warning,
    summary: "A line break cuts a command in two, so its flags run as a command",
    explanation: r#"The first half runs without those flags, and the second fails with `command not found`, which
under `set -e` ends the script. The usual causes are a heredoc as `bootstrap_extra_args`, which
ends in a newline, and a missing `\` or a space after one."#,
    symptoms: &[
        "--b64-cluster-ca: command not found",
        "--kubelet-extra-args: command not found",
        "--apiserver-endpoint: command not found",
    ],
    layer: Layer::Syntax,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        document.scripts().filter_map(|script| {
            let [first, flags] = script.steps.array_windows().find(|[_, next]| {
                next.words.first().is_some_and(|word| word.shape().starts_with("--"))
                    && !next.arguments().is_empty()
            })?;
            let last_written = first
                .words
                .iter()
                .rev()
                .find(|word| word.span().is_some())
                .unwrap_or(&first.written);
            let place = if flags.words[0].span().is_some() { &flags.written } else { last_written };
            let message = format!(
                "a newline cuts the `{}` command in two, so `{}` fails with \"command not found\"",
                first.command().first()?.quote(),
                flags.words[0].quote()
            );
            Some(node.warning(Outcome::Ignored, place, message).help(
                "keep the arguments on one line, with `trimspace()` around a heredoc, or end each \
                 line with `\\` and nothing after it",
            ))
        })
    })
}
