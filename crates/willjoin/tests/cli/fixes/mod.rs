//! `check --fix` and `--diff`, on the cases of `cures.txt` and `harm.txt`.

mod property;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use willjoin_tests::Project;
use willjoin_tests::cases;
use willjoin_tests::terraform::{MAY_NOT_JOIN, node_group};

const GROUP: &str = r#"resource "aws_eks_node_group" "nodes" {
  launch_template { id = aws_launch_template.nodes.id }
}"#;
const ROLE: &str = r#"resource "aws_iam_role" "node" {}
resource "aws_iam_role_policy_attachment" "node" {
  for_each   = toset(["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"])
  role       = aws_iam_role.node.name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}"#;
const FIX_ALL: [&str; 4] = ["check", "--fix", "--unsafe-fixes", "--format=json"];

/// `%taint(EFFECT)` stands for a managed group with such a taint.
fn expanded(line: &str) -> String {
    match line.strip_prefix("%taint(").and_then(|rest| rest.strip_suffix(")\n")) {
        Some(effect) => format!(
            "resource \"aws_eks_node_group\" \"nodes\" {{\n  taint {{\n    key    = \"a\"\n    effect = {effect}\n  }}\n}}\n"
        ),
        None => line.replace("%group", GROUP).replace("%role", ROLE),
    }
}

fn files_of(case: &cases::Case<'_>, folder: &str, line_end: &str) -> Vec<(String, String)> {
    let text = |text: &str| {
        text.split_inclusive('\n').map(expanded).collect::<String>().replace('\n', line_end)
    };
    case.files.iter().map(|(path, body)| (format!("{folder}/{path}"), text(body))).collect()
}

fn project_of(case: &cases::Case<'_>, line_end: &str) -> Project {
    Project::of(&files_of(case, ".", line_end))
}

fn play(case: &cases::Case<'_>, line_end: &str) {
    let project = project_of(case, line_end);
    let contents = || case.files.iter().map(|(path, _)| project.read(path)).collect::<String>();
    let (original, before) = (contents(), project.run(&["check", "--format=json"]));
    let title = format!("{} {line_end:?}\n{}", case.title, project.run(&["check"]).stdout);
    let Some(&(safety, rule)) = case.expectations.first() else {
        let findings = before.json()["findings"].as_array().unwrap().clone();
        assert!(!findings.is_empty() && findings.iter().all(|it| it["fix"].is_null()), "{title}");
        return;
    };
    assert!(before.rules().iter().any(|found| found == rule), "{title}");
    project.run(&["check", "--fix"]);
    assert_eq!(contents() != original, safety == "safe", "{title}");

    let after = project.run(&FIX_ALL);
    let fixed = contents();
    let title = format!("{title}\n{fixed}\n{}", project.run(&["check"]).stdout);
    assert!(after.stdout == project.run(&["check", "--format=json"]).stdout, "{title}");
    let is_old = |found: &String| found != rule && before.rules().contains(found);
    assert!(after.status < 2 && after.rules().iter().all(is_old), "{title}");
    // `\n` in a case stands for a line end and for that escape alike.
    let (_, wanted) = case.expectations[1];
    assert!(fixed.replace(line_end, "\\n").contains(wanted), "{title}");
    assert!(!fixed.replace(line_end, "").contains('\n'), "{title}");
    project.run(&FIX_ALL);
    assert_eq!(contents(), fixed, "{title}");
    project.shell("terraform fmt -write=false .").expect(0, "");
}

#[test]
fn each_fix_cures_its_finding_brings_none_settles_and_parses_in_real_terraform() {
    cases::parse(include_str!("cures.txt")).iter().for_each(|case| play(case, "\n"));
}

#[test]
fn so_it_does_in_files_with_crlf_which_keep_it_and_parse_in_real_terraform() {
    let cases = cases::parse(include_str!("cures.txt"));
    // Under the module's own LF lines, CRLF in a hook is a fault of its own that hides these.
    let hidden = ["fused-last-line", "errexit-before-bootstrap"];
    let is_shown =
        |case: &&cases::Case<'_>| case.expectations.iter().all(|(_, rule)| !hidden.contains(rule));
    cases.iter().filter(is_shown).for_each(|case| play(case, "\r\n"));
}

#[test]
fn a_file_that_real_terraform_has_formatted_stays_so() {
    let cases = cases::parse(include_str!("cures.txt"));
    let files =
        cases.iter().zip(0..).flat_map(|(case, number)| files_of(case, &format!("{number}"), "\n"));
    // Terraform cannot format what it cannot parse.
    let project =
        Project::of(&files.filter(|(_, text)| !text.contains("${HOME:-")).collect::<Vec<_>>());
    project.shell("terraform fmt -recursive").expect(0, "");
    project
        .shell("for case in *; do (cd $case; willjoin check --fix --unsafe-fixes); done")
        .expect(0, "Fixed");
    project.shell("terraform fmt -recursive -check -diff").expect(0, "");
}

