//! Walks a script's syntax tree in the order that a shell would run it.

use std::collections::HashMap;
use std::rc::Rc;

use shuck_ast::{
    Assignment, AssignmentValue, BinaryCommand, BinaryOp, BuiltinCommand, Command, CompoundCommand,
    DeclClause, DeclOperand, IfCommand, RedirectKind, RedirectTarget, SimpleCommand, Stmt, StmtSeq,
    StmtTerminator,
};
use willjoin_model::{Text, text};

use super::state::{State, run_time_value};
use super::words::{Expansion, slice};
use super::{Abort, Process, Script, Step, Wait};

/// Functions are followed at each call, so a short script can have very many steps.
const MOST_STATEMENTS: usize = 20_000;
const DEEPEST: usize = 128;
/// Of variables, since each step keeps a copy of them, and of a function's arguments, which a call can double.
const MOST_VALUES: usize = 500;
/// Of variables in all those copies together.
const MOST_COPIED_VALUES: usize = 500_000;

/// What becomes of a statement's exit status.
#[derive(Clone, Default)]
struct Status {
    /// A condition tests it, which switches errexit off for all that it runs.
    tested: bool,
    /// It is also the status of a function or subshell, whose failure has this effect.
    passes_to: Option<Abort>,
}

impl Status {
    const TESTED: Self = Self { tested: true, passes_to: None };

    fn not_last(&self) -> Self {
        Self { tested: self.tested, passes_to: None }
    }
}

struct Flow<'a> {
    source: &'a Text,
    state: State,
    functions: HashMap<&'a str, &'a Stmt>,
    /// Each open process, with what its own failure does to those around it.
    processes: Vec<(Process, Option<Abort>)>,
    branches: Vec<(usize, usize)>,
    /// Counts statements, and so gives processes and branches their numbers.
    counter: usize,
    depth: usize,
    copied_values: usize,
    detached: bool,
    after_return: bool,
    /// The outermost pipeline that is being followed.
    pipeline: Option<Text>,
    script: Script,
}

pub fn follow(source: &Text, body: &StmtSeq, shebang: Option<Text>) -> Script {
    let mut state = State::default();
    if let Some(line) = shebang {
        state.set_options(
            line.shape().split_whitespace().skip_while(|word| !word.starts_with('-')),
            &line,
        );
    }
    let (functions, branches, script) = Default::default();
    let mut flow = Flow {
        source,
        state,
        functions,
        processes: vec![(0, None)],
        branches,
        counter: 0,
        depth: 0,
        copied_values: 0,
        detached: false,
        after_return: false,
        pipeline: None,
        script,
    };
    flow.sequence(body, &Status::default());
    flow.script
}

/// The parser's own span of a statement takes in the comment after it.
fn end_of(mut statement: &Stmt) -> usize {
    while let Command::Binary(binary) = &statement.command {
        statement = &binary.right;
    }
    let Command::Simple(command) = &statement.command else { return statement.span.end.offset() };
    let words = command.args.iter().chain([&command.name]).map(|word| word.span);
    let spans = words
        .chain(command.assignments.iter().map(|it| it.span))
        .chain(statement.redirects.iter().map(|it| it.span));
    spans.map(|span| span.end.offset()).fold(0, usize::max).min(statement.span.end.offset())
}

fn is_pipe(operator: BinaryOp) -> bool {
    matches!(operator, BinaryOp::Pipe | BinaryOp::PipeAll)
}

impl<'a> Flow<'a> {
    fn written(&self, statement: &Stmt) -> Text {
        let (start, end) = (statement.span.start.offset(), end_of(statement));
        let written = self.source.slice(start..end.max(start));
        written.narrow(written.shape().trim().trim_end_matches([';', '&', '|']).trim_end())
    }

    fn number(&mut self) -> usize {
        self.counter += 1;
        self.counter
    }

    /// What a failure with this status ends.
    fn abort(&self, status: &Status) -> Option<Abort> {
        let by_errexit =
            self.state.errexit.clone().filter(|_| !status.tested).and_then(|errexit| {
                let (process, outer) = self.processes.last()?;
                Some(outer.clone().unwrap_or(Abort { process: *process, errexit }))
            });
        by_errexit.into_iter().chain(status.passes_to.clone()).min_by_key(|abort| abort.process)
    }

    fn sequence(&mut self, body: &'a StmtSeq, status: &Status) {
        for (index, statement) in body.stmts.iter().enumerate() {
            self.statement(
                statement,
                &if index + 1 == body.stmts.len() { status.clone() } else { status.not_last() },
            );
        }
    }

