//! Where each construct of a file starts and ends.

use std::ops::Range;
use std::sync::Arc;

use willjoin_model::{SourceFile, Span, Text};

use willjoin_hcl::syntax::{self, Body, Expr, ExprKind, Source};

/// The ranges of its blocks, bindings and expressions. A string or a heredoc counts as one, whatever it holds.
pub fn extents(file: &Arc<SourceFile>) -> Vec<Range<usize>> {
    let source = Source { text: &Text::of_file(file), fallback: &Span::new(file, 0..0) };
    let mut found = Vec::new();
    if let Ok(parsed) = syntax::parse_body(source) {
        add_body(&parsed.tree, &mut found);
    }
    found
}

fn add_body(body: &Body, found: &mut Vec<Range<usize>>) {
    for attribute in &body.attributes {
        found.push(attribute.site.key.to(&attribute.site.value).range());
        add_expression(&attribute.value, found);
    }
    for block in &body.blocks {
        found.extend(block.end.iter().map(|brace| block.header.to(brace).range()));
        add_body(&block.body, found);
    }
}

fn add_expression(whole: &Expr, found: &mut Vec<Range<usize>>) {
    let mut last_template = 0..0;
    whole.visit(&mut |expr| {
        if last_template.contains(&expr.span.range().start) {
            return;
        }
        found.push(expr.span.range());
        match &expr.kind {
            ExprKind::Template(_) => last_template = expr.span.range(),
            ExprKind::Object(items) => {
                found.extend(items.iter().map(|item| item.key.span.to(&item.value.span).range()));
            }
            _ => {}
        }
    });
}
