//! Which node groups are found, and what is known of each.

use willjoin_core::{MemoryFiles, Options, Report, check, render};

fn report(files: &[(&str, &str)]) -> Report {
    check(&MemoryFiles::from_iter(files.iter().copied()), &["."], &Options::default())
}

fn rows(report: &Report) -> Vec<String> {
    let row = |g: &willjoin_core::GroupSummary| {
        format!(
            "{} {} {} {} own={:?} {}",
            g.address,
            g.name,
            g.kind,
            g.os,
            g.own_image,
            g.kubernetes_version.as_deref().unwrap_or("?")
        )
    };
    report.node_groups.iter().map(row).collect()
}

fn user_data(files: &[(&str, &str)], options: &Options) -> Vec<String> {
    let rendering = render(&MemoryFiles::from_iter(files.iter().copied()), &["."], options);
    assert_eq!(rendering.errors, []);
    rendering.node_groups.into_iter().map(|group| group.user_data.unwrap_or_default()).collect()
}

#[test]
fn plain_resources_give_groups_with_their_os_and_version() {
    let main = r##"
        resource "aws_eks_cluster" "main" {
          name    = "demo"
          version = "1.31"
        }
        data "aws_ami" "node" {
          filter {
            name   = "name"
            values = ["amazon-eks-node-${aws_eks_cluster.main.version}-v*"]
          }
        }
        data "aws_ssm_parameter" "rocket" { name = "/aws/service/bottlerocket/aws-k8s-1.30/arm64/latest/image_id" }
        resource "aws_eks_node_group" "default" { cluster_name = aws_eks_cluster.main.id }
        resource "aws_launch_template" "rocket" {
          name     = "rocket"
          image_id = data.aws_ssm_parameter.rocket.value
        }
        resource "aws_eks_node_group" "rocket" {
          for_each        = toset(["a"])
          node_group_name = "rocket-${each.key}"
          launch_template { name = aws_launch_template.rocket.name }
        }
        resource "aws_launch_configuration" "old" { image_id = data.aws_ami.node.id }
        resource "aws_autoscaling_group" "old" { launch_configuration = aws_launch_configuration.old.name }
        resource "aws_launch_template" "spot" {
          image_id  = "ami-1"
          user_data = base64encode("#!/bin/bash\n/etc/eks/bootstrap.sh demo\n")
        }
        resource "aws_autoscaling_group" "spot" {
          name_prefix = "spot-"
          mixed_instances_policy {
            launch_template {
              launch_template_specification { launch_template_id = aws_launch_template.spot.id }
            }
          }
        }
        resource "aws_launch_template" "k3s" { user_data = base64encode("#!/bin/sh\nk3s agent\n") }
        resource "aws_autoscaling_group" "k3s" {
          launch_template { id = aws_launch_template.k3s.id }
          tag { key = "kubernetes.io/cluster/edge" }
        }"##;
    assert_eq!(
        rows(&report(&[("main.tf", main)])),
        [
            "aws_eks_node_group.default default managed AL2023 own=Some(false) 1.31",
            "aws_eks_node_group.rocket[\"a\"] rocket-a managed Bottlerocket own=Some(true) 1.30",
            "aws_autoscaling_group.old old self-managed AL2 own=Some(true) 1.31",
            "aws_autoscaling_group.spot spot self-managed unknown own=Some(true) 1.31",
        ]
    );
}

#[test]
fn an_unknown_count_gives_one_group_and_no_error() {
    let main = r#"
        variable "on" {}
        resource "aws_launch_template" "nodes" {
          count     = var.on ? 1 : 0
          user_data = filebase64("absent.sh")
        }
        resource "aws_eks_node_group" "nodes" {
          count = var.on ? 1 : 0
          launch_template { id = one(aws_launch_template.nodes[*].id) }
        }"#;
    let report = report(&[("main.tf", main)]);
    assert_eq!(report.node_groups[0].address, "aws_eks_node_group.nodes[*]");
    assert_eq!(
        (report.findings[0].rule, report.findings[0].severity.to_string().as_str()),
        ("missing-file", "warning")
    );
    assert!(report.findings[0].assumes[0].contains("`var.on` has no value"));
}

