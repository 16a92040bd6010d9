//! Pulumi projects, previews and stack exports, from the command line.

use serde_json::{Value, json};
use willjoin_tests::Project;

const MANIFEST: (&str, &str) = ("Pulumi.yaml", "name: demo\nruntime: nodejs\n");
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

/// A program whose one group has `expression` as its user data.
fn program(before: &str, expression: &str) -> String {
    format!(
        r#"import * as pulumi from "@pulumi/pulumi";
import * as aws from "@pulumi/aws";
{before}
const userData = pulumi.output({expression}).apply((text) => Buffer.from(text).toString("base64"));
const {{ id }} = new aws.ec2.LaunchTemplate("nodes", {{ userData }});
new aws.eks.NodeGroup("nodes", {{ clusterName: "demo", launchTemplate: {{ id }} }});
"#
    )
}

fn user_data(project: &Project, arguments: &[&str]) -> String {
    let run = project.run(&[&["render", "--format", "json"], arguments].concat());
    assert_eq!(run.status, 0, "{}", run.stdout);
    run.json()["node_groups"][0]["user_data"].as_str().expect(&run.stdout).to_owned()
}

#[test]
fn imports_of_every_kind_are_followed() {
    let imports = r#"import first, { second } from "./lib";
import * as all from "@/deep/third.js";
import data from "../data.json";
import fifth = require("./fifth");
import { readFileSync } from "node:fs";
import { join } from "path";
enum Size { Small, Large }"#;
    let text = r#"[first(), second, all.third, data.fourth, fifth, Size.Large, readFileSync(join(__dirname, "../sixth.txt"))].join(" ")"#;
    let project = Project::new(&[
        ("infra/Pulumi.yaml", "name: demo\nruntime: {name: nodejs}\nmain: src/main.ts\n"),
        (
            "infra/tsconfig.json",
            "// Aliases\n{ \"compilerOptions\": { \"paths\": { \"@/*\": [\"src/*\"], }, } }",
        ),
        ("infra/src/main.ts", &program(imports, text)),
        (
            "infra/src/lib/index.ts",
            "export * from './second';\nexport default function () { return 'one'; }",
        ),
        (
            "infra/src/lib/second.ts",
            "import './index';\nconst own = 'two';\nexport { own as second };",
        ),
        ("infra/src/deep/third.ts", "export const third: string = 'three' as const;"),
        ("infra/data.json", "{\n\t\"fourth\": \"four\\ud83d\\ude00\"\n}"),
        ("infra/src/fifth.js", "module.exports = 'five';"),
        ("infra/sixth.txt", "six"),
    ]);
    for path in [".", "infra/Pulumi.yaml", "infra/src/lib/second.ts"] {
        assert_eq!(user_data(&project, &["--root", ".", path]), "one two three four😀 five 1 six");
    }
}

#[test]
fn a_program_may_export_a_function() {
    let body = program("", "await Promise.resolve('late')")
        .replace("import * as", "const")
        .replace(" from ", " = await import(")
        .replace("\";\n", "\");\n");
    let project =
        Project::new(&[MANIFEST, ("index.ts", &format!("export = async () => {{ {body} }};"))]);
    assert_eq!(user_data(&project, &[]), "late");
}

#[test]
fn config_is_what_each_stack_says_or_what_they_agree_on() {
    let text = r#"pulumi.interpolate`${pulumi.getStack()} ${config.require("size")} ${config.require("zone")} ${config.getNumber("disks") ?? 1} ${config.requireObject<any>("proxy").host} ${config.require("tier")} ${config.requireSecret("token")}`"#;
    let stack = |size| {
        format!(
            "config:\n  demo:size: {size}\n  demo:zone: a\n  demo:proxy:\n    host: p\n  \
             demo:token:\n    secure: v1:abc\n"
        )
    };
    let project = Project::new(&[
        ("Pulumi.yaml", "name: demo\nruntime: nodejs\nconfig:\n  tier:\n    default: gold\n"),
        ("Pulumi.dev.yaml", &stack("small")),
        ("Pulumi.prod.yaml", &stack("large")),
        ("index.ts", &program("const config = new pulumi.Config();", text)),
    ]);
    assert_eq!(user_data(&project, &[]), "dev small a 1 p gold «config.token»");
    let agreed = project.run(&["render", "--part=1"]).expect(0, "--environment picks one");
    assert_eq!(agreed.stdout, "__stack__ __config_size__ a 1 p gold __config_token__");
    assert_eq!(
        user_data(&project, &["--stack", "acme/prod"]),
        "prod large a 1 p gold «config.token»"
    );
    let run = project.run(&["check", "--stack", "test"]);
    assert!(run.status == 2 && run.stdout.contains("its stacks are dev, prod"), "{}", run.stdout);
}

