//! What a report tells a company's own policies about how a group is launched.

use serde_json::{Value, json};
use willjoin_core::{MemoryFiles, Options, check};
use willjoin_tests::cases;

/// The one group in a section of the format of `tests/rules`.
fn group(section: &str) -> Value {
    let text = format!("=== quiet: launch\n--- {section}");
    let files = MemoryFiles::from_iter(cases::parse(&text).remove(0).files);
    serde_json::to_value(&check(&files, &["."], &Options::default()).node_groups[0]).unwrap()
}

#[test]
fn a_group_gives_its_types_metadata_options_subnets_role_and_addons() {
    let group = group(
        r#"module 20.37.0
subnet_ids     = ["subnet-1"]
cluster_addons = { vpc-cni = {} }
eks_managed_node_groups = {
  nodes = {
    ami_type         = "AL2023_ARM_64_STANDARD"
    instance_types   = ["m7g.large", "c7g.large"]
    metadata_options = { http_tokens = "required", http_put_response_hop_limit = 1 }
  }
}"#,
    );
    assert_eq!(group["instance_types"], json!(["m7g.large", "c7g.large"]));
    assert_eq!(group["architecture"], "arm64");
    assert_eq!(group["metadata_options"]["http_tokens"], "required");
    assert_eq!(group["metadata_options"]["hop_limit"], 1);
    assert_eq!(group["subnets"], json!(["subnet-1"]));
    let role = r#"module.eks.module.eks_managed_node_group["nodes"].aws_iam_role.this[0]"#;
    assert_eq!(group["role"], role);
    assert_eq!(group["addons"], json!(["vpc-cni"]));
}

#[test]
fn the_pod_limit_comes_from_a_flag_a_nodeconfig_or_settings() {
    let config = "merged al2023\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\
                  Content-Type: application/node.eks.aws\n\napiVersion: node.eks.aws/v1alpha1\n\
                  kind: NodeConfig\nspec:\n  kubelet:\n    config: {maxPods: 58}\n";
    let script = "own al2\n#!/bin/bash\n/etc/eks/bootstrap.sh demo";
    for (section, limit) in [
        (script.to_owned(), json!(null)),
        (format!("{script} --kubelet-extra-args --max-pods=20"), json!(20)),
        (format!("{config}--B--"), json!(58)),
        (format!("{config}    flags: [--max-pods=30]\n--B--"), json!(30)),
        ("merged bottlerocket\n[settings.kubernetes]\nmax-pods = 44".to_owned(), json!(44)),
    ] {
        assert_eq!(group(&section)["max_pods"], limit, "{section}");
    }
}
