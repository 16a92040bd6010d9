//! Measures how deep a source nests before the parser, which has no limit of its own, recurses into it.

use willjoin_model::limits;

/// Brackets cost the parser several frames, and each of the other ways to nest about one.
const BRACKET: usize = 4;
const LIMIT: usize = limits::NESTING * BRACKET;

/// Words after which another expression, statement or type follows.
const OPENERS: &str = "await case delete do else extends for if in infer instanceof keyof new of \
                       readonly return typeof void while with yield";

#[derive(Default)]
struct Level {
    /// The bracket that opened it, or `$` for a substitution in a template.
    opener: u8,
    /// The head of an `if` or a loop, after which the statement is not over.
    is_head: bool,
    /// Constructs that are open without a bracket, as in `a ? b : c ? d : …`.
    chained: usize,
    /// As `chained`, for `<`, which a comma does not close.
    angles: usize,
}

/// The offset at which the source is too deep, if it is.
pub fn first_too_deep(source: &str) -> Option<usize> {
    let (bytes, mut levels, mut at) = (source.as_bytes(), vec![Level::default()], 0);
    let (mut after_value, mut after_head_word, mut may_end) = (false, false, false);
    while let Some(&byte) = bytes.get(at) {
        let (start, rest) = (at, &bytes[at..]);
        at += 1;
        match rest {
            [b'/', b'/', ..] => at = end_of(bytes, at, b"\n") - 1,
            [b'/', b'*', ..] => at = end_of(bytes, at + 1, b"*/"),
            [b'\n', ..] => may_end |= after_value,
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                let length = rest
                    .iter()
                    .take_while(|byte| {
                        byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii()
                    })
                    .count();
                let word = str::from_utf8(&rest[..length]).unwrap_or_default();
                let is_opener = length > 0 && OPENERS.split(' ').any(|opener| opener == word);
                let level = levels.last_mut()?;
                if std::mem::take(&mut may_end) && length > 0 && word != "else" {
                    (level.chained, level.angles) = (0, 0);
                }
                let was_after_value = std::mem::replace(&mut after_value, length > 0 && !is_opener);
                match byte {
                    _ if length > 0 => {
                        level.chained += usize::from(is_opener && word != "else" && word != "case");
                        at = start + length;
                    }
                    b'"' | b'\'' => (at, after_value) = (end_of_quoted(bytes, at, byte), true),
                    b'/' if !was_after_value => {
                        (at, after_value) = (end_of_quoted(bytes, at, byte), true)
                    }
                    b'(' | b'[' | b'{' => levels.push(Level {
                        opener: byte,
                        is_head: after_head_word,
                        ..Level::default()
                    }),
                    b'`' | b'}' if byte == b'`' || level.opener == b'$' => {
                        levels.truncate(levels.len() - usize::from(byte == b'}'));
                        at = end_of_quoted(bytes, at, b'`');
                        after_value = !bytes[..at.min(bytes.len())].ends_with(b"${");
                        levels.extend(
                            (!after_value).then(|| Level { opener: b'$', ..Level::default() }),
                        );
                    }
                    b')' | b']' | b'}' => {
                        after_value = !level.is_head;
                        may_end = byte == b'}';
                        levels.truncate((levels.len() - 1).max(1));
                    }
                    b';' => may_end = true,
                    b',' => level.chained = 0,
                    b'<' => level.angles += 1,
                    b'>' => level.angles = level.angles.saturating_sub(1),
                    b'?' if rest.get(1) == Some(&b'.') => {}
                    b'!' if was_after_value => after_value = true,
                    b'=' | b'?' | b':' | b'~' | b'@' => level.chained += 1,
                    b'*' => level.chained += usize::from(rest.get(1) == Some(&b'*')),
                    b'!' | b'+' | b'-' => level.chained += usize::from(!was_after_value),
                    _ => {}
                }
                after_head_word = ["if", "for", "while", "with"].contains(&word);
                // A chain of `else if` or of conditions takes several of these marks for each of its links.
                let depth: usize =
                    levels.iter().map(|level| BRACKET + level.chained / 2 + level.angles * 2).sum();
                if depth > LIMIT + BRACKET {
                    return Some(start);
                }
            }
        }
    }
    None
}

fn end_of(bytes: &[u8], from: usize, mark: &[u8]) -> usize {
    let rest = bytes.get(from..).unwrap_or_default();
    from + rest.windows(mark.len()).position(|window| window == mark).unwrap_or(rest.len())
        + mark.len()
}

/// Past a string, a regular expression, or a template's text up to its end or its next substitution.
fn end_of_quoted(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    let mut is_in_class = false;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'[' | b']' if quote == b'/' => is_in_class = byte == b'[',
            b'$' if quote == b'`' && bytes.get(at) == Some(&b'{') => return at + 1,
            b'\n' if quote != b'`' => break,
            _ if byte == quote && !is_in_class => break,
            _ => {}
        }
    }
    at
}
