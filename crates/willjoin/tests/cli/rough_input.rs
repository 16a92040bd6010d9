//! Files as people, editors, shells and CI wrappers really leave them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};
use willjoin_tests::Project;
use willjoin_tests::terraform::{JOINS, MAY_NOT_JOIN, NEVER_JOINS, node_group};

const NODE_CLASS: &str = "apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: { name: größe }
spec:
  amiSelectorTerms: [{ alias: bottlerocket@latest }]
  userData: |
    [settings.kubernetes]
    max-pods = \"58\"
";

type Saving = fn(&str) -> Vec<u8>;

const UTF8: [(&str, Saving); 4] = [
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("BOM and CRLF", |text| format!("\u{feff}{text}").replace('\n', "\r\n").into()),
    ("no last line end", |text| text.trim_end().into()),
];
const UTF16: [(&str, Saving); 2] = [
    ("PowerShell", |text| units(&text.replace('\n', "\r\n")).flat_map(u16::to_le_bytes).collect()),
    ("big-endian", |text| units(text).flat_map(u16::to_be_bytes).collect()),
];

fn units(text: &str) -> impl Iterator<Item = u16> {
    [0xfeff].into_iter().chain(text.encode_utf16())
}

fn plan() -> String {
    let change = |kind: &str, after: Value| {
        json!({ "address": format!("{kind}.n"), "mode": "managed", "type": kind, "name": "n",
                "change": { "actions": ["create"], "after": after } })
    };
    let taint = json!({ "key": "größe", "effect": "NoSchedule" });
    let changes = [change("aws_eks_node_group", json!({ "taint": [taint] }))];
    format!("{:#}\n", json!({ "format_version": "1.2", "resource_changes": changes })).replace(
        "\"format_version\": \"1.2\",",
        "\"format_version\": \"1.2\", \"applyable\": true,",
    )
}

/// What was found and where, and what could not be read.
fn outcome(project: &Project, path: &str) -> Value {
    let report = project.run(&["check", path, "--format=json"]).json();
    let brief = |it: &Value| json!([it["rule"], it["severity"], it["location"]["line"]]);
    let findings: Vec<Value> = report["findings"].as_array().unwrap().iter().map(brief).collect();
    json!({ "findings": findings, "errors": report["errors"] })
}

/// Saves the first file in each way, and expects the one finding that it gave before.
#[track_caller]
fn reads_alike(files: &[(&str, &str)], path: &str, savings: &[(&str, Saving)], finding: Value) {
    let (project, expected) = (Project::new(files), json!({ "findings": [finding], "errors": [] }));
    assert_eq!(outcome(&project, path), expected);
    for (name, save) in savings {
        project.write(files[0].0, save(files[0].1));
        assert_eq!(outcome(&project, path), expected, "{} with {name}", files[0].0);
    }
}

#[test]
fn source_and_variables_with_a_mark_or_crlf() {
    let main = node_group("var.script") + "variable \"script\" {}\n";
    let at_line = |line: usize| json!(["errexit-before-bootstrap", "warning", line]);
    let tfvars = format!("# Größe\nscript = {MAY_NOT_JOIN:?}\n");
    let json = format!("{:#}\n", json!({ "script": MAY_NOT_JOIN }));
    reads_alike(&[("main.tf", &main), ("terraform.tfvars", &tfvars)], ".", &UTF8, at_line(2));
    reads_alike(&[("terraform.tfvars", &tfvars), ("main.tf", &main)], ".", &UTF8, at_line(2));
    reads_alike(&[("a.auto.tfvars.json", &json), ("main.tf", &main)], ".", &UTF8[1..2], at_line(2));
}

