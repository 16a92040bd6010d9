//! Strings, templates, arrays and objects as they are written.

use std::sync::Arc;

use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, Expression, LogicalOperator, ObjectExpression,
    ObjectPropertyKind, PropertyKey, PropertyKind, StringLiteral, TemplateLiteral,
};
use oxc_span::GetSpan;
use willjoin_model::{Hole, Span, Text, TextBuilder};

use super::Machine;
use crate::machine::{Datum, Is, ScopeId};

/// `cooked`, with each stretch traced to the place where it is written.
fn traced(written: &Span, cooked: &str) -> Text {
    let (source, mut out, mut at) = (written.source(), TextBuilder::default(), 0);
    while let Some(rest) = source.get(at..).filter(|rest| !rest.is_empty()) {
        let next = cooked
            .get(out.shape().len()..)
            .and_then(|left| left.get(..left.chars().next()?.len_utf8()))
            .unwrap_or_default();
        let (length, text) = match rest.as_bytes() {
            [b'\r', b'\n', ..] => (1, ""),
            [b'\\', b'\r', b'\n', ..] => (3, ""),
            [b'\\', b'\n', ..] => (2, ""),
            [b'\\', b'x', ..] => (4, next),
            [b'\\', b'u', b'{', ..] => (rest.find('}').unwrap_or(0) + 1, next),
            [b'\\', b'u', ..] => (if next.len() == 4 { 12 } else { 6 }, next),
            [b'\\', ..] => (rest.ceil_char_boundary(2), next),
            _ => {
                let plain = rest.find(['\\', '\r']).unwrap_or(rest.len()).max(1);
                (plain, &rest[..plain])
            }
        };
        out.push(&Text::written(text, Some(written.narrow(at..at + length))));
        at += length;
    }
    if out.shape() == cooked { out.finish() } else { Text::written(cooked, Some(written.clone())) }
}

impl<'a> Machine<'a> {
    pub(super) fn string(&mut self, literal: &StringLiteral<'a>, scope: ScopeId) -> Text {
        self.spend(literal.value.len() / 16);
        traced(&self.span(scope, literal.span.shrink(1)), literal.value.as_str())
    }

    pub(super) fn template(
        &mut self,
        template: &'a TemplateLiteral<'a>,
        tag: Option<&'a Expression<'a>>,
        scope: ScopeId,
    ) -> Datum {
        let tag = tag.map(|tag| self.eval(tag, scope));
        let name = tag.as_ref().and_then(|tag| {
            if let Is::External(path) = &tag.is { Some(path.clone()) } else { None }
        });
        let is_raw = name.as_deref() == Some("global.String.raw");
        let mut parts = Vec::new();
        for (index, quasi) in template.quasis.iter().enumerate() {
            let content = quasi.value.cooked.filter(|_| !is_raw).unwrap_or(quasi.value.raw);
            self.spend(content.len() / 16);
            parts.push(Datum::from(traced(&self.span(scope, quasi.span), content.as_str())));
            parts.extend(template.expressions.get(index).map(|inner| self.eval(inner, scope)));
        }
        let site = self.span(scope, template.span);
        match tag.filter(|_| !is_raw) {
            None => {
                let texts = parts.iter().map(|part| self.text(part)).collect();
                self.joined(texts, &Text::default())
            }
            Some(_) if name.as_deref() == Some("@pulumi/pulumi.interpolate") => {
                self.concatenate_outputs(&parts)
            }
            Some(tag) => {
                let strings = self.array(parts.iter().step_by(2).cloned().collect(), None);
                let arguments =
                    [strings].into_iter().chain(parts.into_iter().skip(1).step_by(2)).collect();
                self.call(&tag, Datum::default(), arguments, &site)
            }
        }
    }

    pub(super) fn array_literal(
        &mut self,
        array: &'a ArrayExpression<'a>,
        scope: ScopeId,
    ) -> Datum {
        let (mut items, mut gap) = (Vec::new(), None);
        for element in &array.elements {
            match element {
                ArrayExpressionElement::SpreadElement(spread) => {
                    self.spread_items(&spread.argument, &mut items, &mut gap, scope)
                }
                other => items.push(
                    other.as_expression().map(|item| self.eval(item, scope)).unwrap_or_default(),
                ),
            }
        }
        self.array(items, gap)
    }

    pub(super) fn spread_items(
        &mut self,
        from: &'a Expression<'a>,
        items: &mut Vec<Datum>,
        gap: &mut Option<Arc<Hole>>,
        scope: ScopeId,
    ) {
        let value = self.eval(from, scope);
        let (more, unsure) = self.items_of(&value);
        items.extend(more);
        *gap = gap.take().or(unsure);
    }

    pub(super) fn key(&mut self, key: &'a PropertyKey<'a>, scope: ScopeId) -> Datum {
        match key.as_expression() {
            Some(expression) => self.eval(expression, scope),
            None => {
                Text::written(&key.name().unwrap_or_default(), Some(self.span(scope, key.span())))
                    .into()
            }
        }
    }

    pub(super) fn object_literal(
        &mut self,
        object: &'a ObjectExpression<'a>,
        scope: ScopeId,
    ) -> Datum {
        let made = self.plain(Vec::new(), None);
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    let key = self.key(&it.key, scope);
                    let value = if it.kind == PropertyKind::Init {
                        self.eval(&it.value, scope)
                    } else {
                        Datum::unfollowed("an accessor")
                    };
                    let site = self.span(scope, it.span);
                    self.note_flow(&site, &value);
                    self.set(&made, &key, value.at(site));
                }
                ObjectPropertyKind::SpreadProperty(it) => {
                    self.spread_entries(&made, &it.argument, scope)
                }
            }
        }
        made
    }

    /// `...(condition && { key })` says nothing of other keys, even if the condition is unknown.
    fn spread_entries(&mut self, into: &Datum, from: &'a Expression<'a>, scope: ScopeId) {
        let (condition, from) = match from.get_inner_expression() {
            Expression::LogicalExpression(it) if it.operator == LogicalOperator::And => {
                (self.eval(&it.left, scope), &it.right)
            }
            other => (true.into(), other),
        };
        let copy = |this: &mut Self| {
            let value = this.eval(from, scope);
            this.copy_entries(into, &value);
        };
        match condition.truth() {
            Some(true) => copy(self),
            Some(false) => {}
            None => self.depending_on(&condition, copy),
        }
    }
}
