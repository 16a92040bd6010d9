//! Methods of strings and of bytes. What a hole holds is taken not to match.

use willjoin_model::{HOLE, Hole, Span, Text, text};

use crate::machine::{Datum, Is};
use crate::python::comparisons::any;
use crate::python::{Arguments, Machine};

const METHODS: &str = "capitalize count encode endswith find format isdigit join lower lstrip partition \
    removeprefix removesuffix replace rpartition rsplit rstrip split splitlines startswith strip title upper zfill";

pub fn is_string_method(name: &str) -> bool {
    METHODS.split(' ').any(|known| known == name)
}

/// Whether ASCII has its usual bytes in this encoding.
pub fn is_plain_encoding(encoding: &Datum) -> bool {
    let is_plain = |name: &str| {
        ["utf8", "utf8sig", "ascii"].contains(&&*name.to_lowercase().replace(['-', '_'], ""))
    };
    encoding.is_nullish() == Some(true) || encoding.as_str().is_some_and(is_plain)
}

fn stripped(text: &Text, name: &str, characters: &Datum) -> Option<Text> {
    let listed = if characters.is_nullish()? { None } else { Some(characters.as_str()?) };
    let is_stripped = |c: char| listed.map_or(c.is_whitespace(), |listed| listed.contains(c));
    Some(text.narrow(match name {
        "lstrip" => text.shape().trim_start_matches(is_stripped),
        "rstrip" => text.shape().trim_end_matches(is_stripped),
        _ => text.shape().trim_matches(is_stripped),
    }))
}

/// With a capital at the start, or with `each_word` after everything that is no letter.
fn capitalized(known: &str, each_word: bool) -> String {
    let (mut spelt, mut starts) = (String::new(), true);
    for letter in known.chars() {
        spelt.push(if starts { letter.to_ascii_uppercase() } else { letter.to_ascii_lowercase() });
        starts = each_word && !letter.is_alphabetic();
    }
    spelt
}

fn has_affix(text: &Text, affix: &Datum, is_prefix: bool) -> Option<bool> {
    let (shape, affix) = (text.shape(), affix.as_str()?);
    let count = affix.chars().count();
    if is_prefix {
        (!shape.chars().take(count).any(|c| c == HOLE)).then(|| shape.starts_with(affix))
    } else {
        (!shape.chars().rev().take(count).any(|c| c == HOLE)).then(|| shape.ends_with(affix))
    }
}

