//! The `willjoin` command line, over a [`Host`], so that every way of running it is one program.
//!
//! The command line is stable. This library interface is internal.

mod arguments;
mod explain;
mod gitignore;
mod render;

use std::ffi::OsString;

use serde::Serialize;
use willjoin_core::{Files, Options, Severity, TextStyle, Verdict, printable};

use arguments::{Check, Color, Command, Format, Threshold, portable};
pub use gitignore::GitIgnores;

const EXIT_FINDINGS: u8 = 1;
pub const EXIT_BAD_INPUT: u8 = 2;

/// All that the command line needs from the system that it runs on. Reading `-` gives standard input.
pub trait Host: Files {
    fn environment(&self) -> Vec<(String, String)>;
    /// Whether standard output is a terminal.
    fn is_terminal(&self) -> bool;
    fn wants_color(&self) -> bool;
    fn print(&self, text: &str) -> Result<(), String>;
    fn print_error(&self, text: &str);
}

/// What a command prints, and its exit status.
type Output = (String, u8);

/// Runs the command line, whose first argument is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>, host: &dyn Host) -> u8 {
    let result = match arguments::parse(arguments) {
        Ok((arguments, matches)) => {
            let style = match arguments.color {
                Color::Always => TextStyle::Color,
                Color::Auto if host.wants_color() => TextStyle::Color,
                Color::Auto | Color::Never => TextStyle::Plain,
            };
            match arguments.command {
                Command::Check(command) => command
                    .evaluation
                    .options(&matches, host.environment())
                    .and_then(|options| check(&command, &options, style, host)),
                Command::Render(command) => command
                    .evaluation
                    .options(&matches, host.environment())
                    .and_then(|options| render::run(&command, &options, host)),
                Command::Rules { format } => rules(format),
                Command::Explain { words } => explain::run(&words.join(" "), host),
            }
        }
        Err(usage) if usage.use_stderr() => {
            host.print_error(&printable(&usage.to_string()));
            return EXIT_BAD_INPUT;
        }
        Err(help) => Ok((help.to_string(), 0)),
    };
    let printed = result.and_then(|(text, status)| {
        host.print(&text)
            .map(|()| status)
            .map_err(|error| format!("cannot write the output: {error}"))
    });
    printed.unwrap_or_else(|message| {
        host.print_error(&format!("error: {}\n", printable(&message)));
        EXIT_BAD_INPUT
    })
}

fn json(value: &impl Serialize) -> Result<String, String> {
    serde_json::to_string_pretty(value).map(|text| text + "\n").map_err(|error| error.to_string())
}

fn check(
    command: &Check,
    options: &Options,
    style: TextStyle,
    host: &dyn Host,
) -> Result<Output, String> {
    let paths: Vec<String> = command.paths.iter().map(|path| portable(path)).collect();
    let report = willjoin_core::check(host, &paths, options);
    let threshold = match command.fail_on {
        Threshold::Note => Some(Severity::Note),
        Threshold::Warning => Some(Severity::Warning),
        Threshold::Error => Some(Severity::Error),
        Threshold::Never => None,
    };
    let has_findings = threshold
        .is_some_and(|lowest| report.findings.iter().any(|finding| finding.severity >= lowest));
    let has_unchecked = report.node_groups.is_empty()
        || report.node_groups.iter().any(|group| group.verdict == Verdict::Unchecked);
    let status = match has_findings || (command.fail_on_unchecked && has_unchecked) {
        _ if !report.errors.is_empty() => EXIT_BAD_INPUT,
        true => EXIT_FINDINGS,
        false => 0,
    };
    Ok((
        if command.format == Format::Json { json(&report)? } else { report.to_text(style) },
        status,
    ))
}

fn rules(format: Format) -> Result<Output, String> {
    let rules = willjoin_core::rules();
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let lines = rules
        .iter()
        .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity, rule.summary));
    Ok((if format == Format::Json { json(&rules)? } else { lines.collect() }, 0))
}
