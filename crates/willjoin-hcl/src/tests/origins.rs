//! Text keeps the place where it was written, and its secrecy, through whatever is done to it.

use super::evaluate;

const WRAPPERS: [&str; 14] = [
    "§",
    r#""a\t${§} b""#,
    "<<-E\n    a\n    ${§}\n  E\n",
    r#"join("\n", concat(["a"], [§]))"#,
    r#"format("%d %s", 1, §)"#,
    r#"replace("a-${§}", "-", "+")"#,
    r#"trimspace(indent(2, lower(" ${§}\n")))"#,
    r#"split(",", "a,${§}")[1]"#,
    r#"jsonencode({ a = [§] })"#,
    r#"jsondecode(jsonencode({ a = § })).a"#,
    r#"yamlencode({ a = "x\n${§}\n" })"#,
    r#"yamldecode("a: |\n  x\n  ${§}\n").a"#,
    r#"base64decode(base64encode(§))"#,
    r#"[for key, value in merge({ (§) = 1 }, {}) : key][0]"#,
];

fn through(wrapper: &str, variable: &str) -> willjoin_model::Text {
    let source = format!(
        "variable \"v\" {{\n  default = \"needle\"\n  {variable}\n}}\noutput \"o\" {{\n  value = \
         ({})\n}}\n",
        wrapper.replace('§', "var.v")
    );
    evaluate(&source).unwrap().to_text().unwrap()
}

#[test]
fn a_word_points_at_where_it_was_written() {
    for wrapper in &WRAPPERS[..13] {
        let text = through(wrapper, "");
        let at = text.shape().find("needle").unwrap();
        let span = text.slice(at + 1..at + 4).span().unwrap();
        assert_eq!(
            (format!("{span:?}").as_str(), span.source()),
            ("main.tf:2:15", "eed"),
            "{wrapper}"
        );
    }
}

#[test]
fn a_secret_stays_secret() {
    let derived = [
        "base64encode(§)",
        "strrev(strrev(§))",
        "substr(§, 0, 5)",
        "regex(\".+\", §)",
        "keys({ (§) = 1 })[0]",
        "one(toset([§]))",
        "jsonencode(zipmap([§], [1]))",
    ];
    for wrapper in WRAPPERS.iter().chain(&derived) {
        let shown = through(wrapper, "sensitive = true").to_string();
        assert!(
            shown.contains("«sensitive»") && !shown.contains("need") && !shown.contains("bmVl"),
            "{wrapper}: {shown}"
        );
    }
}

#[test]
fn only_the_secret_piece_is_hidden() {
    assert_eq!(
        through(r#"join(" ", ["token:", §])"#, "sensitive = true").to_string(),
        "token: «sensitive»"
    );
}
