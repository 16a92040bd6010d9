//! The Rego policies under real OPA, Regal and conftest, on reports that willjoin has just made.

use serde_json::json;
use willjoin_tests::{Project, in_repository};

const GATE: &str = r#""$REPOSITORY/policies/conftest/gate""#;

#[test]
fn the_policies_pass_their_tests_and_lints_in_real_opa() {
    let project = Project::new(&[("main.tf", "not {")]);
    let mut reports = json!({ "broken": project.run(&["check", "--format", "json"]).json() });
    for name in ["sound", "hardening", "template-upgrade", "pulumi-depends-on"] {
        reports[name] =
            in_repository(&["check", &format!("examples/{name}"), "--format", "json"]).json();
    }
    project.write("data.json", json!({ "reports": reports }).to_string());
    for folder in ["spacelift", "conftest/gate", "conftest/examples"] {
        let files = format!(r#""$REPOSITORY"/policies/{folder}/*.rego"#);
        project
            .shell(&format!("opa check --strict {files} && opa check --v0-compatible {files}"))
            .expect(0, "");
        project.shell(&format!("opa test data.json {files}")).expect(0, "PASS: ");
    }
    project
        .shell(r#"cd "$REPOSITORY/policies" && regal lint spacelift conftest"#)
        .expect(0, "No violations found");
    project.shell(r#"shellcheck "$REPOSITORY"/policies/*/*.sh"#).expect(0, "");
}

#[test]
fn real_conftest_and_opa_eval_fail_on_an_error_or_on_no_report() {
    let project = Project::new(&[]);
    for (report, status, words) in [
        ("sound", 0, "0 warnings, 0 failures"),
        ("hardening", 0, "WARN - main - willjoin[errexit-before-bootstrap]"),
        ("template-upgrade", 1, "FAIL - main - willjoin[contents-as-path]"),
        ("absent", 1, "the check is incomplete"),
        ("sound --no-such-flag", 1, ""),
    ] {
        let check = format!(r#"willjoin check --format json "$REPOSITORY"/examples/{report}"#);
        let run = project.shell(&format!("{check} | conftest test --no-color --policy {GATE} -"));
        assert!(
            run.status == status
                && run.text().replace("- - ", "- ").replace("-  - ", "- ").contains(words),
            "{report}: {}",
            run.text()
        );
        let run = project.shell(&format!(
            "{check} | opa eval --fail --stdin-input --data {GATE} 'data.main.allow = true'"
        ));
        assert_eq!(run.status != 0, status != 0, "{report}: {}", run.text());
    }
    let own = r#"willjoin check --format json "$REPOSITORY"/examples/sound | conftest test --policy "$REPOSITORY/policies/conftest" -"#;
    project.shell(own).expect(1, "lacks the label example.com/team");
}
