//! A report as annotated text for people.

use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use willjoin_model::Interface;

use crate::report::location::Location;
use crate::report::{Finding, Report, Severity, some_of};

/// The renderer's cost grows with the square of the places that it underlines.
const MOST_RELATED: usize = 30;

/// A place to underline, and its label.
type Mark<'r> = (AnnotationKind, &'r Location, Option<&'r str>);

/// Whether text has colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextStyle {
    /// Nothing but text.
    Plain,
    /// With ANSI colours.
    Color,
}

/// Whether a character could steer a terminal, or reorder what it shows.
pub(crate) fn steers(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces the characters that could steer a terminal. Line ends and tabs stay.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(steers, "\u{fffd}")
}

/// A name, a path or a message that can neither end its line, nor make it a command to GitHub Actions by starting it.
#[doc(hidden)]
pub fn one_line(text: &str) -> String {
    let line = printable(text).replace(['\n', '\t'], " ");
    if line.trim_start().starts_with("::") { format!("\\{}", line.trim_start()) } else { line }
}

impl TextStyle {
    pub(crate) fn paint(self, style: Style, text: &str) -> String {
        if self == Self::Color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

impl Report {
    /// The findings with their source lines, then the node groups, what went unchecked, and a summary.
    pub fn to_text(&self, style: TextStyle) -> String {
        let mut out = String::new();
        self.write_findings(style, &mut out);
        self.write_summary(style, &mut out);
        out
    }

    /// The findings, and then the input that could not be read.
    pub(crate) fn write_findings(&self, style: TextStyle, out: &mut String) {
        let renderer =
            if style == TextStyle::Color { Renderer::styled() } else { Renderer::plain() };
        for finding in &self.findings {
            // The renderer replaces ASCII's control characters in source lines, and no others.
            let text = renderer.render(&[self.annotated(finding)]);
            _ = writeln!(
                out,
                "{}\n",
                text.replace(|c: char| !c.is_ascii() && steers(c), "\u{fffd}")
            );
        }
        // These show no source: a file that cannot be parsed does not tell which of its lines are secret.
        for error in &self.errors {
            let place = error
                .location
                .as_ref()
                .map(|location| format!("\n  --> {}", one_line(&location.to_string())));
            let label = style.paint(AnsiColor::BrightRed.on_default().bold(), "error");
            _ = writeln!(
                out,
                "{label}: {}{}\n",
                one_line(&error.message),
                place.unwrap_or_default()
            );
        }
    }

    fn annotated<'r>(&'r self, finding: &'r Finding) -> Group<'r> {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let primary = finding
            .location
            .iter()
            .map(|location| (AnnotationKind::Primary, location, finding.label.as_deref()));
        let related =
            finding.related.iter().take(MOST_RELATED).map(|related| {
                (AnnotationKind::Context, &related.location, Some(&*related.message))
            });
        let marks: Vec<Mark<'_>> = primary.chain(related).collect();
        let snippets = excerpts(&marks).into_iter().filter_map(|marks| self.snippet(&marks));
        // A file whose lines cannot be shown still has its places named.
        let unquoted =
            marks.iter().filter(|(_, location, _)| self.snippets.get(&location.path).is_none());
        let places = unquoted.map(|(_, location, label)| {
            Level::NOTE.with_name("at").message(
                one_line(&format!("{location} {}", label.unwrap_or_default()))
                    .trim_end()
                    .to_owned(),
            )
        });
        let resource = finding
            .unlocated_resource()
            .map(|resource| Level::NOTE.with_name("resource").message(one_line(resource)));
        let names_flags = self.interface == Interface::CommandLine;
        let left_out = finding.related.len().saturating_sub(MOST_RELATED);
        let more = (left_out > 0).then(|| {
            let json = if names_flags { "--format=json" } else { "the JSON report" };
            Level::NOTE.message(format!("and {left_out} more places, which {json} lists"))
        });
        let environments = (!finding.environments.is_empty()).then(|| {
            Level::NOTE.with_name("in").message(one_line(&some_of(&finding.environments)))
        });
        let notes = finding
            .assumes
            .iter()
            .map(|assumption| Level::NOTE.with_name("assumes").message(one_line(assumption)));
        let help = Some(&finding.help)
            .filter(|help| !help.is_empty())
            .map(|help| Level::HELP.message(one_line(help)));
        let fix = finding.fix.as_ref().map(|fix| {
            let (safe, risky) =
                if names_flags { ("--fix", "--fix --unsafe-fixes") } else { ("safe", "unsafe") };
            let how = fix.caution.map_or(safe.to_owned(), |caution| format!("{risky}; {caution}"));
            Level::HELP.with_name("fix").message(one_line(&format!("{} ({how})", fix.title)))
        });
        Group::with_title(level.primary_title(one_line(&finding.message)).id(finding.rule))
            .elements(snippets)
            .elements(resource)
            .elements(places.chain(more).chain(environments).chain(notes).chain(help).chain(fix))
    }

    fn snippet<'r>(&'r self, marks: &[Mark<'r>]) -> Option<Snippet<'r, Annotation<'r>>> {
        let places = || marks.iter().map(|(_, location, _)| *location);
        let (path, first) = (&places().next()?.path, places().map(|at| at.line).min()?);
        let file = self.snippets.get(path)?;
        let lines = file.line_range(first, places().map(|at| at.end_line).max()?);
        let within = |offset: usize| offset.saturating_sub(lines.start);
        let annotation = |(kind, at, label): &Mark<'r>| {
            kind.span(within(at.bytes().start)..within(at.bytes().end)).label(label.map(one_line))
        };
        Some(
            Snippet::source(&file.text[lines.clone()])
                .line_start(first)
                .path(one_line(path))
                .annotations(marks.iter().map(annotation)),
        )
    }
}

/// Sorts marks into those that are shown together. The cost of an excerpt grows with the lines that it spans.
fn excerpts<'r>(marks: &[Mark<'r>]) -> Vec<Vec<Mark<'r>>> {
    const NEAR: usize = 100;
    let mut excerpts: Vec<Vec<Mark<'r>>> = Vec::new();
    for mark @ (_, at, _) in marks {
        let is_near = |(_, other, _): &Mark<'_>| {
            other.path == at.path && other.line.abs_diff(at.line) <= NEAR
        };
        match excerpts.iter_mut().find(|excerpt| excerpt.iter().any(is_near)) {
            Some(excerpt) => excerpt.push(*mark),
            None => excerpts.push(vec![*mark]),
        }
    }
    excerpts
}
