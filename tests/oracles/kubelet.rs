//! willjoin must give an error for exactly the command lines that real kubelet refuses.
//!
//! `WILLJOIN_KUBELET` names another binary to compare with.

use std::path::PathBuf;
use std::process::Command;
use std::thread;

use proptest::prelude::*;
use proptest::sample::select;
use willjoin_boot::kubelet::table::{self, Support};
use willjoin_core::{MemoryFiles, Options, Severity, check};
use willjoin_model::KubernetesVersion;

use crate::{conclude, installed, seeded, written};

const RULES: [&str; 3] = ["bad-kubelet-flag", "bad-node-label", "bad-taint"];

struct Kubelet {
    path: PathBuf,
    version: KubernetesVersion,
}

impl Kubelet {
    fn find() -> Self {
        let other = std::env::var_os("WILLJOIN_KUBELET");
        let path = other.map_or_else(|| installed("kubelet/bin/kubelet"), PathBuf::from);
        let mut kubelet = Self { path, version: KubernetesVersion(0) };
        let answer = kubelet.run("--version");
        kubelet.version =
            KubernetesVersion::parse(answer.trim_start_matches("Kubernetes v")).unwrap();
        kubelet
    }

    /// kubelet checks its flags before it reads its config, so it stops there and never starts.
    fn run(&self, line: &str) -> String {
        assert!(line.split([' ', '=']).all(|word| word != "--config"), "{line}");
        // Old versions write the log files that their flags name.
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(&self.path);
        command.arg("--config=/nonexistent").args(line.split(' ')).current_dir(&folder);
        let output = command.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn disagreement(&self, line: &str) -> Option<String> {
        let answer = self.run(line);
        let is_refused = !answer.contains("open /nonexistent");
        let error = first_error(line, self.version);
        if is_refused == error.is_some() {
            return None;
        }
        let answer = answer.lines().find(|line| !line.contains("deprecated")).unwrap_or_default();
        Some(format!("{line}\n  kubelet: {answer}\n  willjoin: {error:?}"))
    }
}

fn first_error(line: &str, version: KubernetesVersion) -> Option<String> {
    let config = serde_json::json!({
        "apiVersion": "node.eks.aws/v1alpha1",
        "kind": "NodeConfig",
        "spec": {
            "cluster": {
                "name": "demo",
                "apiServerEndpoint": "https://example.com",
                "certificateAuthority": "Y2E=",
                "cidr": "10.100.0.0/16",
            },
            "kubelet": { "flags": [line] },
        },
    });
    let files = MemoryFiles::from_iter([("user-data".to_owned(), format!("---\n{config}"))]);
    let mut options = Options::default();
    options.os("al2023").unwrap().kind("self-managed").unwrap();
    options.kubernetes_version(&version.to_string()).unwrap();
    let report = check(&files, &["user-data"], &options);
    assert_eq!(report.node_groups.len(), 1, "{line}");
    assert!(report.findings.iter().all(|finding| RULES.contains(&finding.rule)), "{line}");
    let error = report.findings.into_iter().find(|finding| finding.severity == Severity::Error);
    error.map(|finding| finding.message)
}

fn word_of(words: &'static str) -> impl Strategy<Value = &'static str> {
    select(words.split(' ').collect::<Vec<_>>())
}

fn command_lines() -> impl Strategy<Value = String> {
    let flags: Vec<_> = table::flag_names().filter(|name| *name != "config").collect();
    let values =
        word_of(" 0 7 -1 09 0x1f 1_0 3000000000 1.5 true no 5s 1h5 2Gi ::1 a a=b a<1 a:b a=1,b");
    let flag = (select(flags), select(vec!["=", "=", "=", " "]), values, any::<bool>()).prop_map(
        |(name, joint, value, has_underscores)| {
            let name = if has_underscores { name.replace('-', "_") } else { name.to_owned() };
            let joint = if value.is_empty() { "=" } else { joint };
            format!("--{name}{joint}{value}")
        },
    );
    let gate = (select(table::gate_names().collect::<Vec<_>>()), word_of("true false"))
        .prop_map(|(name, state)| format!("--feature-gates={name}={state}"));
    let key = || {
        let domains = "    a.io/ a-.io/ A.io/ k8s.io/ node.kubernetes.io/ beta.kubernetes.io/";
        (word_of(domains), word_of("a a os A_b.c -a a. a/b é"))
            .prop_map(|(domain, name)| format!("{domain}{name}"))
    };
    let value = || word_of("  = =b =b =B-1.c =b_ =b:c =b=c");
    let label = (key(), value()).prop_map(|(key, value)| format!("--node-labels={key}{value}"));
    let effects = word_of(":NoSchedule :NoSchedule :NoExecute :PreferNoSchedule :noexecute : - ");
    let taint = (key(), value(), effects)
        .prop_map(|(key, value, effect)| format!("--register-with-taints={key}{value}{effect}"));
    prop_oneof![4 => flag, 2 => gate, 1 => label, 1 => taint]
}

#[test]
fn real_kubelet_refuses_the_same_command_lines() {
    let kubelet = Kubelet::find();
    let written = written(include_str!("kubelet.txt"));
    let seeded = seeded(command_lines(), 100);
    let compare = |lines: &[String]| -> Vec<String> {
        lines.iter().filter_map(|line| kubelet.disagreement(line)).collect()
    };
    let disagreements = thread::scope(|scope| {
        let of_written = scope.spawn(|| compare(&written));
        [compare(&seeded), of_written.join().unwrap()].concat()
    });
    conclude(&format!("kubelet {}", kubelet.version), written.len(), seeded.len(), &disagreements);
}

#[test]
fn the_table_has_every_name_in_the_real_help() {
    let kubelet = Kubelet::find();
    let version = Some(kubelet.version);
    let mut count = 0;
    for line in kubelet.run("--help").lines() {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        if let Some(flag) = first_word.strip_prefix("--") {
            assert!(matches!(table::flag(flag, version).support, Support::Has(_)), "{flag}");
            count += 1;
        } else if let Some(gate) = first_word.strip_suffix("=true|false") {
            assert!(matches!(table::gate(gate, version).support, Support::Has(_)), "{gate}");
            count += 1;
        }
    }
    assert!(count > 200, "only {count} names were read");
}