#[test]
fn a_fix_that_harms_is_not_offered_and_one_that_may_is_unsafe() {
    for case in cases::parse(include_str!("harm.txt")) {
        let project = project_of(&case, "\n");
        let given = |name: &str| case.expectations.iter().find(|it| it.0 == name).map(|it| it.1);
        let path = given("path").unwrap_or(".");
        let report = project.run(&["check", path, "--format=json"]).json();
        let title = format!("{}\n{}", case.title, project.run(&["check", path]).stdout);
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{title}") };
        assert_eq!(finding["fix"].is_object(), case.fires, "{title}");
        let caution = finding["fix"]["caution"].as_str().unwrap_or_default();
        assert!(caution.contains(given("caution").unwrap_or_default()), "{title}");
        let is_safe = case.fires && given("caution").is_none();
        assert_eq!(project.run(&["check", path, "--diff"]).stdout.is_empty(), !is_safe, "{title}");
        let with_unsafe = project.run(&["check", path, "--diff", "--unsafe-fixes"]);
        assert_eq!(with_unsafe.stdout.is_empty(), !case.fires, "{title}");
    }
}

#[test]
fn a_file_that_a_link_gives_to_another_root_has_no_safe_fix() {
    let project = Project::new(&[("dev/main.tf", &expanded("%taint(\"NoSchedule\")\n"))]);
    project.run(&["check", "dev", "--diff"]).expect(1, "NO_SCHEDULE");
    project.shell("mkdir prod && ln -s ../dev/main.tf prod").expect(0, "");
    project.run(&["check", "dev", "--diff"]).expect(0, "other code");
}

fn at_risk() -> Project {
    Project::new(&[("main.tf", &node_group("file(\"boot.sh\")")), ("boot.sh", MAY_NOT_JOIN)])
}

#[test]
fn a_diff_changes_nothing_and_git_applies_it_to_the_same_effect() {
    let project = at_risk();
    project
        .run(&["check", "--diff"])
        .expect(0, "--unsafe-fixes shows 1 more, which may replace the nodes");
    project.run(&["check", "--diff", "--unsafe-fixes"]).expect(1, "+yum -y remove cronie || true");
    assert_eq!(project.read("boot.sh"), MAY_NOT_JOIN);
    project.shell("willjoin check --diff --unsafe-fixes | git apply").expect(0, "Would fix");
    let other = at_risk();
    other.run(&FIX_ALL).expect(0, "(this may replace the nodes)");
    assert_eq!(project.read("boot.sh"), other.read("boot.sh"));
    project.run(&["check", "--unsafe-fixes"]).expect(2, "--fix");
    project.pipe(MAY_NOT_JOIN, &["check", "--fix", "-"]).expect(2, "cannot read standard input");
}

#[test]
fn a_write_keeps_mode_and_links_and_leaves_no_other_file() {
    let project = at_risk();
    let [link, script] = ["boot.sh", "real.sh"].map(|name| project.path().join(name));
    fs::rename(&link, &script).unwrap();
    symlink("real.sh", &link).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o444)).unwrap();
    project.run(&FIX_ALL).expect(2, "cannot write boot.sh: permission denied; no file was changed");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o751)).unwrap();
    project.run(&FIX_ALL).expect(0, "Fixed errexit-before-bootstrap at boot.sh:3");
    assert!(link.is_symlink() && project.read("real.sh").contains("|| true"));
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 3);
}

#[test]
fn a_downloaded_file_is_left_alone_even_through_a_link() {
    let installed = ".terraform/modules/m/boot.sh";
    for path in [installed, "link.sh"] {
        let main = node_group(&format!("file({path:?})"));
        let project = Project::new(&[("main.tf", &main), (installed, MAY_NOT_JOIN)]);
        symlink(installed, project.path().join("link.sh")).unwrap();
        project.run(&FIX_ALL);
        assert_eq!(project.read(installed), MAY_NOT_JOIN);
    }
}

#[test]
fn the_encoding_and_its_mark_stay() {
    let cases = cases::parse(include_str!("cures.txt"));
    let (_, manifest) = &cases.iter().find(|case| case.title == "a YAML block").unwrap().files[0];
    let fixed = manifest.replace("|\n", "|\n    #!/bin/bash\n");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [utf16 as fn(&str) -> Vec<u8>, |text| text.into()] {
        let project = Project::new(&[]);
        project.write("class.yaml", encode(&format!("\u{feff}{manifest}")));
        project.run(&FIX_ALL).expect(0, "Fixed");
        assert_eq!(
            fs::read(project.path().join("class.yaml")).unwrap(),
            encode(&format!("\u{feff}{fixed}"))
        );
    }
}

#[test]
fn raw_user_data_is_edited_only_if_the_file_holds_it_as_text() {
    let project = Project::new(&[("plain", MAY_NOT_JOIN)]);
    project.shell("base64 plain > encoded; gzip -k plain").expect(0, "");
    for (file, has_fix) in [("plain", true), ("encoded", false), ("plain.gz", false)] {
        let report = project.run(&["check", file, "--kind=self-managed", "--format=json"]).json();
        assert_eq!(report["findings"][0]["rule"], "errexit-before-bootstrap");
        assert_eq!(report["findings"][0]["fix"].is_object(), has_fix, "{file}");
    }
}

#[test]
fn sarif_has_the_edits_of_the_json() {
    let project = at_risk();
    let fix = &project.run(&["check", "--format=json"]).json()["findings"][0]["fix"];
    let sarif = project.run(&["check", "--format=sarif"]).json();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], fix["edits"][0]["location"]["path"]);
    assert_eq!(change["replacements"][0]["insertedContent"]["text"], " || true");
    assert_eq!(change["replacements"][0]["deletedRegion"]["startColumn"], 21);
    assert_eq!((&fix["safe"], &fix["caution"]), (&false.into(), &"may replace the nodes".into()));
}
