//! A locked release of pulumi-eks counts exactly when pip's own parser says that the requirement allows it.

use std::process::Command;

use willjoin_core::{MemoryFiles, Options, check};
use willjoin_tests::installed;

use crate::{conclude, output_of};

const REQUIREMENTS: [&str; 18] = [
    "pulumi-eks",
    "pulumi_eks==2.7.5",
    "Pulumi.EKS == 2.7",
    "pulumi-eks==2.7.*",
    "pulumi-eks===2.7.0",
    "pulumi-eks~=2.7",
    "pulumi-eks~=2.7.1",
    "pulumi-eks>2.7",
    "pulumi-eks<=2.7",
    "pulumi-eks!=2.7,<3",
    "pulumi-eks != 2.7.*, >= 2",
    "pulumi-eks[extra] (>=2.7.5,<3)",
    "pulumi-eks>=2.8.0a1 ; python_version > '3.8'",
    "pulumi-eks<2.7.5",
    "pulumi-eks>2.7.5rc1",
    "pulumi-eks>=2.7.5.post1",
    "pulumi-eks<1!2",
    "pulumi-eks~=2.7.0.0",
];
const RELEASES: [&str; 5] = ["2.6.0", "2.7.0", "2.7.5", "2.8.1", "3.0.2"];

const ASK_PIP: &str = "import sys
from pip._vendor.packaging.requirements import Requirement
for line, release in zip(sys.argv[1::2], sys.argv[2::2]):
    print(Requirement(line).specifier.contains(release))";

fn takes_locked(requirement: &str, release: &str) -> bool {
    let files = MemoryFiles::from_iter([
        ("Pulumi.yaml", "runtime: python"),
        ("__main__.py", "import pulumi_eks\npulumi_eks.Cluster('demo')"),
        ("requirements.txt", "pulumi\n-r more/base.txt  # the rest\n"),
        ("more/base.txt", requirement),
        ("uv.lock", &format!("[[package]]\nname = \"pulumi-eks\"\nversion = \"{release}\"\n")),
    ]);
    check(&files, &["."], &Options::default()).modules[0].version == release
}

#[test]
fn requirements_allow_what_real_pip_allows() {
    let pairs: Vec<[&str; 2]> =
        REQUIREMENTS.iter().flat_map(|line| RELEASES.map(|release| [*line, release])).collect();
    let answers = output_of(
        Command::new(installed("python/bin/python")).args(["-c", ASK_PIP]).args(pairs.concat()),
    );
    assert_eq!(answers.lines().count(), pairs.len());
    let differs =
        |(pair, real): &(&[&str; 2], &str)| takes_locked(pair[0], pair[1]) != (*real == "True");
    let wrong = pairs.iter().zip(answers.lines()).filter(differs);
    let disagreements: Vec<String> = wrong
        .map(|([line, release], real)| format!("{line} with {release}: pip says {real}"))
        .collect();
    conclude("pip", pairs.len(), 0, &disagreements);
}
