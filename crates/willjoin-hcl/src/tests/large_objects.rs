//! An object of many keys, which takes another way through the parser, means what a small one does.

use super::{evaluate, to_json};
use crate::value::Value;

/// An object of these items, after `padding` others.
fn object(items: &str, padding: usize) -> Value {
    let others: String = (0..padding).map(|n| format!("  pad{n} = {n}\n")).collect();
    let source = format!(
        "locals {{ name = \"computed\" }}\noutput \"o\" {{\nvalue = {{\n{others}{items}\n}}\n}}"
    );
    evaluate(&source).unwrap()
}

#[test]
fn every_form_of_item_has_the_same_value_and_place() {
    for items in [
        "a = 1 # b = 2\n\n/* c = 3\n*/ d-e = -4",
        "a = 1, b = [2,\n3],\nc = 4,",
        "null = 1\ntrue = 2\nfor = 3\n4 = 5\n\"a=b\" = \"c = ${1 == 2}\"",
        "a = local.name\n(local.name) = 1 >= 2 ? { b = 1 } : { b = 2 }",
        "a = <<-EOT\n  b = 1\n  EOT\nc = <<EOT\nEOT\nd = 1",
        "a = { for k, v in { b = 1 } : k => v }\r\nc = 1",
        "a = 1\na = 2\nb = { c = 1, c = 2 }",
        "a: 1\nb = 2",
    ] {
        let (small, large) = (object(items, 0), object(items, 200));
        let (small, large) = (small.entries().unwrap(), large.entries().unwrap());
        assert_eq!(large.len(), small.len() + 200, "{items}");
        for (key, value) in small {
            let written = |value: &Value| value.span().map(|span| span.source().to_owned());
            assert_eq!(to_json(&large[key]), to_json(value), "{items}");
            assert_eq!(written(&large[key]), written(value), "{items}");
        }
    }
}

#[test]
fn an_item_that_is_no_binding_gives_no_guess() {
    assert!(object("a\nb\nc = 1", 200).is_unknown());
    assert!(object("a = 1, b", 200).is_unknown());
}
