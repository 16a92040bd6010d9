//! The ways out of statements, and branches, loops and calls on unknown conditions.

use std::sync::Arc;

use willjoin_model::{Hole, Span};

use super::{Datum, Gap, Language, Machine, ScopeId, assumption, part_of};

/// Every way in which some statements may end. None at all means that they throw.
#[derive(Default)]
pub struct Exits {
    pub goes_on: bool,
    pub returned: Option<Datum>,
    pub breaks: bool,
    pub continues: bool,
    /// What decides between them, if there are several.
    pub cause: Option<Arc<Hole>>,
}

impl Exits {
    pub fn onward() -> Self {
        Self { goes_on: true, ..Self::default() }
    }

    pub fn may_leave(&self) -> bool {
        self.returned.is_some() || self.breaks || self.continues
    }

    pub fn cause(&self) -> Arc<Hole> {
        self.cause.clone().unwrap_or_else(|| Datum::default().cause())
    }

    pub fn after_loop(self) -> Self {
        Self { goes_on: self.goes_on || self.breaks, breaks: false, ..self }
    }

    pub fn or_anywhere(self, is_labelled: bool) -> Self {
        Self { goes_on: is_labelled, ..self }
    }

    /// As one turn of a loop, in which `continue` leads on to the next.
    pub fn after_turn(self) -> Self {
        Self { goes_on: self.goes_on || self.continues, continues: false, ..self }
    }
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn any_of(&mut self, a: Exits, b: Exits, cause: &Arc<Hole>) -> Exits {
        let returned = match (a.returned, b.returned) {
            (Some(one), Some(other)) => Some(self.either(one, other, cause)),
            (one, other) => one.or(other),
        };
        Exits {
            goes_on: a.goes_on || b.goes_on,
            returned,
            breaks: a.breaks || b.breaks,
            continues: a.continues || b.continues,
            cause: Some(cause.clone()),
        }
    }

    /// Takes steps until one does not go on. After one that may leave, the rest are in doubt.
    pub fn in_turn(&mut self, next: &mut dyn FnMut(&mut Self) -> Option<Exits>) -> Exits {
        let mut exits = loop {
            match next(self).filter(|_| !self.is_halted) {
                None => return Exits::onward(),
                Some(exits) if !exits.goes_on => return exits,
                Some(exits) if exits.may_leave() => break exits,
                Some(_) => {}
            }
        };
        let cause = exits.cause();
        self.in_doubt(&cause, Some(assumption(&cause)), |this| {
            while let Some(later) =
                exits.goes_on.then(|| next(this)).flatten().filter(|_| !this.is_halted)
            {
                exits = this.any_of(Exits { goes_on: false, ..exits }, later, &cause);
            }
            exits
        })
    }

    /// Takes the arm for `true` or for `false`, or both if `truth` is unknown.
    pub fn fork(
        &mut self,
        condition: &Datum,
        truth: Option<bool>,
        arm: &mut dyn FnMut(&mut Self, bool) -> Exits,
    ) -> Exits {
        if let Some(holds) = truth {
            return arm(self, holds);
        }
        let [a, b] =
            [true, false].map(|holds| self.depending_on(condition, |this| arm(this, holds)));
        self.any_of(a, b, &condition.cause())
    }

    /// One turn for each item. With a gap there may be none.
    pub fn for_each_item(
        &mut self,
        (items, gap): (Vec<Datum>, Gap),
        turn: &mut dyn FnMut(&mut Self, Datum) -> Exits,
    ) -> Exits {
        let mut rest = items.into_iter();
        let mut next = |this: &mut Self| Some(turn(this, rest.next()?).after_turn());
        let Some(cause) = gap else { return self.in_turn(&mut next) };
        let exits = self.in_doubt(&cause, Some(assumption(&cause)), |this| this.in_turn(&mut next));
        self.any_of(exits, Exits::onward(), &cause)
    }

    /// Turns for as long as `test` gives a true value. A loop whose end is unknown is taken one more time.
    pub fn while_true(
        &mut self,
        test: &mut dyn FnMut(&mut Self) -> Datum,
        turn: &mut dyn FnMut(&mut Self) -> Exits,
    ) -> Exits {
        let (mut is_over, mut unsure_turns) = (false, 0);
        self.in_turn(&mut |this| {
            let condition = if is_over { false.into() } else { test(this) };
            let exits = match condition.truth() {
                Some(holds) => holds.then(|| turn(this).after_turn())?,
                None => {
                    is_over = true;
                    let exits = this.depending_on(&condition, |this| turn(this).after_turn());
                    this.any_of(exits, Exits::onward(), &condition.cause())
                }
            };
            // `while (true)` with a way out that cannot be decided would never end.
            unsure_turns += usize::from(exits.goes_on && exits.may_leave());
            is_over |= unsure_turns > 1;
            Some(exits)
        })
    }

    /// Follows the function that starts at `start` in the file of `scope`. `None` if it calls itself on an unknown
    /// condition, which would never end.
    pub fn enter(
        &mut self,
        scope: ScopeId,
        start: u32,
        follow: impl FnOnce(&mut Self) -> Datum,
    ) -> Option<Datum> {
        let identity = (self.scopes[scope.0].file, start);
        let conditions = self.doubts.iter().filter(|doubt| doubt.assumption.is_some()).count();
        if self.active.iter().any(|(other, before)| *other == identity && *before < conditions) {
            return None;
        }
        self.active.push((identity, conditions));
        self.outcome.reach.functions.insert(identity);
        let result = follow(self);
        self.active.pop();
        Some(result)
    }

    /// What a function gives whose body ends in these ways. `nothing` is what it gives without a `return`.
    pub fn result_of(&mut self, exits: Exits, nothing: Datum) -> Datum {
        match (exits.returned, exits.goes_on, exits.cause) {
            (Some(value), true, Some(cause)) => self.either(nothing, value, &cause),
            (Some(value), ..) => value,
            (None, true, _) => nothing,
            (None, false, _) => Datum::unfollowed("an exception"),
        }
    }

    /// It may do anything with the resources that it is given, and call any function among its arguments.
    pub fn call_unknown(&mut self, callee: &Datum, arguments: &[Datum], site: &Span) -> Datum {
        let cause = callee
            .hole()
            .unwrap_or_else(|| self.derived("call", std::slice::from_ref(callee)).cause());
        let name = cause.name.rsplit(['.', '(']).next().unwrap_or_default().trim_end_matches(')');
        let mut operands = [std::slice::from_ref(callee), arguments].concat();
        self.note_maker_of_files(callee, arguments);
        if !self.is_harmless(callee) {
            self.escape(callee, arguments, site);
            for callback in arguments {
                if self.is_function(callback) {
                    let given = vec![Datum::from(part_of(&cause, "*")); 3];
                    operands.push(
                        self.depending_on(callee, |this| L::call_back(this, callback, given, site)),
                    );
                }
            }
        }
        self.derived(name, &operands)
    }
}
