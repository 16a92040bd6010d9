//! One configuration gives the same findings and verdicts as Terraform source, as a plan made
//! from that source, as a Pulumi program in TypeScript and in Python, and as a manifest.

#![cfg(test)]
#![expect(clippy::print_stdout, reason = "the reports of a failing test")]

mod forms;
mod mocks;
mod plans;
mod sdk;

use std::collections::BTreeSet;

use forms::{Files, Form, Forms};
use willjoin_core::{MemoryFiles, Options, Report, TextStyle, check, rule, rules};
use willjoin_tests::cases::{self, Case, PlainGroup};

/// The rules of these families, and `unused-ignore`, are about one language.
const OF_ONE_LANGUAGE: [&str; 3] = ["terraform", "pulumi", "manifests"];
/// The rules of these families also need a quiet case.
const NEED_A_QUIET_CASE: [&str; 4] = ["access", "launch", "network", "ordering"];

const ALL: &[Form] = &[Form::Terraform, Form::Plan, Form::Pulumi, Form::Python];

/// The forms in which a rule's fault cannot be written, and why.
const EXEMPT: [(&str, &[Form], &str); 6] = [
    ("cluster-read-too-early", &[Form::Plan], "the fault is that the plan fails"),
    (
        "dependency-cycle",
        &[Form::Plan, Form::Pulumi, Form::Python],
        "the plan fails, and a program cannot refer to a resource before it makes it",
    ),
    ("dropped-user-data", &[Form::Plan], "the text reaches no resource"),
    ("fused-last-line", ALL, "it is about the templates of terraform-aws-modules/eks alone"),
    ("missing-file", &[Form::Plan], "the fault is that the plan fails"),
    ("setup-after-bootstrap", ALL, "it is about the `nodeUserData` of @pulumi/eks alone"),
];

struct ParityCase {
    /// The rule and the title, as a file's name.
    name: String,
    rule: String,
    fires: bool,
    /// The case itself says why a plan cannot show its fault.
    lacks_plan: bool,
    expected: Answer,
    forms: Forms,
}

impl ParityCase {
    fn new(case: &Case<'_>) -> Self {
        for (key, _) in &case.expectations {
            assert!(
                matches!(*key, "rule" | "severity" | "verdict" | "no-plan"),
                "{}: `{key}`",
                case.title
            );
        }
        let given =
            |key| case.expectation(key).unwrap_or_else(|| panic!("{}: no `{key}`", case.title));
        let rule = rule(given("rule")).expect(case.title);
        let severity =
            case.expectation("severity").map_or(rule.severity.to_string(), str::to_owned);
        let finding = case.fires.then(|| format!("{severity}[{}]", rule.id));
        let words =
            case.title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Self {
            name: format!("{}--{}", rule.id, words.collect::<Vec<_>>().join("-").to_lowercase()),
            rule: rule.id.to_owned(),
            fires: case.fires,
            lacks_plan: case.expectation("no-plan").is_some(),
            expected: Answer {
                findings: finding.into_iter().collect(),
                verdicts: given("verdict").split(", ").map(str::to_owned).collect(),
                errors: 0,
            },
            forms: Forms::of(case),
        }
    }

    fn has(&self, form: Form) -> bool {
        match form {
            Form::Terraform => !self.forms.terraform.is_empty(),
            Form::Plan if self.lacks_plan => false,
            Form::Plan => self.has(Form::Terraform) && !(self.fires && is_exempt(&self.rule, form)),
            Form::Pulumi => !self.forms.pulumi.is_empty(),
            Form::Python => !self.forms.python.is_empty(),
            Form::Manifest => !self.forms.manifest.is_empty(),
        }
    }

    fn report(&self, form: Form) -> Report {
        match form {
            Form::Terraform => report(&self.forms.terraform, "."),
            Form::Plan => {
                report(&vec![("plan.json".to_owned(), plans::stored(&self.name))], "plan.json")
            }
            Form::Pulumi => report(&self.forms.pulumi, "."),
            Form::Python => report(&self.forms.python, "."),
            Form::Manifest => report(&self.forms.manifest, "."),
        }
    }
}

/// What all forms must agree on.
#[derive(Debug, PartialEq, Eq)]
struct Answer {
    /// A set, since a plan has a finding for each instance where source has one for the block.
    findings: BTreeSet<String>,
    /// One for each group.
    verdicts: Vec<String>,
    errors: usize,
}