#[test]
fn a_release_is_found_from_a_range_a_tag_or_a_commit() {
    let git = "github.com/terraform-aws-modules/terraform-aws-eks";
    for (source, version, expected) in [
        ("terraform-aws-modules/eks/aws".to_owned(), "version = \"~> 19.0\"", Some("19.21.0")),
        (
            "registry.terraform.io/terraform-aws-modules/eks/aws".to_owned(),
            "version = \">= 20.8, < 20.9\"",
            Some("20.8.5"),
        ),
        (format!("git::https://{git}.git?depth=1&ref=v18.2.4"), "", Some("18.2.4")),
        (format!("{git}?ref=8a0efdbbc84180a26e0bacfd2b6fcfceac53b3b6"), "", Some("20.37.2")),
        (format!("{git}?ref=my-branch"), "", None),
        ("terraform-aws-modules/eks/aws".to_owned(), "version = \"11.0.0\"", None),
        ("acme/eks/aws".to_owned(), "version = \"20.0.0\"", None),
    ] {
        let report = report(&[(
            "main.tf",
            &format!("module \"eks\" {{\nsource = \"{source}\"\n{version}\n}}\n"),
        )]);
        assert_eq!(
            report.modules.first().map(|module| module.version.as_str()),
            expected,
            "{source}"
        );
        assert_eq!(report.unchecked.len(), usize::from(expected.is_none()), "{source}");
    }
}

#[test]
fn the_model_writes_each_family_of_user_data() {
    let main = r#"
        module "eks" {
          source            = "terraform-aws-modules/eks/aws"
          version           = "21.19.0"
          name              = "demo"
          service_ipv4_cidr = "10.96.0.0/16"
          self_managed_node_groups = {
            a = { ami_type = "AL2_x86_64", pre_bootstrap_user_data = "before\n", post_bootstrap_user_data = "after\n" }
            b = { cloudinit_pre_nodeadm = [for i in range(11) : { content = "step ${i};" }] }
            c = { ami_type = "BOTTLEROCKET_ARM_64", additional_cluster_dns_ips = ["169.254.20.10"] }
            d = { ami_type = "WINDOWS_CORE_2022_x86_64" }
          }
        }"#;
    let [al2, al2023, rocket, windows] = &user_data(&[("main.tf", main)], &Options::default())[..]
    else {
        panic!()
    };
    assert!(
        al2.starts_with(
            "#!/bin/bash\nset \
             -e\nbefore\nB64_CLUSTER_CA=«module.eks.cluster_certificate_authority_data»\n"
        ),
        "{al2}"
    );
    assert!(al2.ends_with("--service-ipv4-cidr 10.96.0.0/16\nafter\n"), "{al2}");
    let order = ["step 1;", "step 10;", "cidr: 10.96.0.0/16", "step 2;"]
        .map(|part| al2023.find(part).unwrap());
    assert!(order.is_sorted(), "{al2023}");
    assert!(rocket.ends_with("= [\"10.96.0.10\", \"169.254.20.10\"]\n"), "{rocket}");
    assert!(
        windows.starts_with("<powershell>\n") && windows.contains("-EKSClusterName demo "),
        "{windows}"
    );
}

const CALL: &str = "module \"nodes\" {\n  source = \"acme/nodes/aws\"\n  version = \"~> 2.0\"\n  \
                    script = \"yum install -y jq\"\n}\n";
const INSTALLED: &str = r##"
    variable "script" {}
    resource "aws_launch_template" "this" {
      image_id  = "ami-1"
      user_data = base64encode("#!/bin/bash -e\n${var.script}\n/etc/eks/bootstrap.sh demo\n")
    }
    resource "aws_eks_node_group" "this" {
      launch_template { id = aws_launch_template.this.id }
    }"##;

