//! From a byte offset to a line and a column, in time that does not grow with the file.

use std::sync::OnceLock;

/// A plan is one line of many megabytes, so columns are counted from marks this far apart.
const STRIDE: usize = 1024;

/// A line and a UTF-16 column, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct Lines {
    starts: Vec<usize>,
    /// The UTF-16 units before each multiple of `STRIDE`.
    units: OnceLock<Vec<usize>>,
}

fn utf16_units(bytes: &[u8]) -> usize {
    bytes.iter().map(|byte| usize::from(byte & 0xc0 != 0x80) + usize::from(*byte >= 0xf0)).sum()
}

impl Lines {
    pub fn of(text: &str) -> Self {
        // Editors do not count a byte order mark as a column.
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { starts: std::iter::once(first).chain(later).collect(), units: OnceLock::new() }
    }

    /// Where the line with this number starts.
    pub fn start(&self, line: usize) -> Option<usize> {
        self.starts.get(line.checked_sub(1)?).copied()
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset).max(self.starts[0]);
        let line = self.starts.partition_point(|&start| start <= offset);
        let (bytes, start) = (text.as_bytes(), self.starts[line - 1]);
        let units = match offset - start {
            ..STRIDE => utf16_units(&bytes[start..offset]),
            _ => self.units_before(bytes, offset) - self.units_before(bytes, start),
        };
        Position { line, column: units + 1 }
    }

    fn units_before(&self, bytes: &[u8], offset: usize) -> usize {
        let marks = self.units.get_or_init(|| {
            let totals = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += utf16_units(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        marks[offset / STRIDE] + utf16_units(&bytes[offset - offset % STRIDE..offset])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_has_the_columns_that_counting_gives() {
        let text = format!("é\n{}", "a😀é".repeat(STRIDE));
        let lines = Lines::of(&text);
        for (offset, _) in text.char_indices().skip(2).chain([(text.len(), ' ')]) {
            let column = text[3..offset].encode_utf16().count() + 1;
            assert_eq!(lines.position(&text, offset), Position { line: 2, column });
        }
    }
}
