//! From an error message or a boot log to the rules whose fault causes it.

use super::{RULES, Rule};

/// The rules whose fault leads to an error message or a boot log like this one, best match first.
pub fn rules_for_symptom(text: &str) -> Vec<&'static Rule> {
    // Terraform wraps its messages, and draws a bar before each line.
    let squeeze = |text: &str| {
        text.to_lowercase()
            .split(|c: char| c.is_whitespace() || "│\"\\".contains(c))
            .collect::<String>()
    };
    let text = squeeze(text);
    let rarity = |symptom: &&str| {
        1000 / RULES.iter().filter(|rule| rule.symptoms.contains(symptom)).count() + symptom.len()
    };
    let is_shown =
        |symptom: &&&str| symptom.split(ELLIPSIS).all(|part| text.contains(&squeeze(part)));
    let shown: Vec<&str> =
        RULES.iter().flat_map(|rule| rule.symptoms).filter(is_shown).copied().collect();
    // A symptom in several parts rules out the cause that has only one of them.
    let counts = |symptom: &&&str| {
        let is_part_of =
            |other: &&str| other != *symptom && other.split(ELLIPSIS).any(|part| part == **symptom);
        shown.contains(symptom) && !shown.iter().any(is_part_of)
    };
    let score = |rule: &Rule| rule.symptoms.iter().filter(counts).map(rarity).max();
    let mut matches: Vec<_> =
        RULES.iter().filter_map(|rule| Some((std::cmp::Reverse(score(rule)?), rule))).collect();
    matches.sort_by_key(|(score, _)| *score);
    matches.into_iter().map(|(_, rule)| rule).collect()
}

/// Stands between the parts of a symptom.
const ELLIPSIS: &str = " … ";
