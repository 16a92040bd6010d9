//! Input that is broken or past a limit gets a refusal that names the cause, and exit status 2.

use willjoin_tests::Project;

fn refusal(files: &[(&str, &str)]) -> String {
    let run = Project::new(files).run(&["check", "--format", "json"]);
    assert_eq!(run.status, 2, "{}{}", run.stdout, run.stderr);
    let error = &run.json()["errors"][0];
    assert!(error["location"]["path"].is_string(), "{error}");
    error["message"].as_str().unwrap().to_owned()
}

fn with_user_data(expression: &str, locals: &str) -> String {
    let main = format!(
        "locals {{\n{locals}}}\nresource \"aws_launch_template\" \"t\" {{\n  user_data = \
         {expression}\n}}\nresource \"aws_eks_node_group\" \"g\" {{\n  launch_template {{ id = \
         aws_launch_template.t.id }}\n}}\n"
    );
    refusal(&[("main.tf", &main)])
}

/// Locals `l1` to `lN`, each made from the one before by `form`.
fn chain(length: usize, form: &str) -> String {
    let link = |index: usize| {
        format!("l{index} = {}\n", form.replace('§', &format!("local.l{}", index - 1)))
    };
    (1..=length).map(link).collect::<String>() + "l0 = \"0123456789\"\n"
}

#[test]
fn values_that_grow_without_bound() {
    assert!(with_user_data("local.l40", &chain(40, "\"${§}${§}\"")).contains("16 MiB"));
    assert!(with_user_data("jsonencode(local.l40)", &chain(40, "[§, §]")).contains("16 MiB"));
    assert!(with_user_data("jsonencode(local.l99)", &chain(99, "[§]")).contains("64 levels"));
    assert!(with_user_data("format(\"%999999999999s\", 1)", "").contains("16 MiB"));
    assert!(
        with_user_data("setproduct(range(1024), range(1024), range(1024))", "").contains("16 MiB")
    );
    let aliases: String =
        (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\\n", n - 1)).collect();
    assert!(
        with_user_data(&format!("yamldecode(\"a0: &a0 x\\n{aliases}\")"), "").contains("16 MiB")
    );
}

#[test]
fn evaluation_that_runs_too_deep_or_too_long() {
    assert!(with_user_data("local.l5000", &chain(5000, "upper(§)")).contains("512 levels"));
    let loops =
        "[for a in range(1024) : [for b in range(1024) : length(range(a, a + 1000 + b % 2))]]";
    assert!(with_user_data(loops, "").contains("steps"));
    assert!(
        with_user_data(&format!("{}1{}", "(".repeat(500), ")".repeat(500)), "")
            .contains("64 nested levels")
    );
    assert!(refusal(&[("main.tf", "module \"again\" { source = \"./\" }")]).contains("32 levels"));
    assert!(
        refusal(&[("main.tf", "resource \"aws_eks_node_group\" \"g\" { count = 1e9 }")])
            .contains("10000 instances")
    );
}

#[test]
fn instances_that_multiply() {
    let call = "module \"m\" {\n  source = \"./m\"\n  count = 5000\n}";
    let groups = "resource \"aws_eks_node_group\" \"g\" { count = 5000 }";
    assert!(refusal(&[("main.tf", call), ("m/main.tf", groups)]).contains("50000 instances"));
}

#[test]
fn a_limit_that_a_minor_setting_passes() {
    let group = r#"resource "aws_eks_node_group" "g" {
  count = 200
  dynamic "taint" {
    for_each = range(1000)
    content {}
  }
}"#;
    assert!(refusal(&[("main.tf", group)]).contains("steps"));
}

#[test]
fn files_that_cannot_be_read() {
    assert!(refusal(&[("main.tf", "# nodes\rlocals {}\r")]).contains("bare carriage return"));
    assert!(
        refusal(&[("main.tf", "locals {\n  a = <<EOT \nEOT\n}\n")]).contains("no space before it")
    );
    assert!(
        refusal(&[("main.tf", &"#".repeat(17 << 20))])
            .contains("main.tf is past the limit of 16 MiB")
    );
    assert!(refusal(&[("main.tf", "locals {\n  a = <<EOT\n")]).contains("heredoc is never closed"));
    assert!(
        refusal(&[("main.tf.json", "{\"locals\": ")]).starts_with("main.tf.json cannot be parsed")
    );
    assert!(
        refusal(&[("main.tf", ""), ("terraform.tfvars", "a = \"")])
            .starts_with("terraform.tfvars cannot be parsed")
    );
    assert!(
        refusal(&[("a.tf", "variable \"v\" {}"), ("b.tf", "variable \"v\" {}")])
            .contains("declared twice")
    );
    assert!(
        refusal(&[("main.tf", ""), (".terraform/modules/modules.json", "{")])
            .contains("terraform init")
    );
}

#[test]
fn a_plan_may_list_more_instances_than_source_may_make() {
    let change = |kind: &str, name: String| {
        serde_json::json!({
            "address": format!("{kind}.{name}"), "mode": "managed", "type": kind, "name": name,
            "change": { "actions": ["create"], "after": {} },
        })
    };
    let rules = (0..50_001).map(|n| change("aws_security_group_rule", format!("r{n}")));
    let changes: Vec<_> = rules.chain([change("aws_eks_node_group", "g".to_owned())]).collect();
    let plan = format!(
        r#"{{"format_version":"1.2","resource_changes":{}}}"#,
        serde_json::Value::from(changes)
    );
    let run = Project::new(&[("plan.json", &plan)]).run(&["check", "--format=json", "plan.json"]);
    assert_eq!(run.json()["errors"], serde_json::json!([]));
    assert_eq!(run.json()["node_groups"][0]["address"], "aws_eks_node_group.g");
}
