//! Statements.

use ruff_python_ast::{Expr, Pattern, Singleton, Stmt, StmtAugAssign, StmtIf, StmtMatch, StmtWith};

use super::exceptions::SUPPRESSOR;
use super::{Code, Machine};
use crate::machine::{Datum, Exits, Is, ScopeId};

/// One arm of an `if` or a `match`.
type Arm<'a> = (Test<'a>, &'a [Stmt]);

#[derive(Clone, Copy)]
enum Test<'a> {
    Always,
    Condition(&'a Expr),
    Case(&'a Pattern, Option<&'a Expr>),
}

impl<'a> Machine<'a> {
    pub(super) fn block(&mut self, statements: &'a [Stmt], scope: ScopeId) -> Exits {
        let mut rest = statements.iter();
        self.in_turn(&mut |this| {
            let statement = rest.next()?;
            let site = this.span(scope, statement);
            Some(this.descend(&site, |this| this.statement(statement, scope)).unwrap_or_default())
        })
    }

    fn statement(&mut self, statement: &'a Stmt, scope: ScopeId) -> Exits {
        match statement {
            Stmt::Expr(it) => self.for_effect(&it.value, scope),
            Stmt::Assign(it) => {
                let value = self.assigned_value(statement, &it.value, scope);
                it.targets.iter().for_each(|target| self.assign(target, value.clone(), scope));
            }
            Stmt::AnnAssign(it) => {
                if let Some(value) = &it.value {
                    let value = self.assigned_value(statement, value, scope);
                    self.assign(&it.target, value, scope);
                }
            }
            Stmt::AugAssign(it) => self.update(it, scope),
            Stmt::Delete(it) => it.targets.iter().for_each(|target| self.remove(target, scope)),
            Stmt::FunctionDef(it) => self.define_function(it, scope),
            Stmt::ClassDef(it) => self.define_class(it, scope),
            Stmt::Import(it) => it.names.iter().for_each(|alias| self.import(alias, scope)),
            Stmt::ImportFrom(it) => self.import_from(it, scope),
            Stmt::Global(it) => {
                it.names.iter().for_each(|name| self.take_from_outside(scope, name, true))
            }
            Stmt::Nonlocal(it) => {
                it.names.iter().for_each(|name| self.take_from_outside(scope, name, false))
            }
            Stmt::Assert(it) => {
                let condition = self.eval(&it.test, scope);
                self.language.risks += usize::from(self.truth(&condition) != Some(true));
            }
            Stmt::Return(it) => {
                let value =
                    it.value.as_ref().map_or(Is::Null.into(), |value| self.eval(value, scope));
                return Exits { returned: Some(value), ..Exits::default() };
            }
            Stmt::Break(_) => return Exits { breaks: true, ..Exits::default() },
            Stmt::Continue(_) => return Exits { continues: true, ..Exits::default() },
            Stmt::If(it) => return self.branch(it, scope),
            Stmt::Match(it) => return self.choose_case(it, scope),
            Stmt::For(it) => {
                let over = self.eval(&it.iter, scope);
                let items = self.iterate(&over);
                let exits = self.for_each_item(items, &mut |this, item| {
                    this.assign(&it.target, item, scope);
                    this.block(&it.body, scope)
                });
                return self.end_loop(exits, &it.orelse, scope);
            }
            Stmt::While(it) => {
                let mut test = |this: &mut Self| this.condition(&it.test, scope);
                let exits = self.while_true(&mut test, &mut |this| this.block(&it.body, scope));
                return self.end_loop(exits, &it.orelse, scope);
            }
            Stmt::With(it) => return self.with(it, scope),
            Stmt::Try(it) => return self.attempt(it, scope),
            Stmt::Raise(it) => return self.raise(&self.span(scope, it)),
            Stmt::Pass(_) | Stmt::TypeAlias(_) | Stmt::IpyEscapeCommand(_) => {}
        }
        Exits::onward()
    }

    fn assigned_value(&mut self, statement: &'a Stmt, value: &'a Expr, scope: ScopeId) -> Datum {
        let (value, site) = (self.eval(value, scope), self.span(scope, statement));
        self.note_flow(&site, &value);
        value.at(site)
    }

    fn update(&mut self, it: &'a StmtAugAssign, scope: ScopeId) {
        let (old, change) = (self.eval(&it.target, scope), self.eval(&it.value, scope));
        let site = self.span(scope, it);
        if !self.change_in_place(it.op, &old, &change, &site) {
            let new = self.binary(it.op, &old, &change, &site);
            self.assign(&it.target, new.at(site), scope);
        }
    }

