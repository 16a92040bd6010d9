//! An EC2NodeClass, with the pools and the cluster that other files of the run give it.

use serde_json::json;
use willjoin_core::{MemoryFiles, Options, Report, check};

const CLASS: &str = "apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: node
  amiSelectorTerms: [{alias: al2@latest}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
  securityGroupSelectorTerms: [{id: sg-1}]
";

const POOL: &str = "apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: gpu}
spec:
  template:
    metadata:
      labels: {team: ml}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      taints: [{key: gpu, value: a10, effect: NoSchedule}]
";

fn cluster(name: &str, version: &str) -> String {
    format!("resource \"aws_eks_cluster\" \"main\" {{\nname = {name:?}\nversion = {version:?}\n}}")
}

fn report(others: &[(&str, &str)], options: &Options) -> Report {
    let files = [("manifests/class.yaml", CLASS)].into_iter().chain(others.iter().copied());
    check(&MemoryFiles::from_iter(files), &["."], options)
}

fn rules(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn a_class_lists_the_pools_in_its_folder() {
    let report = report(&[("manifests/pool.yaml", POOL)], &Options::default());
    assert_eq!(
        serde_json::to_value(&report.node_groups[0].node_pools).unwrap(),
        json!([{ "name": "gpu", "labels": { "team": "ml" }, "taints": ["gpu=a10:NoSchedule"] }])
    );
}

#[test]
fn a_class_has_the_version_of_the_one_cluster_that_it_names() {
    let (new, old, other) =
        (cluster("demo", "1.33"), cluster("demo", "1.32"), cluster("b", "1.33"));
    let found = |files: &[(&str, &str)]| rules(&report(files, &Options::default())).join(" ");
    assert_eq!(found(&[("a/main.tf", &new)]), "al2-unavailable");
    assert_eq!(found(&[("a/main.tf", &old), ("b/main.tf", &other)]), "");
    assert_eq!(found(&[("a/main.tf", &other)]), "");
    assert_eq!(found(&[("a/main.tf", &new), ("b/main.tf", &old)]), "");
}

#[test]
fn the_option_gives_a_class_its_version() {
    let mut options = Options::default();
    options.kubernetes_version("1.33").unwrap();
    assert_eq!(rules(&report(&[], &options)), ["al2-unavailable"]);
}
