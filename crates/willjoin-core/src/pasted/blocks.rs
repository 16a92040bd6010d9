//! Finds the code in a text, among prose and logs.
//!
//! Fences are often missing or misplaced, so they are never paired. A block starts at a line that only code has, and
//! ends at the next fence or where the talk goes on.

use std::collections::HashMap;
use std::ops::Range;

use willjoin_manifests as manifests;
use willjoin_terraform::fragment::Fragment;

use super::encoded::{self, Encoded};
use super::lines::{self, Line};
use super::{TextKind, hcl};
use crate::input::content;
use crate::pattern::Pattern;

/// A longer text is one file or a log, and no post.
const MOST_BYTES_SEARCHED: usize = 256 << 10;
/// Each try may read the rest of the text.
const MOST_TRIES: usize = 64;

static PULUMI: Pattern = Pattern::new(
    r#"["']@pulumi/|\b(aws|eks)\.[\w.]*[A-Z]\w*\(|\bnew (aws|eks)\.[\w.]+\(|\b(import|from) pulumi"#,
);
static JSON: Pattern = Pattern::new(r#"^\s*\{\s*"[^"]*"\s*:"#);
static APPLYING: Pattern = Pattern::new(r"^(\$ )?(cat|kubectl|eksctl|envsubst|tee) ");

pub struct Block {
    pub kind: TextKind,
    pub range: Range<usize>,
    /// Whether it is only a part of its text.
    pub is_embedded: bool,
    pub encoded: Option<Encoded>,
}

impl Block {
    pub fn whole(kind: TextKind, text: &str) -> Self {
        Self { kind, range: 0..text.len(), is_embedded: false, encoded: None }
    }
}

#[derive(Default)]
pub struct Found {
    pub blocks: Vec<Block>,
    /// Whether anything stands around the code: prose, a log or a fence.
    pub has_talk: bool,
    /// Whether most of what is no code is prose or a log.
    pub is_talk: bool,
    /// Set if there was more code than is looked for.
    pub is_cut_short: bool,
}

impl Found {
    fn only(block: Block) -> Self {
        Self { blocks: vec![block], ..Self::default() }
    }
}

pub fn find(text: &str) -> Found {
    if content::is_plan_or_preview(text) {
        return Found::only(Block::whole(TextKind::Plan, text));
    }
    if let Some(encoded) = encoded::whole(text) {
        return Found::only(Block {
            encoded: Some(encoded),
            ..Block::whole(TextKind::UserData, text)
        });
    }
    let searched = &text[..text.floor_char_boundary(MOST_BYTES_SEARCHED)];
    let lines = lines::of(searched);
    let top = lines.iter().position(|line| !line.says_nothing()).unwrap_or(lines.len());
    let finder = Finder { text, lines: &lines, top, last_lines: last_lines(&lines) };
    if searched.len() < text.len() {
        let kind = finder.kind_at(top).or(manifests::is_one(text).then_some(TextKind::Manifest));
        return kind.map(|kind| Found::only(Block::whole(kind, text))).unwrap_or_default();
    }
    if lines.get(top).is_some_and(|line| line.starts_code() != Some(TextKind::UserData))
        && let Some(block) = encoded::from_aws_cli(text)
    {
        return Found::only(block);
    }
    finder.all()
}

/// By its text, where each line stands last.
fn last_lines<'l>(lines: &'l [Line<'_>]) -> HashMap<&'l str, usize> {
    lines.iter().enumerate().map(|(at, line)| (&*line.text, at)).collect()
}

struct Finder<'f> {
    text: &'f str,
    lines: &'f [Line<'f>],
    /// The first line that says anything.
    top: usize,
    last_lines: HashMap<&'f str, usize>,
}

