//! `willjoin explain`.

use willjoin_core::Rule;
use willjoin_model::Charset;

use crate::{EXIT_FINDINGS, Host, Output};

const LONGEST_LOG: usize = 16 << 20;

pub fn run(asked: &str, host: &dyn Host) -> Result<Output, String> {
    if let Some(rule) = willjoin_core::rule(asked) {
        return Ok((in_full(rule), 0));
    }
    let text = match asked {
        "" | "-" => {
            let bytes = host.read("-", LONGEST_LOG).map_err(|error| {
                format!("name a rule, or pipe in an error or a boot log: {error}")
            })?;
            Charset::text(bytes.clone())
                .unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned())
        }
        _ => asked.to_owned(),
    };
    let next = "`willjoin check` on your configuration finds the cause and its line.\n";
    match (&willjoin_core::rules_for_symptom(&text)[..], willjoin_core::similar_rule(asked)) {
        ([], Some(similar)) => {
            Err(format!("there is no rule `{asked}`; did you mean `{}`?", similar.id))
        }
        ([], None) => Ok((format!("No rule is known to cause that. {next}"), EXIT_FINDINGS)),
        ([only], _) => Ok((format!("{}\n{next}", in_full(only)), 0)),
        (several, _) => {
            let width = several.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
            let lines: String = several
                .iter()
                .map(|rule| format!("  {:width$}  {}\n", rule.id, rule.summary))
                .collect();
            Ok((
                format!(
                    "These faults cause that, the closest match first:\n\n{lines}\n`willjoin \
                     explain RULE` says more, and {next}"
                ),
                0,
            ))
        }
    }
}

fn in_full(rule: &Rule) -> String {
    format!("{} ({}): {}\n\n{}\n", rule.id, rule.severity, rule.summary, rule.explanation)
}
