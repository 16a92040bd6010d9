//! What defines nodes in a language, or for a tool, that willjoin does not read. Each is told by its words alone.

mod inline_programs;
mod search;

use willjoin_manifests as manifests;
use willjoin_model::karpenter::has_class_fields;
use willjoin_model::{Charset, Files, Project, Remark, SourceFile, path};

use search::{ending, first_in_project, place_of, read};

const CHECK_USER_DATA: &str = "willjoin can check their user data as a file";

/// A tool whose project is marked by one file.
struct Tool {
    file: &'static str,
    name: &'static str,
    /// Those of the files that it runs or reads.
    endings: &'static [&'static str],
    /// Any of these in such a file shows that it makes nodes.
    signs: &'static [&'static str],
    way_to_check: &'static str,
}

const CODE: &[&str] = &["ts", "js", "py", "go", "java", "cs"];

const TOOLS: [Tool; 5] = [
    Tool {
        file: "cdk.json",
        name: "AWS CDK",
        endings: CODE,
        signs: &["aws-eks", "aws_eks", "awseks", "services.eks", "AWS.EKS", "eks-blueprints"],
        way_to_check: CHECK_USER_DATA,
    },
    Tool {
        file: "cdktf.json",
        name: "CDKTF",
        endings: CODE,
        signs: &[
            "EksNodeGroup",
            "terraform-aws-modules/eks",
            "modules/eks",
            "ManagedNodeGroups",
            "managed_node_groups",
        ],
        way_to_check: "check the folder that `cdktf synth` writes for the stack, or a plan of it",
    },
    Tool {
        file: "cdk8s.yaml",
        name: "cdk8s",
        endings: CODE,
        signs: &["Ec2NodeClass", "EC2NodeClass"],
        way_to_check: "check the manifests that `cdk8s synth` writes",
    },
    Tool {
        file: "atmos.yaml",
        name: "Atmos",
        endings: &["yaml", "yml"],
        signs: &["node_groups", "eks/cluster", "karpenter-node-pool"],
        way_to_check: "check a plan, or give the component the file of `atmos terraform generate varfile`",
    },
    Tool {
        file: "terragrunt.hcl.json",
        name: "Terragrunt's JSON syntax",
        endings: &["json"],
        signs: &["node_group", "eks"],
        way_to_check: "Terragrunt's hook or a plan checks them",
    },
];

/// What YAML for another controller holds if it makes nodes, with that controller.
const OTHER_KINDS: [(&str, &str, &str); 6] = [
    ("AWS::EKS::Nodegroup", "Resources", "CloudFormation"),
    ("kind: NodeGroup", "eks.aws.", "Crossplane"),
    ("kind: Nodegroup", "eks.services.k8s.aws", "ACK"),
    ("kind: AWSManagedMachinePool", "cluster.x-k8s.io", "Cluster API"),
    ("kind: AWSNodeTemplate", "karpenter.k8s.aws", "Karpenter before v0.32"),
    ("kind: NodeClass", "eks.amazonaws.com/v1", "a NodeClass of Auto Mode"),
];

const TEMPLATE_ENDINGS: [&str; 8] =
    ["j2", "jinja", "jsonnet", "libsonnet", "template", "tftpl", "tmpl", "tpl"];

/// Whether a file of this name is worth a look.
pub fn may_tell_of_nodes(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.file == name)
        || TEMPLATE_ENDINGS.contains(&ending(name))
        || inline_programs::MANIFESTS.contains(&name)
}

/// For a file whose name passes [`may_tell_of_nodes`].
pub fn of_file(files: &dyn Files, path: &str) -> Option<Remark> {
    if let Some(tool) = TOOLS.iter().find(|tool| tool.file == path::file_name(path)) {
        let reason = format!(
            "this makes nodes through {}, which willjoin does not read; {}",
            tool.name, tool.way_to_check
        );
        let sign_in = |file: &_| place_of(file, tool.signs);
        let place = first_in_project(files, &path::parent(path), tool.endings, sign_in)?;
        return Some(Remark::new(reason, place).hiding_groups());
    }
    if inline_programs::MANIFESTS.contains(&path::file_name(path)) {
        return inline_programs::in_package(files, path);
    }
    let file = read(files, path)?;
    if !manifests::describes_nodes(&file.text)
        || file.text.contains("kind: CustomResourceDefinition")
    {
        return None;
    }
    let place =
        place_of(&file, &["eksctl.io/", "subnetSelectorTerms", "amiSelectorTerms", "amiFamily"])?;
    let reason = match chart_of(files, path) {
        Some(chart) => unrendered_template(&chart),
        None if ending(path).ends_with("sonnet") => {
            "this makes nodes through Jsonnet, which willjoin does not read; `jsonnet` piped to \
             `willjoin check -` checks them"
                .to_owned()
        }
        None => "this template describes nodes, and no program here is seen to apply it; check \
                 what is rendered from it"
            .to_owned(),
    };
    Some(Remark::new(reason, place).hiding_groups())
}

/// For YAML that holds no manifest that is read.
pub fn of_yaml(files: &dyn Files, path: &str, bytes: Vec<u8>) -> Option<Remark> {
    let file = SourceFile::new(path, Charset::text(bytes)?, false);
    if file.text.contains("CustomResourceDefinition") {
        return None;
    }
    if let Some((kind, _, maker)) = OTHER_KINDS
        .iter()
        .find(|(kind, api, _)| file.text.contains(kind) && file.text.contains(api))
    {
        let reason = format!("this makes nodes through {maker}, which willjoin does not read");
        let remark = Remark::new(format!("{reason}; {CHECK_USER_DATA}"), place_of(&file, &[kind]));
        // The cluster's own group stands for all of Auto Mode's nodes.
        return Some(if maker.contains("Auto Mode") {
            Remark::new(reason, remark.span)
        } else {
            remark.hiding_groups()
        });
    }
    // A chart in these files is listed by its template.
    let is_beside_chart = files.kind(&path::join(&path::parent(path), "Chart.yaml")).is_some();
    let is_values =
        path::file_name(path).contains("values") || file.text.contains("kind: HelmRelease");
    if is_beside_chart || !is_values || !has_class_fields(&file.text) {
        return None;
    }
    let place = place_of(&file, &["subnetSelectorTerms", "amiSelectorTerms", "amiFamily"]);
    Some(Remark::new(manifests::UNRENDERED_VALUES, place).hiding_groups())
}

/// Where a manifest is a chart's template that cannot be judged, says which command renders it.
pub fn explain_chart(files: &dyn Files, project: &mut Project) {
    if project.groups.is_empty()
        && let Some(remark) = project.unchecked.first_mut()
        && let Some(chart) = chart_of(files, &project.path)
    {
        *remark = Remark::new(unrendered_template(&chart), remark.span.clone()).hiding_groups();
    }
}

/// The folder of the chart that a file is a template of.
fn chart_of(files: &dyn Files, file: &str) -> Option<String> {
    let from_top = format!("./{file}");
    let chart = path::clean(from_top.rsplit_once("/templates/")?.0);
    files.kind(&path::join(&chart, "Chart.yaml")).map(|_| chart)
}

fn unrendered_template(chart: &str) -> String {
    let chart = if chart.starts_with(['.', '/']) { chart.to_owned() } else { format!("./{chart}") };
    let quoted = shlex::try_quote(&chart).unwrap_or_default();
    format!(
        "this template of a chart is not rendered; `helm template {quoted} | willjoin check -` checks it"
    )
}
