//! A script's change, line by line.

use similar::DiffTag;
use willjoin_model::Text;

use super::Change;
use super::changes::HIDDEN;
use super::sameness::{Comparer, When, differ_for_certain};
use crate::{Location, line_diff};

const CONTEXT_LINES: usize = 2;
/// The cost of a line diff grows with the square of the lines that differ. User data holds 16 KB.
const MOST_LINES_ALIGNED: usize = 4_000;

/// The lines that only one side has, each with how it is shown.
#[derive(Default)]
struct Unmatched<'t>(Vec<(&'t Text, String)>);

impl Unmatched<'_> {
    fn has_command(&self) -> bool {
        self.0.iter().any(|(line, _)| !line.shape().trim_start().starts_with('#'))
    }

    fn text(&self) -> Option<String> {
        let lines: Vec<&str> = self.0.iter().map(|(_, shown)| &**shown).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn location(&self) -> Option<Location> {
        Location::of(&self.0.iter().find_map(|(line, _)| line.trim().span())?)
    }
}

/// What follows the same words as a secret does in one of the `others` is that secret's unmarked twin.
fn shown(line: &Text, others: &[Text]) -> String {
    for other in others.iter().filter(|other| other.is_sensitive() && !line.is_sensitive()) {
        let start = other.pieces().find(|piece| piece.sensitive).map_or(0, |piece| piece.start);
        if line.shape().starts_with(&other.shape()[..start]) {
            return format!("{}{HIDDEN}", line.slice(0..start));
        }
    }
    line.to_string().trim_end().to_owned()
}

pub fn with_lines(
    mut change: Change,
    comparer: &Comparer<'_>,
    before: &Text,
    after: &Text,
) -> Change {
    let [old, new]: [Vec<Text>; 2] = [before, after].map(|text| text.lines().collect());
    if old.len() + new.len() > MOST_LINES_ALIGNED {
        let [before, after] = [old, new].map(|lines| Some(format!("{} lines", lines.len())));
        return Change { before, after, ..change };
    }
    let [old_keys, new_keys]: [Vec<String>; 2] = [(&old, When::Before), (&new, When::After)]
        .map(|(lines, when)| lines.iter().map(|line| comparer.key(line, when)).collect());
    let (mut gone, mut come) = (Unmatched::default(), Unmatched::default());
    let keys: [Vec<&str>; 2] =
        [&old_keys, &new_keys].map(|keys| keys.iter().map(String::as_str).collect());
    for hunk in line_diff::hunks(&keys[0], &keys[1], CONTEXT_LINES) {
        if !change.lines.is_empty() {
            change.lines.push("…".to_owned());
        }
        for (tag, from, to) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            let (earlier, later) = (&old[from.clone()], &new[to.clone()]);
            if tag == DiffTag::Equal {
                change.lines.extend(later.iter().map(|line| format!(" {}", shown(line, earlier))));
                continue;
            }
            change.certain |= differ_for_certain(&old_keys[from].concat(), &new_keys[to].concat());
            for (sign, lines, others, side) in
                [('-', earlier, later, &mut gone), ('+', later, earlier, &mut come)]
            {
                for line in lines {
                    let text = shown(line, others);
                    change.lines.push(format!("{sign}{text}"));
                    side.0.push((line, text));
                }
            }
        }
    }
    Change {
        before: gone.text(),
        after: come.text(),
        lost: gone.has_command() && !come.has_command(),
        location: come.location().or(change.location),
        previous_location: gone.location().or(change.previous_location),
        ..change
    }
}