#[test]
fn manifests_plans_and_the_config_in_any_encoding() {
    let all = [&UTF8[..], &UTF16].concat();
    let found = json!(["bottlerocket-invalid", "error", 8]);
    reads_alike(&[("class.yaml", NODE_CLASS)], ".", &all, found);
    let plan = plan();
    let line = plan.lines().position(|line| line.contains("NoSchedule")).unwrap() + 1;
    reads_alike(&[("plan.json", &plan)], "plan.json", &all, json!(["bad-taint", "error", line]));
    let config = ("willjoin.toml", "# Größe\n[rules]\nbottlerocket-invalid = \"note\"\n");
    let lowered = json!(["bottlerocket-invalid", "note", 8]);
    reads_alike(&[config, ("class.yaml", NODE_CLASS)], ".", &all, lowered);
}

#[test]
fn what_real_terraform_refuses_as_utf16_is_refused_with_the_cure() {
    for name in ["main.tf", "terraform.tfvars"] {
        let project =
            Project::new(&[("main.tf", "variable \"a\" {}\n"), ("terraform.tfvars", "a = 1\n")]);
        project.write(name, UTF16[0].1(&project.read(name)));
        project.shell("terraform plan 2>&1 | grep -ao 'Invalid character'").expect(0, "Invalid");
        project
            .run(&["check"])
            .expect(2, &format!("{name} is UTF-16, and Terraform reads only UTF-8"));
    }
}

#[test]
fn a_mark_or_a_cr_that_reaches_the_node_is_a_finding() {
    let project =
        Project::new(&[("main.tf", &node_group("file(\"boot.sh\")")), ("boot.sh", JOINS)]);
    project.run(&["check", "--fail-on=note"]).expect(0, "0 errors");
    project.write("boot.sh", format!("\u{feff}{JOINS}"));
    project.run(&["check"]).expect(1, "byte order mark").expect(1, "boot.sh:1:");
    project.write("boot.sh", JOINS.replace("demo\n", "demo\r\n"));
    project.run(&["check", "--fail-on=warning"]).expect(1, "stray carriage return");
    // cloud-init converts a script whose first line ends in CRLF.
    project.write("boot.sh", JOINS.replace('\n', "\r\n"));
    project.run(&["check", "--fail-on=note"]).expect(0, "0 errors");
}

#[test]
fn a_log_around_a_plan_is_passed_over() {
    let logs = [
        "[command]/home/runner/work/_temp/terraform-bin show -json tfplan\n",
        "\u{1b}[0mtime=2026-01-01T00:00:00Z level=info msg=Running {terraform}\r\n\n",
        "{\"level\":\"info\",\"msg\":\"Downloading\"}\n",
    ];
    let compact = serde_json::from_str::<Value>(&plan()).unwrap().to_string();
    for log in logs {
        for (above, below) in [(log, ""), (log, "::debug::exitcode: 0\n"), ("", log)] {
            let text = format!("{above}{compact}\n{below}");
            let report = Project::new(&[]).pipe(&text, &["check", "-", "--format=json"]).json();
            assert_eq!(report["findings"][0]["rule"], "bad-taint", "{text}\n{report}");
            assert_eq!(report["findings"][0]["location"]["line"], above.lines().count() + 1);
        }
    }
    // The second plan would go unchecked.
    Project::new(&[])
        .pipe(format!("{}{compact}\n{compact}\n", logs[0]), &["check", "-"])
        .expect(2, "more than one");
}

#[test]
fn a_log_or_user_data_that_powershell_has_saved() {
    let (project, save) = (Project::new(&[]), UTF16[1].1);
    project
        .pipe(save("not in the MIME multipart format"), &["explain"])
        .expect(0, "merged-not-mime");
    project
        .pipe(save(MAY_NOT_JOIN), &["check", "-", "--kind=self-managed"])
        .expect(0, "errexit-before");
}

#[test]
fn names_and_paths_beyond_ascii() {
    let main = node_group("file(\"启动 脚本.sh\")").replace("nodes", "größe");
    let project = Project::new(&[("é 😀/节点.tf", &main), ("é 😀/启动 脚本.sh", MAY_NOT_JOIN)]);
    let finding = &project.run(&["check", "é 😀", "--format=json"]).json()["findings"][0];
    assert_eq!(finding["location"]["path"], "é 😀/启动 脚本.sh");
    assert_eq!(finding["node_groups"][0], "aws_eks_node_group.größe");
    project.run(&["check", "--format=sarif"]).expect(0, "%C3%A9%20%F0%9F%98%80/");
    project
        .shell("touch \"$(printf 'caf\\351.tf')\"; willjoin check")
        .expect(2, "its name is not UTF-8");
}

