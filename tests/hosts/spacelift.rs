//! Plays Spacelift runs: the hook, a real plan, the hook again, and the policy under real OPA.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use willjoin_tests::terraform::{INIT, JOINS, MAY_NOT_JOIN, NEVER_JOINS, Provider, node_group};
use willjoin_tests::{Project, Run};

const HOOK: &str = r#"sh "$REPOSITORY/policies/spacelift/hook.sh""#;
const REPORT: &str = "willjoin.custom.spacelift.json";
const PLAN: &str = "terraform plan -out=spacelift.plan";

fn stack(provider: &Provider, main: &str, script: &str) -> Project {
    let project = Project::new(&[
        ("main.tf", main),
        ("provider.tf", &provider.block()),
        ("node.sh", script),
        ("other/main.tf", "not {"),
    ]);
    project.shell(INIT).expect(0, "");
    project
}

/// Spacelift joins the hooks and the phase with `&&`.
fn planning(project: &Project, variables: &str) -> Run {
    project.shell(&format!("{variables} {HOOK} before-plan && {PLAN} && {HOOK} after-plan"))
}

/// What the policy denies, and what it warns of.
fn decision(project: &Project) -> [Vec<String>; 2] {
    let report = project
        .path()
        .join(REPORT)
        .exists()
        .then(|| serde_json::from_str::<Value>(&project.read(REPORT)).unwrap());
    let input = json!({
        "spacelift": { "run": { "type": "TRACKED" } },
        "terraform": { "resource_changes": [{ "address": "aws_eks_node_group.nodes", "type": "aws_eks_node_group", "change": { "actions": ["create"] } }] },
        "third_party_metadata": { "custom": report.map_or(json!({}), |report| json!({ "willjoin": report })) },
    });
    project.write("input.json", input.to_string());
    let result = project.shell(r#"opa eval --format raw -i input.json -d "$REPOSITORY/policies/spacelift/plan.rego" '[data.spacelift.deny, data.spacelift.warn]'"#);
    serde_json::from_value(result.expect(0, "").json()).unwrap()
}

#[test]
fn a_real_run_of_a_sound_project_passes_until_its_report_is_missing() {
    let provider = Provider::new();
    let main = node_group(r#""${file("node.sh")}echo ${var.token}""#)
        + "variable \"token\" { sensitive = true }\n";
    let project = stack(&provider, &main, JOINS);
    let run = planning(&project, "export TF_VAR_token=hunter2;").expect(0, "0 errors, 0 warnings");
    assert_eq!(decision(&project), [[""; 0]; 2]);
    assert!(!run.text().contains("hunter2") && !project.read(REPORT).contains("hunter2"));

    for broken in ["WILLJOIN_BINARY=absent", "echo > spacelift.plan;", "rm spacelift.plan;"] {
        project
            .write(REPORT, r#"{ "schema": 1, "findings": [], "errors": [], "node_groups": [] }"#);
        project.shell(&format!("{broken} {HOOK} after-plan")).expect(0, "willjoin: ");
        assert!(decision(&project)[0][0].contains("there is no report"), "{broken}");
    }
}

#[test]
fn the_template_incident_is_told_before_the_real_plan_that_would_fail() {
    let provider = Provider::new();
    let project = stack(&provider, &node_group(r#"templatefile(file("node.sh"), {})"#), JOINS);
    planning(&project, "").expect(1, "error[contents-as-path]");
    assert!(!project.path().join("spacelift.plan").exists());
    project.shell(PLAN).expect(1, "no file exists at");
}

#[test]
fn the_hardening_incident_holds_a_real_run_for_review() {
    let provider = Provider::new();
    let project = stack(&provider, &node_group(r#"file("node.sh")"#), MAY_NOT_JOIN);
    planning(&project, "").expect(0, "warning[errexit-before-bootstrap]");
    let [denials, warnings] = decision(&project);
    assert!(
        denials.is_empty()
            && warnings[0].starts_with("willjoin[errexit-before-bootstrap] node.sh:3: ")
    );
}

#[test]
fn a_fault_that_only_the_real_plan_shows_is_left_to_the_policy() {
    let provider = Provider::new();
    let project = stack(
        &provider,
        &(node_group("file(var.script)") + "variable \"script\" {}\n"),
        NEVER_JOINS,
    );
    project.shell(&format!("{HOOK} before-plan")).expect(0, "1 unchecked");
    assert!(decision(&project)[1][0].contains("was not checked"));
    project
        .shell(&format!("TF_CLI_ARGS_plan='-var script=node.sh' {HOOK} before-plan"))
        .expect(1, "no-bootstrap");
    for plan in [
        format!("{PLAN} -var script=node.sh"),
        "terraform show -json spacelift.plan > spacelift.plan.json".to_owned(),
    ] {
        project.shell(&format!("{plan} && {HOOK} after-plan")).expect(0, "error[no-bootstrap]");
        assert!(decision(&project)[0][0].starts_with("willjoin[no-bootstrap] main.tf:2: "));
    }
}

#[test]
fn a_download_is_held_to_its_checksum() {
    const BINARY: &str = "#!/bin/sh\necho downloaded\n";
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("WILLJOIN_URL=http://{}/willjoin", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten().take(2) {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(stream, "HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{BINARY}", BINARY.len())
                .unwrap();
        }
    });
    let checksum: String =
        Sha256::digest(BINARY).iter().map(|byte| format!("{byte:02X}")).collect();
    let hook = |variables: &str| format!("{variables} {HOOK} before-plan");
    let project = Project::new(&[]);
    project.shell(&hook(&url)).expect(2, "needs WILLJOIN_SHA256");
    project
        .shell(&hook(&format!("{url} WILLJOIN_SHA256={}", "0".repeat(64))))
        .expect(2, "does not match");
    // The server has ended by the second of these, which must use the first's download.
    for _ in 0..2 {
        project.shell(&hook(&format!("{url} WILLJOIN_SHA256={checksum}"))).expect(0, "downloaded");
    }
    project.shell(&hook("")).expect(2, "holds no Terraform files");
}

#[test]
fn the_plugin_fits_the_real_schema_and_holds_the_hook_and_the_policy() {
    let check = r#"cd "$REPOSITORY/policies/spacelift"
        check-jsonschema --schemafile "$REPOSITORY"/target/python/lib/python3*/site-packages/spaceforge/schema.json plugin.yaml"#;
    let project = Project::new(&[]);
    project.shell(check).expect(0, "ok");
    let parsed = |file: &str| {
        project.shell(&format!(r#"conftest parse "$REPOSITORY/policies/spacelift/{file}""#)).json()
    };
    let plugin = parsed("plugin.yaml");
    assert_eq!(
        plugin["contexts"][0]["mounted_files"][0]["content"],
        include_str!("../../policies/spacelift/hook.sh")
    );
    assert_eq!(plugin["policies"][0]["body"], include_str!("../../policies/spacelift/plan.rego"));
    assert!(
        parsed(".spacelift/config.yml")["stack_defaults"]["after_plan"][0]
            .as_str()
            .unwrap()
            .ends_with("hook.sh after-plan")
    );
}
