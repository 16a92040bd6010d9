//! Finds what stands at a place in a file, without a look at everything else.

use std::collections::HashMap;
use std::ops::Range;

use willjoin_model::Span;

pub struct SpanIndex<T> {
    by_path: HashMap<String, Vec<Entry<T>>>,
}

/// A file's entries are sorted by their starts.
struct Entry<T> {
    range: Range<usize>,
    /// The furthest end of this entry and those before it, which says when a search can stop.
    reach: usize,
    value: T,
}

impl<'s, T> FromIterator<(&'s Span, T)> for SpanIndex<T> {
    fn from_iter<I: IntoIterator<Item = (&'s Span, T)>>(items: I) -> Self {
        let mut by_path: HashMap<String, Vec<Entry<T>>> = HashMap::new();
        for (span, value) in items {
            let entry = Entry { range: span.range(), reach: 0, value };
            by_path.entry(span.file().path.clone()).or_default().push(entry);
        }
        for entries in by_path.values_mut() {
            entries.sort_by_key(|entry| entry.range.start);
            let mut reach = 0;
            for entry in entries {
                reach = entry.range.end.max(reach);
                entry.reach = reach;
            }
        }
        Self { by_path }
    }
}

impl<T> SpanIndex<T> {
    fn within(&self, path: &str, range: Range<usize>) -> impl Iterator<Item = &T> {
        let entries = self.by_path.get(path).map_or(&[][..], Vec::as_slice);
        let started = entries.partition_point(|entry| entry.range.start < range.end);
        let near = entries[..started].iter().rev().take_while(move |it| it.reach > range.start);
        near.filter(move |entry| entry.range.end > range.start).map(|entry| &entry.value)
    }

    pub fn overlapping(&self, span: &Span) -> impl Iterator<Item = &T> {
        self.within(&span.file().path, span.range())
    }

    /// Also what ends where `span` starts, or starts where it ends.
    pub fn touching(&self, span: &Span) -> impl Iterator<Item = &T> {
        self.within(&span.file().path, span.range().start.saturating_sub(1)..span.range().end + 1)
    }

    pub fn holding_start_of(&self, span: &Span) -> impl Iterator<Item = &T> {
        self.within(&span.file().path, span.range().start..span.range().start + 1)
    }
}