    /// Runs `body` in a subshell, whose failure has the effect `abort`.
    fn subshell(
        &mut self,
        abort: Option<Abort>,
        tested: bool,
        body: impl FnOnce(&mut Self, &Status),
    ) {
        let (outer, process) = (self.state.clone(), self.number());
        self.processes.push((process, abort.clone()));
        body(self, &Status { tested, passes_to: abort });
        self.processes.pop();
        self.state = outer;
    }

    /// Runs each arm from the present state. `exhaustive` says that one of them must run.
    fn branch(&mut self, arms: usize, exhaustive: bool, mut run: impl FnMut(&mut Self, usize)) {
        let (before, statement) = (self.state.clone(), self.number());
        let mut after = (!exhaustive).then(|| before.clone());
        for arm in 0..arms {
            self.state = before.clone();
            self.branches.push((statement, arm));
            run(self, arm);
            self.branches.pop();
            after.get_or_insert_with(|| self.state.clone()).merge(&self.state);
        }
        self.state = after.unwrap_or(before);
    }

    fn statement(&mut self, statement: &'a Stmt, status: &Status) {
        if self.number() > MOST_STATEMENTS
            || self.depth > DEEPEST
            || self.state.variables.count() > MOST_VALUES
            || self.copied_values > MOST_COPIED_VALUES
        {
            self.script.unread = Some(super::TOO_MUCH.to_owned());
            return;
        }
        self.depth += 1;
        let status = if statement.negated { &Status::TESTED } else { status };
        if matches!(statement.terminator, Some(StmtTerminator::Background(_))) {
            let outer = std::mem::replace(&mut self.detached, true);
            self.subshell(None, status.tested, |flow, status| flow.command(statement, status));
            self.detached = outer;
        } else {
            self.command(statement, status);
        }
        self.depth -= 1;
    }

    fn command(&mut self, statement: &'a Stmt, status: &Status) {
        match &statement.command {
            Command::Simple(command) => self.simple(statement, command, status),
            Command::Decl(clause) => self.declaration(statement, clause),
            Command::Binary(binary) => {
                let outer = self.pipeline.clone();
                if is_pipe(binary.op) && outer.is_none() {
                    self.pipeline = Some(self.written(statement));
                }
                self.binary(binary, status);
                self.pipeline = outer;
            }
            Command::Compound(compound) => self.compound(statement, compound, status),
            Command::Function(function) => {
                let names =
                    function.header.entries.iter().filter_map(|entry| entry.static_name.as_ref());
                self.functions.extend(names.map(|name| (name.as_str(), &*function.body)));
            }
            Command::Builtin(builtin) => {
                let name = match builtin {
                    BuiltinCommand::Exit(_) => "exit",
                    BuiltinCommand::Return(_) => "return",
                    BuiltinCommand::Break(_) => "break",
                    BuiltinCommand::Continue(_) => "continue",
                };
                self.record(statement, vec![Text::new(name)], None);
                self.after_return |= name == "return";
            }
            Command::AnonymousFunction(_) => {}
        }
    }

    fn binary(&mut self, binary: &'a BinaryCommand, status: &Status) {
        // A chain leans to the left, and is unrolled here so that its length costs no depth.
        let (mut first, mut rest) = (&*binary.left, vec![(binary.op, &*binary.right)]);
        while let Command::Binary(inner) = &first.command
            && is_pipe(inner.op) == is_pipe(binary.op)
            && !first.negated
        {
            rest.push((inner.op, &inner.right));
            first = &inner.left;
        }
        let members: Vec<&Stmt> =
            std::iter::once(first).chain(rest.iter().rev().map(|(_, member)| *member)).collect();
        for (index, member) in members.iter().enumerate() {
            let later = &rest[..members.len() - 1 - index];
            if is_pipe(binary.op) {
                let abort = self.abort(status).filter(|_| later.is_empty() || self.state.pipefail);
                self.subshell(abort, status.tested, |flow, status| flow.statement(member, status));
                continue;
            }
            // `a && b` fails with `a`, which only matters where that status is passed on.
            let passes_to = status
                .passes_to
                .clone()
                .filter(|_| later.iter().all(|(op, _)| *op == BinaryOp::And));
            let status = Status { tested: status.tested || !later.is_empty(), passes_to };
            match index {
                0 => self.statement(member, &status),
                _ => self.branch(1, false, |flow, _| flow.statement(member, &status)),
            }
        }
    }

