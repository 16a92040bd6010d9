//! What is said of all that is not read.

use willjoin_core::{Options, TextStyle, UncheckedKind};

use super::*;

fn beside_a_sound_group(more: &str) -> String {
    format!("--- sound/main.tf\n%nodes\n{more}")
}

fn call(name: &str, source: &str, inputs: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"{source}\"\n{inputs}\n}}\n")
}

#[test]
fn what_defines_nodes_and_is_not_read_is_named() {
    for (text, place, words) in [
        (
            "--- cdk.json\n{}\n--- lib/a.ts\n\nimport 'aws-cdk-lib/aws-eks';",
            "lib/a.ts:2",
            "AWS CDK",
        ),
        ("--- cdktf.json\n{}\n--- main.py\nEksNodeGroup(self)", "main.py:1", "`cdktf synth`"),
        ("--- atmos.yaml\n\n--- stacks/a.yaml\nnode_groups: {}", "stacks/a.yaml:1", "Atmos"),
        (
            "--- a.jsonnet\n{ apiVersion: 'eksctl.io/v1alpha5', kind: 'ClusterConfig' }",
            "a.jsonnet:1",
            "Jsonnet",
        ),
        (
            "--- Pulumi.yaml\nruntime: go\n--- main.go\neks.NewCluster(ctx)",
            "Pulumi.yaml:1",
            "pulumi preview --json",
        ),
        (
            "--- Pulumi.yaml\nruntime: java\n--- src/App.java\nimport com.pulumi.eks.Cluster;",
            "Pulumi.yaml:1",
            "java",
        ),
        ("--- main.tf\nresource \"spotinst_ocean_aws\" \"a\" {}", "main.tf:1", "Spot Ocean"),
        (
            "--- a.yaml\nResources:\n  A:\n    Type: AWS::EKS::Nodegroup",
            "a.yaml:3",
            "CloudFormation",
        ),
    ] {
        let report = check(&beside_a_sound_group(text));
        assert_hidden(&report, place, words);
        assert!(report.has_unchecked_nodes());
    }
}

#[test]
fn a_project_of_such_a_tool_without_nodes_holds_no_gate_up() {
    for text in [
        "--- cdk.json\n{}\n--- a.ts\nnew Bucket();",
        "--- Pulumi.yaml\nruntime: go\n--- main.go\nweeks := 1",
        "--- Pulumi.yaml\nruntime: java\n--- src/App.java\nnew Bucket();",
        "--- Pulumi.yaml\nruntime: yaml\n--- Main.yaml\nresources: {}",
        "--- atmos.yaml\n\n--- README.yaml\nusage: node_groups",
    ] {
        assert!(!check(&beside_a_sound_group(text)).has_unchecked_nodes(), "{text}");
    }
}

const NODE_PACKAGE: &str = "--- app/package.json\n{\"dependencies\": {\"@pulumi/pulumi\": \"3\"}}";
const NODE_GROUP: &str = "\nnew eks.ManagedNodeGroup('a', {});";
const NODE_API: &str = "--- app/run.ts\nimport * as auto from '@pulumi/pulumi/automation';";
const PYTHON_API: &str = "--- app/requirements.txt\npulumi\n--- app/pyproject.toml\n# pulumi\n\
    --- app/run.py\nfrom pulumi import automation\nautomation.create_stack(project_name='a')";

#[test]
fn an_inline_program_that_makes_nodes_is_named() {
    let node = format!(
        "{NODE_PACKAGE}\n{NODE_API}\nup({{ projectName, program }});\n--- app/src/a.ts\n{NODE_GROUP}"
    );
    let python = format!("{PYTHON_API}\naws.eks.NodeGroup('a')");
    let go = "--- go.mod\nrequire github.com/pulumi/pulumi/sdk/v3\n--- main.go\n\
        import \"github.com/pulumi/pulumi/sdk/v3/go/auto\"\nauto.UpsertStackInlineSource(ctx)\n\
        eks.NewCluster(ctx)";
    for (text, place) in [(&*node, "app/src/a.ts:2"), (&python, "app/run.py:3"), (go, "main.go:3")]
    {
        let report = check(&beside_a_sound_group(text));
        assert_hidden(&report, place, "Automation API");
        assert_eq!(report.unchecked.len(), 1, "{text}");
    }
}

#[test]
fn other_packages_that_use_pulumi_are_not_taken_for_one() {
    let library = format!("{NODE_PACKAGE}\n--- app/index.ts{NODE_GROUP}");
    let runs_a_folder = format!("{library}\n{NODE_API}\nup({{ workDir }});");
    let installed = format!(
        "{PYTHON_API}\n--- app/venv/pyvenv.cfg\n\n--- app/venv/lib/a.py\neks.NodeGroup('a')"
    );
    let in_project = format!(
        "{PYTHON_API}\n--- app/a/Pulumi.yaml\nruntime: python\n--- app/a/__main__.py\n# eks.Cluster()"
    );
    for text in [&library, &runs_a_folder, PYTHON_API, &installed, &in_project] {
        let report = check(&beside_a_sound_group(text));
        assert!(report.unchecked.is_empty(), "{text}: {:?}", report.unchecked);
    }
}

#[test]
fn a_module_is_told_by_its_names() {
    for (name, source, inputs, kind) in [
        ("a", "cloudposse/eks-node-group/aws", "", UncheckedKind::MayHideGroup),
        ("eks", "git::https://example.com/a.git", "", UncheckedKind::MayHideGroup),
        ("a", "acme/platform/aws", "node_groups = {}", UncheckedKind::MayHideGroup),
        (
            "eks_irsa",
            "terraform-aws-modules/iam/aws//modules/iam-role",
            "",
            UncheckedKind::Unrelated,
        ),
        ("addons", "aws-ia/eks-blueprints-addons/aws", "", UncheckedKind::Unrelated),
        (
            "a",
            "terraform-google-modules/kubernetes-engine/google",
            "node_pools = []",
            UncheckedKind::Unrelated,
        ),
        ("logs", "terraform-aws-modules/s3-bucket/aws", "", UncheckedKind::Unrelated),
    ] {
        assert_eq!(
            check(&format!("--- main.tf\n{}", call(name, source, inputs))).unchecked[0].kind,
            kind,
            "{source}"
        );
    }
}

#[test]
fn what_is_unrelated_is_counted_and_listed_on_request() {
    let text = beside_a_sound_group(
        &(call("logs", "a/s3/aws", "")
            + &call("jobs", "a/sqs/aws", "")
            + &call("eks", "a/eks/aws", "")),
    );
    let report = check(&text);
    for shown in
        [report.to_text(TextStyle::Plain), report.to_github_annotations(), report.to_sarif()]
    {
        assert!(shown.contains("module.eks") && !shown.contains("module.logs"), "{shown}");
    }
    assert!(
        report.to_text(TextStyle::Plain).contains("2 modules and files that show no sign of nodes")
    );
    let mut options = Options::default();
    options.list_unchecked = true;
    assert!(check_with(&text, &options).to_text(TextStyle::Plain).contains("module.logs"));
}

#[test]
fn the_concise_format_has_one_line_for_a_finding() {
    let report = check("--- a\tb/main.tf\n%nodes\n--- a\tb/prod.tfvars\nlabels = %bad");
    let text = report.to_concise();
    assert!(text.starts_with("a b/prod.tfvars:1:13: error[bad-node-label]: "), "{text}");
    assert!(text.ends_with(" (in prod)\n") && text.lines().count() == 1, "{text}");
}
