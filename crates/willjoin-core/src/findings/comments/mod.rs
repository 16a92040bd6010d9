//! `# willjoin: ignore[rule] reason`: where these comments stand, and what each covers.

mod coverage;
mod extent;

use std::cell::LazyCell;
use std::sync::Arc;

use willjoin_model::{DIRECTIVE, Remark, SourceFile, Span};

use crate::rules::{no_such_rule, rule};
pub use coverage::Coverage;
use extent::Constructs;

/// One rule of one comment.
#[derive(Clone)]
pub struct Ignore {
    pub rule: &'static str,
    /// Where the rule is named.
    pub span: Span,
    pub reason: String,
    covered: Span,
}

pub fn read(file: &Arc<SourceFile>, errors: &mut Vec<Remark>) -> Vec<Ignore> {
    let span_of = |part: &str| {
        let start = part.as_ptr().addr() - file.text.as_ptr().addr();
        Span::new(file, start..start + part.len())
    };
    let constructs = LazyCell::new(|| Constructs::of(file));
    let mut found = Vec::new();
    for line in file.text.split_inclusive('\n') {
        let Some((before, after)) = line.split_once(DIRECTIVE) else { continue };
        let Some(code) =
            ["#", "//", "/*"].iter().find_map(|mark| before.trim_end().strip_suffix(mark))
        else {
            continue;
        };
        let Some(after) = after.trim_start().strip_prefix("ignore") else { continue };
        let Some((ids, reason)) =
            after.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'))
        else {
            errors.push(Remark::naming_file(
                "",
                span_of(line.trim()),
                ": write `willjoin: ignore[RULE] reason`",
            ));
            continue;
        };
        let own = span_of(line).range();
        let is_alone = code.trim_start_matches(['\u{feff}', '#', '/', ' ', '\t']).is_empty();
        let covered =
            Span::new(file, constructs.next_from(if is_alone { own.end } else { own.start }));
        let reason = reason.split("*/").next().unwrap_or_default().trim();
        for id in ids.split(',').map(str::trim) {
            match rule(id) {
                Some(rule) => found.push(Ignore {
                    rule: rule.id,
                    span: span_of(id),
                    reason: reason.to_owned(),
                    covered: covered.clone(),
                }),
                None => errors.push(Remark::naming_file(
                    "",
                    span_of(id),
                    &format!(": {}", no_such_rule(id)),
                )),
            }
        }
    }
    found
}