impl Finder<'_> {
    fn all(&self) -> Found {
        let mut found = Found::default();
        let (mut at, mut tries, mut talk, mut other) = (self.top, 0, 0, 0);
        // How the last block started that was none after all, and where it ended. Nothing like it is sought inside it.
        let mut refused = (None, 0);
        while let Some(line) = self.lines.get(at) {
            let is_refused = at < refused.1 && line.starts_code() == refused.0;
            let kind = self.kind_at(at).filter(|_| !is_refused);
            tries += usize::from(kind.is_some());
            if tries > MOST_TRIES || found.blocks.len() >= MOST_TRIES {
                found.is_cut_short = true;
                break;
            }
            match kind.map(|kind| self.block_at(at, kind)) {
                Some((Some(block), end)) => {
                    found.blocks.extend(self.manifests_in(at..end).unwrap_or_else(|| vec![block]));
                    at = end;
                    continue;
                }
                Some((None, end)) => refused = (line.starts_code(), end),
                None => {}
            }
            if let Some((block, end)) = encoded::block_at(self.text, self.lines, at) {
                found.blocks.push(block);
                at = end;
                continue;
            }
            if line.is_talk() {
                talk += 1;
            } else if !line.says_nothing() {
                other += 1;
            }
            at += 1;
        }
        (found.has_talk, found.is_talk) = (talk > 0, talk > other);
        if !found.has_talk || self.is_user_data_with_stray_words(&found) {
            (found.has_talk, found.is_talk) = (false, false);
            self.widen(&mut found);
        }
        found
    }

    /// With no talk in it, a text is one file. What stands before its code is a part of it, and may be its fault.
    fn widen(&self, found: &mut Found) {
        let kind = match &found.blocks[..] {
            [] if manifests::is_one(self.text) => TextKind::Manifest,
            [] => return,
            [first, ..] if first.kind == TextKind::Manifest && self.has_applying_line() => return,
            // What follows a group is the end of its call.
            [only] if only.kind == TextKind::Entry => return,
            [only] if only.encoded.is_some() => return,
            [first, ..] if first.kind == TextKind::Entry && self.is_settings() => {
                TextKind::UserData
            }
            [first, ..] => first.kind,
        };
        found.blocks = vec![Block::whole(kind, self.text)];
    }

    /// A few words above a script may be just what keeps it from running. A post has whole sentences, or sets its code off.
    fn is_user_data_with_stray_words(&self, found: &Found) -> bool {
        let [Block { kind: TextKind::UserData, encoded: None, range, .. }] = &found.blocks[..]
        else {
            return false;
        };
        let is_of_post = |line: &Line<'_>| {
            let ends_sentence = line.text.ends_with(|c: char| ".:?!".contains(c) || !c.is_ascii());
            line.is_fence || line.is_log() || (line.is_prose() && ends_sentence)
        };
        let mut around = self.lines.iter().filter(|line| !range.contains(&line.range.start));
        let is_indented = self.text[range.clone()].starts_with(char::is_whitespace);
        range.start > self.lines[self.top].range.start && !is_indented && !around.any(is_of_post)
    }

    fn is_settings(&self) -> bool {
        self.lines.iter().any(|line| line.text.starts_with("[settings"))
    }

    fn has_applying_line(&self) -> bool {
        self.lines.iter().any(applies_heredoc)
    }

    fn kind_at(&self, at: usize) -> Option<TextKind> {
        let line = self.lines.get(at).filter(|line| !line.is_fence)?;
        let is_fenced = at > 0 && self.lines[at - 1].is_fence;
        let starts_script = (at == self.top || is_fenced) && line.is_command();
        let shell = (starts_script || applies_heredoc(line)).then_some(TextKind::UserData);
        // In JSON each element of a list starts so.
        let is_inner_brace = line.text == "{" && at != self.top && !is_fenced;
        line.starts_code().filter(|_| !is_inner_brace).or(shell)
    }

    fn text_of(&self, lines: &Range<usize>) -> Range<usize> {
        self.lines[lines.start].range.start..self.lines[lines.end - 1].range.end
    }

    /// With the position of the line after it. `None` if a closer look shows that it is something else.
    fn block_at(&self, start: usize, mut kind: TextKind) -> (Option<Block>, usize) {
        let is_top = start == self.top;
        let mut end = match kind {
            TextKind::Terraform | TextKind::Entry => hcl::end(self.text, self.lines, start, is_top),
            _ => self.end_of_text(start),
        };
        while self.lines[end - 1].is_blank() {
            end -= 1;
        }
        let range = self.text_of(&(start..end));
        let code = &self.text[range.clone()];
        if kind == TextKind::Manifest && !manifests::is_one(code) && code.contains("NodeConfig") {
            kind = TextKind::UserData;
        }
        let is_of_kind = match kind {
            TextKind::Manifest => manifests::is_one(code),
            TextKind::Pulumi => PULUMI.matches(code),
            TextKind::Entry if JSON.matches(code) => false,
            TextKind::Entry => {
                let fragment = Fragment::parse(&hcl::tidied(code));
                !fragment.is_foreign() && (is_top || fragment.has_telling_key())
            }
            // Commands in a post are mostly those that its author ran.
            TextKind::UserData if !is_top && self.lines[start].starts_code().is_none() => {
                code.contains("/etc/eks/") || self.manifests_in(start..end).is_some()
            }
            _ => true,
        };
        (is_of_kind.then_some(Block { kind, range, is_embedded: true, encoded: None }), end)
    }

    /// The lines from `start` on that stand outside every here-document, up to a fence.
    fn outer_lines(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |at: &usize| {
            let is_closed =
                |marker: &&str| self.last_lines.get(marker).is_some_and(|last| last > at);
            let Some(marker) = self.lines[*at].heredoc_marker().filter(is_closed) else {
                return Some(at + 1).filter(|next| *next < self.lines.len());
            };
            (at + 1..self.lines.len()).find(|later| self.lines[*later].text == marker)
        };
        std::iter::successors(Some(start), next).take_while(|at| !self.lines[*at].is_fence)
    }

    /// Where code ends that has no brackets to tell by.
    fn end_of_text(&self, start: usize) -> usize {
        let (lines, first) = (self.lines, &self.lines[start]);
        let outer: Vec<usize> = self.outer_lines(start).collect();
        let end = outer.last().map_or(start, |last| *last) + 1;
        // MIME has a sentence of its own in it.
        let is_mime = first.text.starts_with("MIME") || first.text.starts_with("Content-Type");
        let is_last_boundary = |at: &&usize| {
            let text = &lines[**at].text;
            is_mime && text.len() > 4 && text.starts_with("--") && text.ends_with("--")
        };
        let least = outer.iter().rfind(is_last_boundary).map_or(start, |at| *at);
        let last_code = outer.iter().rfind(|at| !lines[**at].is_blank() && !lines[**at].is_talk());
        let ends_it = |at: &&usize| {
            let line = &lines[**at];
            let starts_paragraph = line.indent == first.indent && lines[**at - 1].is_blank();
            // A file that starts with code may have a sentence in a string.
            let is_sure = start != self.top
                || last_code.is_none_or(|last| last < *at)
                || line.text.ends_with([':', '?']);
            (line.indent < first.indent || (starts_paragraph && is_sure)) && line.is_talk()
        };
        outer.iter().filter(|at| **at > least).find(ends_it).map_or(end, |at| *at)
    }

    /// The manifests that these commands apply from here-documents, if there are any.
    fn manifests_in(&self, lines: Range<usize>) -> Option<Vec<Block>> {
        if self.kind_at(lines.start) != Some(TextKind::UserData) {
            return None;
        }
        let outer: Vec<usize> =
            self.outer_lines(lines.start).take_while(|at| *at < lines.end).collect();
        let bodies = outer.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|it| !it.is_empty());
        let ranges = bodies.map(|body| self.text_of(&body));
        let blocks: Vec<Block> = ranges
            .filter(|range| manifests::is_one(&self.text[range.clone()]))
            .map(|range| Block {
                kind: TextKind::Manifest,
                range,
                is_embedded: true,
                encoded: None,
            })
            .collect();
        (!blocks.is_empty()).then_some(blocks)
    }
}

fn applies_heredoc(line: &Line<'_>) -> bool {
    line.heredoc_marker().is_some() && APPLYING.matches(&line.text)
}
