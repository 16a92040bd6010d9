//! Runs the cases in `tests/rules/RULE.txt`. CONTRIBUTING.md describes the format.

#![cfg(test)]

use std::fs;
use std::path::Path;

use willjoin_core::{Finding, MemoryFiles, Options, Report, Severity, check, rules};

struct Case<'a> {
    title: &'a str,
    fires: bool,
    expectations: Vec<(&'a str, &'a str)>,
    files: Vec<(String, String)>,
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

fn parse(text: &str) -> Vec<Case<'_>> {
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

fn holds(
    case: &Case<'_>,
    report: &Report,
    findings: &[&Finding],
    (key, value): (&str, &str),
) -> bool {
    let source_at = |location: &willjoin_core::Location| {
        let (_, text) = case.files.iter().rfind(|(path, _)| *path == location.path).unwrap();
        let line =
            text.trim_start_matches('\u{feff}').lines().nth(location.line - 1).unwrap_or_default();
        line.chars().skip(location.column - 1).collect::<String>()
    };
    let any = |test: &dyn Fn(&Finding) -> bool| findings.iter().any(|finding| test(finding));
    match key {
        "at" => any(&|finding| source_at(finding.location.as_ref().unwrap()).starts_with(value)),
        "related" => any(&|finding| {
            finding.related.iter().any(|related| source_at(&related.location).starts_with(value))
        }),
        "says" => any(&|finding| {
            serde_json::to_string(finding).unwrap().replace("\\\"", "\"").contains(value)
        }),
        "assumes" => any(&|finding| finding.assumes.concat().contains(value)),
        "severity" => findings.iter().all(|finding| finding.severity.to_string() == value),
        "unchecked" => report.unchecked.iter().any(|item| item.reason.contains(value)),
        "count" | "also" => true,
        _ => panic!("unknown expectation `{key}`"),
    }
}

fn failures(rule: &willjoin_core::Rule, case: &Case<'_>) -> Vec<String> {
    let report =
        check(&MemoryFiles::from_iter(case.files.iter().cloned()), &["."], &Options::default());
    let (own, others): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|finding| finding.rule == rule.id);
    let values = |key: &'static str| {
        case.expectations.iter().filter(move |(name, _)| *name == key).map(|(_, value)| *value)
    };
    let count =
        values("count").next().map_or(usize::from(case.fires), |count| count.parse().unwrap());

    let mut unmet: Vec<String> = Vec::new();
    let default_severity = rule.severity.to_string();
    let severity = Some(("severity", &*default_severity))
        .filter(|_| values("severity").chain(values("assumes")).next().is_none());
    let expectations = case.expectations.iter().copied().chain(severity);
    unmet.extend(
        expectations
            .filter(|expectation| !holds(case, &report, &own, *expectation))
            .map(|e| format!("{e:?}")),
    );
    unmet.extend((own.len() != count).then(|| format!("{count} findings")));
    unmet.extend((case.fires && values("at").next().is_none()).then(|| "an `at` line".to_owned()));
    unmet.extend(
        own.iter().filter(|finding| finding.help.is_empty()).map(|_| "a help text".to_owned()),
    );
    unmet.extend((!report.errors.is_empty()).then(|| "readable input".to_owned()));
    // One cause gives one finding, and a sound case none.
    unmet.extend(
        others
            .iter()
            .filter(|other| values("also").all(|id| id != other.rule))
            .map(|other| format!("no `{}`", other.rule)),
    );
    let shown = || report.to_text(willjoin_core::TextStyle::Plain);
    (!unmet.is_empty())
        .then(|| {
            format!("{} / {}: expected {}\n{}", rule.id, case.title, unmet.join(", "), shown())
        })
        .into_iter()
        .collect()
}

#[test]
fn every_rule_fires_and_keeps_quiet_as_its_cases_say() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules");
    assert_eq!(
        fs::read_dir(&folder).unwrap().count(),
        rules().len(),
        "each rule has one file of cases"
    );
    let mut failed = Vec::new();
    for rule in rules() {
        let text = fs::read_to_string(folder.join(format!("{}.txt", rule.id)))
            .unwrap_or_else(|_| panic!("{} has no cases", rule.id));
        let cases = parse(&text);
        assert!(
            cases.iter().any(|case| case.fires) && cases.iter().any(|case| !case.fires),
            "{} needs both kinds of case",
            rule.id
        );
        failed.extend(cases.iter().flat_map(|case| failures(rule, case)));
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn idioms_of_working_clusters_are_no_errors() {
    let failed = parse(include_str!("idioms.txt")).into_iter().filter_map(|case| {
        let report = check(&MemoryFiles::from_iter(case.files), &["."], &Options::default());
        let is_allowed = |finding: &Finding| {
            finding.severity < Severity::Error
                && case.expectations.contains(&("also", finding.rule))
        };
        let has_groups =
            report.node_groups.is_empty() == case.expectations.contains(&("count", "0"));
        let holds =
            has_groups && report.errors.is_empty() && report.findings.iter().all(is_allowed);
        (!holds)
            .then(|| format!("{}\n{}", case.title, report.to_text(willjoin_core::TextStyle::Plain)))
    });
    let failed: Vec<_> = failed.collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn every_rule_is_named_and_explained() {
    assert!(rules().is_sorted_by_key(|rule| rule.id));
    for rule in rules() {
        assert!(
            rule.id.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'),
            "{}",
            rule.id
        );
        assert!(!rule.summary.ends_with('.') && rule.explanation.len() > 150, "{}", rule.id);
    }
}
