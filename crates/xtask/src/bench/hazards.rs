//! Generated projects in shapes that a careless checker takes quadratic or exponential time over.

use super::inputs::{Files, Generator, IMAGE};

/// Each with the size of the smaller of two runs.
pub const GROWING: [(&str, usize, Generator); 5] = [
    ("groups that each have an `ignore` comment", 200, ignore_comments),
    ("script lines that can fail", 1000, fallible_lines),
    ("groups that each take an element of a splat", 200, splat),
    ("keys, each looked for in `keys()`", 1000, keys),
    ("module instances that are each given the whole map", 200, shared_map),
];

/// Each with its size. These are past a limit.
pub const REFUSED: [(&str, usize, Generator); 2] = [
    ("levels of modules that each call two more", 24, fan_out),
    ("instances of a module with as many groups", 5000, nested_counts),
];

const FALLIBLE_SCRIPT: &str =
    r##""#!/bin/bash -e\nyum -y install jq\n/etc/eks/bootstrap.sh demo\n""##;

/// A group and its launch template. `comment` stands above the user data.
fn group(name: &str, comment: &str, script: &str) -> String {
    format!(
        r#"resource "aws_launch_template" "{name}" {{
  image_id = "{IMAGE}"
  {comment}
  user_data = base64gzip({script})
}}
resource "aws_eks_node_group" "{name}" {{
  launch_template {{ id = aws_launch_template.{name}.id }}
}}
"#
    )
}

/// A script that needs the value of `expression`.
fn script_with(expression: &str) -> String {
    format!(r##""#!/bin/bash\n/etc/eks/bootstrap.sh demo # ${{{expression}}}\n""##)
}

fn main_file(text: String) -> Files {
    vec![("main.tf".to_owned(), text)]
}

fn ignore_comments(groups: usize) -> Files {
    let comment = "# willjoin: ignore[errexit-before-bootstrap] the mirror is ours";
    main_file((0..groups).map(|n| group(&format!("g{n}"), comment, FALLIBLE_SCRIPT)).collect())
}

fn fallible_lines(lines: usize) -> Files {
    let line = |n: usize| match n % 2 {
        0 => format!("yum install p{n}\n"),
        _ => format!("systemctl start u{n}\n"),
    };
    let commands: String = (0..lines).map(line).collect();
    vec![
        ("main.tf".to_owned(), group("g", "", r#"file("node.sh")"#)),
        ("node.sh".to_owned(), format!("#!/bin/bash -e\n{commands}/etc/eks/bootstrap.sh demo\n")),
    ]
}

fn splat(count: usize) -> Files {
    let script = script_with("count.index");
    main_file(format!(
        r#"resource "aws_launch_template" "n" {{
  count     = {count}
  image_id  = "{IMAGE}"
  user_data = base64encode({script})
}}
resource "aws_eks_node_group" "n" {{
  count = {count}
  launch_template {{ id = element(aws_launch_template.n[*].id, count.index) }}
}}
"#
    ))
}

fn local_map(keys: usize) -> String {
    let entries: String = (0..keys).map(|n| format!("    k{n} = {{ size = {n} }}\n")).collect();
    format!("locals {{\n  m = {{\n{entries}  }}\n}}\n")
}

fn keys(count: usize) -> Files {
    let found = "length([for k, v in local.m : k if contains(keys(local.m), k)])";
    main_file(local_map(count) + &group("g", "", &script_with(found)))
}

fn shared_map(keys: usize) -> Files {
    let call = r#"module "nodes" {
  source   = "./nodes"
  for_each = local.m
  key      = each.key
  all      = local.m
}
"#;
    let variables = r#"variable "key" {}
variable "all" { type = map(object({ size = number })) }
"#;
    let script = script_with("index(sort(keys(var.all)), var.key)");
    vec![
        ("main.tf".to_owned(), local_map(keys) + call),
        ("nodes/main.tf".to_owned(), variables.to_owned() + &group("g", "", &script)),
    ]
}

fn fan_out(levels: usize) -> Files {
    let caller = |level: usize| {
        let source = format!("source = \"../m{}\"", level + 1);
        let calls = format!("module \"a\" {{ {source} }}\nmodule \"b\" {{ {source} }}\n");
        (format!("m{level}/main.tf"), calls)
    };
    let leaf = (format!("m{levels}/main.tf"), group("g", "", FALLIBLE_SCRIPT));
    (0..levels).map(caller).chain([leaf]).collect()
}

fn nested_counts(count: usize) -> Files {
    let call = format!("module \"nodes\" {{\n  source = \"./nodes\"\n  count  = {count}\n}}\n");
    let groups = format!("resource \"aws_eks_node_group\" \"g\" {{ count = {count} }}\n");
    vec![("main.tf".to_owned(), call), ("nodes/main.tf".to_owned(), groups)]
}