impl Machine<'_> {
    pub(super) fn string_method(
        &mut self,
        text: &Text,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        self.spend(text.weight() / 16);
        let (first, is_alone) = (arguments.first(), arguments.positional.len() == 1);
        let first = self.without_enum(&first);
        let recased = |change: fn(&str) -> String| {
            text.map_pieces(change, |hole| Hole { filled: hole.filled, ..hole.through(name) })
        };
        let ascii = || text.known().filter(|known| known.is_ascii());
        let result: Text = match name {
            "format" => return self.format(text, arguments),
            "join" => return self.join(text, &first, site),
            "split" | "rsplit" => return self.split(text, name == "rsplit", arguments),
            "splitlines" => {
                return self.lines_of(&text.clone().into(), arguments.get(0, "keepends").truth()?);
            }
            "replace" => return self.replace(text, arguments),
            "encode" => {
                return is_plain_encoding(&arguments.get(0, "encoding"))
                    .then(|| Datum::bytes(text.clone()));
            }
            "startswith" | "endswith" if is_alone => {
                let affixes = self.alternatives(&first);
                let answers: Vec<_> = affixes
                    .iter()
                    .map(|affix| has_affix(text, affix, name == "startswith"))
                    .collect();
                return any(&answers).map(Datum::from);
            }
            "isdigit" => {
                return ascii().map(|known| {
                    (!known.is_empty() && known.bytes().all(|byte| byte.is_ascii_digit())).into()
                });
            }
            "count" if is_alone => {
                return Some(text.known()?.matches(first.as_str()?).count().into());
            }
            "find" if is_alone => {
                return Some(
                    Is::Number(ascii()?.find(first.as_str()?).map_or(-1.0, |at| at as f64)).into(),
                );
            }
            "partition" | "rpartition" => {
                let (known, separator) = (text.known()?, first.as_str()?);
                let (start, end) = match if name == "partition" {
                    known.find(separator)
                } else {
                    known.rfind(separator)
                } {
                    Some(at) => (at, at + separator.len()),
                    None if name == "partition" => (known.len(), known.len()),
                    None => (0, 0),
                };
                let parts =
                    [0..start, start..end, end..known.len()].map(|range| text.slice(range).into());
                return Some(self.pair(parts.into()));
            }
            "strip" | "lstrip" | "rstrip" => stripped(text, name, &first)?,
            "lower" => recased(str::to_lowercase),
            "upper" => recased(str::to_uppercase),
            "capitalize" | "title" => text.rewritten(&capitalized(ascii()?, name == "title")),
            "removeprefix" if has_affix(text, &first, true)? => {
                text.slice(first.as_str()?.len()..text.len())
            }
            "removesuffix" if has_affix(text, &first, false)? => {
                text.slice(0..text.len() - first.as_str()?.len())
            }
            "removeprefix" | "removesuffix" => text.clone(),
            "zfill" if !text.known()?.starts_with(['-', '+']) => {
                self.formatted(&text.clone().into(), &format!("0>{}", first.as_index()?.max(1)))
            }
            _ => return None,
        };
        Some(result.into())
    }

    pub(super) fn bytes_method(
        &mut self,
        text: &Text,
        name: &str,
        arguments: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        match name {
            "decode" => {
                is_plain_encoding(&arguments.get(0, "encoding")).then(|| text.clone().into())
            }
            "strip" | "rstrip" | "lstrip" => {
                let stripped = self.string_method(text, name, arguments, site)?;
                Some(Datum::bytes(self.text(&stripped)))
            }
            _ => None,
        }
    }

    fn join(&mut self, separator: &Text, list: &Datum, site: &Span) -> Option<Datum> {
        let (mut items, gap) = self.iterate(list);
        if gap.is_some() {
            items.truncate(self.object(list)?.sure_items.filter(|sure| *sure > 0)?);
        }
        if items.iter().any(|item| matches!(item.is, Is::Output(_))) {
            return Some(self.refuse_output("`join`", site));
        }
        let mut texts = Vec::new();
        for item in &items {
            let item = self.without_enum(item);
            (matches!(item.is, Is::String(_)) || item.hole().is_some())
                .then(|| texts.push(self.text(&item)))?;
        }
        if let Some(cause) = gap {
            let rest = self.derived("join", &[Is::Unknown(cause).into(), list.clone()]);
            let last = texts.pop()?;
            texts.push(text![&last, &self.text(&rest)]);
        }
        Some(self.joined(texts, separator))
    }

    fn split(&mut self, text: &Text, from_end: bool, arguments: &Arguments) -> Option<Datum> {
        let (separator, most) = (arguments.get(0, "sep"), arguments.get(1, "maxsplit"));
        let cuts = if most.is_undefined() { -1 } else { most.as_index()? };
        let count = usize::try_from(cuts).map_or(usize::MAX, |cuts| cuts.saturating_add(1));
        let parts: Vec<&str> = match separator.as_str().filter(|separator| !separator.is_empty()) {
            Some(separator) if from_end => text
                .shape()
                .rsplitn(count, separator)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect(),
            Some(separator) => text.shape().splitn(count, separator).collect(),
            None if separator.is_nullish()? && cuts < 0 => {
                text.shape().split_whitespace().collect()
            }
            None => return None,
        };
        self.parts_of(text, parts, separator.as_str() == Some("\n"))
    }

    pub(in crate::python) fn lines_of(
        &mut self,
        contents: &Datum,
        keeps_ends: bool,
    ) -> Option<Datum> {
        let Is::String(text) = &contents.is else { return None };
        let lines = if keeps_ends {
            text.shape().split_inclusive('\n').collect()
        } else {
            text.shape().lines().collect()
        };
        self.parts_of(text, lines, true)
    }

    /// A hole may hold the separator, unless the text is lines with values in them.
    fn parts_of(&mut self, text: &Text, parts: Vec<&str>, are_lines: bool) -> Option<Datum> {
        self.affords(parts.len().saturating_mul(256)).then_some(())?;
        let gap = text.holes().first().filter(|_| !are_lines || text.may_hide_text()).cloned();
        Some(self.array(parts.into_iter().map(|part| text.narrow(part).into()).collect(), gap))
    }

    fn replace(&mut self, text: &Text, arguments: &Arguments) -> Option<Datum> {
        let (old, new, most) = (arguments.first(), arguments.get(1, ""), arguments.get(2, "count"));
        let old = old
            .as_str()
            .filter(|old| !old.is_empty() && text.pieces().any(|piece| piece.is_known()))?;
        let count = if most.is_undefined() {
            usize::MAX
        } else {
            usize::try_from(most.as_index()?).map_or(usize::MAX, |most| most.saturating_add(1))
        };
        let new = self.without_enum(&new);
        let new =
            (matches!(new.is, Is::String(_)) || new.hole().is_some()).then(|| self.text(&new))?;
        let parts: Vec<&str> = text.shape().splitn(count, old).collect();
        self.affords(parts.len().saturating_mul(256)).then_some(())?;
        Some(self.joined(parts.into_iter().map(|part| text.narrow(part)).collect(), &new))
    }
}
