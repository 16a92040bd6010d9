//! Builds a case's file from the pieces of `pieces.txt`.

use crate::cases;

/// Puts a piece in the place of each line `%NAME`, in the language of `section`.
///
/// A line `%edit OLD => NEW` changes the one place above it that reads OLD, so that a case shows
/// only how it differs from a sound project. `\n` in it is a line break.
pub fn with_pieces(text: &str, section: &str) -> String {
    let pieces = cases::parse(include_str!("pieces.txt"));
    let mut whole = String::new();
    for line in text.split_inclusive('\n') {
        let Some(name) = line.trim().strip_prefix('%') else {
            whole += line;
            continue;
        };
        if let Some(edit) = name.strip_prefix("edit ") {
            let edit = edit.replace("\\n", "\n");
            let (old, new) = edit.split_once(" =>").expect(&edit);
            assert_eq!(whole.matches(old).count(), 1, "places that read `{old}`");
            whole = whole.replace(old, new.trim_start());
            continue;
        }
        let piece = pieces.iter().find(|piece| piece.title == name).expect(name);
        let (_, body) = piece.sections.iter().find(|(heading, _)| *heading == section).unwrap();
        whole += &with_pieces(body, section);
    }
    whole
}
