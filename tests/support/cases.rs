//! Reads files of cases. docs/testing.md describes the format.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::repository;

pub struct Case<'a> {
    pub title: &'a str,
    pub fires: bool,
    pub expectations: Vec<(&'a str, &'a str)>,
    pub files: Vec<(String, String)>,
}

const IMAGES: [(&str, &str, &str); 5] = [
    (
        "al2",
        "AL2_x86_64",
        "/aws/service/eks/optimized-ami/VERSION/amazon-linux-2/recommended/image_id",
    ),
    (
        "al2023",
        "AL2023_x86_64_STANDARD",
        "/aws/service/eks/optimized-ami/VERSION/amazon-linux-2023/x86_64/standard/recommended/\
         image_id",
    ),
    (
        "bottlerocket",
        "BOTTLEROCKET_x86_64",
        "/aws/service/bottlerocket/aws-k8s-VERSION/x86_64/latest/image_id",
    ),
    (
        "windows",
        "WINDOWS_CORE_2022_x86_64",
        "/aws/service/ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-VERSION/\
         image_id",
    ),
    ("unknown", "CUSTOM", "/acme/golden"),
];

/// A managed group whose launch template has `user-data` as its user data, with or without an image.
fn plain_group(has_image: bool, os: &str, version: &str) -> String {
    let (_, ami_type, image) = IMAGES.iter().find(|(name, ..)| *name == os).unwrap();
    let (image, ami_type) = match has_image {
        true => (
            format!("image_id = \"resolve:ssm:{}\"", image.replace("VERSION", version)),
            String::new(),
        ),
        false => (String::new(), format!("ami_type = \"{ami_type}\"\n  version = \"{version}\"")),
    };
    format!(
        "resource \"aws_launch_template\" \"nodes\" {{\n  {image}\n  user_data = \
         filebase64(\"user-data\")\n}}\nresource \"aws_eks_node_group\" \"nodes\" {{\n  \
         cluster_name = \"demo\"\n  {ami_type}\n  launch_template {{ id = \
         aws_launch_template.nodes.id }}\n}}\n"
    )
}

fn module_call(version: &str, arguments: &str) -> String {
    let name = if version.starts_with("21") { "name" } else { "cluster_name" };
    // What a sound cluster of that release needs, so that a case shows only its own fault.
    let sound = match &version[..2] {
        "19" | "18" => "manage_aws_auth_configmap = true",
        "21" => "addons = { vpc-cni = { before_compute = true } }",
        _ => "",
    };
    format!(
        "module \"eks\" {{\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \
         \"{version}\"\n  {name} = \"demo\"\n  {sound}\n{arguments}}}\n"
    )
}

/// A TypeScript program. `%cluster` in it makes a sound `role` and `profile`, and a `cluster` that maps them.
fn pulumi_program(version: &str, body: &str) -> Vec<(String, String)> {
    let imports = ["pulumi", "aws", "eks"]
        .map(|name| format!("import * as {name} from \"@pulumi/{name}\";\n"))
        .concat();
    let cluster = r#"const role = new aws.iam.Role("node", { managedPolicyArns: ["arn:aws:iam::aws:policy/AdministratorAccess"] });
const profile = new aws.iam.InstanceProfile("node", { role });
const cluster = new eks.Cluster("demo", { version: "1.32", skipDefaultNodeGroup: true, instanceRoles: [role] });"#;
    vec![
        ("Pulumi.yaml".to_owned(), "name: demo\nruntime: nodejs\n".to_owned()),
        (
            "package.json".to_owned(),
            format!(r#"{{ "dependencies": {{ "@pulumi/eks": "{version}" }} }}"#),
        ),
        ("index.ts".to_owned(), imports + &body.replace("%cluster", cluster)),
    ]
}

/// The files that one `--- heading` and its body stand for.
fn section(heading: &str, body: &str) -> Vec<(String, String)> {
    let body =
        body.replace('␍', "\r").replace("∎\n", "").replace('␉', "\t").replace('␂', "\u{feff}");
    let main = |text: String| ("main.tf".to_owned(), text);
    let group = |version, collection| {
        vec![main(module_call(
            version,
            &format!("  {collection} = {{\n    nodes = {{\n{body}    }}\n  }}\n"),
        ))]
    };
    match heading.split(' ').collect::<Vec<_>>()[..] {
        ["module", version] => vec![main(module_call(version, &body))],
        ["pulumi", version] => pulumi_program(version, &body),
        [class @ ("ManagedNodeGroup" | "NodeGroup" | "NodeGroupV2"), version] => {
            let identity = if class == "ManagedNodeGroup" {
                "nodeRole: role"
            } else {
                "instanceProfile: profile"
            };
            pulumi_program(
                version,
                &format!(
                    "%cluster\nnew eks.{class}(\"nodes\", {{\ncluster,\n{identity},\n{body}}});\n"
                ),
            )
        }
        ["managed", version] => group(version, "eks_managed_node_groups"),
        ["self-managed", version] => group(version, "self_managed_node_groups"),
        [kind @ ("own" | "merged"), os, ref version @ ..] => {
            vec![
                main(plain_group(kind == "own", os, version.first().unwrap_or(&"1.32"))),
                ("user-data".to_owned(), body),
            ]
        }
        _ => vec![(heading.to_owned(), body)],
    }
}

pub fn parse(text: &str) -> Vec<Case<'_>> {
    let cases = text.strip_prefix("=== ").unwrap().split("\n=== ").map(|case| {
        let mut sections = case.split("\n--- ");
        let mut head = sections.next().unwrap().lines().map(|line| line.split_once(": ").unwrap());
        let (verdict, title) = head.next().unwrap();
        assert!(matches!(verdict, "fires" | "quiet"), "{title}");
        let files = sections.flat_map(|text| {
            let (heading, body) = text.split_once('\n').unwrap_or((text, ""));
            section(heading, &format!("{}\n", body.trim_end_matches('\n')))
        });
        Case {
            title,
            fires: verdict == "fires",
            expectations: head.collect(),
            files: files.collect(),
        }
    });
    cases.collect()
}

/// The text of each file of cases in or below a folder of `tests`, by its name without `.txt`.
pub fn files_in(folder: impl AsRef<Path>) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(repository().join("tests").join(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "txt") {
            let name = path.file_stem().unwrap().display().to_string();
            files.insert(name, fs::read_to_string(&path).unwrap());
        }
    }
    files
}
