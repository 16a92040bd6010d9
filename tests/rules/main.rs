//! Runs the cases in `FAMILY/RULE.txt`.

#![cfg(test)]

use willjoin_core::{Finding, MemoryFiles, Options, Report, Severity, check, rules};
use willjoin_tests::cases::{Case, files_in, parse};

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
        "groups" => value == "none" && report.node_groups.is_empty(),
        "count" | "also" => true,
        _ => panic!("unknown expectation `{key}`"),
    }
}

/// A project in which no group is found is quiet for the wrong reason.
fn has_groups_as_it_says(case: &Case<'_>, report: &Report) -> bool {
    report.node_groups.is_empty() == (case.expectation("groups") == Some("none"))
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
    if own.len() != count {
        unmet.push(format!("{count} findings"));
    }
    if case.fires && case.expectation("at").is_none() {
        unmet.push("an `at` line".to_owned());
    }
    if !case.fires && !has_groups_as_it_says(case, &report) {
        unmet.push("a node group, or the line `groups: none`".to_owned());
    }
    if own.iter().any(|finding| finding.help.is_empty()) {
        unmet.push("a help text".to_owned());
    }
    if !report.errors.is_empty() {
        unmet.push("readable input".to_owned());
    }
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
    let mut files = files_in("rules");
    files.remove("idioms");
    assert_eq!(files.len(), rules().len(), "each rule has one file of cases");
    let mut failed = Vec::new();
    for rule in rules() {
        let text = files.get(rule.id).unwrap_or_else(|| panic!("{} has no cases", rule.id));
        let cases = parse(text);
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
        let report =
            check(&MemoryFiles::from_iter(case.files.clone()), &["."], &Options::default());
        let is_allowed = |finding: &Finding| {
            finding.severity < Severity::Error
                && case.expectations.contains(&("also", finding.rule))
        };
        let has_groups = has_groups_as_it_says(&case, &report);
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
