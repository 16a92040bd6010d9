//! A sensitive value is in no output of any format, as it stands or encoded.

use std::collections::BTreeSet;
use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde_json::Value as Json;
use willjoin_tests::Project;
use willjoin_tests::terraform::{INIT, Provider, node_group};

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

/// Both safe and unsafe fixes edit it, so a diff shows the lines around it.
const FAULTY: &str = r##""#!/bin/bash -e\nyum -y install jq\n/etc/eks/bootstrap.sh demo\n""##;
const SENSITIVE: &str = "variable \"token\" { sensitive = true }\n";
const PLAIN: &str = "variable \"token\" {}\n";

/// The first file is given a faulty script on the line after its own text, which the diff must show.
#[track_caller]
fn assert_hidden_beside_a_fix(files: &[(&str, &str)], flags: &str) {
    let project = Project::new(files);
    let (path, text) = files[0];
    let script = match path.ends_with(".tfvars") {
        true => format!("script = {FAULTY}"),
        false => format!("variable \"script\" {{ default = {FAULTY} }}"),
    };
    project.write(path, format!("{text}\n{script}\n"));
    let declaration = if path.ends_with(".tfvars") { "variable \"script\" {}\n" } else { "" };
    project.write("nodes.tf", node_group("var.script") + declaration);
    let diff = project.shell(&format!("willjoin check --diff --unsafe-fixes {flags}")).text();
    let stars = "*".repeat(SECRET.len());
    assert!(diff.contains(&stars) && !holds_secret(diff.as_bytes(), 0), "{files:?}\n{diff}");
}

#[test]
fn a_value_that_another_overrides() {
    let first = format!("token = {SECRET:?}");
    let first = ("terraform.tfvars", &*first);
    let later = ("z.auto.tfvars", "token = \"later\"");
    assert_hidden_beside_a_fix(&[first, later, ("main.tf", SENSITIVE)], "");
    assert_hidden_beside_a_fix(&[first, ("main.tf", SENSITIVE)], "--var token=later");

    let default = format!("variable \"token\" {{\n  sensitive = true\n  default = {SECRET:?}\n}}");
    assert_hidden_beside_a_fix(&[("main.tf", &default), later], "");
    let replaced = "variable \"token\" { default = \"later\" }";
    assert_hidden_beside_a_fix(&[("main.tf", &default), ("override.tf", replaced)], "");

    // Only the module that it goes to says that it is sensitive.
    for argument in ["var.token", "substr(var.token, 0, 4)"] {
        let call = format!("{PLAIN}module \"m\" {{\nsource = \"./m\"\ntoken = {argument}\n}}");
        assert_hidden_beside_a_fix(&[first, later, ("main.tf", &call), ("m/m.tf", SENSITIVE)], "");
    }
}

#[test]
fn an_argument_that_is_never_evaluated() {
    let call = |rest: &str| format!("module \"m\" {{\n  source = \"./m\"\n{rest}\n}}");
    let passes_on = format!("{PLAIN}module \"n\" {{\nsource = \"../n\"\ntoken = var.token\n}}");
    for main in [
        call(&format!("count = 0\ntoken = {SECRET:?}")),
        call(&format!("token = true ? \"other\" : {SECRET:?}")),
        call("count = 0\ntoken = \"a${local.t}\"") + &format!("\nlocals {{ t = {SECRET:?} }}"),
    ] {
        assert_hidden_beside_a_fix(&[("main.tf", &main), ("m/m.tf", SENSITIVE)], "");
        let through = [("main.tf", &*main), ("m/m.tf", &passes_on), ("n/n.tf", SENSITIVE)];
        assert_hidden_beside_a_fix(&through, "");
    }
}

#[test]
fn a_literal_in_an_attribute_that_its_provider_marks() {
    for block in [
        "resource \"aws_secretsmanager_secret_version\" \"s\" { secret_string = jsonencode({ a = § }) }",
        "resource \"aws_mq_broker\" \"b\" {\nuser { password = § }\n}",
        "resource \"tls_self_signed_cert\" \"c\" { private_key_pem = § }",
        "provider \"aws\" { secret_key = § }",
        "output \"o\" {\nsensitive = true\nvalue = §\n}",
    ] {
        assert_hidden_beside_a_fix(&[("main.tf", &block.replace('§', &format!("{SECRET:?}")))], "");
    }
}

