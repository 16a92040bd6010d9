//! Gives the same expressions and templates to real Terraform and to the evaluator.
//!
//! Each case is a template file under `try`, so that one run also tells which of them fail,
//! syntax errors included.

use super::generate::Generator;
use super::{outputs, real, tree};
use crate::Settings;

pub const VARIABLES: &str = r#"{
    s = "Hello, World", t = "  padded \n", e = "", n = 3, f = 2.5, yes = true, no = false, nothing = null,
    l = ["b", "a", "c", "a"], ns = [3, 1, 2], m = { b = "2", a = "1" },
    os = [{ name = "x", tags = { k = "v" }, ports = [1, 2] }, { name = "y", tags = {}, ports = [3] }],
}"#;

/// Compares values, types and failures. Returns how many cases gave a hole in place of a value.
fn compare(program: &str, templates: &[String], with_types: bool) -> usize {
    let mut files = tree(&[
        ("data/a.txt", "one\r\ntwo ${x}\n"),
        ("data/b.tpl", "[${x}]"),
        ("data/sub/c.txt", "é"),
    ]);
    let mut main = format!("locals {{\n  variables = {VARIABLES}\n}}\n");
    for (index, template) in templates.iter().enumerate() {
        files.push((format!("{index:05}.tpl"), template.clone()));
        main += &format!(
            "output \"c{index:05}\" {{ value = try([templatefile(\"{index:05}.tpl\", \
             local.variables)], \"fails\") }}\n"
        );
    }
    files.push(("main.tf".to_owned(), main));
    let expected = real::apply(program, &files, &Settings::default());

    let (mut disagreements, mut holes) = (Vec::new(), 0);
    for ((name, ours), template) in
        outputs(&files, Settings::default(), true).into_iter().zip(templates)
    {
        let ours = ours.unwrap_or_else(|error| panic!("{template}: {error}"));
        let (theirs, shown) = real::comparable(&expected[&name], &ours);
        if !ours.is_known() {
            holes += 1;
        } else if theirs[0] != shown[0] || (with_types && theirs != shown) {
            disagreements
                .push(format!("{template:?}\n  {program}: {theirs}\n  willjoin:  {shown}"));
        }
    }
    assert!(
        disagreements.is_empty(),
        "{} of {} disagree:\n{}",
        disagreements.len(),
        templates.len(),
        disagreements.join("\n")
    );
    holes
}

/// In a list, so that a null is a value like any other.
fn as_template(expression: &str) -> String {
    format!("${{[{expression}\n]}}")
}

fn written(cases: &str) -> impl Iterator<Item = &str> {
    cases.lines().filter(|line| !line.is_empty() && !line.starts_with("# "))
}

#[test]
fn written_expressions_agree_with_terraform() {
    let cases: Vec<String> = written(include_str!("expressions.txt"))
        .map(|line| as_template(&line.replace('⏎', "\n").replace('␍', "\r")))
        .collect();
    assert!(cases.len() >= 400);
    assert_eq!(compare("terraform", &cases, true), 0, "every written case must give a value");
}

#[test]
fn functions_of_opentofu_agree_with_it() {
    let cases = [
        r#"base64gunzip(base64gzip(s))"#,
        r#"urldecode("a+b%2Fc%C3%A9")"#,
        r#"urldecode("100%")"#,
        // Terraform refuses these inside a template file.
        r#"templatefile("data/b.tpl", { x = n, unused = 1 })"#,
        r#"templatefile("data/b.tpl", {})"#,
        r#"templatefile("data/b.tpl", { x = l })"#,
        r#"templatefile("data/b.tpl", { x = 1, "a b" = 2 })"#,
        r#"templatefile("data/a.txt", tomap({ x = "y" }))"#,
        r#"templatefile("data/b.tpl", null)"#,
        r##"templatefile("#!/bin/bash\necho", {})"##,
        r#"templatestring("$${a}-$${upper(a)}", { a = "x" })"#,
        r#"cidrcontains("10.0.0.0/16", "10.0.3.4")"#,
        r#"cidrcontains("10.0.0.0/16", "10.0.0.0/8")"#,
        r#"cidrcontains("10.0.0.0/16", "fd00::1")"#,
    ];
    assert_eq!(compare("tofu", &cases.map(as_template), true), 0);
}

/// `WILLJOIN_SEED` tries other cases.
fn generator() -> Generator {
    Generator::new(std::env::var("WILLJOIN_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

#[test]
fn generated_expressions_agree_with_terraform() {
    let mut generator = generator();
    let cases: Vec<String> = (0..600).map(|_| as_template(&generator.any(3))).collect();
    // Types are left out: Terraform also takes one from a branch that fails, and the evaluator does not.
    assert!(compare("terraform", &cases, false) < cases.len() / 50);
}

#[test]
fn generated_templates_agree_with_terraform() {
    let mut generator = generator();
    let mut cases = Vec::new();
    for round in 0..200 {
        let body = generator.template(3);
        let body = if round % 5 == 0 { body.replace('\n', "\r\n") } else { body };
        cases.extend([
            as_template(&format!("<<-END\n{body}\n  END")),
            as_template(&format!("<<END\n{body}\nEND")),
            body,
        ]);
    }
    assert_eq!(compare("terraform", &cases, true), 0);
}
