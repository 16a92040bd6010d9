//! Has `hcl-edit` read a large object as a tuple of its keys and values.
//!
//! It compares each key of an object with all those before it, which for 100,000 keys takes minutes.
//! The text keeps its length, so the lowering still sees the `{` in the original.

use hcl::edit::expr::Expression;
use hcl::edit::parser::{self, Error};
use hcl::edit::structure::Body;

use super::{Mark, marks};

const MANY_KEYS: usize = 128;

pub fn parse_body(masked: &str) -> Result<Body, Error> {
    parse(masked, parser::parse_body)
}

pub fn parse_expr(masked: &str) -> Result<Expression, Error> {
    parse(masked, parser::parse_expr)
}

fn parse<T>(masked: &str, parser: fn(&str) -> Result<T, Error>) -> Result<T, Error> {
    let Some(rewritten) = with_tuples(masked) else { return parser(masked) };
    match parser(&rewritten) {
        // The caller renames a repeated key. Any other error is put in the words for an object.
        Err(error) if !error.message().contains("redefined object key") => parser(masked),
        parsed => parsed,
    }
}

/// A bracket that is open, with the marks that lie directly in it.
struct Bracket {
    start: usize,
    inside: Vec<(usize, Mark)>,
}

/// `None` if no object is large.
fn with_tuples(masked: &str) -> Option<String> {
    if masked.bytes().filter(|&byte| byte == b'=').count() <= MANY_KEYS {
        return None;
    }
    let mut rewritten = masked.as_bytes().to_vec();
    let mut open: Vec<Bracket> = Vec::new();
    for (at, mark) in marks(masked)? {
        match mark {
            Mark::Open => open.push(Bracket { start: at, inside: Vec::new() }),
            Mark::Close => {
                let bracket = open.pop()?;
                if is_large_object(masked, &bracket, at) {
                    make_tuple(&mut rewritten, &bracket, at);
                }
            }
            _ => open.last_mut().into_iter().for_each(|bracket| bracket.inside.push((at, mark))),
        }
    }
    String::from_utf8(rewritten).ok().filter(|rewritten| rewritten != masked)
}

fn is_large_object(masked: &str, bracket: &Bracket, end: usize) -> bool {
    let keys = bracket.inside.iter().filter(|(_, mark)| *mark == Mark::Equals).count();
    // A block's brace comes after a name or a label.
    keys > MANY_KEYS
        && (masked.as_bytes()[bracket.start], masked.as_bytes()[end]) == (b'{', b'}')
        && !masked[..bracket.start]
            .trim_end()
            .ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '"'))
}

fn make_tuple(text: &mut [u8], bracket: &Bracket, end: usize) {
    (text[bracket.start], text[end]) = (b'[', b']');
    let mut previous = bracket.start;
    for &(at, mark) in &bracket.inside {
        let last = text[previous..at].trim_ascii_end().last();
        let ends_item = mark == Mark::LineEnd && !matches!(last, None | Some(b'[' | b','));
        if mark == Mark::Equals || ends_item {
            text[at] = b',';
        }
        previous = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_object_is_rewritten_and_it_then_parses() {
        let items = |form: &str| -> String {
            (0..=MANY_KEYS).map(|n| form.replace('§', &n.to_string())).collect()
        };
        for form in [
            "k§ = 1\n",
            "\"k§\" = a == b ? { c = 1 } : null,\n\n",
            "(k§) = [1, 2], ",
            "k§ = <<EOT\na = ${b}\nEOT\n",
        ] {
            let rewritten = with_tuples(&format!("m = {{\n{}}}\n", items(form))).unwrap();
            let body = parser::parse_body(&rewritten).unwrap();
            let tuple = body.get_attribute("m").unwrap().value.as_array().unwrap();
            assert_eq!(tuple.len(), 2 * (MANY_KEYS + 1), "{form}");
        }
        assert_eq!(with_tuples(&format!("locals {{\n{}}}\n", items("k§ = 1\n"))), None);
    }
}
