//! Reads files of cases. docs/testing.md describes the format.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::pieces::with_pieces;
use crate::repository;

pub struct Case<'a> {
    pub title: &'a str,
    pub fires: bool,
    pub expectations: Vec<(&'a str, &'a str)>,
    /// Each `--- heading` with its body.
    pub sections: Vec<(&'a str, String)>,
    /// What the sections stand for.
    pub files: Vec<(String, String)>,
}

impl<'a> Case<'a> {
    /// The value of the first `key: value` line.
    pub fn expectation(&self, key: &str) -> Option<&'a str> {
        self.expectations.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }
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

/// The managed group of an `own` or `merged` section. Its launch template reads the file `user-data`.
pub struct PlainGroup<'a> {
    /// The launch template's. Without one, the group has an AMI type and a version.
    image: Option<String>,
    ami_type: &'static str,
    version: &'a str,
}

impl<'a> PlainGroup<'a> {
    pub fn of(heading: &'a str) -> Option<Self> {
        let words: Vec<&str> = heading.split(' ').collect();
        let [kind @ ("own" | "merged"), os, ..] = words[..] else { return None };
        let version = words.get(2).unwrap_or(&"1.32");
        let (_, ami_type, parameter) = IMAGES.iter().find(|(name, ..)| *name == os).unwrap();
        let image = format!("resolve:ssm:{}", parameter.replace("VERSION", version));
        Some(Self { image: (kind == "own").then_some(image), ami_type, version })
    }

    pub fn terraform(&self) -> String {
        let Self { ami_type, version, .. } = self;
        let (image, release) = match &self.image {
            Some(image) => (format!("image_id = {image:?}"), String::new()),
            None => (String::new(), format!("ami_type = {ami_type:?}\n  version = {version:?}")),
        };
        format!(
            r#"resource "aws_launch_template" "nodes" {{
  {image}
  user_data = filebase64("${{path.module}}/user-data")
}}
resource "aws_eks_node_group" "nodes" {{
  cluster_name = "demo"
  {release}
  node_role_arn = "arn:aws:iam::111122223333:role/node"
  subnet_ids = ["subnet-1"]
  launch_template {{
    id = aws_launch_template.nodes.id
    version = "$Latest"
  }}
  scaling_config {{
    desired_size = 1
    min_size = 1
    max_size = 1
  }}
}}
"#
        )
    }

    pub fn python(&self) -> String {
        let Self { ami_type, version, .. } = self;
        let (image, release) = match &self.image {
            Some(image) => (format!("image_id={image:?},"), String::new()),
            None => (String::new(), format!("ami_type={ami_type:?}, version={version:?},")),
        };
        format!(
            r#"template = aws.ec2.LaunchTemplate("nodes",
    {image}
    user_data=base64.b64encode(open("user-data", "rb").read()).decode(),
)
aws.eks.NodeGroup("nodes",
    cluster_name="demo",
    {release}
    node_role_arn="arn:aws:iam::111122223333:role/node",
    subnet_ids=["subnet-1"],
    launch_template={{"id": template.id, "version": "$Latest"}},
    scaling_config={{"desired_size": 1, "min_size": 1, "max_size": 1}},
)
"#
        )
    }

    pub fn typescript(&self) -> String {
        let Self { ami_type, version, .. } = self;
        let (image, release) = match &self.image {
            Some(image) => (format!("imageId: {image:?},"), String::new()),
            None => (String::new(), format!("amiType: {ami_type:?}, version: {version:?},")),
        };
        format!(
            r#"import * as fs from "fs";
const template = new aws.ec2.LaunchTemplate("nodes", {{
  {image}
  userData: fs.readFileSync("user-data").toString("base64"),
}});
new aws.eks.NodeGroup("nodes", {{
  clusterName: "demo",
  {release}
  nodeRoleArn: "arn:aws:iam::111122223333:role/node",
  subnetIds: ["subnet-1"],
  launchTemplate: {{ id: template.id, version: "$Latest" }},
  scalingConfig: {{ desiredSize: 1, minSize: 1, maxSize: 1 }},
}});
"#
        )
    }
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
pub fn pulumi_program(version: &str, body: &str) -> Vec<(String, String)> {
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

/// As [`pulumi_program`], in Python. `in_base64` in it encodes a string.
pub fn python_program(version: &str, body: &str) -> Vec<(String, String)> {
    let start = "import base64, json, pulumi\nimport pulumi_aws as aws\nimport pulumi_eks as eks\n\
                 import pulumi_kubernetes as k8s\n\
                 in_base64 = lambda text: base64.b64encode(text.encode()).decode()\n";
    let cluster = r#"role = aws.iam.Role("node", assume_role_policy=pulumi.Config().require("trust"), managed_policy_arns=["arn:aws:iam::aws:policy/AdministratorAccess"])
profile = aws.iam.InstanceProfile("node", role=role.name)
cluster = eks.Cluster("demo", version="1.32", skip_default_node_group=True, instance_roles=[role])"#;
    vec![
        ("Pulumi.yaml".to_owned(), "name: demo\nruntime: python\n".to_owned()),
        ("requirements.txt".to_owned(), format!("pulumi-eks=={version}\n")),
        ("__main__.py".to_owned(), start.to_owned() + &body.replace("%cluster", cluster)),
    ]
}

/// The files that one `--- heading` and its body stand for.
fn section(heading: &str, body: &str) -> Vec<(String, String)> {
    let main = |text: String| ("main.tf".to_owned(), text);
    if let Some(group) = PlainGroup::of(heading) {
        return vec![main(group.terraform()), ("user-data".to_owned(), body.to_owned())];
    }
    let group = |version, collection| {
        vec![main(module_call(
            version,
            &format!("  {collection} = {{\n    nodes = {{\n{body}    }}\n  }}\n"),
        ))]
    };
    match heading.split(' ').collect::<Vec<_>>()[..] {
        ["pieces"] => vec![main(with_pieces(body, "main.tf"))],
        ["module", version] => vec![main(module_call(version, body))],
        ["python", version] => python_program(version, body),
        ["pulumi", version] => pulumi_program(version, body),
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
        _ => vec![(heading.to_owned(), body.to_owned())],
    }
}

fn heading_and_body(section: &str) -> (&str, String) {
    let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
    let body = format!("{}\n", body.trim_end_matches('\n'));
    (
        heading,
        body.replace('␍', "\r").replace("∎\n", "").replace('␉', "\t").replace('␂', "\u{feff}"),
    )
}

pub fn parse(text: &str) -> Vec<Case<'_>> {
    let cases = text.strip_prefix("=== ").unwrap().split("\n=== ").map(|case| {
        let mut sections = case.split("\n--- ");
        let mut head = sections.next().unwrap().lines().map(|line| line.split_once(": ").unwrap());
        let (kind, title) = head.next().unwrap();
        assert!(matches!(kind, "fires" | "quiet" | "piece"), "{title}");
        let sections: Vec<_> = sections.map(heading_and_body).collect();
        Case {
            title,
            fires: kind == "fires",
            expectations: head.collect(),
            files: sections.iter().flat_map(|(heading, body)| section(heading, body)).collect(),
            sections,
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