    fn compound(&mut self, statement: &Stmt, compound: &'a CompoundCommand, status: &Status) {
        match compound {
            CompoundCommand::BraceGroup(body) => self.sequence(body, status),
            CompoundCommand::Subshell(body) => {
                self.subshell(self.abort(status), status.tested, |flow, status| {
                    flow.sequence(body, status)
                })
            }
            CompoundCommand::If(command) => self.conditional(command, status),
            CompoundCommand::Case(command) => {
                self.branch(command.cases.len(), false, |flow, arm| {
                    flow.sequence(&command.cases[arm].body, status)
                });
            }
            CompoundCommand::While(command) => {
                self.wait(statement, &command.condition, &command.body, false, status)
            }
            CompoundCommand::Until(command) => {
                self.wait(statement, &command.condition, &command.body, true, status)
            }
            CompoundCommand::ArithmeticFor(command) => self.repeat(&command.body, status),
            CompoundCommand::For(command) => {
                for name in command.targets.iter().filter_map(|target| target.name.as_ref()) {
                    self.state.variables_mut().forget(name.as_str());
                }
                self.repeat(&command.body, status);
            }
            CompoundCommand::Time(command) => {
                command.command.iter().for_each(|inner| self.statement(inner, status))
            }
            _ => {}
        }
    }

    fn conditional(&mut self, command: &'a IfCommand, status: &Status) {
        self.sequence(&command.condition, &Status::TESTED);
        let arms = 1 + command.elif_branches.len() + usize::from(command.else_branch.is_some());
        self.branch(arms, command.else_branch.is_some(), |flow, arm| {
            match arm.checked_sub(1).map(|at| command.elif_branches.get(at)) {
                None => flow.sequence(&command.then_branch, status),
                Some(Some((condition, body))) => {
                    flow.sequence(condition, &Status::TESTED);
                    flow.sequence(body, status);
                }
                Some(None) => {
                    command.else_branch.iter().for_each(|body| flow.sequence(body, status))
                }
            }
        });
    }

    fn wait(
        &mut self,
        statement: &Stmt,
        condition: &'a StmtSeq,
        body: &'a StmtSeq,
        is_until: bool,
        status: &Status,
    ) {
        let start = self.script.steps.len();
        self.sequence(condition, &Status::TESTED);
        let tested = start..self.script.steps.len();
        self.repeat(body, status);
        let leaves = |step: &Step| {
            matches!(step.program(), "break" | "exit" | "return")
                || step.is_unknown()
                || (step.abort.is_some() && !matches!(step.program(), "sleep" | "echo"))
        };
        let is_negated = condition.stmts.first().is_some_and(|first| first.negated);
        // A condition with `&&`, `||` or `[[` may well count its tries.
        let is_simple = !["&&", "||", "[[", "(("]
            .iter()
            .any(|mark| slice(self.source, condition.span).shape().contains(mark));
        if is_simple && !self.detached && !self.script.steps[tested.end..].iter().any(leaves) {
            let written = slice(self.source, statement.span).line_at(0);
            self.script.waits.push(Wait {
                written,
                condition: tested,
                is_until: is_until != is_negated,
                is_conditional: !self.branches.is_empty(),
            });
        }
    }

    fn repeat(&mut self, body: &'a StmtSeq, status: &Status) {
        self.branch(1, false, |flow, _| flow.sequence(body, &status.not_last()));
    }

    /// Command substitutions do not inherit errexit. Only the last one's status can count.
    fn substitute(&mut self, bodies: Vec<&'a StmtSeq>, abort: Option<Abort>) {
        for (index, body) in bodies.iter().enumerate() {
            self.subshell(
                abort.clone().filter(|_| index + 1 == bodies.len()),
                false,
                |flow, status| {
                    flow.state.errexit = None;
                    flow.sequence(body, status);
                },
            );
        }
    }