#[test]
fn a_secret_is_in_no_output() {
    let source = program("", r##"pulumi.concat("#!/bin/bash\necho ", pulumi.secret("hunter2"))"##);
    let project = Project::new(&[MANIFEST, ("index.ts", &source)]);
    assert_eq!(user_data(&project, &[]), "#!/bin/bash\necho «sensitive»");
    let run = project.run(&["check"]);
    assert!(
        run.stdout.contains("merged-not-mime") && !run.stdout.contains("hunter2"),
        "{}",
        run.stdout
    );
}

#[test]
fn what_is_not_followed_is_listed() {
    let before = "import './absent';\nimport { Platform } from 'acme-eks';\nnew Platform('p');";
    let project = Project::new(&[
        MANIFEST,
        ("index.ts", &program(before, "require('fs').readFileSync('/etc/hostname', 'utf8')")),
    ]);
    let run = project.run(&["check"]);
    assert_eq!(run.status, 0);
    for reason in [
        "`./absent` does not exist",
        "`acme-eks.Platform` is from a package",
        "lies outside the repository",
    ] {
        assert!(run.stdout.contains(reason), "{}", run.stdout);
    }
}

#[test]
fn a_file_is_unknown_once_the_program_may_have_changed_it() {
    let exists = "fs.existsSync('absent.sh') ? 'there' : 'absent'";
    let read = "fs.readFileSync('tune.sh', 'utf8')";
    for (before, expression, known) in [
        ("", exists, Some("absent")),
        ("fs.writeFileSync('other', '');", exists, Some("absent")),
        ("fs.writeFileSync('absent.sh', '');", exists, None),
        ("require('child_process').execSync('make');", exists, None),
        ("fs.writeFileSync('other', '');", read, Some("stale")),
        ("fs.writeFileSync('./tune.sh', 'fresh');", read, None),
    ] {
        let source = program(&format!("import * as fs from 'fs';\n{before}"), expression);
        let project = Project::new(&[MANIFEST, ("index.ts", &source), ("tune.sh", "stale")]);
        let shown = user_data(&project, &[]);
        let text = Some(shown.as_str()).filter(|shown| !shown.starts_with('«'));
        assert_eq!(text, known, "{before} {expression}");
    }
}

#[test]
fn broken_and_runaway_programs_are_refused() {
    let nest =
        |open: &str, close: &str| format!("x = {}1{}", open.repeat(5000), close.repeat(5000));
    for (source, cause) in [
        ("const a = {".to_owned(), "index.ts cannot be parsed"),
        ("while (true) {}".to_owned(), "evaluation steps"),
        ("let s = 'a'; for (;;) s += s;".to_owned(), "16 MiB"),
        ("let a = [1]; for (;;) a = [...a, ...a];".to_owned(), "evaluation steps"),
        (
            "let a = []; for (let i = 0; i < 60; i++) a = [a, a]; JSON.stringify(a);".to_owned(),
            "evaluation steps",
        ),
        ("const f = () => f(); f();".to_owned(), "inside one another"),
        ("const a = []; a.push(a); a + '';".to_owned(), "inside one another"),
        ("for (;;) new (require('@pulumi/aws').s3.Bucket)('b');".to_owned(), "10000 resources"),
        (nest("[", "]"), "64 levels"),
        (nest("`${", "}`"), "64 levels"),
        (nest("a => ", ""), "64 levels"),
        (nest("a ? b : ", ""), "64 levels"),
        (nest("!", ""), "64 levels"),
        ("if (a) b();\nelse ".repeat(5000), "64 levels"),
        (format!("let a: {}", "A<x, ".repeat(5000)), "64 levels"),
    ] {
        let run = Project::new(&[MANIFEST, ("index.ts", &source)]).run(&["check"]);
        assert!(run.status == 2 && run.stdout.contains(cause), "{source:.60}: {}", run.stdout);
    }
    // Length is not nesting.
    let long = format!(
        "let s = ''{}\n{}",
        " + 'a'".repeat(2000),
        "if (s) s = s.replace(/[(]/, '(')\n".repeat(1000)
    );
    assert_eq!(
        user_data(&Project::new(&[MANIFEST, ("index.ts", &program(&long, "s"))]), &[]).len(),
        2000
    );
}

fn urn(types: &str, name: &str) -> String {
    format!("urn:pulumi:dev::demo::{types}::{name}")
}

/// An eks.ManagedNodeGroup and its children, as the CLI records them.
fn resources(user_data: Value, template_id: &str) -> Vec<Value> {
    let component = urn("eks:index:ManagedNodeGroup", "tuned");
    let template = urn(
        "eks:index:ManagedNodeGroup$aws:ec2/launchTemplate:LaunchTemplate",
        "tuned-launchTemplate",
    );
    let library = "project:///../../../snapshot/eks/bin/nodegroup.js#900,12";
    vec![
        json!({ "urn": component, "sourcePosition": "project:///src/my%20nodes.ts#12,7" }),
        json!({ "urn": template, "custom": true, "parent": component, "sourcePosition": library, "inputs": { "__defaults": ["name"], "imageId": "ami-1", "userData": user_data } }),
        json!({
            "urn": urn("eks:index:ManagedNodeGroup$aws:eks/nodeGroup:NodeGroup", "tuned"),
            "custom": true, "parent": component, "sourcePosition": library,
            "inputs": { "clusterName": UNKNOWN, "launchTemplate": { "id": template_id } },
            "dependencies": [template], "propertyDependencies": { "launchTemplate": [template] },
        }),
    ]
}

fn preview(user_data: Value, rest: Value) -> String {
    let steps: Vec<Value> = resources(user_data, UNKNOWN)
        .into_iter()
        .map(|state| json!({ "op": "create", "urn": state["urn"], "newState": state }))
        .collect();
    let mut document = rest;
    document["steps"] = steps.into();
    serde_json::to_string_pretty(&document).unwrap()
}

/// `#!/bin/bash`, and `echo hunter2`.
const TUNING: &str = "IyEvYmluL2Jhc2gKZWNobyBodW50ZXIy";

#[test]
fn a_preview_is_located_at_the_line_of_the_component() {
    let project = Project::new(&[
        ("infra/Pulumi.yaml", MANIFEST.1),
        ("infra/out/preview.json", &preview(TUNING.into(), json!({}))),
    ]);
    let run = project.run(&["check", "infra/out/preview.json", "--format", "json"]);
    assert_eq!(run.rules(), ["no-bootstrap"]);
    let finding = &run.json()["findings"][0];
    let place = ["path", "line", "column"].map(|key| finding["location"][key].to_string());
    assert_eq!(place, ["\"infra/src/my nodes.ts\"", "12", "7"]);
    assert_eq!(finding["node_groups"], json!(["eks:index:ManagedNodeGroup::tuned"]));
    assert!(finding["resource"].as_str().unwrap().ends_with("::tuned-launchTemplate"));
    assert_eq!(user_data(&project, &["infra/out/preview.json"]), "#!/bin/bash\necho hunter2");
}

#[test]
fn a_preview_says_what_it_does_not_show() {
    let check = |user_data: &str, rest| {
        Project::new(&[]).pipe(preview(user_data.into(), rest), &["check", "-"])
    };
    for (run, status, said) in [
        (check(UNKNOWN, json!({})), 0, "`userData` is known only in the update"),
        (check("[secret]", json!({})), 0, "`userData` is a secret"),
        (check(UNKNOWN, json!({ "changeSummary": { "same": 9 } })), 0, "--show-sames"),
        (
            check(UNKNOWN, json!({ "diagnostics": [{ "severity": "error" }] })),
            2,
            "a preview that failed",
        ),
        (
            Project::new(&[]).pipe(&preview(TUNING.into(), json!({}))[..900], &["check", "-"]),
            2,
            "it ends too early",
        ),
    ] {
        assert!(run.status == status && run.stdout.contains(said), "{said}: {}", run.stdout);
    }
}

#[test]
fn an_export_keeps_its_secrets_and_leaves_out_what_is_deleted() {
    let secret = json!({ SIGNATURE: "1b47061264138c4ac30d75fd1eb44270", "plaintext": format!("\"{TUNING}\"") });
    let mut resources = resources(secret, "lt-1");
    resources[1]["id"] = "lt-1".into();
    resources[2]["propertyDependencies"] = Value::Null;
    resources
        .insert(0, json!({ "urn": urn("aws:eks/nodeGroup:NodeGroup", "old"), "delete": true }));
    let export = json!({ "version": 3, "deployment": { "manifest": {}, "resources": resources } });
    let project = Project::new(&[("stack.json", &export.to_string())]);
    let run = project.run(&["check", "stack.json", "--format", "json"]);
    assert_eq!(
        (run.rules(), run.json()["node_groups"].as_array().unwrap().len()),
        (vec!["no-bootstrap".to_owned()], 1)
    );
    assert_eq!(user_data(&project, &["stack.json"]), "«sensitive»");
}

#[test]
fn explain_tells_the_plugin_from_a_mistake_of_the_users_own() {
    let message = "Error: 'dependsOn' was passed a value that was not a Resource.\n    at \
                   gatherExplicitDependencies (runtime/resource.js:535:23)\n";
    for (trace, rule) in [
        ("    at Object.construct (/eks/cmd/provider/nodegroup.ts:21:31)", "plugin-loses-vpc-cni"),
        (
            "unhandled rejection: CONTEXT(9): resource:a-nodes[aws:cloudformation/stack:Stack]",
            "plugin-loses-vpc-cni",
        ),
        ("unhandled rejection: CONTEXT(9): resource:a[eks:index:NodeGroup]", "not-a-resource"),
        ("", "not-a-resource"),
    ] {
        let run = Project::new(&[]).pipe(format!("{message}{trace}"), &["explain"]);
        assert!(run.stdout.starts_with(&format!("{rule} (error)")), "{trace}: {}", run.stdout);
    }
}
