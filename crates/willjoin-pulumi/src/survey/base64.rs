//! The fix that encodes a launch template's user data.

use willjoin_model::resource::{Value, Wrapper};
use willjoin_model::{Edit, Remedy, Span};

const TITLE: &str = "encode it in base64";

pub fn remedy(given: &Value) -> Option<Remedy> {
    // Only a property on one line is known in full.
    let property = given
        .span
        .as_ref()
        .filter(|span| span.rest().trim_start_matches(' ').starts_with([',', '}', ')']))?;
    let key = if property.is_in_python() { "user_data=" } else { "userData:" };
    let value =
        property.source().strip_prefix(key).filter(|_| property.is_in_program())?.trim_start();
    let value = property.narrow(property.range().len() - value.len()..property.range().len());
    if property.is_in_python() {
        return in_python(&value, given.wrapper);
    }
    let (before, after) = match given.wrapper {
        None => ("Buffer.from(", r#").toString("base64")"#),
        Some(Wrapper::Output) => {
            ("(", r#").apply((text) => Buffer.from(text).toString("base64"))"#)
        }
        Some(Wrapper::Promise) => return None,
    };
    Some(Remedy::new(TITLE, [Edit::before(&value, before), Edit::after(&value, after)]))
}

fn in_python(value: &Span, wrapper: Option<Wrapper>) -> Option<Remedy> {
    // An operator or a condition binds less tightly than the method that follows.
    let is_name = value.source().chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let (open, close) = if is_name { ("", "") } else { ("(", ")") };
    let (before, after) = match wrapper {
        None => (format!("base64.b64encode({open}"), format!("{close}.encode()).decode()")),
        Some(Wrapper::Output) => (
            "(".to_owned(),
            ").apply(lambda text: base64.b64encode(text.encode()).decode())".to_owned(),
        ),
        Some(Wrapper::Promise) => return None,
    };
    let mut edits = vec![Edit::before(value, before), Edit::after(value, after)];
    let source = &value.file().text;
    if !source.lines().any(|line| line.trim_end() == "import base64") {
        let is_import = |line: &&str| {
            (line.starts_with("import ") || line.starts_with("from "))
                && !line.contains("__future__")
        };
        let line = source.trim_start_matches('\u{feff}').lines().find(is_import)?;
        let start = line.as_ptr().addr() - source.as_ptr().addr();
        let import = Span::new(value.file(), start..start);
        edits.insert(0, Edit::before(&import, format!("import base64{}", import.line_end())));
    }
    Some(Remedy::new(TITLE, edits))
}