    fn remove(&mut self, target: &'a Expr, scope: ScopeId) {
        let Expr::Subscript(subscript) = target else {
            return self.assign(target, Datum::unfollowed("a deleted name"), scope);
        };
        let (owner, key) = (self.eval(&subscript.value, scope), self.eval(&subscript.slice, scope));
        if owner.as_object().is_some() {
            self.call_method(&owner, "pop", vec![key].into(), &self.span(scope, target));
        }
    }

    fn branch(&mut self, it: &'a StmtIf, scope: ScopeId) -> Exits {
        let mut arms: Vec<Arm<'a>> = vec![(Test::Condition(&it.test), &it.body)];
        for clause in &it.elif_else_clauses {
            arms.push((clause.test.as_ref().map_or(Test::Always, Test::Condition), &clause.body));
        }
        self.first_arm(&arms, &Datum::default(), scope)
    }

    fn choose_case(&mut self, it: &'a StmtMatch, scope: ScopeId) -> Exits {
        let subject = self.eval(&it.subject, scope);
        let arms: Vec<Arm<'a>> = it
            .cases
            .iter()
            .map(|case| (Test::Case(&case.pattern, case.guard.as_deref()), &case.body[..]))
            .collect();
        self.first_arm(&arms, &subject, scope)
    }

    /// Takes the first arm whose test holds, and each before it whose test may.
    fn first_arm(&mut self, arms: &[Arm<'a>], subject: &Datum, scope: ScopeId) -> Exits {
        for (index, (test, body)) in arms.iter().enumerate() {
            let condition = match *test {
                Test::Always => true.into(),
                Test::Condition(condition) => self.condition(condition, scope),
                Test::Case(pattern, guard) => {
                    let fits = self.fits(pattern, subject, scope);
                    match guard {
                        Some(guard) if fits == Some(true) => self.condition(guard, scope),
                        _ => self.decided(fits, std::slice::from_ref(subject)),
                    }
                }
            };
            if condition.truth() == Some(false) {
                continue;
            }
            let site = body
                .first()
                .map_or_else(|| self.place(scope, 0..0), |first| self.span(scope, first));
            return self.fork(&condition, condition.truth(), &mut |this, holds| {
                if holds {
                    return this.block(body, scope);
                }
                this.descend(&site, |this| this.first_arm(&arms[index + 1..], subject, scope))
                    .unwrap_or_default()
            });
        }
        Exits::onward()
    }

    /// Patterns that take a value apart are not followed.
    fn fits(&mut self, pattern: &'a Pattern, subject: &Datum, scope: ScopeId) -> Option<bool> {
        match pattern {
            Pattern::MatchValue(it) => {
                let value = self.eval(&it.value, scope);
                self.equal(subject, &value)
            }
            Pattern::MatchSingleton(it) if it.value == Singleton::None => subject.is_nullish(),
            Pattern::MatchOr(it) => {
                let answers: Vec<_> =
                    it.patterns.iter().map(|one| self.fits(one, subject, scope)).collect();
                super::comparisons::any(&answers)
            }
            Pattern::MatchAs(it) => {
                it.name.iter().for_each(|name| self.assign_name(scope, name, subject.clone()));
                it.pattern.as_ref().map_or(Some(true), |inner| self.fits(inner, subject, scope))
            }
            _ => None,
        }
    }

    /// The `else` of a loop runs unless a `break` has ended it.
    fn end_loop(&mut self, exits: Exits, otherwise: &'a [Stmt], scope: ScopeId) -> Exits {
        if otherwise.is_empty() || !exits.goes_on {
            return exits.after_loop();
        }
        if !exits.may_leave() {
            return self.block(otherwise, scope);
        }
        let cause = exits.cause();
        let later = self
            .depending_on(&Is::Unknown(cause.clone()).into(), |this| this.block(otherwise, scope));
        self.any_of(Exits { goes_on: false, ..exits }.after_loop(), later, &cause)
    }

    fn with(&mut self, it: &'a StmtWith, scope: ScopeId) -> Exits {
        let mut suppresses = false;
        for item in &it.items {
            let manager = self.eval(&item.context_expr, scope);
            suppresses |= matches!(&manager.is, Is::External(path) if &**path == SUPPRESSOR);
            let value = match self.code(&manager) {
                Some(Code::File(_)) => manager,
                _ => self.call_method(
                    &manager,
                    "__enter__",
                    Vec::new().into(),
                    &self.span(scope, item),
                ),
            };
            item.optional_vars.iter().for_each(|target| self.assign(target, value.clone(), scope));
        }
        if suppresses {
            return self.with_errors_suppressed(&it.body, scope);
        }
        self.block(&it.body, scope)
    }
}
