//! The analysis of paths is monotone: knowing less, or allowing more, never adds a finding.

#![cfg(test)]

use std::collections::BTreeSet;

use willjoin_core::{MemoryFiles, Options, TextStyle, check};
use willjoin_tests::cases::{files_in, parse};

/// Each only allows more. One that names a resource which a project lacks is left out there.
const ALLOWANCES: [(&str, &str); 7] = [
    (
        "aws_nat_gateway",
        r#"resource "aws_route" "more" {
  route_table_id         = aws_route_table.private.id
  destination_cidr_block = "198.51.100.0/24"
  nat_gateway_id         = aws_nat_gateway.main.id
}"#,
    ),
    (
        "aws_route_table",
        r#"resource "aws_route" "transit" {
  route_table_id         = aws_route_table.private.id
  destination_cidr_block = "10.8.0.0/16"
  transit_gateway_id     = "tgw-1"
}"#,
    ),
    (
        "aws_route_table",
        r#"resource "aws_vpc_endpoint" "more" {
  vpc_id          = aws_vpc.main.id
  service_name    = "com.amazonaws.eu-west-1.s3"
  route_table_ids = [aws_route_table.private.id]
}"#,
    ),
    (
        "aws_security_group\" \"nodes",
        r#"resource "aws_vpc_security_group_egress_rule" "more" {
  security_group_id = aws_security_group.nodes.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}"#,
    ),
    (
        "aws_security_group\" \"nodes",
        r#"resource "aws_vpc_security_group_ingress_rule" "more" {
  security_group_id            = aws_eks_cluster.main.vpc_config[0].cluster_security_group_id
  ip_protocol                  = "-1"
  referenced_security_group_id = aws_security_group.nodes.id
}"#,
    ),
    (
        "aws_security_group\" \"endpoints",
        r#"resource "aws_vpc_security_group_ingress_rule" "all" {
  security_group_id = aws_security_group.endpoints.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}"#,
    ),
    (
        "aws_network_acl",
        r#"resource "aws_network_acl_rule" "more" {
  network_acl_id = aws_network_acl.nodes.id
  rule_number    = 50
  rule_action    = "allow"
  protocol       = "-1"
  cidr_block     = "0.0.0.0/0"
}"#,
    ),
];

/// The Terraform of every case of a network rule, sound and faulty.
fn projects() -> Vec<String> {
    let files = files_in("rules/network");
    let cases = files.values().flat_map(|text| parse(text));
    let files = cases.flat_map(|case| case.files);
    files.filter(|(path, _)| path == "main.tf").map(|(_, text)| text).collect()
}

/// Gives the report too if `changed` has a finding of a rule that `original` does not break.
fn added(original: &str, changed: &str) -> Option<String> {
    let [before, after] = [original, changed].map(|text| {
        check(&MemoryFiles::from_iter([("main.tf", text)]), &["."], &Options::default())
    });
    assert!(after.errors.is_empty(), "{changed}\n{}", after.to_text(TextStyle::Plain));
    let rules: BTreeSet<&str> = before.findings.iter().map(|finding| finding.rule).collect();
    let has_new = after.findings.iter().any(|finding| !rules.contains(finding.rule));
    has_new.then(|| format!("{changed}\n{}", after.to_text(TextStyle::Plain)))
}

/// `None` for a line that is not one whole attribute, or whose value cannot be a variable.
fn made_unknown(line: &str) -> Option<String> {
    let (name, value) = line.split_once(" = ")?;
    let is_whole = value.matches(['{', '[']).count() == value.matches(['}', ']']).count();
    let is_static = ["source", "version", "depends_on"].contains(&name.trim());
    (is_whole && !is_static && !name.contains('{')).then(|| format!("{name} = var.unknown"))
}

#[test]
fn making_any_one_value_unknown_adds_no_finding() {
    let (mut tried, mut wrong) = (0, Vec::new());
    // A variable cannot name a table that its own root makes, so a module that gets one cannot mend that table.
    for project in projects().into_iter().filter(|project| !project.contains("acme/egress")) {
        let lines: Vec<&str> = project.lines().collect();
        for (position, line) in lines.iter().enumerate() {
            let Some(unknown) = made_unknown(line) else { continue };
            let mut changed = lines.clone();
            changed[position] = &unknown;
            changed.push("variable \"unknown\" {}");
            wrong.extend(added(&project, &changed.join("\n")));
            tried += 1;
        }
    }
    assert!(tried > 500, "{tried}");
    assert!(wrong.is_empty(), "{} of {tried}:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn rules_and_routes_that_allow_more_add_no_finding() {
    for project in projects() {
        let fitting = ALLOWANCES.iter().filter(|(needed, _)| project.contains(needed));
        let fitting: Vec<&str> = fitting.map(|(_, allowance)| *allowance).collect();
        // Each bit of `subset` says whether one of them is added.
        for subset in 1..1 << fitting.len() {
            let chosen = (0..fitting.len()).filter(|bit| subset & (1 << bit) != 0);
            let chosen: Vec<&str> = chosen.map(|bit| fitting[bit]).collect();
            let changed = format!("{project}\n{}", chosen.join("\n"));
            assert_eq!(added(&project, &changed), None);
        }
    }
}
