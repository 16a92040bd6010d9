//! `raise`, `try` and `contextlib.suppress`.

use ruff_python_ast::{ExceptHandler, Stmt, StmtTry};
use willjoin_model::Span;

use super::Machine;
use crate::machine::{Datum, Exits, ScopeId};

/// Stands for what `contextlib.suppress(…)` gives.
pub const SUPPRESSOR: &str = "contextlib.suppress()";

impl<'a> Machine<'a> {
    /// Whether an error at the present step would end the program.
    pub(super) fn is_uncaught(&self) -> bool {
        self.language.handlers == 0
    }

    pub(super) fn raise(&mut self, site: &Span) -> Exits {
        self.language.risks += 1;
        if self.is_uncaught() && self.assumptions().is_empty() {
            self.outcome.has_raised = true;
            let reason = "with these values the program raises here, so the rest was not checked";
            self.note_unchecked(reason.to_owned(), &site.first_line());
        }
        Exits::default()
    }

    pub(super) fn attempt(&mut self, attempt: &'a StmtTry, scope: ScopeId) -> Exits {
        let exits = if attempt.handlers.is_empty() {
            self.block(&attempt.body, scope)
        } else {
            self.with_handlers(attempt, scope)
        };
        let last = self.block(&attempt.finalbody, scope);
        // A `return` in `finally` takes the place of whatever ended the block.
        if !last.goes_on {
            return last;
        }
        if !last.may_leave() {
            return exits;
        }
        let cause = last.cause();
        self.any_of(exits, Exits { goes_on: false, ..last }, &cause)
    }

    /// The handlers count only if the block met something unknown, or raised.
    fn with_handlers(&mut self, attempt: &'a StmtTry, scope: ScopeId) -> Exits {
        // A handler that only raises again leaves nobody to see a half-done block.
        let goes_on = |ExceptHandler::ExceptHandler(handler): &ExceptHandler| {
            !handler.body.last().is_some_and(|last| last.is_raise_stmt())
        };
        let catches = attempt.handlers.iter().any(goes_on);
        let (mut exits, error) = self.tried(&[&attempt.body, &attempt.orelse], catches, scope);
        let Some(error) = error else { return exits };
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let handled = self.depending_on(&error, |this| {
                handler.name.iter().for_each(|name| this.assign_name(scope, name, error.clone()));
                this.block(&handler.body, scope)
            });
            exits = self.any_of(exits, handled, &error.cause());
        }
        exits
    }

    /// As a `try` whose handler does nothing.
    pub(super) fn with_errors_suppressed(&mut self, body: &'a [Stmt], scope: ScopeId) -> Exits {
        match self.tried(&[body], true, scope) {
            (exits, Some(error)) => self.any_of(exits, Exits::onward(), &error.cause()),
            (exits, None) => exits,
        }
    }

    /// Follows the blocks in turn. Also gives the error, if they may raise one that is caught.
    fn tried(
        &mut self,
        blocks: &[&'a [Stmt]],
        catches: bool,
        scope: ScopeId,
    ) -> (Exits, Option<Datum>) {
        let (risks_before, absent_before) = (self.language.risks, self.outcome.absent_files.len());
        self.open_doubt(None);
        self.language.handlers += usize::from(catches);
        let mut blocks = blocks.iter();
        let exits = self.in_turn(&mut |this| Some(this.block(blocks.next()?, scope)));
        self.language.handlers -= usize::from(catches);
        if !catches || self.language.risks == risks_before {
            self.close_doubt(None);
            return (exits, None);
        }
        let error = Datum::unfollowed("an exception");
        self.close_doubt(Some(&error.cause()));
        self.outcome.absent_files.truncate(absent_before);
        (exits, Some(error))
    }
}