#[test]
fn links_that_loop_or_lead_nowhere() {
    let project = Project::new(&[("a/main.tf", &node_group("file(\"self\")")), ("b/other.tf", "")]);
    let link = |target, path| symlink(target, project.path().join(path)).unwrap();
    link("self", "a/self");
    link("..", "a/up");
    link("../b", "a/across");
    link("../a", "b/across");
    assert_eq!(
        project.run(&["check", "--format=json"]).json()["node_groups"].as_array().unwrap().len(),
        1
    );
    assert!(!project.run(&["check"]).expect(1, "missing-file").stdout.contains("a/self exists"));
    link("loop.tf", "b/loop.tf");
    project.run(&["check"]).expect(2, "b/loop.tf cannot be read");
}

#[test]
fn what_may_not_be_read_is_named_and_the_rest_is_checked() {
    let main = node_group(&format!("{NEVER_JOINS:?}"));
    let project =
        Project::new(&[("open/main.tf", &main), ("file/main.tf", ""), ("folder/main.tf", "")]);
    let set_modes = |mode| {
        for path in ["file/main.tf", "folder"] {
            fs::set_permissions(project.path().join(path), fs::Permissions::from_mode(mode))
                .unwrap();
        }
    };
    set_modes(0);
    // Root reads anything, unless it gives that up.
    let line = r#"[ "$(id -u)" = 0 ] && plain="setpriv --inh-caps=-all --bounding-set=-all"; $plain willjoin check"#;
    let run = project.shell(line);
    set_modes(0o700);
    run.expect(2, "file/main.tf cannot be read: permission denied")
        .expect(2, "folder cannot be read: permission denied")
        .expect(2, "no-bootstrap");
}

#[test]
fn a_pipe_may_close_early_or_stand_for_a_file() {
    let project = Project::new(&[("plan.txt", &plan())]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    willjoin_tests::finish(project.command("willjoin check plan.txt").stdout(writer)).expect(1, "");
    project.shell("willjoin check plan.txt >/dev/full").expect(2, "cannot write the output");
    project.shell("bash -c 'willjoin check <(cat plan.txt)'").expect(2, "pipe it to `-`");
    project.pipe("", &["check", "-"]).expect(2, "is empty");
    project.shell(": >plan.json; willjoin check").expect(2, "plan.json is empty");
}

#[test]
fn no_name_or_source_line_steers_a_terminal_or_starts_a_workflow_command() {
    let main = "resource \"aws_eks_node_group\" \"nodes\" {\n  node_group_name = \"::error::a\u{9b}2J\"\n  \
                taint {\n    key    = \"a\"\n    effect = \"NoSchedule\" # \u{9b}2J\n  }\n}\n";
    let project = Project::new(&[
        ("a\n::error::b/main.tf", main),
        ("::error::c/main.tf", "module \"eks\" {\n  source = \"acme/eks/aws\"\n}\n"),
        ("d/willjoin.toml", "\"x\\n::error::d\" = 1"),
    ]);
    for arguments in [
        "check",
        "check --format=json",
        "check --format=sarif",
        "check --diff",
        "render",
        "render --boot",
        "render --group=x",
    ] {
        let run = project.run(&arguments.split(' ').collect::<Vec<_>>());
        assert!(run.text().contains("::error::"), "{arguments}");
        assert!(
            !run.text().lines().any(|line| line.trim_start().starts_with("::")),
            "{}",
            run.text()
        );
        // A diff for a pipe has the file's own bytes.
        assert!(arguments == "check --diff" || !run.text().contains('\u{9b}'), "{}", run.text());
    }
    project
        .shell("willjoin check --diff | git apply && grep -r NO_SCHEDULE .")
        .expect(0, "main.tf");
}
