//! The commands that a shell script runs, in order, with what each one's failure would end.
//!
//! Nothing is executed. Functions are followed, variables are expanded where they are known, and
//! both sides of every branch are taken.

mod flow;
mod state;
mod words;

use std::rc::Rc;

use shuck_parser::parser::{ParseResult, Parser, ShellDialect, ShellProfile};
use willjoin_model::{HOLE, Text, path};

use state::Variables;

/// User data holds 16 KB, so a script far past that is not worth following.
const LONGEST_SCRIPT: usize = 256 << 10;
const TOO_MUCH: &str = "a script nests or repeats too much to follow";

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// Why the script could not be followed to its end, as a clause.
    pub unread: Option<String>,
    /// The line at which the parser gave up.
    pub syntax_error: Option<Text>,
    /// The line that opens a here-document which never ends, and the text that it swallows.
    pub open_heredoc: Option<(Text, Text)>,
    /// `while` and `until` loops in the foreground that have no way out but their condition.
    pub waits: Vec<Wait>,
}

pub struct Wait {
    /// The loop's first line.
    pub written: Text,
    /// Its condition's steps, as positions in the script.
    pub condition: std::ops::Range<usize>,
    pub is_until: bool,
    pub is_conditional: bool,
}

/// One of the shell processes of a script: the script's own, or a subshell.
pub type Process = usize;

pub struct Step {
    /// The command as it is written.
    pub written: Text,
    /// The pipeline that it is a part of.
    pub pipeline: Option<Text>,
    /// Its words, expanded. What cannot be known is a hole.
    pub words: Vec<Text>,
    /// The files that its output is redirected to.
    pub outputs: Vec<Text>,
    /// The file that its input is redirected from.
    pub input_file: Option<Text>,
    /// A here-document that it reads.
    pub input: Option<Text>,
    /// The variables as they stand when it runs.
    pub variables: Rc<Variables>,
    /// It runs in the background.
    pub detached: bool,
    /// A `return` earlier in its function may keep it from running.
    pub after_return: bool,
    /// What happens if it fails.
    pub abort: Option<Abort>,
    /// The process that runs it, and those around that one.
    pub processes: Vec<Process>,
    /// The branches that lead to it, each as its statement's number and the arm taken.
    pub branches: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub struct Abort {
    /// The outermost process that ends.
    pub process: Process,
    /// The `set -e` or the `#!` line that makes it end.
    pub errexit: Text,
}

impl Script {
    /// `None` if the `#!` line names something other than a shell.
    pub fn read(body: &Text) -> Option<Self> {
        let body = &without_carriage_returns(body);
        let shebang = body
            .trim()
            .lines()
            .next()
            .map(|line| line.trim())
            .filter(|line| line.shape().starts_with("#!"));
        let is_shell =
            |word: &str| matches!(path::file_name(word), "sh" | "bash" | "dash" | "ksh" | "zsh");
        if shebang
            .as_ref()
            .is_some_and(|line| !line.shape()[2..].split_whitespace().take(3).any(is_shell))
        {
            return None;
        }
        if body.len() > LONGEST_SCRIPT {
            return Some(Self {
                unread: Some(format!("a script is longer than {} KiB", LONGEST_SCRIPT >> 10)),
                ..Self::default()
            });
        }
        let Some(parsed) = parse(body.shape()) else {
            return Some(Self { unread: Some(TOO_MUCH.to_owned()), ..Self::default() });
        };
        let mut script = flow::follow(body, &parsed.file.body, shebang);
        script.open_heredoc = open_heredoc(body);
        if parsed.is_err() && script.open_heredoc.is_none() {
            let at = parsed
                .diagnostics
                .first()
                .map_or(body.len(), |diagnostic| diagnostic.span.start.offset());
            script.syntax_error = Some(body.line_at(at.min(body.shape().trim_end().len())).trim());
            script.unread = Some(
                "a script has a syntax error, or uses syntax that willjoin cannot read".to_owned(),
            );
        }
        Some(script)
    }
}

/// `None` past a limit of the parser's, which is no fault of the script's.
fn parse(script: &str) -> Option<ParseResult> {
    // It comes before the parser's bound on its stack, which differs from build to build.
    const DEEPEST: usize = 32;
    let bash = ShellProfile::native(ShellDialect::Bash);
    let parsed = Parser::with_limits_and_profile(script, DEEPEST, LONGEST_SCRIPT, bash).parse();
    let is_limit = |message: &str| {
        ["too deep", "too long", "fuel exhausted"].iter().any(|words| message.contains(words))
    };
    (!parsed.diagnostics.iter().any(|it| is_limit(&it.message))).then_some(parsed)
}

/// A shell reads such a document to the end of the file, and only warns.
fn open_heredoc(body: &Text) -> Option<(Text, Text)> {
    let mut lines = body.shape().split_inclusive('\n');
    while let Some(line) = lines.next() {
        let Some((before, after)) = line
            .split_once("<<")
            .filter(|(before, _)| !before.contains('#') && !before.contains("(("))
        else {
            continue;
        };
        let marker = after.trim_start_matches(['-', ' ', '"', '\'', '\\']);
        let marker = &marker[..marker
            .find(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c))
            .unwrap_or(marker.len())];
        let in_quotes = ['"', '\''].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
        let ends = |other: &str| {
            let other = if after.starts_with('-') { other.trim_start_matches('\t') } else { other };
            other.trim_end_matches(['\n', '\r', ')']) == marker
                || other.trim_start().starts_with(HOLE)
        };
        if marker.starts_with(|c: char| !c.is_ascii_digit()) && !in_quotes && !lines.any(ends) {
            let start = line.as_ptr().addr() - body.shape().as_ptr().addr() + line.len();
            return Some((body.narrow(line.trim()), body.slice(start..body.len())));
        }
    }
    None
}

