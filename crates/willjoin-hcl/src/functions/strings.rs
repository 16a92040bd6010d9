//! String functions. Where a hole cannot change the known bytes around it, they are kept.

use unicode_segmentation::UnicodeSegmentation;
use willjoin_model::{HOLE, Hole, HoleKind, Text, TextBuilder, path, text};

use super::args::{Args, Outcome, Stop, invalid, reserve};
use super::patterns::replace_plain;
use crate::value::{Type, Value};

pub fn join(args: &Args<'_>) -> Outcome {
    let separator = args.text(0)?;
    let mut joined = TextBuilder::default();
    let mut first = true;
    for index in 1..args.len() {
        for item in args.items(index)? {
            if !std::mem::take(&mut first) {
                joined.push(&separator);
            }
            joined.push(&item.to_text()?);
            reserve(joined.weight())?;
        }
    }
    Ok(joined.finish().into())
}

pub fn split(args: &Args<'_>) -> Outcome {
    let (separator, text) = (args.str(0)?, args.text(1)?);
    let separator = separator.shape();
    // What a provider reports holds no line end, so lines can be told apart around it.
    let is_one_line =
        |hole: &std::sync::Arc<Hole>| hole.kind == HoleKind::Computed && separator == "\n";
    if !text.holes().iter().all(is_one_line) {
        return Err(Stop::Unknown);
    }
    let mut parts = text.split(separator);
    if separator.is_empty() {
        parts.retain(|part| !part.is_empty());
    }
    Ok(Value::strings(parts))
}

/// Go changes case one character at a time, so `ß` stays as it is.
fn recase<I: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> I) -> String {
    let one =
        |c: char| Some(change(c)).filter(|changed| changed.len() == 1).and_then(|mut c| c.next());
    text.chars().map(|c| one(c).unwrap_or(c)).collect()
}

pub fn lower(args: &Args<'_>) -> Outcome {
    let lower = |piece: &str| recase(&piece.replace('İ', "i"), char::to_lowercase);
    Ok(args.text(0)?.map_pieces(lower, |hole| hole.through("lower")).into())
}

pub fn upper(args: &Args<'_>) -> Outcome {
    Ok(args
        .text(0)?
        .map_pieces(|piece| recase(piece, char::to_uppercase), |hole| hole.through("upper"))
        .into())
}

pub fn title(args: &Args<'_>) -> Outcome {
    args.rewrite(0, |text| {
        let separates = |c: char| {
            if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() }
        };
        let capitalise = |word: &str| {
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            recase(first, char::to_uppercase) + rest
        };
        Ok(text.split_inclusive(separates).map(capitalise).collect())
    })
}

pub fn strrev(args: &Args<'_>) -> Outcome {
    args.rewrite(0, |text| Ok(text.graphemes(true).rev().collect()))
}

pub fn indent(args: &Args<'_>) -> Outcome {
    let Ok(width) = usize::try_from(args.whole(0)?) else {
        return invalid("the width cannot be negative");
    };
    reserve(width)?;
    let line_start = Text::new(&format!("\n{}", " ".repeat(width)));
    Ok(replace_plain(&args.text(1)?, "\n", &line_start, "indent")?.into())
}

pub fn substr(args: &Args<'_>) -> Outcome {
    let (text, offset, length) = (args.str(0)?, args.whole(1)?, args.whole(2)?);
    let mut bounds: Vec<usize> = text.shape().grapheme_indices(true).map(|(at, _)| at).collect();
    let count = bounds.len() as i128;
    bounds.push(text.len());
    let start = if offset < 0 { offset + count } else { offset }.clamp(0, count);
    // With a negative offset, Terraform takes a length of zero to mean "to the end".
    let to_end = length < 0 || (length == 0 && offset < 0);
    let end = if to_end { count } else { start.saturating_add(length).min(count) };
    Ok(text.slice(bounds[start as usize]..bounds[end as usize]).into())
}

