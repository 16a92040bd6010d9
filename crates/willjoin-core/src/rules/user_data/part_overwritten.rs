use std::collections::HashMap;

use willjoin_boot::cloud_config::CloudConfig;
use willjoin_boot::cloud_init::{Part, PartKind};
use willjoin_model::Text;

use crate::findings::draft::Draft;
use crate::rules::node::Node;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "part-overwritten",
    severity: Severity::Warning,
    summary: "One MIME part, or one list of a cloud-config, replaces another",
    explanation: r#"cloud-init saves each script under its `filename`, so of two with the same name only the last
runs. It merges cloud-config parts by replacing keys, so a second `runcmd` or `write_files` drops
the first, unless the part has a merge rule such as
`merge_type = "list(append)+dict(recurse_array)+str()"`. Within one cloud-config, a repeated key
always drops the first."#,
    symptoms: &[],
    layer: Layer::Content,
    check,
};

const LIST_KEYS: [&str; 4] = ["runcmd", "write_files", "bootcmd", "packages"];

/// The names that a part claims: its file name, or the lists that it sets.
fn claims(number: usize, part: &Part) -> Vec<Text> {
    match part.kind {
        PartKind::Script => vec![part.saved_as(number)],
        PartKind::CloudConfig if part.is_acted_on() => {
            let keys = part.body.lines().filter_map(|line| Some(line.split_once(':')?.0));
            keys.filter(|key| LIST_KEYS.contains(&key.shape().trim_matches('"'))).collect()
        }
        _ => Vec::new(),
    }
}

fn has_merge_rule(part: &Part) -> bool {
    let body = part.body.shape();
    part.kind == PartKind::CloudConfig
        && (part.has_merge_rule || body.contains("merge_how") || body.contains("merge_type"))
}

/// Within one cloud-config, a repeated key replaces the first whatever the merge rule.
fn repeated_key(node: &Node<'_>, part: &Part) -> Option<Draft> {
    let Some(CloudConfig::Read(root)) = &part.cloud_config else { return None };
    LIST_KEYS.iter().find_map(|name| {
        let mut entries = root.entries().iter().filter(|(key, _)| key.shape() == *name);
        let (first, _) = entries.find(|(_, value)| !value.items().is_empty())?;
        let (second, _) = entries.next()?;
        let message = format!("this second `{name}` replaces the first one whole");
        let draft = node.warning(Outcome::Ignored, second, message);
        Some(draft.related(first.span(), "this is lost").help("join the two"))
    })
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        // A name's shape tells secrets apart, and its shown form tells holes apart.
        let mut earlier: HashMap<(String, String), Text> = HashMap::new();
        let identity = |name: &Text| (name.shape().to_owned(), name.to_string());
        for (number, part) in (1..).zip(&document.parts) {
            let names = claims(number, part);
            let clash = names.iter().find_map(|name| Some((name, earlier.get(&identity(name))?)));
            if let Some((name, first)) = clash
                && !has_merge_rule(part)
            {
                let help = if part.kind == PartKind::Script {
                    "give each part its own file name"
                } else {
                    "join the two, or give this part a merge rule"
                };
                let message =
                    format!("this second `{}` replaces the one in an earlier part", name.quote());
                let draft = node.warning(Outcome::Ignored, name, message);
                return Some(draft.related(first.span(), "this is lost").help(help));
            }
            for name in names {
                earlier.entry(identity(&name)).or_insert(name);
            }
        }
        document.parts.iter().find_map(|part| repeated_key(node, part))
    })
}
