//! Expands words as a shell does: quotes are removed, variables replaced and the result split.

use shuck_ast::{
    BourneParameterExpansion, ParameterExpansionSyntax, Span, StmtSeq, Word, WordPart, WordPartNode,
};
use willjoin_model::{Text, TextBuilder};

use super::state::{State, run_time_value};

/// Keeps `x=$x$x`, repeated, from filling the memory.
const LONGEST_VALUE: usize = 64 << 10;

pub fn slice(source: &Text, span: Span) -> Text {
    source.slice(span.start.offset()..span.end.offset())
}

pub struct Expansion<'a, 'ast> {
    source: &'a Text,
    state: &'a State,
    fields: Vec<Text>,
    /// The field being built. An empty one counts once a quote has opened it.
    current: Option<TextBuilder>,
    /// The command substitutions that were met, in order.
    pub substitutions: Vec<&'ast StmtSeq>,
}

impl<'a, 'ast> Expansion<'a, 'ast> {
    pub fn new(source: &'a Text, state: &'a State) -> Self {
        Self { source, state, fields: Vec::new(), current: None, substitutions: Vec::new() }
    }

    /// The arguments that a word becomes.
    pub fn fields(&mut self, word: &'ast Word) -> Vec<Text> {
        self.parts(&word.parts, false);
        self.end_field();
        std::mem::take(&mut self.fields)
    }

    /// A word where nothing is split, as in an assignment.
    pub fn value(&mut self, word: &'ast Word) -> Text {
        self.parts(&word.parts, true);
        self.end_field();
        self.fields.drain(..).collect()
    }

    fn push(&mut self, text: &Text) {
        let field = self.current.get_or_insert_default();
        field.push(&if field.weight() + text.weight() > LONGEST_VALUE {
            run_time_value("a long value")
        } else {
            text.clone()
        });
    }

    fn end_field(&mut self) {
        self.fields.extend(self.current.take().map(TextBuilder::finish));
    }

    fn parts(&mut self, parts: &'ast [WordPartNode], quoted: bool) {
        let shape = self.source.shape();
        for part in parts {
            let written = slice(self.source, part.span);
            match &part.kind {
                WordPart::Literal(literal) => {
                    self.push(&cooked(&written, literal.as_str(shape, part.span)))
                }
                WordPart::SingleQuoted { value, .. } => {
                    self.push(&cooked(&written, value.slice(shape)))
                }
                WordPart::DoubleQuoted { parts, .. } => {
                    if written.shape() != "\"$@\"" {
                        self.push(&Text::default());
                    }
                    self.parts(parts, true);
                }
                WordPart::CommandSubstitution { body, .. } => {
                    self.substitutions.push(body);
                    self.unknown("$(…)", &written);
                }
                other => match variable_name(other) {
                    Some(name) => self.variable(name, &written, quoted),
                    None => self.unknown("${…}", &written),
                },
            }
        }
    }

    fn unknown(&mut self, name: &str, written: &Text) {
        let hole = run_time_value(name);
        self.push(&written.span().map_or(hole.clone(), |span| hole.or_origin(&span)));
    }

    fn variable(&mut self, name: &str, written: &Text, quoted: bool) {
        let state = self.state;
        let values = match (name, &state.arguments, name.parse::<usize>()) {
            ("@" | "*", Some(arguments), _) => &arguments[..],
            (_, Some(arguments), Ok(position @ 1..)) => {
                arguments.get(position - 1..position).unwrap_or_default()
            }
            _ => match state.variables.get(name) {
                Some(value) => std::slice::from_ref(value),
                None if written.is_sensitive() => return self.unknown("$…", written),
                None => return self.unknown(&format!("${name}"), written),
            },
        };
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.end_field();
            }
            if quoted {
                self.push(value);
                continue;
            }
            for (index, word) in value.shape().split([' ', '\t', '\n']).enumerate() {
                if index > 0 {
                    self.end_field();
                }
                if !word.is_empty() {
                    self.push(&value.narrow(word));
                }
            }
        }
    }
}

fn variable_name(part: &WordPart) -> Option<&str> {
    match part {
        WordPart::Variable(name) => Some(name.as_str()),
        WordPart::Parameter(parameter) => {
            match &parameter.syntax {
                ParameterExpansionSyntax::Bourne(BourneParameterExpansion::Access {
                    reference,
                }) if reference.subscript.is_none() => Some(reference.name.as_str()),
                _ => None,
            }
        }
        _ => None,
    }
}

/// `meaning` is `written` without its quotes and backslashes, so each character can be traced.
fn cooked(written: &Text, meaning: &str) -> Text {
    if let Some(at) = written.shape().find(meaning) {
        return written.slice(at..at + meaning.len());
    }
    let (mut builder, mut characters) = (TextBuilder::default(), written.shape().char_indices());
    for wanted in meaning.chars() {
        match characters.find(|(_, c)| *c == wanted) {
            Some((at, c)) => builder.push_slice(written, at..at + c.len_utf8()),
            None if written.known().is_some() => return written.rewritten(meaning),
            None => return run_time_value("a word"),
        }
    }
    builder.finish()
}
