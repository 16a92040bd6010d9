//! Tells a pasted Pulumi program in Python from one in TypeScript, and supplies its imports.

use crate::pattern::Pattern;

static OF_PYTHON: Pattern = Pattern::new(
    r"(?m)^\s*(import pulumi(_\w+)?( as \w+)?\s*(#|$)|from pulumi\w*(\.\w+)* import |def \w+\(|(return |[\w.]+ *= *)?(aws\.\w+|eks|ec2|iam|pulumi_\w+(\.\w+)?)\.[A-Z]\w*\()",
);
static OF_NODE: Pattern = Pattern::new(r#"["']@pulumi/|\bnew (aws|eks|k8s)\."#);

/// Each name with the import that most programs have for it.
const IMPORTS: [(&str, &str); 12] = [
    ("pulumi", "import pulumi"),
    ("aws", "import pulumi_aws as aws"),
    ("awsx", "import pulumi_awsx as awsx"),
    ("k8s", "import pulumi_kubernetes as k8s"),
    ("pulumi_aws", "import pulumi_aws"),
    ("pulumi_eks", "import pulumi_eks"),
    ("ec2", "from pulumi_aws import ec2"),
    ("iam", "from pulumi_aws import iam"),
    ("base64", "import base64"),
    ("json", "import json"),
    ("Output", "from pulumi import Output"),
    ("ResourceOptions", "from pulumi import ResourceOptions"),
];

pub fn is_python(text: &str) -> bool {
    OF_PYTHON.matches(text) && !OF_NODE.matches(text)
}

/// They go above the text, so whatever it imports or assigns itself takes their place.
pub fn missing_imports(text: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let uses =
        |name: &str| text.split(|c| !is_word(c)).any(|word| word.split('.').next() == Some(name));
    let import_lines = text
        .lines()
        .map(str::trim_start)
        .filter(|line| line.starts_with("import ") || line.starts_with("from "));
    let imported: Vec<&str> = import_lines
        .filter_map(|line| Some(line.split_once("import ")?.1))
        .flat_map(|names| names.split(|c| !is_word(c)))
        .collect();
    // Both packages are called `eks`, and only that of pulumi_aws has these inputs without the others.
    let is_of_aws = ["vpc_config", "cluster_name"].iter().any(|input| text.contains(input))
        && !["ManagedNodeGroup", "cluster=", "aws.eks."].iter().any(|sign| text.contains(sign));
    let eks =
        ("eks", if is_of_aws { "from pulumi_aws import eks" } else { "import pulumi_eks as eks" });
    let missing =
        IMPORTS.into_iter().chain([eks]).filter(|(name, _)| uses(name) && !imported.contains(name));
    missing.map(|(_, import)| format!("{import}\n")).collect()
}
