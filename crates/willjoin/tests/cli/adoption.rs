//! willjoin.toml, comments and baselines.

use willjoin_tests::Project;
use willjoin_tests::terraform::{JOINS, MAY_NOT_JOIN, NEVER_JOINS, node_group};

fn project(script: &str, config: &str) -> Project {
    let main = node_group(r#"file("node.sh")"#);
    Project::new(&[
        (".git/HEAD", ""),
        ("envs/prod/main.tf", &main),
        ("envs/prod/node.sh", script),
        ("willjoin.toml", config),
    ])
}

#[test]
fn levels_decide_the_exit_status_and_the_verdict() {
    project(MAY_NOT_JOIN, "[rules]\nerrexit-before-bootstrap = \"error\"")
        .run(&["check"])
        .expect(1, "fails");
    let lowered =
        project(NEVER_JOINS, "\u{feff}version = 1\r\n[rules]\r\nno-bootstrap = \"warning\"\r\n");
    lowered.shell("cd envs/prod && willjoin check").expect(0, "warning[no-bootstrap]");
    lowered.run(&["check", "--no-config"]).expect(1, "error[no-bootstrap]");
    lowered.write("other.toml", "rules.no-bootstrap = \"off\"");
    lowered.run(&["check", "--config", "other.toml"]).expect(0, "no fault found");
    lowered.run(&["check", "--config", "absent.toml"]).expect(2, "absent.toml cannot be read");
    lowered.write("envs/willjoin.toml", "");
    lowered.run(&["check"]).expect(1, "error[no-bootstrap]");
}

#[test]
fn a_search_leaves_out_what_is_excluded_unless_it_is_named() {
    for pattern in ["envs", "envs/", "./envs/*", "**/prod", "envs/**"] {
        let project = project(NEVER_JOINS, &format!("exclude = [\"{pattern}\"]"));
        project.run(&["check"]).expect(0, "No node group found");
        project.run(&["check", "envs/prod"]).expect(1, "no-bootstrap");
    }
    project(NEVER_JOINS, "exclude = [\"prod\", \"env\"]").run(&["check"]).expect(1, "no-bootstrap");
}

#[test]
fn a_project_gets_its_own_variables() {
    let project =
        project(NEVER_JOINS, "[[project]]\npath = \"envs/*\"\nvar-files = [\"vars/live.tfvars\"]");
    project.write("envs/prod/main.tf", node_group("file(var.script)") + "variable \"script\" {}");
    project.run(&["check"]).expect(2, "envs/prod/vars/live.tfvars cannot be read");
    project
        .shell(r#"mkdir envs/prod/vars && echo 'script = "node.sh"' > envs/prod/vars/live.tfvars"#);
    project.run(&["check"]).expect(1, "error[no-bootstrap]");
    project.write("envs/prod/other.sh", JOINS);
    project.run(&["check", "--var", "script=other.sh"]).expect(0, "no fault found");
}

#[test]
fn facts_about_an_image_settle_what_would_be_assumed() {
    let with = |script: &str, facts: &str| {
        let project = project(script, &format!("[[image]]\nname = \"var.gold*\"\n{facts}"));
        let main = project.read("envs/prod/main.tf");
        let image = main.lines().nth(1).unwrap();
        project.write(
            "envs/prod/main.tf",
            main.replace(image, "image_id = var.golden")
                + "variable \"golden\" { nullable = false }",
        );
        project.run(&["check"])
    };
    with(JOINS, "").expect(0, "0 errors, 0 warnings");
    with(JOINS, "os = \"al2023\"").expect(1, "error[al2023-bootstrap-sh]");
    with(NEVER_JOINS, "").expect(0, "warning[no-bootstrap]");
    with(NEVER_JOINS, "joins-by-itself = false").expect(1, "error[no-bootstrap]");
    with(NEVER_JOINS, "joins-by-itself = true").expect(0, "0 errors, 0 warnings");
}

#[test]
fn a_mistake_in_the_config_or_a_comment_is_an_error_with_a_suggestion() {
    for (config, words, line) in [
        ("\nexlude = []", "there is no key `exlude`; did you mean `exclude`?", 2),
        ("[[project]]\npath = \"a\"\nvar_files = []", "did you mean `var-files`?", 3),
        (
            "[rules]\nno-bootstrapp = \"off\"",
            "there is no rule `no-bootstrapp`; did you mean `no-bootstrap`?",
            2,
        ),
        (
            "[rules]\nno-bootstrap = \"warn\"",
            "there is no value `warn`; did you mean `warning`?",
            2,
        ),
        ("exclude = \"a\"", "`exclude`: invalid type: string \"a\", expected a list", 1),
        ("[[image]]\nname = \"a\"\nkubernetes-version = \"x\"", "not a version", 3),
        ("version = 2", "only `version = 1`", 1),
        ("[rules", "willjoin.toml: ", 1),
    ] {
        project(JOINS, config)
            .run(&["check"])
            .expect(2, words)
            .expect(2, &format!("--> willjoin.toml:{line}:"));
    }
    for (comment, words) in [
        ("ignore[no-bootstrp]", "did you mean `no-bootstrap`?"),
        ("ignore no-bootstrap", "write `willjoin: ignore[RULE] reason`"),
    ] {
        project(&format!("{JOINS}# willjoin: {comment}\n"), "")
            .run(&["check"])
            .expect(2, words)
            .expect(2, "node.sh:3:");
    }
}

#[test]
fn a_comment_is_listed_with_its_reason_and_changes_no_user_data() {
    let project = project(MAY_NOT_JOIN, "");
    let before = project.run(&["render"]).stdout;
    let main = project.read("envs/prod/main.tf");
    project.write(
        "envs/prod/main.tf",
        main.replace(
            "  user_data",
            "  # willjoin: ignore[errexit-before-bootstrap] the image has no lock\n  user_data",
        ),
    );
    project.run(&["check", "--fail-on", "note"]).expect(0, "0 warnings, 1 ignored");
    let ignored = &project.run(&["check", "--format", "json"]).json()["ignored"][0];
    assert_eq!(
        (&ignored["by"], &ignored["reason"]),
        (&"comment".into(), &"the image has no lock".into())
    );
    assert_eq!(project.run(&["render"]).stdout, before);
}

#[test]
fn a_baseline_holds_old_findings_and_no_new_or_worse_ones() {
    let project = project(MAY_NOT_JOIN, "baseline = \"known.json\"");
    project.run(&["check"]).expect(2, "known.json cannot be read");
    project.run(&["check", "--write-baseline", "known.json"]).expect(0, "all 1 of the findings");
    project.write("envs/prod/node.sh", MAY_NOT_JOIN.replace("set -e", "echo start\nset -e"));
    project.shell("cd envs/prod && willjoin check --fail-on note").expect(0, "1 ignored");
    project.run(&["check", "--no-baseline", "--fail-on", "warning"]).expect(1, "errexit");

    project.write("willjoin.toml", "rules.errexit-before-bootstrap = \"error\"");
    project.run(&["check", "--baseline", "known.json"]).expect(1, "errexit");
    project.write("envs/prod/node.sh", NEVER_JOINS);
    project.run(&["check", "--baseline", "known.json"]).expect(1, "no-bootstrap");

    let written = project.read("known.json");
    project.write("envs/prod/main.tf", "not {");
    project.run(&["check", "--write-baseline", "known.json"]).expect(2, "cannot be parsed");
    assert_eq!(project.read("known.json"), written);
    project.write("known.json", written.replace("\"version\": 1", "\"version\": 2"));
    project.run(&["check", "--baseline", "known.json"]).expect(2, "reads only version 1");
}

#[test]
fn no_baseline_or_report_is_written_over_another_file() {
    let project = project(NEVER_JOINS, "");
    project.write("state.json", r#"{ "version": 1, "serial": 7 }"#);
    for file in ["envs/prod/main.tf", "state.json", ".git/../envs/prod/node.sh"] {
        let before = project.read(file);
        project.run(&["check", "--write-baseline", file]).expect(2, "is not a baseline");
        assert_eq!(project.read(file), before);
    }
    project
        .run(&["check", "--output=json=envs/prod/node.sh"])
        .expect(2, "one of the checked files");
    assert_eq!(project.read("envs/prod/node.sh"), NEVER_JOINS);
    project.write("known.json", "\n");
    for _ in 0..2 {
        project.run(&["check", "--write-baseline", "known.json"]).expect(0, "all 1");
        project.run(&["check", "--output=json=plan-report.json"]).expect(1, "no-bootstrap");
    }
}

#[test]
fn a_pipe_that_an_option_names_serves_every_project_and_every_round_of_fixes() {
    let main = node_group("file(var.script)") + "variable \"script\" {}\n";
    let project = Project::new(&[
        ("a/main.tf", &main),
        ("a/node.sh", MAY_NOT_JOIN),
        ("b/main.tf", &main),
        ("b/node.sh", MAY_NOT_JOIN),
        ("values", "script = \"node.sh\""),
    ]);
    let run = |arguments: &str| {
        project.shell(&format!("bash -c 'willjoin {arguments} --var-file <(cat values)'"))
    };
    run("render").expect(0, "yum -y remove");
    run("check").expect(0, "2 warnings");
    run("check --config <(echo rules.errexit-before-bootstrap = \\\"error\\\")")
        .expect(1, "2 errors");
    run("check --fix --unsafe-fixes").expect(0, "0 warnings");
}

#[test]
fn a_deleted_file_is_a_change_to_each_project_that_would_read_it() {
    let call = "module \"pool\" {\n  source = \"../../pool\"\n}\n";
    let project = Project::new(&[
        (".git/HEAD", ""),
        ("envs/prod/main.tf", call),
        ("envs/old/main.tf", &node_group(&format!("{NEVER_JOINS:?}"))),
        ("pool/main.tf", &node_group("file(\"${path.module}/scripts/node.sh\")")),
    ]);
    let projects = |deleted: &str| {
        let report = project.run(&["check", "--changed", deleted, "--format=json"]).json();
        let groups = report["node_groups"].as_array().unwrap().iter();
        groups.map(|group| group["project"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    for deleted in ["pool/scripts/node.sh", "pool/locals.tf", "envs/prod/a.auto.tfvars"] {
        assert_eq!(projects(deleted), "envs/prod", "{deleted}");
    }
    assert_eq!(projects("envs/willjoin.toml"), "envs/old envs/prod");
    assert_eq!(projects("docs/gone.md"), "");
    project.shell("rm -r pool").expect(0, "");
    project.run(&["check", "--changed", "pool/main.tf"]).expect(0, "module.pool");
}

/// Users keep these files, so this one must go on matching.
#[test]
fn a_stored_baseline_still_holds() {
    let project = project(NEVER_JOINS, "");
    project.write("known.json", include_str!("stored/baseline-1.json"));
    project.run(&["check", "--baseline", "known.json"]).expect(0, "1 ignored");
}

#[test]
fn the_config_in_the_docs_is_read_and_passes_a_real_validator() {
    let page = include_str!("../../../../docs/configuration.md");
    let config = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let project =
        Project::new(&[("willjoin.toml", config), ("wrong.toml", "rules.nothing = \"off\"")]);
    project.run(&["check"]).expect(0, "No node group found");
    let validate = |file: &str| {
        project.shell(&format!(
            r#"check-jsonschema --schemafile "$REPOSITORY/schemas/config.schema.json" {file}"#
        ))
    };
    validate("willjoin.toml").expect(0, "ok");
    validate("wrong.toml").expect(1, "nothing");
}
