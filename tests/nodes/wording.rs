//! A message speaks the language of its input and of its caller, and quotes the user's text as it is.

use willjoin_core::{MemoryFiles, Options, Report, check};
use willjoin_tests::cases::{self, PlainGroup};

fn report(files: Vec<(String, String)>) -> Report {
    check(&MemoryFiles::from_iter(files), &["."], &Options::default())
}

fn report_of(section: &str) -> Report {
    report(cases::parse(&format!("=== quiet: wording\n--- {section}")).remove(0).files)
}

#[test]
fn the_user_s_words_stay_in_pulumi_even_if_they_are_terraform_s() {
    for words in ["cluster_name", "depends_on", "aws_eks_access_entry", "outside Terraform"] {
        let mut files =
            cases::pulumi_program("4.3.0", &PlainGroup::of("own al2").unwrap().typescript());
        files.push((
            "user-data".to_owned(),
            format!("#!/bin/bash\n/etc/eks/bootstrap.sh '{words}'\n"),
        ));
        let findings = report(files).findings;
        let finding = findings.iter().find(|it| it.rule == "wrong-cluster-name").expect(words);
        assert!(finding.message.contains(&format!("`{words}`")), "{}", finding.message);
    }
}

#[test]
fn advice_names_an_attribute_as_its_language_does() {
    let source = r#"main.tf
resource "aws_eks_cluster" "main" { name = "demo" }
resource "aws_eks_node_group" "nodes" { cluster_name = "demo" }"#;
    let program = r#"pulumi 4.3.0
new aws.eks.Cluster("main", { name: "demo" });
new aws.eks.NodeGroup("nodes", { clusterName: "demo" });"#;
    for (section, attribute) in [(source, "`cluster_name`"), (program, "`clusterName`")] {
        let finding = report_of(section).findings.remove(0);
        assert!(finding.help.contains(attribute), "{}", finding.help);
    }
}

#[test]
fn the_library_names_its_options_and_no_flag() {
    let report = report_of(
        "self-managed 19.21.0\npre_bootstrap_user_data = var.open\n--- open.tf\nvariable \"open\" {}",
    );
    let reason = &report.unchecked[0].reason;
    assert!(reason.contains("in the options") && !reason.contains("--var"), "{reason}");
}
