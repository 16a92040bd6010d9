//! Applies fixes in memory, and keeps those that a new check shows to have worked.

use std::collections::{BTreeMap, BTreeSet};

use similar::TextDiff;
use willjoin_model::{Charset, Entry, EntryKind, FileError, Files, limits};

use super::Edit;
use crate::location::struck_out;
use crate::report::{Finding, Outcome, Report};
use crate::{Options, check};

/// One fix can uncover the next fault, and each round costs a check.
const MOST_ROUNDS: usize = 100;

/// Which fixes are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Safety {
    /// Those that cannot replace a node.
    SafeOnly,
    /// The others too.
    Unsafe,
}

/// What [`fix`] would change. It writes nothing itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// The findings that were cured.
    pub cured: Vec<Finding>,
    /// The files to write.
    pub files: Vec<FixedFile>,
    /// The report once they are written.
    pub report: Report,
}

/// One file with its fixes applied.
#[derive(Clone)]
#[non_exhaustive]
pub struct FixedFile {
    /// Relative to the working directory.
    pub path: String,
    /// The bytes that were checked.
    pub before: Vec<u8>,
    /// The new bytes, in the same encoding.
    pub after: Vec<u8>,
    /// A unified diff, with every secret struck out.
    pub diff: String,
}

/// The bytes may hold secrets.
impl std::fmt::Debug for FixedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("FixedFile").field(&self.path).finish()
    }
}

/// New contents, with the path that they were first seen under, by their real path.
type Changes = BTreeMap<String, (String, Vec<u8>)>;

/// Works out the files as they are once the findings at and below `paths` are fixed.
pub fn fix(
    files: &dyn Files,
    paths: &[impl AsRef<str>],
    options: &Options,
    safety: Safety,
) -> Fixed {
    let original = check(files, paths, options);
    let (mut report, mut changes, mut cured) = (original.clone(), Changes::new(), Vec::new());
    let (mut failed, mut most) = (BTreeSet::new(), usize::MAX);
    for _ in 0..MOST_ROUNDS {
        let is_wanted = |finding: &&Finding| {
            finding.fix.as_ref().is_some_and(|fix| fix.safe || safety == Safety::Unsafe)
                && !failed.contains(&finding.fingerprint)
        };
        let batch = compatible(files, report.findings.iter().filter(is_wanted), most);
        let Some(first) = batch.first() else { break };
        let tried = edited(files, &changes, &batch).and_then(|changes| {
            let next = check(&Overlay { files, changes: &changes }, paths, options);
            (next.errors.len() <= report.errors.len() && all_gone(&batch, &next))
                .then_some((next, changes))
        });
        match tried {
            Some(next) => {
                cured.extend(batch.into_iter().cloned());
                (report, changes) = next;
            }
            None if batch.len() > 1 => most = batch.len() / 2,
            None => (_, most) = (failed.insert(first.fingerprint.clone()), usize::MAX),
        }
    }
    for finding in
        report.findings.iter_mut().filter(|finding| failed.contains(&finding.fingerprint))
    {
        finding.fix = None;
    }
    let file = |(path, after): (String, Vec<u8>)| {
        let before = files.read(&path, limits::FILE_BYTES).ok()?;
        let diff = diff(&path, [(&before, &original), (&after, &report)])?;
        Some(FixedFile { path, before, after, diff })
    };
    Fixed { cured, files: changes.into_values().filter_map(file).collect(), report }
}

fn edits(finding: &Finding) -> impl Iterator<Item = &Edit> {
    finding.fix.iter().flat_map(|fix| &fix.edits)
}

/// Up to `most` findings whose fixes cannot get in one another's way.
fn compatible<'r>(
    files: &dyn Files,
    findings: impl Iterator<Item = &'r Finding>,
    most: usize,
) -> Vec<&'r Finding> {
    let (mut batch, mut groups, mut taken) = (Vec::new(), BTreeSet::new(), Vec::new());
    for finding in findings {
        let place = |edit: &Edit| (files.real_path(&edit.location.path), edit.location.bytes());
        let places: Vec<_> = edits(finding).map(place).collect();
        let touches = places.iter().any(|(path, range)| {
            let meets = |(other, at): &(String, std::ops::Range<usize>)| {
                other == path && at.start <= range.end && range.start <= at.end
            };
            taken.iter().any(meets)
        });
        // Two fixes of one group's user data may each count on the other's text. Refusals are each of their own.
        let own = finding.node_groups.iter().filter(|_| finding.outcome != Some(Outcome::Rejected));
        let own: Vec<_> = own.map(|group| (&finding.project, group)).collect();
        if batch.len() < most && !touches && !own.iter().any(|group| groups.contains(group)) {
            batch.push(finding);
            groups.extend(own);
            taken.extend(places);
        }
    }
    batch
}

