//! Edits to HCL, for faults that only this front end sees.

use willjoin_model::resource::DependsOn;
use willjoin_model::{Edit, Remedy, Span, Text};

use willjoin_hcl::syntax::{self, Block, Expr, ExprKind, Site, Source};
use willjoin_hcl::value::Value;

/// The edit that gives a key another name, unless it is an expression.
pub fn renamed(site: &Site, name: &str) -> Option<Edit> {
    let written = site.key.source();
    let bare = written.trim_matches('"');
    let start = written.len() - written.trim_start_matches('"').len();
    let is_plain = bare.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    // A key that YAML or a `for` gave has no `=` or `:` and value after it here.
    let is_bound = site.key.rest().trim_start().starts_with(['=', ':']);
    (is_plain && is_bound).then(|| Edit::replace(&site.key.narrow(start..start + bare.len()), name))
}

fn parsed(span: &Span) -> Option<Expr> {
    let text = Text::written(span.source(), Some(span.clone()));
    Some(syntax::parse_expression(Source { text: &text, fallback: span }).ok()?.tree)
}

/// Leaves of `whole` only `part`.
fn unwrapped(whole: &Span, part: &Span) -> [Edit; 2] {
    let (outer, inner) = (whole.range(), part.range());
    [outer.start..inner.start, inner.end..outer.end]
        .map(|range| Edit::delete(&Span::new(whole.file(), range)))
}

/// For an input, or a call that reads a file, that is given `file(PATH)` in place of `PATH`.
pub fn path_for_contents(value: &Value, failing_call: Option<&Span>) -> Option<Remedy> {
    let title = "give the path in place of the contents";
    if let Some(outer) = failing_call.filter(|call| call.is_in_hcl()).and_then(parsed)
        && let ExprKind::Call(outer) = &outer.kind
        && let Some(first @ Expr { kind: ExprKind::Call(inner), .. }) = outer.arguments.first()
        && let ("file", [path]) = (&*inner.name, &inner.arguments[..])
    {
        return Some(Remedy::new(title, unwrapped(&first.span, &path.span)));
    }
    let site =
        value.site.as_ref().filter(|site| site.value.is_in_hcl() && failing_call.is_none())?;
    let ExprKind::Call(call) = parsed(&site.value)?.kind else { return None };
    match (&*call.name, &call.arguments[..]) {
        ("file", [path]) => Some(Remedy::new(title, unwrapped(&site.value, &path.span))),
        // The module renders the template itself, with these variables beside its own.
        ("templatefile", [path, variables]) if site.key.source() == "userdata_template_file" => {
            let [open, _] = unwrapped(&site.value, &path.span);
            let [_, close] = unwrapped(&site.value, &variables.span);
            let between =
                Span::new(path.span.file(), path.span.range().end..variables.span.range().start);
            let key = format!(
                "{}{}userdata_template_extra_args = ",
                site.key.line_end(),
                site.key.margin()
            );
            Some(Remedy::new(title, [open, Edit::replace(&between, key), close]))
        }
        _ => None,
    }
}

/// Makes a script that is given to an AL2 hook a part of `parts`, which is the group's `cloudinit_pre_nodeadm`.
pub fn moved_to_part(script: &Value, parts: Option<&Value>) -> Option<Remedy> {
    const PARTS: &str = "cloudinit_pre_nodeadm";
    let site = script.site.as_ref().filter(|site| site.value.is_in_hcl())?;
    let rename = renamed(site, PARTS)?;
    let line = |depth: usize| {
        format!("{}{}{}", site.key.line_end(), site.key.margin(), "  ".repeat(depth))
    };
    let text = script.as_text()?.shape();
    let shebang = format!(
        r##"format("#!/bin/bash{}\n%s", "##,
        if text.contains("\r\n") { "\\r" } else { "" }
    );
    let (lead, tail) = match text.starts_with("#!") {
        true => ("", String::new()),
        false if site.value.source().starts_with("<<") => (&*shebang, line(1) + ")"),
        false => (&*shebang, ")".to_owned()),
    };
    let open =
        format!("[{{{0}content_type = \"text/x-shellscript\"{0}content      = {lead}", line(1));
    let close = format!("{tail}{}}}]", line(0));
    let edits = match parts {
        None => [rename].into_iter().chain(Edit::around(&site.value, open, &close)).collect(),
        Some(parts) => {
            let target = &parts.site.as_ref()?.value;
            let is_alone = site.key.lead().trim().is_empty()
                && site
                    .value
                    .rest()
                    .split('\n')
                    .next()
                    .is_some_and(|rest| matches!(rest.trim(), "" | ","));
            let is_beside = target.same_file(&site.key) && target.margin() == site.key.margin();
            if !is_alone || !is_beside {
                return None;
            }
            let start = site.key.range().start - site.key.lead().len();
            let end = site.value.range().end + site.value.rest().find('\n')? + 1;
            let part = format!("{open}{}{close}", site.value.source());
            let joined = match site.key.source().contains("post") {
                true => Edit::around(target, "concat(", &format!(", {part})")),
                false => Edit::around(target, format!("concat({part}, "), ")"),
            };
            joined
                .into_iter()
                .chain([Edit::delete(&Span::new(target.file(), start..end))])
                .collect::<Vec<_>>()
        }
    };
    let remedy = Remedy::new(format!("make the script a part of `{PARTS}`"), edits);
    Some(Remedy { delivers: script.as_text().cloned(), ..remedy })
}

pub fn depends_on(block: &Block) -> Option<DependsOn> {
    let brace = block.end.as_ref().filter(|brace| brace.source() == "}" && brace.is_in_hcl())?;
    match block.body.attribute("depends_on").map(|attribute| &attribute.value) {
        Some(Expr { kind: ExprKind::Tuple(_), span }) => Some(DependsOn::Listed(span.narrow(0..1))),
        Some(_) => None,
        None => brace.lead().trim().is_empty().then(|| DependsOn::Absent(brace.clone())),
    }
}
