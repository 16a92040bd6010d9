//! Applies strip markers and heredoc indentation to a template, in Terraform's order.
//!
//! Terraform strips first, one line at a time, and only then measures indentation. A line whose
//! line end was stripped is no longer at a line's start, and so keeps its indentation.

use hcl::edit::Span as _;
use hcl::edit::template::{Directive, Element, Strip};
use willjoin_model::Text;

use super::lower::Lowering;
use super::unescape::{Escapes, unescape};
use super::{Expr, ExprKind, Loop, Part};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Quoted,
    Heredoc,
    IndentedHeredoc,
    File,
}

enum Token {
    Literal(Text),
    Tag(Strip, Tag),
}

enum Tag {
    Interpolation(Expr),
    If(Expr),
    For(Loop),
    /// `else`, `endif` or `endfor`.
    EndOfBranch,
}

pub fn lower<'e>(
    lowering: &Lowering<'_>,
    elements: impl Iterator<Item = &'e Element>,
    form: Form,
) -> ExprKind {
    let mut tokens = Vec::new();
    elements.for_each(|element| flatten(lowering, element, form, &mut tokens));
    // A template that is one interpolation and nothing else keeps that value's type.
    if let [Token::Tag(_, Tag::Interpolation(_))] = tokens[..]
        && let Some(Token::Tag(_, Tag::Interpolation(expr))) = tokens.pop()
    {
        return ExprKind::Traversal(Box::new(expr), Vec::new());
    }
    strip(&mut tokens);
    if form == Form::IndentedHeredoc {
        dedent(&mut tokens);
    }
    let parts = nest(&mut tokens.into_iter());
    match &parts[..] {
        [] => ExprKind::Literal(Value::from("")),
        [Part::Literal(text)] => ExprKind::Literal(Value::from(text.clone())),
        _ => ExprKind::Template(parts),
    }
}

fn flatten(lowering: &Lowering<'_>, element: &Element, form: Form, tokens: &mut Vec<Token>) {
    let mut branch = |strip, tag, elements: Option<&hcl::edit::template::Template>| {
        tokens.push(Token::Tag(strip, tag));
        elements.into_iter().flatten().for_each(|element| flatten(lowering, element, form, tokens));
    };
    match element {
        Element::Literal(literal) => {
            let raw = lowering.source.text.slice(literal.span().unwrap_or_default());
            let text = unescape(&raw, Escapes { backslash: form == Form::Quoted, template: true });
            match form {
                Form::Quoted => tokens.push(Token::Literal(text)),
                _ => tokens.extend(text.lines().flat_map(scanned).map(Token::Literal)),
            }
        }
        Element::Interpolation(tag) => {
            branch(tag.strip, Tag::Interpolation(lowering.expr(&tag.expr)), None)
        }
        Element::Directive(directive) => match &**directive {
            Directive::If(directive) => {
                let (then, otherwise) = (&directive.if_expr, directive.else_expr.as_ref());
                branch(then.strip, Tag::If(lowering.expr(&then.cond_expr)), Some(&then.template));
                let end = directive.endif_expr.strip;
                let before_else = if end.strip_start() { Strip::Start } else { Strip::None };
                let else_strip = otherwise.map_or(before_else, |otherwise| otherwise.strip);
                branch(
                    else_strip,
                    Tag::EndOfBranch,
                    otherwise.map(|otherwise| &otherwise.template),
                );
                branch(end, Tag::EndOfBranch, None);
            }
            Directive::For(directive) => {
                let head = &directive.for_expr;
                let over =
                    lowering.head(head.key_var.as_ref(), &head.value_var, &head.collection_expr);
                branch(head.strip, Tag::For(over), Some(&head.template));
                branch(directive.endfor_expr.strip, Tag::EndOfBranch, None);
            }
        },
    }
}

/// Terraform's scanner ends a token one character after a lone `$` or `%`, so a line end there is
/// a token of its own, and all that a strip marker removes.
fn scanned(line: Text) -> Vec<Text> {
    let bare = line.shape().trim_end_matches(['\r', '\n']);
    match bare.as_bytes() {
        [.., b'$' | b'%', b' ' | b'\t'] if bare.len() < line.len() => {
            vec![line.narrow(bare), line.slice(bare.len()..line.len())]
        }
        _ => vec![line],
    }
}

fn strip(tokens: &mut [Token]) {
    for at in 1..tokens.len() {
        match &mut tokens[at - 1..=at] {
            [Token::Tag(strip, _), Token::Literal(text)] if strip.strip_end() => {
                *text = text.narrow(text.shape().trim_start());
            }
            [Token::Literal(text), Token::Tag(strip, _)] if strip.strip_start() => {
                *text = text.narrow(text.shape().trim_end());
            }
            _ => {}
        }
    }
}

fn dedent(tokens: &mut [Token]) {
    let mut margin = usize::MAX;
    let mut indented = Vec::new();
    let mut at_line_start = true;
    for token in tokens {
        let Token::Literal(text) = token else {
            margin = if at_line_start { 0 } else { margin };
            at_line_start = false;
            continue;
        };
        let ends_line = text.shape().ends_with('\n');
        let is_blank_line = ends_line && text.shape().trim_start().is_empty();
        if at_line_start && !is_blank_line {
            margin = margin.min(text.shape().chars().take_while(|c| c.is_whitespace()).count());
            indented.push(text);
        }
        at_line_start = ends_line;
    }
    for text in indented {
        let bytes = text.shape().chars().take(margin).map(char::len_utf8).sum();
        *text = text.slice(bytes..text.len());
    }
}

/// Rebuilds the tree, up to the end of the current branch.
fn nest(tokens: &mut impl Iterator<Item = Token>) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut literal: Vec<Text> = Vec::new();
    loop {
        let tag = match tokens.next() {
            Some(Token::Literal(text)) => {
                literal.push(text);
                continue;
            }
            Some(Token::Tag(_, tag)) => tag,
            None => Tag::EndOfBranch,
        };
        if !literal.is_empty() {
            parts.push(Part::Literal(literal.drain(..).collect()));
        }
        parts.push(match tag {
            Tag::Interpolation(expr) => Part::Interpolation(expr),
            Tag::If(condition) => {
                Part::If { condition, then: nest(tokens), otherwise: nest(tokens) }
            }
            Tag::For(over) => Part::For { over, body: nest(tokens) },
            Tag::EndOfBranch => return parts,
        });
    }
}