/// Trims `text`. A hole at an end may itself be trimmed away, so it takes in what lies beside it.
fn trim_where(text: &Text, from_start: bool, name: &str, trims: impl Fn(char) -> bool) -> Text {
    let has_holes = text.known().is_none();
    let goes = |c: char| trims(c) || (has_holes && c == HOLE);
    let shape = text.shape();
    let end = shape.trim_end_matches(goes).len();
    let start = if from_start { end - shape[..end].trim_start_matches(goes).len() } else { 0 };
    let edge = |edge: Text| match &edge.holes()[..] {
        [] => Text::default(),
        [only] => Text::hole(only.through(name)),
        several => Text::hole(Hole::from_operands(name, several)),
    };
    text![edge(text.slice(0..start)), text.slice(start..end), edge(text.slice(end..shape.len()))]
}

/// Trims white space, which what a provider reports neither starts nor ends with.
fn trim_space(text: &Text, from_start: bool, name: &str, trims: fn(char) -> bool) -> Text {
    if !text.holes().iter().all(|hole| hole.filled) {
        return trim_where(text, from_start, name, trims);
    }
    let trimmed = text.shape().trim_end_matches(trims);
    text.narrow(if from_start { trimmed.trim_start_matches(trims) } else { trimmed })
}

pub fn trimspace(args: &Args<'_>) -> Outcome {
    Ok(trim_space(&args.text(0)?, true, "trimspace", char::is_whitespace).into())
}

pub fn chomp(args: &Args<'_>) -> Outcome {
    Ok(trim_space(&args.text(0)?, false, "chomp", |c| c == '\n' || c == '\r').into())
}

pub fn trim(args: &Args<'_>) -> Outcome {
    let cutset = args.str(1)?;
    Ok(trim_where(&args.text(0)?, true, "trim", |c| cutset.shape().contains(c)).into())
}

/// Whether the characters of `text` begin with those of `affix`.
fn begins_with(
    text: impl Iterator<Item = char>,
    has_holes: bool,
    mut affix: impl Iterator<Item = char>,
) -> Outcome<bool> {
    for c in text {
        match affix.next() {
            None => return Ok(true),
            Some(_) if has_holes && c == HOLE => return Err(Stop::Unknown),
            Some(wanted) if wanted != c => return Ok(false),
            Some(_) => {}
        }
    }
    Ok(affix.next().is_none())
}

fn has_prefix(text: &Text, prefix: &Text) -> Outcome<bool> {
    begins_with(text.shape().chars(), text.known().is_none(), prefix.shape().chars())
}

fn has_suffix(text: &Text, suffix: &Text) -> Outcome<bool> {
    begins_with(text.shape().chars().rev(), text.known().is_none(), suffix.shape().chars().rev())
}

pub fn startswith(args: &Args<'_>) -> Outcome {
    Ok(has_prefix(&args.text(0)?, &args.str(1)?)?.into())
}

pub fn endswith(args: &Args<'_>) -> Outcome {
    Ok(has_suffix(&args.text(0)?, &args.str(1)?)?.into())
}

pub fn trimprefix(args: &Args<'_>) -> Outcome {
    let (text, prefix) = (args.text(0)?, args.str(1)?);
    let start = if has_prefix(&text, &prefix)? { prefix.len() } else { 0 };
    Ok(text.slice(start..text.len()).into())
}

pub fn trimsuffix(args: &Args<'_>) -> Outcome {
    let (text, suffix) = (args.text(0)?, args.str(1)?);
    let cut = if has_suffix(&text, &suffix)? { suffix.len() } else { 0 };
    Ok(text.slice(0..text.len() - cut).into())
}

pub fn strcontains(args: &Args<'_>) -> Outcome {
    let (text, wanted) = (args.text(0)?, args.str(1)?);
    match text.shape().contains(wanted.shape()) {
        false if text.known().is_none() => Err(Stop::Unknown),
        found => Ok(found.into()),
    }
}

pub fn basename(args: &Args<'_>) -> Outcome {
    args.rewrite(0, |name| {
        Ok(match name.trim_end_matches('/') {
            "" if name.is_empty() => ".",
            "" => "/",
            trimmed => path::file_name(trimmed),
        }
        .to_owned())
    })
}

pub fn pathexpand(args: &Args<'_>) -> Outcome {
    let text = args.str(0)?;
    if !text.shape().starts_with('~') {
        return args.converted(0, &Type::String);
    }
    let home = Hole::input("home", "the home folder is that of whoever runs Terraform");
    Ok(text![Text::hole(home), text.slice(1..text.len())].into())
}
