//! Methods of strings.

use std::ops::Range;

use regex_lite::RegexBuilder;
use willjoin_model::{HOLE, Hole, Span, Text};

use crate::javascript::Machine;
use crate::machine::{Datum, Is, nth, slice_range};

/// Where a pattern matches, and then where each of its groups does.
type Match = Vec<Option<Range<usize>>>;

/// What a hole holds is taken not to match.
fn matches(text: &Text, pattern: &Datum, all: bool) -> Option<Vec<Match>> {
    let Is::Regex(regex) = &pattern.is else {
        let found = text
            .shape()
            .match_indices(pattern.as_str()?)
            .map(|(at, found)| vec![Some(at..at + found.len())]);
        return Some(found.take(if all { usize::MAX } else { 1 }).collect());
    };
    let (source, has) = (regex.0.replace("\\/", "/"), |flag: char| regex.1.contains(flag));
    let build = |source: &str| {
        RegexBuilder::new(source)
            .case_insensitive(has('i'))
            .multi_line(has('m'))
            .dot_matches_new_line(has('s'))
            .size_limit(1 << 16)
            .build()
    };
    // JavaScript takes a brace that starts no count for itself.
    let built =
        build(&source).or_else(|_| build(&source.replace("\\{", "{").replace('{', "\\{"))).ok()?;
    let found = built
        .captures_iter(text.shape())
        .map(|groups| groups.iter().map(|group| Some(group?.range())).collect());
    Some(found.take(if all || has('g') { usize::MAX } else { 1 }).collect())
}

/// A replacement with its `$&`, `$1` and `$$` filled in.
fn expanded(replacement: &Text, text: &Text, found: &Match) -> Vec<Text> {
    let (mut parts, mut rest) = (Vec::new(), replacement.shape());
    while let Some((before, after)) = rest.split_once('$') {
        let group = match after.bytes().next() {
            Some(b'&') => Some(0),
            Some(digit @ b'1'..=b'9') => {
                Some(usize::from(digit - b'0')).filter(|index| *index < found.len())
            }
            _ => None,
        };
        parts.push(replacement.narrow(if group.is_some() {
            before
        } else {
            &rest[..=before.len()]
        }));
        parts.extend(group.and_then(|index| found[index].clone()).map(|range| text.slice(range)));
        rest = &after[usize::from(group.is_some() || after.starts_with('$'))..];
    }
    parts.push(replacement.narrow(rest));
    parts
}

impl Machine<'_> {
    pub(super) fn string_method(
        &mut self,
        text: &Text,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        self.spend(text.weight() / 16);
        let (shape, first) = (text.shape(), nth(arguments, 0));
        let recased = |change: fn(&str) -> String| {
            text.map_pieces(change, |hole| Hole { filled: hole.filled, ..hole.through(name) })
        };
        let ascii = || text.known().filter(|known| known.is_ascii());
        let result: Text = match name {
            "toString" | "valueOf" => text.clone(),
            "trim" => text.trim(),
            "trimStart" | "trimLeft" => text.narrow(shape.trim_start()),
            "trimEnd" | "trimRight" => text.narrow(shape.trim_end()),
            "toLowerCase" => recased(str::to_lowercase),
            "toUpperCase" => recased(str::to_uppercase),
            "slice" => text.slice(slice_range(arguments, ascii()?.len())?),
            "substring"
                if arguments.iter().map(Datum::as_index).is_sorted() && first.as_index()? >= 0 =>
            {
                text.slice(slice_range(arguments, ascii()?.len())?)
            }
            "concat" => {
                let texts = [text.clone()]
                    .into_iter()
                    .chain(arguments.iter().map(|part| self.text(part)))
                    .collect();
                return Some(self.joined(texts, &Text::default()));
            }
            "repeat" => self.repeated(text, usize::try_from(first.as_index()?).ok()?)?,
            "includes" | "startsWith" | "endsWith" | "indexOf" if arguments.len() > 1 => {
                return None;
            }
            "includes" if shape.contains(first.as_str()?) => return Some(true.into()),
            "includes" => return text.known().map(|_| false.into()),
            "startsWith" if !shape.chars().take(first.as_str()?.len()).any(|c| c == HOLE) => {
                return Some(shape.starts_with(first.as_str()?).into());
            }
            "endsWith" => return Some(text.known()?.ends_with(first.as_str()?).into()),
            "indexOf" => {
                return Some(
                    Is::Number(ascii()?.find(first.as_str()?).map_or(-1.0, |at| at as f64)).into(),
                );
            }
            "split" if arguments.len() == 1 && first.as_str() != Some("") => {
                return self.split(text, &first);
            }
            "replace" | "replaceAll" => {
                return self.replace(text, &first, &nth(arguments, 1), name == "replaceAll", site);
            }
            _ => return None,
        };
        Some(result.into())
    }

    fn split(&mut self, text: &Text, separator: &Datum) -> Option<Datum> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for found in matches(text, separator, true)? {
            let [Some(range)] = &found[..] else { return None };
            self.affords(parts.len().min(1) * 256).then_some(())?;
            parts.push(text.slice(done..range.start).into());
            done = range.end;
        }
        parts.push(text.slice(done..text.len()).into());
        // A hole may hold the separator, unless the text is lines with values in them.
        let gap = text
            .holes()
            .first()
            .filter(|_| separator.as_str() != Some("\n") || text.may_hide_text())
            .cloned();
        Some(self.array(parts, gap))
    }

    fn replace(
        &mut self,
        text: &Text,
        pattern: &Datum,
        replacement: &Datum,
        all: bool,
        site: &Span,
    ) -> Option<Datum> {
        let (mut parts, mut done) = (Vec::new(), 0);
        text.pieces().any(|piece| piece.is_known()).then_some(())?;
        for found in matches(text, pattern, all)? {
            let whole = found.first()?.clone()?;
            self.affords(256).then_some(())?;
            parts.push(text.slice(done..whole.start));
            done = whole.end;
            if self.is_function(replacement) {
                let groups = found.iter().map(|group| {
                    group.clone().map(|range| text.slice(range).into()).unwrap_or_default()
                });
                let result = self.call(replacement, Datum::default(), groups.collect(), site);
                parts.push(self.text(&result));
            } else {
                parts.extend(expanded(&self.text(replacement), text, &found));
            }
        }
        parts.push(text.slice(done..text.len()));
        Some(self.joined(parts, &Text::default()))
    }
}