/// cloud-init converts a script's line ends if the first one is CRLF.
fn without_carriage_returns(body: &Text) -> Text {
    if !body.shape().split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        return body.clone();
    }
    let convert = |line: Text| match line.shape().strip_suffix("\r\n") {
        Some(bare) => [line.narrow(bare), line.slice(line.len() - 1..line.len())],
        None => [line, Text::default()],
    };
    body.lines().flat_map(convert).collect()
}

impl Step {
    /// The words from the program on, past `sudo` and others that only pass them along.
    pub fn command(&self) -> &[Text] {
        let mut words = &self.words[..];
        while let [first, rest @ ..] = words {
            let is_option = |word: &Text| word.shape().starts_with('-');
            let skipped = match path::file_name(first.shape()) {
                "sudo" | "env" | "nohup" | "exec" | "time" | "nice" | "builtin" => rest
                    .iter()
                    .take_while(|word| is_option(word) || word.shape().contains('='))
                    .count(),
                "command" if !rest.first().is_some_and(is_option) => 0,
                "timeout" => rest.iter().take_while(|word| is_option(word)).count() + 1,
                "bash" | "sh" | "source" | "." if !rest.iter().any(|word| word.shape() == "-c") => {
                    rest.iter().take_while(|word| is_option(word)).count()
                }
                _ => break,
            };
            match rest.get(skipped..) {
                Some(inner) if !inner.is_empty() => words = inner,
                _ => break,
            }
        }
        words
    }

    /// The program's name without its folder. Empty for a bare assignment.
    pub fn program(&self) -> &str {
        self.command().first().map_or("", |word| path::file_name(word.shape()))
    }

    pub fn arguments(&self) -> &[Text] {
        self.command().get(1..).unwrap_or_default()
    }

    /// The arguments that are no options.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.arguments().iter().map(Text::shape).filter(|word| !word.starts_with('-'))
    }

    pub fn has_argument(&self, any_of: &[&str]) -> bool {
        self.arguments().iter().any(|word| any_of.contains(&word.shape()))
    }

    /// Whether a hole stands where the program's name does.
    pub fn is_unknown(&self) -> bool {
        self.program().contains(HOLE)
    }

    pub fn is_conditional(&self) -> bool {
        !self.branches.is_empty()
    }

    /// Whether the failure of this step keeps `later` from running.
    pub fn failure_prevents(&self, later: &Step) -> bool {
        let excludes = |(statement, arm): &(usize, usize)| {
            later.branches.iter().any(|(s, a)| s == statement && a != arm)
        };
        self.abort.as_ref().is_some_and(|abort| later.processes.contains(&abort.process))
            && !self.branches.iter().any(excludes)
    }
}
