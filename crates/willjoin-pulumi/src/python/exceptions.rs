//! `raise` and `try`.

use ruff_python_ast::{ExceptHandler, StmtTry};
use willjoin_model::Span;

use super::Machine;
use crate::machine::{Datum, Exits, ScopeId};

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
        self.block(&attempt.finalbody, scope);
        exits
    }

    /// The handlers count only if the block met something unknown, or raised.
    fn with_handlers(&mut self, attempt: &'a StmtTry, scope: ScopeId) -> Exits {
        let error = Datum::unfollowed("an exception");
        let (risks_before, absent_before) = (self.language.risks, self.outcome.absent_files.len());
        self.open_doubt(None);
        // A handler that only raises again leaves nobody to see a half-done block.
        let goes_on = |ExceptHandler::ExceptHandler(handler): &ExceptHandler| {
            !handler.body.last().is_some_and(|last| last.is_raise_stmt())
        };
        let catches = attempt.handlers.iter().any(goes_on);
        self.language.handlers += usize::from(catches);
        let mut blocks = [&attempt.body, &attempt.orelse].into_iter();
        let mut exits = self.in_turn(&mut |this| Some(this.block(blocks.next()?, scope)));
        self.language.handlers -= usize::from(catches);
        let is_in_doubt = catches && self.language.risks > risks_before;
        self.close_doubt(Some(&error.cause()).filter(|_| is_in_doubt));
        if !is_in_doubt {
            return exits;
        }
        self.outcome.absent_files.truncate(absent_before);
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let handled = self.depending_on(&error, |this| {
                handler.name.iter().for_each(|name| this.assign_name(scope, name, error.clone()));
                this.block(&handler.body, scope)
            });
            exits = self.any_of(exits, handled, &error.cause());
        }
        exits
    }
}
