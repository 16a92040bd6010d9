//! Checks plans that real Terraform makes with the real AWS provider.

use willjoin_tests::Project;
use willjoin_tests::terraform::{INIT, Provider};

const TOKEN: &str = "do-not-print-this";

/// A project with `tfplan` and `plan.json` in it.
fn planned(shell: &str) -> Project {
    let provider = Provider::new();
    let project = Project::new(&[
        ("main.tf", include_str!("plans/main.tf")),
        ("provider.tf", &provider.block()),
    ]);
    let plan =
        format!("{INIT} && terraform plan -out=tfplan -var='shell={shell}' -var=token={TOKEN}");
    project.shell(&plan).expect(i32::from(shell.is_empty()), "");
    project.shell("terraform show -json tfplan > plan.json");
    project
}

#[test]
fn a_real_plan_is_checked_alone_and_fills_the_holes_of_its_source() {
    let project = planned("#!/bin/bash");
    let check = |inputs: &[&str]| project.run(&[&["check", "--format", "json"], inputs].concat());

    assert_eq!(check(&["."]).rules(), ["missing-cluster-details"]);

    let alone = check(&["plan.json"]);
    assert_eq!((alone.status, alone.rules()), (1, vec!["merged-not-mime".to_owned()]));
    assert_eq!(alone.json()["findings"][0]["node_groups"][0], "aws_eks_node_group.nodes[\"bare\"]");
    assert_eq!(alone.json()["node_groups"][1]["verdict"], "unchecked");
    assert!(alone.stdout.contains("the user data of late is unknown"), "{}", alone.stdout);

    let both = check(&[".", "--plan", "plan.json"]);
    let mut rules = both.rules();
    rules.sort();
    assert_eq!(rules, ["merged-not-mime", "missing-cluster-details"]);
    assert_eq!(both.json()["findings"][0]["location"]["path"], "main.tf");

    let mut sorted: serde_json::Value =
        serde_json::from_slice(&std::fs::read(project.path().join("plan.json")).unwrap()).unwrap();
    sorted.sort_all_objects();
    let piped = project.pipe(format!("{sorted:#}"), &["check", "-"]);
    assert!(piped.stdout.contains("error[merged-not-mime]"), "{}", piped.stdout);

    for inputs in [&["plan.json"][..], &[".", "--plan", "plan.json"]] {
        for command in [
            ["check", "--format=text"],
            ["check", "--format=json"],
            ["render", "--format=text"],
            ["render", "--format=json"],
        ] {
            let run = project.run(&[&command, inputs].concat());
            assert!(run.stdout.contains("bare") && !run.stdout.contains(TOKEN), "{}", run.stdout);
        }
    }

    let binary = project.run(&["check", "tfplan"]);
    assert_eq!(binary.status, 2);
    assert!((binary.stdout + &binary.stderr).contains("terraform show -json tfplan"));
}

#[test]
fn a_real_plan_that_errored_is_never_clean() {
    let run = planned("").run(&["check", "plan.json", "--format", "json"]);
    assert_eq!(run.status, 2);
    assert!(run.json()["errors"][0]["message"].as_str().unwrap().contains("plan.json"));
}
