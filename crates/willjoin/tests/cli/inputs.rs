//! Inputs other than Terraform source, which are told apart by their content.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::write::GzEncoder;
use serde_json::json;
use willjoin_tests::Project;

const SCRIPT: &str = "#!/bin/bash\n/etc/eks/bootstrap.sh demo \\\n  --kubelet-extra-args \
                      '--node-labels=team=search --register-with-taints=gpu=true:NoSchedule \
                      --max-pods=58'\n";
const NODE_CLASS: &str = "apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  amiSelectorTerms:
    - alias: bottlerocket@latest
  userData: |
    [settings.kubernetes]
    max-pods = \"58\"
";

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn raw_user_data_is_read_through_any_layers_from_a_file_or_a_pipe() {
    let project = Project::new(&[]);
    let base64 = |bytes: &[u8]| (BASE64_STANDARD.encode(bytes) + "  \r\n").into_bytes();
    for bytes in [SCRIPT.into(), gzip(SCRIPT), base64(SCRIPT.as_bytes()), base64(&gzip(SCRIPT))] {
        project.write("data", &bytes);
        for path in ["data", "-"] {
            let check = |os| {
                project.pipe(
                    &bytes,
                    &["check", path, "--kind=self-managed", "--format=json", "--os", os],
                )
            };
            assert_eq!(check("al2023").rules(), ["al2023-bootstrap-sh"]);
            assert_eq!(check("al2023").json()["findings"][0]["location"]["line"], 2);
            assert_eq!((check("al2").status, check("al2").rules()), (0, vec![]));
        }
    }
}

#[test]
fn the_flags_decide_what_raw_user_data_is_held_to() {
    let project =
        Project::new(&[("node.sh", &SCRIPT.replace("--max-pods=58", "--network-plugin=cni"))]);
    let check =
        |flags: &[&str]| project.run(&[&["check", "node.sh", "--format=json"], flags].concat());
    assert_eq!(check(&["--kind=managed"]).rules(), ["merged-not-mime"]);
    assert!(check(&["--kind=self-managed", "--kubernetes-version=1.23"]).rules().is_empty());
    assert_eq!(
        check(&["--kind=self-managed", "--kubernetes-version=1.29"]).rules(),
        ["bad-kubelet-flag"]
    );
    assert!(check(&[]).stdout.contains("say which with --kind"));
}

#[test]
fn a_group_carries_what_a_policy_would_ask_about() {
    let arguments = [
        "check",
        "-",
        "--os=al2",
        "--kind=self-managed",
        "--kubernetes-version=1.31",
        "--format=json",
    ];
    let group = &Project::new(&[]).pipe(SCRIPT, &arguments).json()["node_groups"][0];
    assert_eq!(group["kubernetes_version"], "1.31");
    assert_eq!(group["kubelet_flags"]["--max-pods"], "58");
    assert_eq!(group["labels"], json!({ "team": "search" }));
    assert_eq!(group["taints"], json!(["gpu=true:NoSchedule"]));
}

#[test]
fn a_manifest_is_found_in_a_folder_and_inside_terraform() {
    let embedded = "resource \"kubectl_manifest\" \"nodes\" { yaml_body = file(\"class.txt\") }";
    let project = Project::new(&[
        ("plain/class.yaml", &format!("kind: Namespace\n---\n{NODE_CLASS}")),
        ("plain/unrelated.yaml", "{{ not yaml"),
        ("embedded/class.txt", NODE_CLASS),
        ("embedded/main.tf", embedded),
    ]);
    let run = project.run(&["check", "--format=json"]);
    assert_eq!(run.rules(), ["bottlerocket-invalid", "bottlerocket-invalid"]);
    let place = |index: usize| {
        let location = &run.json()["findings"][index]["location"];
        json!([location["path"], location["line"], location["column"]])
    };
    assert_eq!(
        [place(0), place(1)],
        [json!(["embedded/class.txt", 10, 5]), json!(["plain/class.yaml", 12, 5])]
    );
    assert_eq!(run.json()["errors"], json!([]));
}

#[test]
fn an_input_that_cannot_be_read_is_named_with_the_cause() {
    let project = Project::new(&[
        ("notes.txt", "buy milk\n"),
        ("kind.yaml", "apiVersion: v1\nkind: Other\nrun: /etc/eks/bootstrap.sh\n"),
        ("cut.json", "{\"format_version\":\"1.2\",\"planned_values\":{},\"resource_changes\":[{"),
        ("class.yaml", &format!("{NODE_CLASS}  tags: [\n")),
    ]);
    project.write("cut.gz", &gzip(SCRIPT)[..20]);
    for (name, cause) in [
        ("notes.txt", "is not Terraform"),
        ("kind.yaml", "a ClusterConfig"),
        ("cut.json", "cut short"),
        ("class.yaml", "cannot be parsed"),
        ("cut.gz", "gzipped"),
    ] {
        let run = project.run(&["check", name, "--format=json"]);
        let error = run.json()["errors"][0].to_string();
        assert!(
            run.status == 2 && error.contains(name) && error.contains(cause),
            "{name}: {error}"
        );
    }
}

#[test]
fn a_pasted_error_or_log_leads_to_its_rules() {
    let project = Project::new(&[]);
    let pasted = [
        (
            "│ Invalid value for \"path\" parameter: no file\n│ exists at #!/bin/bash -xe",
            "contents-as-path",
        ),
        (
            "Ec2LaunchTemplateInvalidConfiguration: User data was not in the MIME multipart \
             format.",
            "merged-not-mime",
        ),
        ("NodeCreationFailure: Instances failed to join the kubernetes cluster", "no-bootstrap"),
        (
            "nodeadm[1521]: {\"level\":\"fatal\",\"error\":\"CIDR is missing in cluster \
             configuration\"}",
            "missing-cluster-details",
        ),
        (
            "kubelet[3012]: failed to validate kubelet flags: unknown 'kubernetes.io' or 'k8s.io' \
             labels specified with --node-labels",
            "bad-node-label",
        ),
    ];
    for (text, rule) in pasted {
        for run in [project.pipe(text, &["explain"]), project.run(&["explain", text])] {
            assert!(run.status == 0 && run.stdout.contains(rule), "{text}: {}", run.stdout);
        }
    }
    assert_eq!(project.pipe("all is well", &["explain"]).status, 1);
}
