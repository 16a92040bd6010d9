//! `# willjoin: ignore[rule] reason`: where these comments stand, and what each covers.

use std::sync::Arc;

use willjoin_model::{DIRECTIVE, Project, Remark, SourceFile, Span};

use crate::finding::Draft;
use crate::rules::{no_such_rule, rule};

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
            errors.push(Remark::new(
                format!("{}: write `willjoin: ignore[RULE] reason`", file.path),
                span_of(line.trim()),
            ));
            continue;
        };
        let own = span_of(line).range();
        let is_alone = code.trim_start_matches(['\u{feff}', '#', '/', ' ', '\t']).is_empty();
        let covered = span_of(construct(&file.text[if is_alone { own.end } else { own.start }..]));
        let reason = reason.split("*/").next().unwrap_or_default().trim();
        for id in ids.split(',').map(str::trim) {
            match rule(id) {
                Some(rule) => found.push(Ignore {
                    rule: rule.id,
                    span: span_of(id),
                    reason: reason.to_owned(),
                    covered: covered.clone(),
                }),
                None => errors
                    .push(Remark::new(format!("{}: {}", file.path, no_such_rule(id)), span_of(id))),
            }
        }
    }
    found
}

/// The first line of code, with the lines that belong to it: those indented further, a here-document, a template.
fn construct(text: &str) -> &str {
    let is_code = |line: &&str| {
        !line.trim().is_empty()
            && !["#", "//", "/*", "*"].iter().any(|mark| line.trim_start().starts_with(mark))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.split_inclusive('\n').skip_while(|line| !is_code(line));
    let Some(first) = lines.next() else { return &text[..0] };
    let (mut last, mut marker, mut is_in_template) = (first, None, false);
    loop {
        marker = match marker {
            Some(marker) => (last.trim() != marker).then_some(marker),
            None if is_in_template => None,
            None => heredoc_marker(last),
        };
        is_in_template ^= marker.is_none()
            && is_code(&last)
            && (last.matches('`').count() - last.matches("\\`").count()) % 2 == 1;
        let Some(next) = lines.find(|line| !line.trim().is_empty()) else { break };
        let is_item = first.trim_end().ends_with(':') && next.trim_start().starts_with("- ");
        let closes = ["}", "]", ")", "done", "fi", "else", "elif", "esac"].iter().any(|end| {
            next.trim_start().starts_with(end)
                && !next.trim_start()[end.len()..]
                    .starts_with(|c: char| c.is_alphanumeric() || c == '_')
        });
        let is_inner =
            indent(next) > indent(first) || (indent(next) == indent(first) && (is_item || closes));
        if !(marker.is_some() || is_in_template || is_inner || last.trim_end().ends_with('\\')) {
            break;
        }
        last = next;
    }
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    &text[offset(first)..offset(last) + last.len()]
}

fn heredoc_marker(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', '"', '\'']);
    let marker =
        &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
    marker.starts_with(char::is_alphabetic).then_some(marker)
}

impl Ignore {
    fn holds(&self, span: &Span) -> bool {
        self.covered.same_file(span) && self.covered.range().contains(&span.range().start)
    }

    pub fn covers(&self, draft: &Draft, project: &Project) -> bool {
        let mut flows = project.flows.iter().filter(|flow| self.holds(&flow.through));
        let flows_through =
            flows.any(|flow| flow.origins.iter().any(|origin| origin.overlaps(&draft.span)));
        // A script that several groups share is covered only for those that take it in under the comment.
        let takers = project
            .groups
            .iter()
            .filter(|group| group.user_data_site.as_ref().is_some_and(|site| self.holds(site)));
        let takers: Vec<&String> = takers.map(|group| &group.address).collect();
        let is_taker = draft.groups.iter().any(|address| takers.contains(&address));
        let is_handed_over_here = is_taker
            && project.groups.iter().any(|group| {
                draft.groups.contains(&group.address) && group.holds_text_from(&draft.span)
            });
        self.rule == draft.rule
            && (self.holds(&draft.span)
                || is_handed_over_here
                || (flows_through && (takers.is_empty() || is_taker)))
    }
}