    /// Returns the command substitutions in the value.
    fn assign(&mut self, assignment: &'a Assignment, export: bool) -> Vec<&'a StmtSeq> {
        let name = assignment.target.name.as_str();
        let mut expansion = Expansion::new(self.source, &self.state);
        let value =
            match (&assignment.value, self.state.variables.get(name).filter(|_| assignment.append))
            {
                (AssignmentValue::Scalar(word), None) if assignment.target.subscript.is_none() => {
                    expansion.value(word)
                }
                (AssignmentValue::Scalar(word), Some(old)) if old.len() < 4096 => {
                    text![old, expansion.value(word)]
                }
                _ => run_time_value(&format!("${name}")),
            };
        let (substitutions, export) = (expansion.substitutions, export || self.state.export_all);
        self.state.variables_mut().set(name, value, export);
        substitutions
    }

    /// `export X=$(cmd)` succeeds whatever `cmd` does.
    fn declaration(&mut self, statement: &'a Stmt, clause: &'a DeclClause) {
        let is_export_flag = |operand: &DeclOperand| matches!(operand, DeclOperand::Flag(flag) if slice(self.source, flag.span).shape().contains('x'));
        let export =
            clause.variant.as_str() == "export" || clause.operands.iter().any(is_export_flag);
        let mut words = vec![Text::new(clause.variant.as_str())];
        for operand in &clause.operands {
            let name = match operand {
                DeclOperand::Assignment(assignment) => {
                    let substitutions = self.assign(assignment, export);
                    self.substitute(substitutions, None);
                    &assignment.target
                }
                DeclOperand::Name(name) => name,
                DeclOperand::Flag(_) | DeclOperand::Dynamic(_) => continue,
            };
            if let Some(value) = self.state.variables.get(name.name.as_str()).cloned() {
                self.state.variables_mut().set(name.name.as_str(), value, export);
            }
            words.push(slice(self.source, name.name_span));
        }
        self.record(statement, words, None);
    }

    fn simple(&mut self, statement: &'a Stmt, command: &'a SimpleCommand, status: &Status) {
        let mut expansion = Expansion::new(self.source, &self.state);
        let has_name = !slice(self.source, command.name.span).is_empty();
        let written_words =
            std::iter::once(&command.name).filter(|_| has_name).chain(&command.args);
        let words: Vec<Text> = written_words.flat_map(|word| expansion.fields(word)).collect();
        let substitutions = expansion.substitutions;
        self.substitute(substitutions, None);

        let outer_variables = self.state.variables.clone();
        let substitutions = command
            .assignments
            .iter()
            .flat_map(|assignment| self.assign(assignment, has_name))
            .collect();
        self.substitute(substitutions, self.abort(status).filter(|_| !has_name));
        let function = words.first().and_then(|name| self.functions.get(name.shape())).copied();
        match function {
            Some(body) => {
                let arguments = (words.len() <= MOST_VALUES).then(|| words[1..].into());
                let outer =
                    (std::mem::replace(&mut self.state.arguments, arguments), self.after_return);
                self.statement(
                    body,
                    &Status { tested: status.tested, passes_to: self.abort(status) },
                );
                (self.state.arguments, self.after_return) = outer;
            }
            None => self.record(statement, words.clone(), self.abort(status)),
        }
        if has_name && function.is_none() {
            self.state.variables = outer_variables;
            self.apply_builtin(statement, &words);
        }
    }

    fn apply_builtin(&mut self, statement: &Stmt, words: &[Text]) {
        let [name, arguments @ ..] = words else { return };
        let arguments = arguments.iter().map(Text::shape);
        match name.shape() {
            "set" => self.state.set_options(arguments, &slice(self.source, statement.span).trim()),
            "shift" => {
                let count = words.get(1).map_or(Some(1), |count| count.shape().parse().ok());
                self.state.arguments =
                    self.state.arguments.take().and_then(|all| Some(all.get(count?..)?.into()))
            }
            "read" | "unset" | "mapfile" => {
                arguments.for_each(|name| self.state.variables_mut().forget(name))
            }
            _ => {}
        }
    }

    fn record(&mut self, statement: &'a Stmt, words: Vec<Text>, abort: Option<Abort>) {
        let (mut outputs, mut input, mut input_file) = (Vec::new(), None, None);
        for redirect in &statement.redirects {
            match (&redirect.target, redirect.kind) {
                (RedirectTarget::Heredoc(heredoc), _) => {
                    input = Some(slice(self.source, heredoc.body.span))
                }
                (
                    RedirectTarget::Word(word),
                    RedirectKind::Output
                    | RedirectKind::Append
                    | RedirectKind::Clobber
                    | RedirectKind::OutputBoth,
                ) => {
                    outputs.push(Expansion::new(self.source, &self.state).value(word));
                }
                (RedirectTarget::Word(word), RedirectKind::Input) => {
                    input_file = Some(Expansion::new(self.source, &self.state).value(word));
                }
                _ => {}
            }
        }
        let variables = &self.state.variables;
        if !self.script.steps.last().is_some_and(|last| Rc::ptr_eq(&last.variables, variables)) {
            self.copied_values += variables.count();
        }
        self.script.steps.push(Step {
            written: self.written(statement),
            pipeline: self.pipeline.clone(),
            words,
            outputs,
            input_file,
            input,
            variables: self.state.variables.clone(),
            detached: self.detached,
            after_return: self.after_return,
            abort,
            processes: self.processes.iter().map(|(process, _)| *process).collect(),
            branches: self.branches.clone(),
        });
    }
}
