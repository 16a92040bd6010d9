//! The commands that a shell script runs, in order, with what each one's failure would end.
//!
//! Nothing is executed. Functions are followed, variables are expanded where they are known, and
//! both sides of every branch are taken.

mod flow;
mod state;
mod words;

use std::rc::Rc;

use shuck_parser::parser::Parser;
use willjoin_model::{HOLE, Text, path};

pub use state::Variables;

/// User data holds 16 KB, so a script far past that is not worth following.
const LONGEST_SCRIPT: usize = 256 << 10;

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// Why the script could not be followed to its end, as a clause.
    pub unread: Option<String>,
}

/// One of the shell processes of a script: the script's own, or a subshell.
pub type Process = usize;

pub struct Step {
    /// The command as it is written.
    pub written: Text,
    /// Its words, expanded. What cannot be known is a hole.
    pub words: Vec<Text>,
    /// The files that its output is redirected to.
    pub outputs: Vec<Text>,
    /// A here-document that it reads.
    pub input: Option<Text>,
    /// The variables as they stand when it runs.
    pub variables: Rc<Variables>,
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
        let parsed = Parser::new(body.shape()).parse();
        let mut script = flow::follow(body, &parsed.file.body, shebang);
        if parsed.is_err() {
            script.unread = Some(
                "a script has a syntax error, or uses syntax that willjoin cannot read".to_owned(),
            );
        }
        Some(script)
    }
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
