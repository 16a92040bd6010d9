//! Which resources of a Pulumi preview are checked, and where their findings are.

use serde_json::{Value, json};
use willjoin_tests::Project;

const TEMPLATE: &str = "aws:ec2/launchTemplate:LaunchTemplate";
const GROUP: &str = "aws:eks/nodeGroup:NodeGroup";
/// `#!/bin/bash`, and `echo hi`.
const NO_BOOTSTRAP: &str = "IyEvYmluL2Jhc2gKZWNobyBoaQ==";
const IN_PACKAGE: &str = "project:///venv/lib/python3.12/site-packages/acme/nodes.py#7";

fn urn(kind: &str, name: &str) -> String {
    format!("urn:pulumi:dev::demo::{kind}::{name}")
}

/// A template whose user data never joins a node, with these fields too.
fn template(mut fields: Value) -> Value {
    fields["urn"] = urn(TEMPLATE, "nodes").into();
    fields["inputs"] = json!({ "imageId": "ami-1", "userData": NO_BOOTSTRAP });
    fields
}

fn group(name: &str) -> Value {
    json!({
        "urn": urn(GROUP, name), "custom": true, "id": name,
        "inputs": { "clusterName": "demo", "launchTemplate": { "id": "lt-1" } },
        "propertyDependencies": { "launchTemplate": [urn(TEMPLATE, "nodes")] },
    })
}

fn step(op: &str, old: Value, new: Value) -> Value {
    json!({ "op": op, "oldState": old, "newState": new })
}

fn preview(steps: &[Value]) -> String {
    format!("{:#}", json!({ "steps": steps }))
}

/// A first preview of these resources, and of a group that uses the template among them.
fn creating(resources: &[Value]) -> String {
    let all = resources.iter().cloned().chain([group("nodes")]);
    preview(&all.map(|state| step("create", Value::Null, state)).collect::<Vec<_>>())
}

fn trace(positions: &[&str]) -> Value {
    // A frame that the engine cannot parse is empty.
    let frames = positions.iter().map(|at| json!({ "sourcePosition": format!("project:///{at}") }));
    [json!({})].into_iter().chain(frames).collect()
}

fn report(preview: &str) -> Value {
    Project::new(&[]).pipe(preview, &["check", "-", "--format", "json"]).json()
}

fn place(report: &Value) -> String {
    let finding = &report["findings"][0];
    assert_eq!(finding["rule"], "no-bootstrap", "{report}");
    let at = &finding["location"];
    match at["path"].as_str() {
        Some(path) => format!("{path}:{}:{}", at["line"], at["column"]),
        None => "nowhere".to_owned(),
    }
}

#[test]
fn a_stack_trace_leads_out_of_a_package_to_the_users_call() {
    for (frames, expected) in [
        (&["venv/site-packages/acme/nodes.py#7", "nodes.py#3", "main.py#9"][..], "nodes.py:3:1"),
        (&["node_modules/acme/a.js#1,2", "node:internal/a#3,4", "index.ts#5,6"], "index.ts:5:6"),
        (&[".conda/lib/python3.12/asyncio/events.py#88"], "nowhere"),
        (&["../../opt/pulumi/pulumi-language-python-exec#192"], "nowhere"),
        (&[], "nowhere"),
    ] {
        let traced = template(json!({ "sourcePosition": IN_PACKAGE, "stackTrace": trace(frames) }));
        assert_eq!(place(&report(&creating(&[traced]))), expected);
    }
}

#[test]
fn a_child_is_at_the_call_that_made_its_parent() {
    let component = urn("acme:index:Nodes", "nodes");
    let frames = trace(&["main.py#4"]);
    let parent = json!({ "urn": component, "sourcePosition": IN_PACKAGE, "stackTrace": frames });
    let child = template(json!({ "parent": component, "sourcePosition": IN_PACKAGE }));
    assert_eq!(place(&report(&creating(&[parent, child]))), "main.py:4:1");
}

