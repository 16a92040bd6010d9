use std::collections::BTreeSet;

use willjoin_model::{FaultKind, Part, Text, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "variable-expanded-early",
    severity: Severity::Warning,
    summary: "A variable in `nodeUserData` is expanded before the script has set it",
    explanation: r#"On AL2, @pulumi/eks writes `nodeUserData` to a file through a here-document whose marker is not
quoted, and then runs that file. So the outer shell expands every `$name` and `$(command)` while it
writes, even inside single quotes. A variable that the script itself sets is still empty then, and
so is the `$1` of an awk program.

```ts
nodeUserData: `#!/bin/bash
DISK=/dev/nvme1n1
mkfs.xfs \\$DISK` // the script gets \$DISK, and so $DISK
```"#,
    symptoms: &[],
    layer: Layer::Configuration,
    check,
};

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn assigned(script: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for command in script.split(['\n', ';', '|', '&']) {
        let is_keyword = |word: &&str| {
            ["do", "then", "else", "while", "export", "local", "readonly", "declare"].contains(word)
        };
        let words: Vec<&str> = command.split_whitespace().skip_while(is_keyword).collect();
        match &words[..] {
            ["for", name, ..] => names.extend([*name]),
            ["read", rest @ ..] => names.extend(rest),
            // `PATH=$PATH:…` means the outer value.
            [first, ..] => names.extend(
                first
                    .split_once('=')
                    .filter(|(name, value)| !value.contains(&format!("${name}")))
                    .map(|(name, _)| name),
            ),
            [] => {}
        }
    }
    names
}

/// Each unescaped `$name` or `${name` that the script sets, or that is a positional parameter.
fn early_uses(script: &Text) -> Vec<Text> {
    let (shape, names) = (script.shape(), assigned(script.shape()));
    let lines = shape.lines().filter(|line| !line.trim_start().starts_with('#'));
    let uses = lines
        .flat_map(|line| line.match_indices('$').map(move |(at, _)| line.split_at(at)))
        .filter_map(|(before, rest)| {
            let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
            let inner = rest[1..].strip_prefix('{').unwrap_or(&rest[1..]);
            let name = &inner[..inner.find(|c| !is_name(c)).unwrap_or(inner.len())];
            let is_positional = name.parse::<u8>().is_ok_and(|index| index > 0);
            let end = rest.len() - inner.len()
                + name.len()
                + usize::from(rest.starts_with("${") && inner[name.len()..].starts_with('}'));
            (!is_escaped && !name.is_empty() && (names.contains(name) || is_positional))
                .then(|| script.narrow(&rest[..end]))
        });
    uses.collect()
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_fault(|fault| {
        let FaultKind::WrappedScript(script) = &fault.kind else { return None };
        let uses = early_uses(script);
        let (first, others) = uses.split_first()?;
        let message = message![
            format!("`{}` is empty when the script runs: ", first.quote()),
            Part::AboutPulumi(
                "@pulumi/eks writes it through an unquoted here-document, which expands it first"
            ),
        ];
        let mut draft =
            Draft::of_fault(fault, Outcome::Degraded, message).at_most(Severity::Warning);
        draft.span = first.span().unwrap_or(draft.span);
        let draft = others
            .iter()
            .take(5)
            .fold(draft, |draft, other| draft.related(other.span(), "and so is this"));
        Some(draft.related(Some(fault.span.clone()), "the script is handed over here").help(
            "escape each `$` with a backslash, which in a program's string is written `\\\\$`",
        ))
    })
}
