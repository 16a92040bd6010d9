//! A hole may hide bytes, but never changes the known ones and never causes a failure.

use regex_lite::Regex;

use super::evaluate;
use super::generate::Generator;
use crate::value::{Kind, Value};

const INPUTS: [(&str, &str); 12] = [
    ("s", r#""Hello, World""#),
    ("t", r#""  padded \n""#),
    ("e", r#""""#),
    ("n", "3"),
    ("f", "2.5"),
    ("yes", "true"),
    ("no", "false"),
    ("l", r#"["b", "a", e, s]"#),
    ("ns", "[3, 1, 2]"),
    ("m", r#"{ b = t, a = "1" }"#),
    ("os", r#"[{ name = s, tags = { k = "v" } }]"#),
    ("unused", "null"),
];

/// Evaluates `expression` with the input called `hidden` unknown.
fn with_hole(expression: &str, hidden: &str) -> Option<Value> {
    let bind = |inner: String, (name, value): &(&str, &str)| {
        format!(
            "[for {name} in [{}] : {inner}\n][0]",
            if *name == hidden { "var.hole" } else { value }
        )
    };
    let bound = INPUTS.iter().rev().fold(expression.to_owned(), bind);
    // As in Terraform, a conditional whose other result has no known type keeps its own.
    let ty = if matches!(hidden, "s" | "t" | "e") { "string" } else { "any" };
    evaluate(&format!(
        "variable \"hole\" {{ type = {ty} }}\noutput \"o\" {{\n  value = {bound}\n}}\n"
    ))
    .ok()
}

/// Whether filling the holes of `partial` could give `full`.
fn could_become(partial: &Value, full: &Value) -> bool {
    match (&partial.kind, full.to_text()) {
        (Kind::Unknown(..), _) => true,
        (Kind::String(_) | Kind::Number(_) | Kind::Bool(_), Ok(text)) => {
            let known = partial.to_text().unwrap();
            let pattern = known.pieces().map(|piece| {
                if piece.is_known() { regex_lite::escape(piece.shape) } else { ".*".to_owned() }
            });
            Regex::new(&format!("(?s)^{}$", pattern.collect::<String>()))
                .unwrap()
                .is_match(text.shape())
        }
        _ => {
            partial.is_null() == full.is_null()
                && partial.entries().map(|e| Vec::from_iter(e.keys()))
                    == full.entries().map(|e| Vec::from_iter(e.keys()))
                && partial.children().count() == full.children().count()
                && partial
                    .children()
                    .zip(full.children())
                    .all(|(partial, full)| could_become(partial, full))
        }
    }
}

#[test]
fn a_hole_never_changes_a_known_byte() {
    let mut generator =
        Generator::new(std::env::var("WILLJOIN_SEED").map_or(2, |seed| seed.parse().unwrap()));
    let (mut partial_texts, mut broken) = (0, Vec::new());
    for round in 0..500 {
        let expression = match round % 4 {
            0 => format!("<<-END\n{}\nEND", generator.template(2)),
            _ => generator.string(3),
        };
        let Some(full) = with_hole(&expression, "unused").filter(Value::is_known) else { continue };
        for (hidden, _) in INPUTS {
            let partial = with_hole(&expression, hidden);
            let text = partial.as_ref().and_then(Value::as_text);
            partial_texts += usize::from(text.is_some_and(|text| {
                text.known().is_none() && text.pieces().any(|piece| piece.is_known())
            }));
            if !partial.as_ref().is_some_and(|partial| could_become(partial, &full)) {
                broken.push(format!(
                    "{expression} without `{hidden}`: {:?}, in full {:?}",
                    partial.map(|p| p.to_text()),
                    full.to_text()
                ));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    assert!(partial_texts > 200, "only {partial_texts} results kept known bytes beside a hole");
}

fn shown(expression: &str) -> String {
    let source = format!(
        "variable \"x\" {{}}\nresource \"aws_eks_cluster\" \"c\" {{}}\noutput \"o\" {{\n  value = \
         {expression}\n}}\n"
    );
    let text = evaluate(&source).unwrap().to_text().unwrap();
    text.decode().map_or(text, |(_, decoded)| decoded).to_string()
}

#[test]
fn known_text_survives_around_a_hole() {
    for (expression, expected) in [
        (r#"join(" ", ["a", var.x])"#, "a «var.x»"),
        (r#"format("%s=%d", var.x, 1)"#, "«var.x»=1"),
        (r#"replace("a-${var.x}-b", "-", "_")"#, "a_«replace(var.x)»_b"),
        (r#"trimspace(" a ${var.x} b ")"#, "a «var.x» b"),
        (r#"base64gzip("a ${var.x}")"#, "a «var.x»"),
        (
            r#"jsonencode({ url = aws_eks_cluster.c.endpoint })"#,
            r#"{"url":"«aws_eks_cluster.c.endpoint»"}"#,
        ),
        (r#"yamlencode({ a = "x ${var.x}", b = 1 })"#, "\"a\": \"x «var.x»\"\n\"b\": 1\n"),
        (
            r#"try("ca=${aws_eks_cluster.c.certificate_authority[0].data}", "")"#,
            "ca=«aws_eks_cluster.c.certificate_authority[0].data»",
        ),
        (r#"aws_eks_cluster.c.arn != "" && length("a${var.x}") > 0 ? "a b" : "c d""#, "a b"),
        (r#""a %{ if var.x }b%{ endif } c""#, "a «if(var.x)» c"),
        (
            r#""a ${timestamp()} ${provider::aws::arn_parse("x").service}""#,
            "a «timestamp(…)» «provider::aws::arn_parse(…)»",
        ),
    ] {
        assert_eq!(shown(expression), expected, "{expression}");
    }
}

#[test]
fn try_does_not_catch_the_failure_of_a_local_or_an_undeclared_name() {
    assert!(evaluate("locals { a = [][0] }\noutput \"o\" { value = try(local.a, 1) }").is_err());
    assert!(evaluate("output \"o\" { value = can(var.undeclared) }").is_err());
    assert!(
        evaluate(
            "locals {\n a = local.b\n b = local.a\n}\noutput \"o\" { value = try(local.a, 1) }"
        )
        .is_err()
    );
}
