//! What a call is given.

use ruff_python_ast::{self as ast, Expr};
use willjoin_model::Text;

use super::Machine;
use crate::machine::{Datum, Gap, Is, ScopeId, part_of};

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Datum>,
    pub named: Vec<(Text, Datum)>,
    /// Set if a list of unknown length is spread among the positional ones.
    pub gap: Gap,
    /// How many of them come before that list.
    pub before_gap: usize,
    /// Set if a dictionary with unknown keys is spread among the named ones.
    pub more_named: Gap,
}

impl From<Vec<Datum>> for Arguments {
    fn from(positional: Vec<Datum>) -> Self {
        Self { positional, ..Self::default() }
    }
}

impl Arguments {
    /// The argument at this position or of this name. It is undefined if it is certain to be left out.
    pub fn get(&self, position: usize, name: &str) -> Datum {
        let is_sure = self.gap.is_none() || position < self.before_gap;
        if let Some(value) = self.positional.get(position).filter(|_| is_sure) {
            return value.clone();
        }
        match &self.gap {
            Some(gap) if !self.has(name) => part_of(gap, name).into(),
            _ => self.named(name),
        }
    }

    pub fn named(&self, name: &str) -> Datum {
        match (self.named.iter().find(|(own, _)| own.shape() == name), &self.more_named) {
            (Some((_, value)), _) => value.clone(),
            (None, Some(more)) => part_of(more, name).into(),
            (None, None) => Datum::default(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(own, _)| own.shape() == name)
    }

    pub fn first(&self) -> Datum {
        self.get(0, "")
    }

    /// The positional ones, if there are certain to be no others.
    pub fn only_positional(&self) -> Option<&[Datum]> {
        let is_plain = self.gap.is_none() && self.more_named.is_none() && self.named.is_empty();
        is_plain.then_some(&self.positional)
    }

    pub fn all(&self) -> Vec<Datum> {
        let named = self.named.iter().map(|(_, value)| value);
        let unknown =
            self.gap.iter().chain(&self.more_named).map(|hole| Is::Unknown(hole.clone()).into());
        self.positional.iter().chain(named).cloned().chain(unknown).collect()
    }

    /// These after those of a bound method or a `partial`.
    pub fn after(mut self, bound: &Arguments) -> Self {
        self.before_gap = if bound.gap.is_some() {
            bound.before_gap
        } else {
            bound.positional.len() + self.before_gap
        };
        self.positional.splice(0..0, bound.positional.iter().cloned());
        let kept: Vec<_> =
            bound.named.iter().filter(|(name, _)| !self.has(name.shape())).cloned().collect();
        self.named.extend(kept);
        self.gap = self.gap.or(bound.gap.clone());
        self.more_named = self.more_named.or(bound.more_named.clone());
        self
    }
}

impl<'a> Machine<'a> {
    pub(super) fn arguments(&mut self, written: &'a ast::Arguments, scope: ScopeId) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in &written.args {
            let (items, gap) = self.element(argument, scope);
            if arguments.gap.is_none() {
                (arguments.gap, arguments.before_gap) = (gap, arguments.positional.len());
            }
            arguments.positional.extend(items);
        }
        for keyword in &written.keywords {
            let (value, site) = (self.eval(&keyword.value, scope), self.span(scope, keyword));
            if let Some(name) = &keyword.arg {
                self.note_flow(&site, &value);
                arguments
                    .named
                    .push((Text::written(name, Some(self.span(scope, name))), value.at(site)));
                continue;
            }
            let (entries, gap) = self.entries_of(&value);
            let (known, unknown): (Vec<_>, Vec<_>) =
                entries.into_iter().partition(|(key, _)| key.known().is_some());
            let of_key = unknown.first().map(|(key, _)| Datum::from(key.clone()).cause());
            arguments.named.extend(known);
            arguments.more_named = arguments.more_named.or(gap).or(of_key);
        }
        arguments
    }

    /// One item of a list or of a call, or all that a `*` spreads.
    pub(super) fn element(&mut self, element: &'a Expr, scope: ScopeId) -> (Vec<Datum>, Gap) {
        let Expr::Starred(spread) = element else { return (vec![self.eval(element, scope)], None) };
        let value = self.eval(&spread.value, scope);
        self.iterate(&value)
    }
}
