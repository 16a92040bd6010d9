//! How much of each stage of a group is said to be checked, and what that does to its verdict.

use serde_json::Value;
use willjoin_core::{MemoryFiles, Options, check};
use willjoin_tests::cases;

const SCRIPT: &str = r##""#!/bin/bash\necho tuned\n""##;

/// The stages and the verdict of the only group in these sections of a case, and every reason.
fn coverage(sections: &str) -> (String, String) {
    let text = format!("=== quiet: stages\n--- {sections}");
    let files = MemoryFiles::from_iter(cases::parse(&text).remove(0).files);
    let report = serde_json::to_value(check(&files, &["."], &Options::default())).unwrap();
    let [group] = &report["node_groups"].as_array().unwrap()[..] else { panic!("{report:#}") };
    let (mut row, mut reasons) = (Vec::new(), Vec::new());
    for name in ["launch", "boot", "network", "access"] {
        let Value::String(status) = &group["stages"][name]["status"] else { panic!("{group:#}") };
        let reason = group["stages"][name]["reason"].as_str();
        assert_eq!(reason.is_none(), status == "checked", "{group:#}");
        row.push(status.as_str());
        reasons.extend(reason);
    }
    if group["verdict"] == "unchecked" {
        assert!(report["unchecked"][0].is_object(), "nothing says why: {report:#}");
    }
    (format!("{}: {}", row.join(" "), group["verdict"].as_str().unwrap()), reasons.join("\n"))
}

#[track_caller]
fn assert_coverage(sections: &str, wanted: &str, reason: &str) {
    let (row, reasons) = coverage(sections);
    assert!(row == wanted && reasons.contains(reason), "{row}\n{reasons}");
}

/// A managed group with these arguments, beside an unknown variable and other blocks.
fn terraform(arguments: &str, others: &str) -> String {
    format!(
        r#"main.tf
variable "open" {{}}
resource "aws_eks_node_group" "nodes" {{
  cluster_name = "demo"
  version = "1.32"
  {arguments}
}}
{others}"#
    )
}

fn with_template(group: &str, template: &str) -> String {
    terraform(
        &format!("{group}\nlaunch_template {{ id = aws_launch_template.nodes.id }}"),
        &format!("resource \"aws_launch_template\" \"nodes\" {{\n{template}\n}}"),
    )
}

#[test]
fn a_network_and_a_role_that_come_in_by_id_leave_the_verdict_alone() {
    assert_coverage(
        "own al2\n#!/bin/bash\n/etc/eks/bootstrap.sh demo",
        "checked checked not-in-files not-in-files: no-fault-found",
        "its role is not created in these files",
    );
}

#[test]
fn a_stage_with_a_finding_is_still_checked() {
    assert_coverage(
        "own al2\n#!/bin/bash\ndate",
        "checked checked not-in-files not-in-files: fails",
        "",
    );
}

#[test]
fn a_role_and_subnets_in_the_files_count_alike_in_terraform_and_pulumi() {
    let source = terraform(
        "node_role_arn = aws_iam_role.node.arn\nsubnet_ids = [aws_subnet.a.id]",
        r#"resource "aws_subnet" "a" {}
resource "aws_iam_role" "node" { managed_policy_arns = ["arn:aws:iam::aws:policy/AdministratorAccess"] }"#,
    );
    let program = r#"pulumi 4.3.0
const subnet = new aws.ec2.Subnet("a", {});
const role = new aws.iam.Role("node", { managedPolicyArns: ["arn:aws:iam::aws:policy/AdministratorAccess"] });
new aws.eks.NodeGroup("nodes", { clusterName: "demo", version: "1.32", nodeRoleArn: role.arn, subnetIds: [subnet.id] });"#;
    for sections in [&source, program] {
        assert_coverage(sections, "checked checked partly checked: no-fault-found", "its VPC");
    }
}

#[test]
fn unknown_user_data_leaves_the_boot_partly_checked() {
    assert_coverage(
        &with_template("", "user_data = var.open"),
        "checked partly not-in-files not-in-files: unchecked",
        "var.open",
    );
}

#[test]
fn an_image_of_an_unknown_os_leaves_the_boot_partly_checked() {
    assert_coverage(
        "own unknown\n#!/bin/bash\n/etc/eks/bootstrap.sh demo",
        "checked partly not-in-files not-in-files: unchecked",
        "/acme/golden",
    );
}

#[test]
fn an_unknown_ami_type_counts_only_where_it_could_change_an_answer() {
    let script = format!("user_data = base64encode({SCRIPT})");
    let (row, reasons) = coverage(&with_template("ami_type = var.open", &script));
    assert!(row.contains("partly") && row.ends_with("unchecked"), "{row}");
    assert!(reasons.contains("var.open"), "{reasons}");

    assert_coverage(
        &terraform("ami_type = var.open", ""),
        "checked checked not-in-files not-in-files: no-fault-found",
        "",
    );
}

#[test]
fn a_launch_template_from_elsewhere_leaves_launch_and_boot_partly_checked() {
    assert_coverage(
        &terraform("launch_template { id = var.open }", ""),
        "partly partly not-in-files not-in-files: unchecked",
        "launch template",
    );
}