fn manifest(version: &str, folder: &str) -> String {
    format!(
        r#"{{"Modules": [{{"Key": "nodes", "Version": "{version}", "Dir": "{folder}/modules/nodes", "Extra": 1}}]}}"#
    )
}

#[test]
fn a_finding_in_an_installed_module_points_at_the_call() {
    let manifest = manifest("2.1.0", ".terraform");
    let report = report(&[
        ("main.tf", CALL),
        (".terraform/modules/modules.json", &manifest),
        (".terraform/modules/nodes/main.tf", INSTALLED),
    ]);
    let finding = &report.findings[0];
    assert_eq!(finding.location.as_ref().unwrap().to_string(), "main.tf:4:13");
    assert_eq!(finding.related[0].location.to_string(), "main.tf:1:1");
}

#[test]
fn an_installed_copy_counts_only_if_it_is_the_version_asked_for() {
    let mut options = Options::default();
    options.env("TF_DATA_DIR", ".cache");
    for (version, groups) in [("2.1.0", 1), ("1.9.0", 0)] {
        let manifest = manifest(version, ".cache");
        let files = [
            ("main.tf", CALL),
            (".cache/modules/modules.json", &*manifest),
            (".cache/modules/nodes/main.tf", INSTALLED),
        ];
        assert_eq!(user_data(&files, &options).len(), groups);
    }
}

#[test]
fn a_called_module_is_checked_through_its_callers_alone() {
    let call = "module \"nodes\" {\n  source = \"../../modules/nodes\"\n  script = \"true\"\n}\n";
    let report = report(&[
        ("envs/a/main.tf", call),
        ("envs/b/main.tf", call),
        ("modules/nodes/main.tf", INSTALLED),
    ]);
    assert_eq!(
        report.node_groups.iter().map(|group| &group.project).collect::<Vec<_>>(),
        ["envs/a", "envs/b"]
    );
}

#[test]
fn a_broken_file_does_not_stop_other_projects() {
    let report = report(&[("a/main.tf", "locals {\n  x = 1 +\n}\n"), ("b/main.tf", INSTALLED)]);
    assert_eq!(report.errors[0].location.as_ref().unwrap().to_string(), "a/main.tf:2:10");
    assert_eq!(report.node_groups[0].project, "b");
}

#[test]
fn json_configurations_have_nested_and_dynamic_blocks() {
    let main = r##"{
        "data": {"cloudinit_config": {"nodes": {"dynamic": {"part": {"for_each": ["a"], "content": {"content": "echo ${part.value}"}}}}}},
        "resource": {
            "aws_launch_template": {"nodes": {"user_data": "${data.cloudinit_config.nodes.rendered}"}},
            "aws_eks_node_group": {"nodes": {"launch_template": {"id": "${aws_launch_template.nodes.id}"}}}
        }
    }"##;
    assert!(
        user_data(&[("main.tf.json", main)], &Options::default())[0]
            .contains("\r\n\r\necho a\r\n--MIMEBOUNDARY--")
    );
}

#[test]
fn the_label_module_s_switch_is_known_without_its_source() {
    let main = r#"
        module "this" {
          source  = "cloudposse/label/null"
          context = { enabled = true }
          enabled = null
        }
        module "off" {
          source  = "cloudposse/label/null"
          context = module.this.context
          enabled = false
        }
        resource "aws_eks_node_group" "on" { count = module.this.enabled ? 1 : 0 }
        resource "aws_eks_node_group" "off" { count = module.off.enabled ? 1 : 0 }"#;
    assert_eq!(
        report(&[("main.tf", main)]).node_groups.iter().map(|g| &g.address).collect::<Vec<_>>(),
        ["aws_eks_node_group.on[0]"]
    );
}
