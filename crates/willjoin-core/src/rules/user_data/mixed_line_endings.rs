use willjoin_model::Text;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "mixed-line-endings",
    severity: Severity::Warning,
    summary: "A script starts with LF line ends and goes on with CRLF",
    explanation: r#"cloud-init converts a script's line ends only if its first line has CRLF. A file that is CRLF
throughout is fine. A CRLF snippet inside an LF template keeps its carriage returns, which become
part of each line's last word: commands are not found, and arguments are corrupt. Under `set -e`,
before the bootstrap, the node never joins."#,
    symptoms: &["$'\\r': command not found"],
    layer: Layer::Syntax,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        document.parts.iter().filter(|part| part.script.is_some()).filter_map(|part| {
            let has_return = |line: &Text| line.shape().ends_with("\r\n");
            let line =
                part.body.lines().find(has_return).filter(|_| {
                    part.body.lines().next().is_some_and(|first| !has_return(&first))
                })?;
            let is_before_call = node.bootstrap().is_some()
                && part.script.as_ref().is_some_and(|script| script.bootstrap_call().is_some())
                && part
                    .body
                    .lines()
                    .skip_while(|line| !has_return(line))
                    .any(|line| line.shape().contains("bootstrap.sh"));
            let outcome = if is_before_call { Outcome::NeverJoins } else { Outcome::Ignored };
            let draft = node.warning(
                outcome,
                &line,
                "this text has CRLF line ends inside a script that has LF, so its commands get a \
                 stray carriage return",
            );
            Some(draft.help(
                "save the file with LF line ends, or wrap it in `replace(..., \"\\r\\n\", \
                 \"\\n\")`",
            ))
        })
    })
}
