//! Statements, and the ways out of them.

use oxc_ast::ast::{
    Declaration, Expression, ForStatementInit, ForStatementLeft, Statement, SwitchStatement,
    TryStatement, VariableDeclaration, VariableDeclarationKind,
};
use oxc_span::GetSpan;
use willjoin_model::Text;

use super::Machine;
use crate::machine::{Datum, Exits, Is, ScopeId, is_same};

impl<'a> Machine<'a> {
    pub(super) fn block(&mut self, statements: &'a [Statement<'a>], scope: ScopeId) -> Exits {
        self.hoist(statements, scope);
        let mut rest = statements.iter();
        self.in_turn(&mut |this| Some(this.execute(rest.next()?, scope)))
    }

    fn hoist(&mut self, statements: &'a [Statement<'a>], scope: ScopeId) {
        for statement in statements {
            let declaration = match statement {
                Statement::ExportDeclaration(export) => Some(&export.declaration),
                other => other.as_declaration(),
            };
            if let Some(Declaration::FunctionDeclaration(function)) = declaration
                && let (Some(id), Some(_)) = (&function.id, &function.body)
            {
                let value = self.function(function, scope, None);
                self.declare(scope, id.name.as_str(), value);
            }
        }
    }

    fn execute(&mut self, statement: &'a Statement<'a>, scope: ScopeId) -> Exits {
        let site = self.span(scope, statement.span());
        self.descend(&site, |this| this.statement(statement, scope)).unwrap_or_default()
    }

    fn statement(&mut self, statement: &'a Statement<'a>, scope: ScopeId) -> Exits {
        match statement {
            Statement::ExpressionStatement(it) => self.for_effect(&it.expression, scope),
            Statement::BlockStatement(it) => {
                let inner = self.scope_in(scope, false);
                return self.block(&it.body, inner);
            }
            Statement::ReturnStatement(it) => {
                let value = it.argument.as_ref().map(|value| self.eval(value, scope));
                return Exits { returned: Some(value.unwrap_or_default()), ..Exits::default() };
            }
            Statement::IfStatement(it) => {
                return self.branch(&it.test, &it.consequent, it.alternate.as_ref(), scope);
            }
            Statement::ForOfStatement(it) => {
                return self.for_each(&it.left, &it.right, &it.body, false, scope);
            }
            Statement::ForInStatement(it) => {
                return self.for_each(&it.left, &it.right, &it.body, true, scope);
            }
            Statement::ForStatement(it) => {
                let inner = self.scope_in(scope, false);
                match &it.init {
                    Some(ForStatementInit::VariableDeclaration(variables)) => {
                        self.variables(variables, inner)
                    }
                    other => other
                        .iter()
                        .filter_map(|init| init.as_expression())
                        .for_each(|init| self.for_effect(init, inner)),
                }
                return self.repeat(it.test.as_ref(), it.update.as_ref(), &it.body, false, inner);
            }
            Statement::WhileStatement(it) => {
                return self.repeat(Some(&it.test), None, &it.body, false, scope);
            }
            Statement::DoWhileStatement(it) => {
                return self.repeat(Some(&it.test), None, &it.body, true, scope);
            }
            Statement::SwitchStatement(it) => return self.switch(it, scope),
            Statement::TryStatement(it) => return self.attempt(it, scope),
            Statement::ThrowStatement(_) => return Exits::default(),
            Statement::BreakStatement(it) => {
                return Exits { breaks: true, ..Exits::default() }.or_anywhere(it.label.is_some());
            }
            Statement::ContinueStatement(it) => {
                return Exits { continues: true, ..Exits::default() }
                    .or_anywhere(it.label.is_some());
            }
            // Where a jump to a label lands is not followed, so all that is under one is in doubt.
            Statement::LabeledStatement(it) => {
                let exits = self.depending_on(&Datum::unfollowed("a label"), |this| {
                    this.execute(&it.body, scope)
                });
                return Exits { goes_on: true, breaks: false, continues: false, ..exits };
            }
            other => match (other.as_declaration(), other.as_module_declaration()) {
                (Some(declaration), _) => self.declaration(declaration, scope),
                (_, Some(declaration)) => self.import_or_export(declaration, scope),
                _ => {}
            },
        }
        Exits::onward()
    }

    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>, scope: ScopeId) {
        let value = match declaration {
            Declaration::VariableDeclaration(variables) => return self.variables(variables, scope),
            Declaration::ClassDeclaration(class) => self.class(class, scope),
            Declaration::TSImportEqualsDeclaration(import) => self.import_equals(import, scope),
            Declaration::TSNamespaceDeclaration(it) if !it.declare => {
                let exports = self.namespace(it, scope);
                return self.declare(scope, it.id.name.as_str(), exports);
            }
            Declaration::TSEnumDeclaration(it) => {
                let (mut entries, mut previous) = (Vec::new(), Some(-1));
                for member in &it.body.members {
                    let counted = || {
                        previous.map_or_else(
                            || Datum::unfollowed("an enum"),
                            |number: i64| Is::Number(number as f64 + 1.0).into(),
                        )
                    };
                    let value = member
                        .initializer
                        .as_ref()
                        .map_or_else(counted, |value| self.eval(value, scope));
                    previous = value.as_index();
                    entries.push((Text::new(member.id.static_name().as_str()), value));
                }
                self.plain(entries, None)
            }
            _ => return,
        };
        declaration
            .id()
            .into_iter()
            .for_each(|id| self.declare(scope, id.name.as_str(), value.clone()));
    }

    fn variables(&mut self, variables: &'a VariableDeclaration<'a>, scope: ScopeId) {
        for declarator in variables.declarations.iter().filter(|_| !variables.declare) {
            let value = declarator.init.as_ref().map(|init| self.eval(init, scope));
            value
                .iter()
                .for_each(|value| self.note_flow(&self.span(scope, declarator.span), value));
            match variables.kind {
                VariableDeclarationKind::Var => self.bind_var(&declarator.id, value, scope),
                _ => self.bind(&declarator.id, value.unwrap_or_default(), scope),
            }
        }
    }

    fn branch(
        &mut self,
        test: &'a Expression<'a>,
        then: &'a Statement<'a>,
        otherwise: Option<&'a Statement<'a>>,
        scope: ScopeId,
    ) -> Exits {
        let condition = self.eval(test, scope);
        self.fork(&condition, condition.truth(), &mut |this, holds| {
            let arm = if holds { Some(then) } else { otherwise };
            arm.map_or_else(Exits::onward, |arm| this.execute(arm, scope))
        })
    }

    fn for_each(
        &mut self,
        left: &'a ForStatementLeft<'a>,
        right: &'a Expression<'a>,
        body: &'a Statement<'a>,
        keys: bool,
        scope: ScopeId,
    ) -> Exits {
        let over = self.eval(right, scope);
        let (items, gap) = match keys {
            true => {
                let (entries, gap) = self.entries_of(&over);
                (entries.into_iter().map(|(key, _)| key.into()).collect(), gap)
            }
            false => self.items_of(&over),
        };
        let exits = self.for_each_item((items, gap), &mut |this, item| {
            let inner = this.scope_in(scope, false);
            match left {
                ForStatementLeft::VariableDeclaration(it) => {
                    it.declarations.iter().for_each(|it| this.bind(&it.id, item.clone(), inner))
                }
                other => other
                    .as_assignment_target()
                    .into_iter()
                    .for_each(|target| this.assign(target, item.clone(), inner)),
            }
            this.execute(body, inner)
        });
        exits.after_loop()
    }

    fn repeat(
        &mut self,
        test: Option<&'a Expression<'a>>,
        update: Option<&'a Expression<'a>>,
        body: &'a Statement<'a>,
        mut skips_test: bool,
        scope: ScopeId,
    ) -> Exits {
        let mut goes_on = |this: &mut Self| match test {
            Some(test) if !std::mem::take(&mut skips_test) => this.eval(test, scope),
            _ => true.into(),
        };
        let exits = self.while_true(&mut goes_on, &mut |this| {
            let exits = this.execute(body, scope);
            update.into_iter().for_each(|update| this.for_effect(update, scope));
            exits
        });
        exits.after_loop()
    }

    fn switch(&mut self, switch: &'a SwitchStatement<'a>, scope: ScopeId) -> Exits {
        let (value, inner) = (self.eval(&switch.discriminant, scope), self.scope_in(scope, false));
        let matches: Vec<Option<bool>> = switch
            .cases
            .iter()
            .map(|case| {
                case.test
                    .as_ref()
                    .map_or(Some(false), |test| is_same(&value, &self.eval(test, scope)))
            })
            .collect();
        let default = switch.cases.iter().position(|case| case.test.is_none());
        let from = |this: &mut Self, start: Option<usize>| {
            let mut cases = switch.cases.iter().skip(start.unwrap_or(usize::MAX));
            this.in_turn(&mut |this| Some(this.block(&cases.next()?.consequent, inner)))
                .after_loop()
        };
        let certain = matches.iter().position(|is_match| *is_match == Some(true));
        let doubtful: Vec<usize> = (0..certain.unwrap_or(matches.len()))
            .filter(|index| matches[*index].is_none())
            .collect();
        if doubtful.is_empty() {
            return from(self, certain.or(default));
        }
        // A label with no statements shares those of the next.
        let has_own = |index: &usize| !switch.cases[*index].consequent.is_empty();
        let mut starts: Vec<Option<usize>> = doubtful
            .into_iter()
            .map(Some)
            .chain([certain.or(default)])
            .map(|start| (start?..matches.len()).find(has_own))
            .collect();
        starts.dedup();
        starts.into_iter().fold(Exits::default(), |all, start| {
            let exits = self.depending_on(&value, |this| from(this, start));
            self.any_of(all, exits, &value.cause())
        })
    }

    fn attempt(&mut self, attempt: &'a TryStatement<'a>, scope: ScopeId) -> Exits {
        let (inner, absent_before) = (self.scope_in(scope, false), self.outcome.absent_files.len());
        let error = Datum::unfollowed("an exception");
        let body = |this: &mut Self| this.block(&attempt.block.body, inner);
        // With a handler, the program goes on from wherever in the block it is thrown out.
        let mut exits = if attempt.handler.is_some() {
            self.in_doubt(&error.cause(), None, body)
        } else {
            body(self)
        };
        if let Some(handler) = &attempt.handler {
            self.outcome.absent_files.truncate(absent_before);
            let inner = self.scope_in(scope, false);
            handler
                .param
                .iter()
                .for_each(|parameter| self.bind(&parameter.pattern, error.clone(), inner));
            let handled = self.depending_on(&error, |this| this.block(&handler.body.body, inner));
            exits = self.any_of(exits, handled, &error.cause());
        }
        if let Some(finalizer) = &attempt.finalizer {
            let inner = self.scope_in(scope, false);
            self.block(&finalizer.body, inner);
        }
        exits
    }
}