#[test]
fn an_attribute_that_its_provider_marks_is_hidden_where_it_is_read() {
    let resources = format!(
        r#"locals {{ password = {SECRET:?} }}
resource "aws_secretsmanager_secret_version" "s" {{ secret_string = local.password }}
resource "aws_ssm_parameter" "p" {{
  name  = "/shown"
  value = local.password
}}
resource "aws_mq_broker" "b" {{
  user {{ password = local.password }}
}}
"#
    );
    let in_json = format!(
        r#"{{"resource": {{"aws_mq_broker": {{"j": {{"user": [{{"password": "{SECRET}"}}]}}}}}}}}"#
    );
    let reads = r#"join(" ", [
  aws_secretsmanager_secret_version.s.secret_string, lookup(aws_ssm_parameter.p, "value"),
  aws_mq_broker.b.user[0].password, aws_mq_broker.j.user[0].password, aws_ssm_parameter.p.name])"#;
    let main = resources + &with_secret(&format!("({reads})"), "\"#!/bin/sh\\n${local.secret}\"");
    let project = Project::new(&[("main.tf", &main), ("broker.tf.json", &in_json)]);
    project.run(&["render"]).expect(0, "«sensitive» «sensitive» «sensitive» «sensitive» /shown");
    assert_hidden(&project, ".");
}

#[test]
fn a_literal_in_a_pulumi_input_that_the_provider_marks() {
    let program = format!(
        r##"import * as aws from "@pulumi/aws";
new aws.secretsmanager.SecretVersion("s", {{ secretId: "shown", secretString: "{SECRET}" }});
new aws.mq.Broker("b", {{ users: [{{ password: "{SECRET}" }}] }});
new aws.rds.Instance("d", {{ password: `{SECRET}` }});
const userData = Buffer.from({FAULTY}).toString("base64");
const template = new aws.ec2.LaunchTemplate("nodes", {{ imageId: "ami-1", userData }});
new aws.eks.NodeGroup("nodes", {{ launchTemplate: {{ id: template.id }} }});"##
    );
    let project = Project::new(&[("Pulumi.yaml", "runtime: nodejs"), ("index.ts", &program)]);
    let diff = project.run(&["check", "--diff", "--unsafe-fixes"]).text();
    assert!(diff.contains("secretId: \"shown\"") && !diff.contains(SECRET), "{diff}");
}

#[test]
fn the_names_in_a_sensitive_template() {
    let by_function = "templatestring(var.token, { given = var.unknown })";
    let by_provider = "data.template_file.t.rendered";
    for (template, renders, says) in [
        ("$${§}", by_function, "missing-template-variable"),
        ("$${§}", by_provider, "missing-template-variable"),
        ("true; §=1; echo $${§}", by_function, "unescaped-shell-variable"),
        ("$${§:-1}", by_function, "unescaped-shell-variable"),
        ("$${[].§}", by_function, "is not valid"),
        ("$${§(1)}$${given.§}", by_function, "unknown"),
    ] {
        let main = format!(
            "{SENSITIVE}variable \"unknown\" {{}}\ndata \"template_file\" \"t\" {{ template = \
             var.token }}\n{}",
            node_group(renders)
        );
        let tfvars = format!("token = \"{}\"", template.replace('§', SECRET));
        let project = Project::new(&[("main.tf", &main), ("terraform.tfvars", &tfvars)]);
        let said = project.run(&["check"]).text();
        assert!(said.contains(says), "{template}: {said}");
        assert_hidden(&project, ".");
    }
}

/// Adds the path of each sensitive attribute in a block of a provider's schema.
fn add_sensitive_paths(block: &Json, path: &str, found: &mut BTreeSet<String>) {
    for (name, attribute) in block["attributes"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        if attribute["sensitive"] == true || attribute["write_only"] == true {
            found.insert(path);
        } else {
            add_sensitive_paths(&attribute["nested_type"], &path, found);
        }
    }
    for (name, nested) in block["block_types"].as_object().into_iter().flatten() {
        add_sensitive_paths(&nested["block"], &format!("{path}.{name}"), found);
    }
}

#[test]
fn the_table_of_sensitive_attributes_is_that_of_the_real_provider() {
    let project = Project::new(&[("main.tf", &Provider::new().block())]);
    let schemas = project.shell(&format!("{INIT} && terraform providers schema -json")).json();
    let provider = &schemas["provider_schemas"]["registry.terraform.io/hashicorp/aws"];
    let mut paths = BTreeSet::new();
    for (prefix, section) in [
        ("", "resource_schemas"),
        ("data.", "data_source_schemas"),
        ("ephemeral.", "ephemeral_resource_schemas"),
    ] {
        for (kind, schema) in provider[section].as_object().unwrap() {
            add_sensitive_paths(&schema["block"], &format!("{prefix}{kind}"), &mut paths);
        }
    }
    let wanted: String = paths.into_iter().map(|path| path + "\n").collect();
    let table = "crates/willjoin-model/src/sensitive_attributes/aws.txt";
    if std::fs::read_to_string(willjoin_tests::repository().join(table)).unwrap() != wanted {
        let written = concat!(env!("CARGO_TARGET_TMPDIR"), "/aws.txt");
        std::fs::write(written, wanted).unwrap();
        panic!("the provider marks other attributes: copy {written} to {table}");
    }
}