#[test]
fn only_a_saved_file_with_no_source_positions_is_pointed_into() {
    let saved = |preview: &str| {
        let project = Project::new(&[("preview.json", preview)]);
        project.run(&["check", "preview.json", "--format", "json"]).json()
    };
    let unplaced = creating(&[template(json!({}))]);
    let line = unplaced.lines().position(|line| line.contains(TEMPLATE)).unwrap() + 1;
    assert!(place(&saved(&unplaced)).starts_with(&format!("preview.json:{line}:")));
    assert_eq!(place(&report(&unplaced)), "nowhere");
    let packaged = creating(&[template(json!({ "sourcePosition": IN_PACKAGE }))]);
    assert_eq!(place(&saved(&packaged)), "nowhere");
}

#[test]
fn every_format_names_a_resource_that_has_no_location() {
    let preview = creating(&[template(json!({ "sourcePosition": IN_PACKAGE }))]);
    for format in ["text", "concise", "json", "sarif", "github", "gitlab"] {
        let run = Project::new(&[]).pipe(&preview, &["check", "-", "--format", format]);
        assert!(run.stdout.contains(&urn(TEMPLATE, "nodes")), "{format}: {}", run.stdout);
    }
}

/// Baselines hold these, from when a resource that a package makes was located in the JSON or in the package.
#[test]
fn a_better_location_changes_no_fingerprint() {
    let debian = "project:///../usr/lib/python3/dist-packages/acme.py#7";
    for (position, frames, stored) in [
        (IN_PACKAGE, &[][..], "5d94753abdf213df8631f8e862e061bf"),
        (IN_PACKAGE, &["main.py#4"], "5d94753abdf213df8631f8e862e061bf"),
        (debian, &["main.py#4"], "f12159f3f04cf109bcedbf7458a1a9af"),
        ("project:///main.py#4", &[], "434db8973d802eb527f4f587a181ceca"),
    ] {
        let fields = json!({ "sourcePosition": position, "stackTrace": trace(frames) });
        let report = report(&creating(&[template(fields)]));
        assert_eq!(report["findings"][0]["fingerprint"], stored, "{position} {frames:?}");
    }
}

#[test]
fn the_last_step_of_a_resource_counts() {
    let faulty = template(json!({}));
    let plain = json!({ "urn": urn(TEMPLATE, "nodes"), "inputs": {} });
    let unchanged = step("same", group("nodes"), group("nodes"));
    // A newer engine shows what a refresh has found as an update.
    for op in ["refresh", "update"] {
        let findings = |now: &Value, planned: &Value| {
            let refreshed = step(op, now.clone(), now.clone());
            let updated = step("update", now.clone(), planned.clone());
            let report = report(&preview(&[refreshed, updated, unchanged.clone()]));
            report["findings"].as_array().unwrap().len()
        };
        assert_eq!((findings(&plain, &faulty), findings(&faulty, &plain)), (1, 0), "{op}");
    }
}

#[test]
fn only_groups_that_the_update_leaves_are_listed() {
    let blank = json!({ "urn": urn(GROUP, "untargeted"), "custom": true });
    let refreshed = |name| step("refresh", group(name), group(name));
    let report = report(&preview(&[
        refreshed("deleted"),
        refreshed("old-name"),
        refreshed("replaced"),
        step("same", group("old-name"), group("new-name")),
        step("same", blank.clone(), blank),
        step("create-replacement", group("replaced"), group("replaced")),
        step("replace", group("replaced"), group("replaced")),
        step("delete-replaced", group("replaced"), Value::Null),
        step("delete", group("deleted"), Value::Null),
    ]));
    let groups = report["node_groups"].as_array().unwrap();
    let names: Vec<&str> = groups.iter().filter_map(|group| group["name"].as_str()).collect();
    assert_eq!(names, ["new-name", "replaced"]);
}
