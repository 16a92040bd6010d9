use willjoin_boot::cloud_init::{Part, PartKind};
use willjoin_model::Text;

use super::{Context, Rule, Stage};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "part-overwritten",
    severity: Severity::Warning,
    summary: "One MIME part replaces another",
    explanation: r#"cloud-init saves each script under its `filename`, so of two with the same name only the last
runs. It merges cloud-config parts by replacing keys, so a second `runcmd` or `write_files` drops
the first, unless the part has a merge rule such as
`merge_type = "list(append)+dict(recurse_array)+str()"`."#,
    symptoms: &[],
    stage: Stage::Content,
    check,
};

const LIST_KEYS: [&str; 4] = ["runcmd", "write_files", "bootcmd", "packages"];

/// The names that a part claims: its file name, or the lists that it sets.
fn claims(part: &Part) -> Vec<Text> {
    match part.kind {
        PartKind::Script => part.filename.iter().cloned().collect(),
        PartKind::CloudConfig => {
            let keys = part.body.lines().filter_map(|line| Some(line.split_once(':')?.0));
            keys.filter(|key| LIST_KEYS.contains(&key.shape().trim_matches('"'))).collect()
        }
        _ => Vec::new(),
    }
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        document.parts.iter().enumerate().find_map(|(index, part)| {
            let merges = part.kind == PartKind::CloudConfig
                && (part.has_merge_rule
                    || part.body.shape().contains("merge_how")
                    || part.body.shape().contains("merge_type"));
            let earlier: Vec<Text> = document.parts[..index].iter().flat_map(claims).collect();
            let (name, first) = claims(part).into_iter().filter(|_| !merges).find_map(|name| {
                Some((name.clone(), earlier.iter().find(|other| other.is_same_as(&name))?))
            })?;
            let help = if part.kind == PartKind::Script {
                "give each part its own file name"
            } else {
                "join the two, or give this part a merge rule"
            };
            Some(
                node.warning(
                    Outcome::Ignored,
                    &name,
                    format!("this second `{}` replaces the one in an earlier part", name.quote()),
                )
                .related(first.span(), "this is lost")
                .help(help),
            )
        })
    })
}