impl Answer {
    fn of(report: &Report) -> Self {
        let findings = report.findings.iter().map(|it| format!("{}[{}]", it.severity, it.rule));
        let verdicts =
            report.node_groups.iter().map(|it| serde_json::to_value(it.verdict).unwrap());
        Self {
            findings: findings.collect(),
            verdicts: verdicts.map(|verdict| verdict.as_str().unwrap().to_owned()).collect(),
            errors: report.errors.len(),
        }
    }
}

fn report(files: &Files, input: &str) -> Report {
    check(&MemoryFiles::from_iter(files.iter().cloned()), &[input], &Options::default())
}

fn is_exempt(rule: &str, form: Form) -> bool {
    EXEMPT.iter().any(|(id, forms, _reason)| *id == rule && forms.contains(&form))
}

fn all_cases() -> Vec<ParityCase> {
    let files = cases::files_in("parity/cases");
    files.values().flat_map(|text| cases::parse(text)).map(|case| ParityCase::new(&case)).collect()
}

fn rules_of(families: &[&str]) -> Vec<String> {
    let files = families.iter().map(|family| cases::files_in(format!("rules/{family}")));
    files.flat_map(|files| files.into_keys()).collect()
}

#[test]
fn every_rule_has_its_cases_in_every_form() {
    let cases = all_cases();
    let (of_one_language, need_a_quiet_case) =
        (rules_of(&OF_ONE_LANGUAGE), rules_of(&NEED_A_QUIET_CASE));
    let mut missing = Vec::new();
    for id in rules().iter().map(|rule| rule.id.to_owned()) {
        if of_one_language.contains(&id) || id == "unused-ignore" {
            continue;
        }
        let has_case = |fires| cases.iter().any(|case| case.rule == id && case.fires == fires);
        if !has_case(true) && !ALL.iter().all(|form| is_exempt(&id, *form)) {
            missing.push(format!("{id} has no case that fires"));
        }
        if !has_case(false) && need_a_quiet_case.contains(&id) {
            missing.push(format!("{id} has no quiet case"));
        }
    }
    for case in &cases {
        for form in ALL {
            let is_excused = (case.fires && is_exempt(&case.rule, *form))
                || (case.lacks_plan && *form == Form::Plan);
            if !case.has(*form) && !is_excused {
                missing.push(format!("{} has no {form:?} form", case.name));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
    let names: BTreeSet<&String> = cases.iter().map(|case| &case.name).collect();
    assert_eq!(names.len(), cases.len(), "two cases of a rule have one title");
}

#[test]
fn every_form_of_a_case_gives_its_answer() {
    let mut wrong = Vec::new();
    for case in all_cases() {
        for form in [Form::Terraform, Form::Plan, Form::Pulumi, Form::Python, Form::Manifest] {
            if !case.has(form) {
                continue;
            }
            let report = case.report(form);
            let answer = Answer::of(&report);
            if answer != case.expected {
                // The harness shows this only if the test fails.
                println!("{} as {form:?}:\n{}", case.name, report.to_text(TextStyle::Plain));
                wrong.push(format!(
                    "{} as {form:?}\n  wanted {:?}\n  got    {answer:?}",
                    case.name, case.expected
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{} forms disagree:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn every_rule_case_of_user_data_alone_gives_the_same_answer_in_pulumi() {
    let (mut compared, mut wrong) = (0, Vec::new());
    for (rule, text) in cases::files_in("rules") {
        for case in cases::parse(&text) {
            let [(heading, _)] = &case.sections[..] else { continue };
            if PlainGroup::of(heading).is_none() {
                continue;
            }
            let forms = Forms::of(&case);
            let [terraform, pulumi, python] = [forms.terraform, forms.pulumi, forms.python]
                .map(|files| Answer::of(&report(&files, ".")));
            compared += 1;
            if terraform != pulumi || terraform != python {
                wrong.push(format!(
                    "{rule} / {}\n  Terraform {terraform:?}\n  Pulumi    {pulumi:?}\n  Python    {python:?}",
                    case.title
                ));
            }
        }
    }
    assert!(
        compared > 0 && wrong.is_empty(),
        "{} of {compared} disagree:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}
