//! What release 0.1.0 wrote and offered still holds. `tests/released` has its files.

#![cfg(test)]

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use willjoin_core::{MemoryFiles, Options, Safety, Severity, TextStyle};
use willjoin_tests::cases;
use willjoin_tests::{Project, in_repository, repository};

fn stored(name: &str) -> String {
    fs::read_to_string(repository().join("tests/released/0.1.0").join(name)).unwrap()
}

fn stored_json(name: &str) -> Value {
    serde_json::from_str(&stored(name)).unwrap()
}

fn users_repository() -> Project {
    let project = Project::of(&cases::parse(&stored("repository.txt"))[0].files);
    project.write("baseline.json", stored("baseline.json"));
    project
}

/// These fields of each entry of a list.
fn columns(list: &Value, fields: &[&str]) -> BTreeSet<String> {
    let row = |entry: &Value| fields.iter().map(|field| entry[field].to_string()).collect();
    list.as_array().unwrap().iter().map(row).collect()
}

/// The path and the type of every value that is not null.
fn shape(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| shape(item, &format!("{path}[]"), found));
            "array"
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| shape(field, &format!("{path}.{name}"), found));
            "object"
        }
    };
    found.insert(format!("{path}: {kind}"));
}

#[track_caller]
fn assert_kept(old: &BTreeSet<String>, new: &BTreeSet<String>) {
    let lost: Vec<_> = old.difference(new).collect();
    assert!(!old.is_empty() && lost.is_empty(), "lost: {lost:#?}");
}

#[test]
fn its_baseline_still_holds_every_finding_that_it_was_written_for() {
    let report = users_repository().run(&["check", "--format=json"]).json();
    assert_eq!(report["errors"], Value::Array(Vec::new()));
    let fields = ["rule", "project", "location"];
    let old = columns(&stored_json("report.json")["findings"], &fields);
    assert_kept(&old, &columns(&report["ignored"], &fields));
}

#[test]
fn its_config_and_comments_give_the_same_fingerprints_and_groups() {
    let report = users_repository().run(&["check", "--no-baseline", "--format=json"]).json();
    let old = stored_json("report.json");
    for (list, fields) in [
        ("findings", &["rule", "fingerprint", "location", "node_groups"][..]),
        ("ignored", &["rule", "by", "reason", "location"]),
        ("node_groups", &["project", "address", "name", "kind", "os", "kubernetes_version"]),
    ] {
        assert_kept(&columns(&old[list], fields), &columns(&report[list], fields));
    }
    let levels = columns(&report["findings"], &["rule", "severity"]);
    assert!(levels.contains(r#""errexit-before-bootstrap""error""#));
}

#[test]
fn a_fingerprint_stays_when_its_words_come_to_be_hidden() {
    let script =
        "#!/bin/bash\n/etc/eks/bootstrap.sh demo --kubelet-extra-args --container-runtime=remote\n";
    let parameter = format!("resource \"aws_ssm_parameter\" \"boot\" {{ value = {script:?} }}\n");
    let main = parameter + &willjoin_tests::terraform::node_group("aws_ssm_parameter.boot.value");
    let project = Project::new(&[("main.tf", &main)]);
    assert!(!project.run(&["check"]).stdout.contains("container-runtime"));
    project.run(&["check", "--format=json"]).expect(1, "c2c0b417a063e87b5e9df0118eb0dae4");
}

#[test]
fn every_field_of_its_json_is_still_there() {
    let project = users_repository();
    for (name, arguments) in [
        ("report.json", ["check", "--no-baseline", "--format=json"]),
        ("rendering.json", ["render", "manifests/class.yaml", "--format=json"]),
    ] {
        let (mut old, mut new) = (BTreeSet::new(), BTreeSet::new());
        shape(&stored_json(name), "", &mut old);
        shape(&project.run(&arguments).json(), "", &mut new);
        assert_kept(&old, &new);
    }
}

#[test]
fn its_saved_report_fits_the_schema_and_the_gate_reads_it_in_real_conftest() {
    let project = Project::new(&[("report.json", &stored("report.json"))]);
    let schema = r#"--schemafile "$REPOSITORY/schemas/report.schema.json""#;
    project.shell(&format!("check-jsonschema {schema} report.json")).expect(0, "ok");
    let policy = r#"--policy "$REPOSITORY/policies/conftest/gate""#;
    project.shell(&format!("conftest test {policy} report.json")).expect(1, "12 failures");
}

#[test]
fn its_rule_ids_and_flags_still_exist() {
    for id in stored("rules.txt").lines() {
        assert!(willjoin_core::rule(id).is_some(), "{id}");
    }
    for line in stored("flags.txt").lines() {
        let (command, flag) = line.split_once(' ').unwrap();
        let help = in_repository(&[command, "--help"]).stdout;
        assert!(help.split_whitespace().any(|word| word == flag), "{line}");
    }
}

#[test]
fn a_program_on_its_rust_interface_still_works() {
    let files = MemoryFiles::from_iter(cases::parse(&stored("repository.txt")).remove(0).files);
    let mut options = Options::default();
    options.ignore_config(true).var("effect", "NoSchedule").workspace("blue").one_project(true);
    let report = willjoin_core::check(&files, &["plain"], &options);
    let finding = report.findings.iter().find(|it| it.rule == "merged-not-mime").unwrap();
    assert_eq!(finding.severity, Severity::Error);
    assert_eq!(finding.fix.as_ref().unwrap().edits[0].location.path, "plain/main.tf");
    for text in [report.to_text(TextStyle::Plain), report.to_sarif(), report.to_baseline()] {
        assert!(text.contains("merged-not-mime"));
    }
    let fixed = willjoin_core::fix(&files, &["plain"], &options, Safety::SafeOnly);
    assert!(fixed.files[0].diff.contains("MIME-Version") && !fixed.cured.is_empty());
    assert_eq!(willjoin_core::render(&files, &["plain"], &options).node_groups.len(), 3);
}