fn edited(files: &dyn Files, changes: &Changes, batch: &[&Finding]) -> Option<Changes> {
    let mut by_file: BTreeMap<String, Vec<&Edit>> = BTreeMap::new();
    for edit in batch.iter().flat_map(|finding| edits(finding)) {
        by_file.entry(files.real_path(&edit.location.path)).or_default().push(edit);
    }
    let mut next = changes.clone();
    for (real, mut edits) in by_file {
        // A link may lead from the user's folder into a downloaded module.
        let path = edits.first().filter(|_| !real.contains("/.terraform/"))?.location.path.clone();
        let bytes = Overlay { files, changes }.read(&path, limits::FILE_BYTES).ok()?;
        let charset = Charset::of(&bytes);
        let (old, mut new, mut at) = (charset.decode(bytes)?, String::new(), 0);
        edits.sort_by_key(|edit| (edit.location.bytes().start, edit.location.bytes().end));
        for edit in edits {
            new += old.get(at..edit.location.bytes().start)?;
            new += &edit.text;
            at = edit.location.bytes().end;
        }
        next.insert(real, (path, charset.encode(&(new + old.get(at..)?))));
    }
    Some(next)
}

/// Whether none of these findings is still where the edits have moved its text to.
fn all_gone(batch: &[&Finding], next: &Report) -> bool {
    batch.iter().all(|old| {
        let Some(place) = &old.location else { return true };
        let start = place.bytes().start;
        let moved = |counts: &dyn Fn(&Edit) -> bool| {
            let edits = batch.iter().flat_map(|finding| edits(finding));
            let earlier = edits.filter(|edit| edit.location.path == place.path && counts(edit));
            earlier.fold(start, |at, edit| {
                (at + edit.text.len()).saturating_sub(edit.location.bytes().len())
            })
        };
        let starts = [
            moved(&|edit| edit.location.bytes().end < start),
            moved(&|edit| edit.location.bytes().end <= start),
        ];
        !next.findings.iter().any(|new| {
            (new.rule, &new.message) == (old.rule, &old.message)
                && new
                    .location
                    .as_ref()
                    .is_some_and(|at| at.path == place.path && starts.contains(&at.bytes().start))
        })
    })
}

fn diff(path: &str, versions: [(&Vec<u8>, &Report); 2]) -> Option<String> {
    let secrets = |report: &'_ Report| {
        report.secrets.iter().filter(|span| span.file().path == path).cloned().collect::<Vec<_>>()
    };
    let shown = |own: usize| {
        let [(bytes, report), (_, other)] = [versions[own], versions[1 - own]];
        let known = secrets(report);
        let text = struck_out(&Charset::text(bytes.clone())?, known.iter());
        // A check that fails early has not come to see that a value is secret.
        let unseen = secrets(other)
            .into_iter()
            .filter(|span| known.iter().all(|own| own.source() != span.source()));
        Some(unseen.fold(text, |text, span| {
            text.replace(span.source(), &span.source().replace(|c| c != '\r' && c != '\n', "*"))
        }))
    };
    let (before, after) = (shown(0)?, shown(1)?);
    let (old, new) = (format!("a/{path}"), format!("b/{path}"));
    Some(TextDiff::from_lines(&before, &after).unified_diff().header(&old, &new).to_string())
}

/// The files as they would be.
struct Overlay<'a> {
    files: &'a dyn Files,
    changes: &'a Changes,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str, limit: usize) -> Result<Vec<u8>, FileError> {
        match self.changes.get(&self.files.real_path(path)) {
            Some((_, bytes)) => Ok(bytes.clone()),
            None => self.files.read(path, limit),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, FileError> {
        self.files.list(folder)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.files.kind(path)
    }

    fn real_path(&self, path: &str) -> String {
        self.files.real_path(path)
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.files.is_ignored(path)
    }

    fn is_complete(&self) -> bool {
        self.files.is_complete()
    }

    fn on_threads(&self, most: usize, task: &(dyn Fn(&dyn Files) + Sync)) {
        let changes = self.changes;
        self.files.on_threads(most, &|files| task(&Overlay { files, changes }));
    }
}
