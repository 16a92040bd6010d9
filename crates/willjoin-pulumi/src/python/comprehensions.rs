//! Comprehensions. A generator expression is worked out at once, as a list's is.

use ruff_python_ast::{Comprehension, Expr, ExprDictComp};

use super::{Code, Machine};
use crate::machine::{Cell, Datum, Exits, ScopeId, Shape};

/// What is done with each turn that passes every `if`.
type Collect<'c, 'a> = &'c mut dyn FnMut(&mut Machine<'a>);

impl<'a> Machine<'a> {
    pub(super) fn comprehension(
        &mut self,
        shape: Shape<Code<'a>>,
        element: &'a Expr,
        clauses: &'a [Comprehension],
        outer: ScopeId,
    ) -> Datum {
        let made = self.allocate(shape, Vec::new(), Vec::new(), None);
        let scope = self.scope_in(outer, true);
        self.each_turn(clauses, scope, &mut |this| {
            let (items, gap) = this.element(element, scope);
            this.extend(&made, (items, gap));
        });
        made
    }

    pub(super) fn dictionary_comprehension(
        &mut self,
        it: &'a ExprDictComp,
        outer: ScopeId,
    ) -> Datum {
        let Some(key) = &it.key else { return Datum::unfollowed("this comprehension") };
        let made = self.plain(Vec::new(), None);
        let scope = self.scope_in(outer, true);
        self.each_turn(&it.generators, scope, &mut |this| {
            let (key, value) = (this.eval(key, scope), this.eval(&it.value, scope));
            this.set_item(&made, &key, value);
        });
        made
    }

    fn each_turn(
        &mut self,
        clauses: &'a [Comprehension],
        scope: ScopeId,
        collect: Collect<'_, 'a>,
    ) {
        let Some((clause, inner)) = clauses.split_first() else { return collect(self) };
        let over = self.eval(&clause.iter, scope);
        let (items, site) = (self.iterate(&over), self.span(scope, clause));
        self.for_each_item(items, &mut |this, item| {
            this.assign(&clause.target, item, scope);
            this.descend(&site, |this| {
                this.filtered(&clause.ifs, scope, &mut |this| this.each_turn(inner, scope, collect))
            });
            Exits::onward()
        });
    }

    fn filtered(&mut self, tests: &'a [Expr], scope: ScopeId, collect: Collect<'_, 'a>) {
        let mut doubt = None;
        for test in tests {
            let condition = self.condition(test, scope);
            match condition.truth() {
                Some(true) => {}
                Some(false) => return,
                None => doubt = Some(condition),
            }
        }
        match doubt {
            Some(condition) => self.depending_on(&condition, collect),
            None => collect(self),
        }
    }

    /// Adds items to the end of a list.
    pub(super) fn extend(&mut self, list: &Datum, (items, gap): (Vec<Datum>, crate::machine::Gap)) {
        let Some(id) = list.as_object() else { return };
        self.spend(items.len() * 4);
        items.into_iter().for_each(|item| self.write(Cell::Items(id), item));
        let own = &mut self.objects[id.0].gap;
        *own = own.take().or(gap);
    }
}
