//! Generated repositories of many environments, and a program.

use super::inputs::{Files, Generator, module_call, node_class};

pub const GROWING: [(&str, usize, Generator); 4] = [
    ("Terragrunt units: a VPC, a cluster and a pool of nodes, in turn", 300, units),
    ("roots, each with 10 environments", 30, roots),
    ("Kustomize overlays on one base", 100, overlays),
    ("groups in a Python program, each with its role", 100, python_program),
];

const ROOT: &str = r#"locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals }
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = "provider \"aws\" { region = \"${local.env.region}\" }"
}
inputs = { tags = { Path = path_relative_to_include() } }
"#;

const VPC: &str = r#"terraform { source = "tfr:///terraform-aws-modules/vpc/aws?version=5.21.0" }
inputs = { cidr = "10.0.0.0/16", azs = ["a", "b"], private_subnets = ["10.0.1.0/24", "10.0.2.0/24"] }
"#;

const CLUSTER: &str = r#"terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=19.21.0" }
dependency "vpc" { config_path = "../vpc" }
inputs = {
  cluster_name    = basename(dirname(get_terragrunt_dir()))
  cluster_version = "1.30"
  subnet_ids      = dependency.vpc.outputs.private_subnets
  eks_managed_node_groups = {
    main = {
      ami_id                     = "ami-1"
      ami_type                   = "AL2_x86_64"
      enable_bootstrap_user_data = true
      pre_bootstrap_user_data    = "echo ${get_terragrunt_dir()} > /etc/motd\nyum -y install jq\n"
    }
  }
}
"#;

const POOL: &str = r#"terraform { source = "../../modules//pool" }
dependency "eks" { config_path = "../eks" }
inputs = { script = "echo ${dependency.eks.outputs.cluster_name}" }
"#;

/// A call whose one group takes its script from a variable.
fn with_variable() -> String {
    module_call("19.21.0", 1).replace("echo 0", "${var.script}") + "variable \"script\" {}\n"
}

fn units(count: usize) -> Files {
    let mut files = vec![
        ("root.hcl".to_owned(), ROOT.to_owned()),
        ("modules/pool/main.tf".to_owned(), with_variable()),
    ];
    let include = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n";
    for n in 0..count / 3 {
        files.push((format!("e{n}/env.hcl"), "locals { region = \"eu-west-1\" }\n".to_owned()));
        for (name, text) in [("vpc", VPC), ("eks", CLUSTER), ("pool", POOL)] {
            files.push((format!("e{n}/{name}/terragrunt.hcl"), format!("{include}{text}")));
        }
    }
    files
}

fn roots(count: usize) -> Files {
    let mut files = Files::new();
    for n in 0..count {
        files.push((format!("r{n}/main.tf"), with_variable()));
        for environment in 0..10 {
            let text = format!("script = \"echo {n} {environment}\"\n");
            files.push((format!("r{n}/envs/e{environment}.tfvars"), text));
        }
    }
    files
}

fn overlays(count: usize) -> Files {
    let mut files = vec![
        ("base/kustomization.yaml".to_owned(), "resources: [class.yaml]\n".to_owned()),
        ("base/class.yaml".to_owned(), node_class(0)),
    ];
    for n in 0..count {
        let settings = "resources: [../base]\npatches: [{path: patch.yaml}]\n";
        files.push((format!("o{n}/kustomization.yaml"), settings.to_owned()));
        files.push((
            format!("o{n}/patch.yaml"),
            node_class(0).replace("echo 0", &format!("echo {n}")),
        ));
    }
    files
}

fn python_program(groups: usize) -> Files {
    let program = format!(
        r##"import base64, pulumi
import pulumi_aws as aws

IMAGE = "resolve:ssm:/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id"

def add_group(name):
    role = aws.iam.Role(name, managed_policy_arns=["arn:aws:iam::aws:policy/AdministratorAccess"])
    script = f"#!/bin/bash\n/etc/eks/bootstrap.sh demo --kubelet-extra-args '--node-labels=pool={{name}}'\n"
    template = aws.ec2.LaunchTemplate(name, image_id=IMAGE, user_data=base64.b64encode(script.encode()).decode())
    aws.eks.NodeGroup(name, cluster_name="demo", node_role_arn=role.arn, launch_template={{"id": template.id}})

for number in range({groups}):
    add_group(f"pool-{{number}}")
"##
    );
    vec![
        ("Pulumi.yaml".to_owned(), "runtime: python".to_owned()),
        ("__main__.py".to_owned(), program),
    ]
}
