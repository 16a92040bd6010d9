//! A sensitive value is in no output of any format, as it stands or encoded.

#![cfg(test)]

mod support;

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use support::Project;
use support::terraform::{INIT, Provider, node_group};

const SECRET: &str = "hunter2hunter2";

/// The secret stands in a failing command, a label and a flag, plain and through each encoder.
const SCRIPT: &str = r#"<<-EOT
    #!/bin/bash -e
    curl -u ${local.secret} example.com
    wget ${base64encode("a${local.secret}")} ${base64gzip(local.secret)} ${urlencode(local.secret)}
    yum install ${jsonencode({ a = local.secret })} ${lower(upper(local.secret))} ${yamlencode(local.secret)}
    /etc/eks/bootstrap.sh demo --kubelet-extra-args '--node-labels=a=${local.secret} --max-pods=${local.secret}'
  EOT
  "#;

const COMMANDS: [&str; 11] = [
    "check §",
    "check § --color=always",
    "check § --format=json",
    "check § --format=sarif",
    "check § --format=github",
    "check § --format=gitlab",
    "check § --write-baseline=baseline.txt && cat baseline.txt",
    "check § --diff --unsafe-fixes",
    "render §",
    "render § --boot",
    "render § --format=json",
];

/// Looks under up to `layers` layers of base64 and gzip, from any alignment.
fn holds_secret(bytes: &[u8], layers: usize) -> bool {
    if String::from_utf8_lossy(bytes).to_lowercase().contains(SECRET) {
        return true;
    }
    let mut gunzipped = Vec::new();
    _ = flate2::read::GzDecoder::new(bytes).read_to_end(&mut gunzipped);
    let words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte));
    let decoded = words.filter(|word| word.len() > SECRET.len()).flat_map(|word| {
        (0..4).filter_map(move |start| {
            let padded = [&word[start..], b"AAA"].concat();
            BASE64_STANDARD_NO_PAD.decode(&padded[..padded.len() / 4 * 4]).ok()
        })
    });
    layers > 0 && decoded.chain([gunzipped]).any(|inner| holds_secret(&inner, layers - 1))
}

#[track_caller]
fn assert_hidden(project: &Project, input: &str) {
    for command in COMMANDS {
        let line = format!("willjoin {}", command.replace('§', input));
        let run = project.shell(&line);
        assert!(
            run.status < 2 && !holds_secret(run.text().as_bytes(), 3),
            "{line}\n{}",
            run.text()
        );
    }
}

fn with_secret(expression: &str, script: &str) -> String {
    format!("locals {{ secret = {expression} }}\n{}", node_group(script))
}

#[test]
fn the_search_finds_a_value_that_is_not_marked() {
    let script = "\"#!/bin/sh\\necho ${base64encode(\"x${base64encode(local.secret)}\")}\"";
    let project = Project::new(&[("main.tf", &with_secret(&format!("{SECRET:?}"), script))]);
    let output = project.run(&["render"]).stdout;
    assert!(!output.contains(SECRET) && holds_secret(output.as_bytes(), 3), "{output}");
}

#[test]
fn from_a_default_a_call_a_file_a_flag_or_the_environment() {
    let variable = |rest: &str| {
        with_secret("var.token", SCRIPT)
            + &format!("variable \"token\" {{\nsensitive = true\n{rest}\n}}\n")
    };
    let inline = SCRIPT.replacen("local.secret", &format!("sensitive({SECRET:?})"), 1);
    let tfvars = format!("token = {SECRET:?}");
    for (main, tfvars, flags) in [
        (variable(&format!("default = {SECRET:?}")), "", String::new()),
        (with_secret(&format!("sensitive({SECRET:?})"), &inline), "", String::new()),
        (variable(""), &*tfvars, String::new()),
        (variable(""), "", format!("--var token={SECRET}")),
    ] {
        let project = Project::new(&[("main.tf", &main), ("terraform.tfvars", tfvars)]);
        project.shell(&format!("willjoin render {flags}")).expect(0, "curl -u «sensitive»");
        assert_hidden(&project, &format!(". {flags}"));
    }
    let project = Project::new(&[("main.tf", &variable(""))]);
    let run = project.run_with(&["render"], &[("TF_VAR_token", SECRET)]).expect(0, "«sensitive»");
    assert!(!holds_secret(run.text().as_bytes(), 3));
}

#[test]
fn from_a_real_plan_which_holds_it_in_the_clear() {
    let provider = Provider::new();
    let main = with_secret("var.token", SCRIPT) + "variable \"token\" { sensitive = true }\n";
    let project = Project::new(&[("main.tf", &(main + &provider.block()))]);
    let plan = format!(
        "terraform plan -var token={SECRET} -out saved && terraform show -json saved >plan.json"
    );
    project.shell(&format!("{INIT} && {plan}")).expect(0, "2 to add");
    assert!(project.read("plan.json").contains(SECRET));
    assert_hidden(&project, "plan.json");
    assert_hidden(&project, ". --plan plan.json");
}

#[test]
fn from_a_pulumi_program() {
    let program = format!(
        r#"import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
const script = pulumi.interpolate`#!/bin/bash -e
curl -u ${{pulumi.secret("{SECRET}")}} example.com
/etc/eks/bootstrap.sh demo`;
const userData = script.apply((text) => Buffer.from(text).toString("base64"));
const template = new aws.ec2.LaunchTemplate("nodes", {{ imageId: "ami-1", userData }});
new aws.eks.NodeGroup("nodes", {{ launchTemplate: {{ id: template.id }} }});"#
    );
    let project = Project::new(&[("Pulumi.yaml", "runtime: nodejs"), ("index.ts", &program)]);
    project.run(&["check"]).expect(0, "errexit-before-bootstrap");
    assert_hidden(&project, ".");
}

#[test]
fn from_a_key_of_for_each_a_path_or_a_module_address() {
    let main = format!(
        r#"variable "token" {{
  sensitive = true
  default   = "{SECRET}"
}}
resource "aws_eks_node_group" "keyed" {{ for_each = toset([var.token]) }}
module "eks" {{
  source = "git::https://user:{SECRET}@github.com/terraform-aws-modules/terraform-aws-eks?ref=v20.0.0&sshkey={SECRET}"
}}
{}"#,
        node_group("file(var.token)")
    );
    let project = Project::new(&[("main.tf", &main)]);
    project.write(SECRET, [0xff]);
    project.run(&["check", "--format=json"]).expect(0, "ref=v20.0.0");
    assert_hidden(&project, ".");
}
