//! Puts a text together from pieces of others.

use std::ops::Range;
use std::sync::Arc;

use super::{Fill, HOLE, Run, Text, origin_within};
use crate::{Span, limits};

#[derive(Clone, Default)]
pub struct TextBuilder {
    pub(super) shape: String,
    pub(super) runs: Vec<Run>,
    pub(super) has_holes: bool,
    pub(super) has_secrets: bool,
    encoded_weight: usize,
    pub(super) layers: usize,
}

impl TextBuilder {
    pub fn shape(&self) -> &str {
        &self.shape
    }

    pub fn weight(&self) -> usize {
        self.shape.len() + self.encoded_weight + self.runs.len() * limits::ELEMENT_BYTES
    }

    pub fn push_str(&mut self, text: &str) {
        self.push_run(text, Fill::Known, None, false, None);
    }

    pub fn push(&mut self, text: &Text) {
        self.push_slice(text, 0..text.len());
    }

    /// The range is clamped to the text and to whole characters.
    pub fn push_slice(&mut self, text: &Text, range: Range<usize>) {
        let boundary = |offset| text.shape().floor_char_boundary(offset);
        let range = boundary(range.start)..boundary(range.end);
        if range.is_empty() {
            return;
        }
        for piece in text.pieces_in(range.clone()) {
            let end = piece.shape.len().min(range.end - piece.start);
            let shape = &piece.shape[range.start.saturating_sub(piece.start)..end];
            let whole = shape.len() == piece.shape.len();
            let fill = if whole { piece.fill.clone() } else { Fill::Known };
            self.push_run(shape, fill, origin_within(piece, &range), piece.sensitive, piece.source);
        }
    }

    pub(super) fn push_run(
        &mut self,
        shape: &str,
        fill: Fill,
        origin: Option<Span>,
        sensitive: bool,
        source: Option<u32>,
    ) {
        if shape.is_empty() {
            return;
        }
        self.has_secrets |= sensitive;
        match &fill {
            Fill::Known => {}
            Fill::Hole(_) => self.has_holes = true,
            Fill::Encoded(_, inner) => {
                self.has_holes |= shape.starts_with(HOLE);
                self.encoded_weight += inner.weight();
                self.layers = self.layers.max(inner.layers() + 1);
            }
        }
        let run = Run { end: self.shape.len() + shape.len(), fill, origin, sensitive, source };
        if !self.extend_last_run(&run) {
            // Most texts have one run, and a vector would start with room for four.
            if self.runs.is_empty() {
                self.runs.reserve_exact(1);
            }
            self.runs.push(run);
        }
        self.shape.push_str(shape);
    }

    fn extend_last_run(&mut self, run: &Run) -> bool {
        let start = self.runs.iter().nth_back(1).map_or(0, |before| before.end);
        let Some(last) = self.runs.last_mut() else { return false };
        if !matches!((&last.fill, &run.fill), (Fill::Known, Fill::Known))
            || last.sensitive != run.sensitive
            || last.source != run.source
        {
            return false;
        }
        match (&last.origin, &run.origin) {
            (None, None) => {}
            (Some(a), Some(b))
                if a.range().end == b.range().start
                    && a.range().len() == last.end - start
                    && b.range().len() == run.end - last.end
                    && a.same_file(b) =>
            {
                last.origin = Some(a.to(b));
            }
            _ => return false,
        }
        last.end = run.end;
        true
    }

    pub fn finish(self) -> Text {
        Text(Arc::new(self))
    }
}
