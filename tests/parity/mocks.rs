//! Holds the Python front end to the real SDK, under mocks: the same resources with the same inputs, and an error
//! exactly where the SDK raises.

use std::process::Command;

use serde_json::Value as Json;
use willjoin_core::{MemoryFiles, Severity};
use willjoin_model::resource::{Kind, Value};
use willjoin_tests::{Project, cases, finish, installed, repository};

use crate::forms::Files;
use crate::{all_cases, report};

/// The Python form of each parity case, each rule case in Python, and the programs that are written for this.
fn programs() -> Vec<(String, Files)> {
    let mut programs: Vec<_> =
        all_cases().into_iter().map(|case| (case.name, case.forms.python)).collect();
    let mut texts = cases::files_in("rules");
    texts.insert("mocks".to_owned(), include_str!("mocks.txt").to_owned());
    for (rule, text) in &texts {
        programs.extend(
            cases::parse(text)
                .into_iter()
                .map(|case| (format!("{rule}: {}", case.title), case.files)),
        );
    }
    let file = |files: &Files, name: &str| {
        files.iter().find(|(path, _)| path == name).map(|(_, text)| text.clone())
    };
    // The installed SDK is of one release. A plain group differs from the next only in a file that it reads.
    programs.retain(|(_, files)| {
        file(files, "requirements.txt").is_some_and(|it| it == "pulumi-eks==4.3.0\n")
    });
    programs.dedup_by_key(|(_, files)| file(files, "__main__.py"));
    programs
}

/// A hole agrees with anything.
fn agrees(own: &Value, real: &Json) -> bool {
    match (&own.kind, real) {
        (Kind::Unknown(_) | Kind::Resource(_) | Kind::List(_, Some(_)), _) => true,
        (Kind::Null | Kind::Absent, _) => real.is_null(),
        (Kind::Bool(own), _) => real.as_bool() == Some(*own),
        (Kind::Number(own), _) => real.as_f64() == Some(*own),
        // The SDK wraps a secret.
        (_, Json::Object(fields)) if fields.len() == 2 && fields.contains_key(SIGNATURE) => {
            agrees(own, &fields["value"])
        }
        (Kind::String(own), _) if own.known().is_none() => true,
        // The SDK's advice about an Output in a string is longer than what stands for it.
        (Kind::String(own), Json::String(real)) => {
            own.shape() == real
                || [own.shape(), real].iter().all(|text| text.contains("Calling __str__"))
        }
        (Kind::List(own, None), Json::Array(real)) => {
            own.len() == real.len() && own.iter().zip(real).all(|(own, real)| agrees(own, real))
        }
        (Kind::Map(entries, _), Json::Object(fields)) => {
            let keys = entries
                .iter()
                .filter_map(|(key, _)| key.known())
                .chain(fields.keys().map(String::as_str));
            let has_unknown_key = entries.iter().any(|(key, _)| key.known().is_none());
            has_unknown_key
                || keys
                    .into_iter()
                    .all(|key| agrees(&own.entry(key), &real[key]) || is_default(key, own))
        }
        _ => false,
    }
}

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

/// Inputs that the SDK fills in itself.
fn is_default(key: &str, own: &Value) -> bool {
    let defaults =
        ["apiVersion", "kind", "description", "skipCredentialsValidation", "skipRegionValidation"];
    defaults.contains(&key) && own.entry(key).is_absent()
}

fn disagreement(files: &Files, real: &Json) -> Option<String> {
    let findings = report(files, ".").findings;
    let says_it_raises = findings.iter().any(|finding| {
        let is_raised = ["not-a-resource", "missing-file"].contains(&finding.rule)
            || finding.message.starts_with("the program raises");
        is_raised && finding.severity == Severity::Error
    });
    let Some(real) = real["resources"].as_array().filter(|_| !says_it_raises) else {
        return (says_it_raises != real["raised"].is_string())
            .then(|| format!("an error is {says_it_raises}, and the SDK gives {real}"));
    };
    let own = willjoin_pulumi::declared_resources(
        &MemoryFiles::from_iter(files.iter().cloned()),
        "Pulumi.yaml",
    );
    let Ok(own) = own else { return Some("willjoin refuses it".to_owned()) };
    if own.len() != real.len() {
        return Some(format!("{} resources, and the SDK has {}", own.len(), real.len()));
    }
    let is_registered = |(kind, name, inputs): &(String, String, Value)| {
        // A provider's inputs are sent as JSON in strings.
        let has_inputs = |it: &Json| {
            kind.starts_with("pulumi:providers:")
                || agrees(inputs, &it["inputs"])
                || (inputs.is_absent() && !kind.starts_with("aws:"))
        };
        real.iter().any(|it| it["type"] == **kind && it["name"] == **name && has_inputs(it))
    };
    let (kind, name, _) = own.iter().find(|resource| !is_registered(resource))?;
    Some(format!(
        "{kind} {name} differs from {:?}",
        real.iter().filter(|it| it["name"] == **name).map(Json::to_string).collect::<Vec<_>>()
    ))
}

#[test]
fn the_python_programs_agree_with_the_real_sdk() {
    let programs = programs();
    let projects: Vec<Project> = programs.iter().map(|(_, files)| Project::of(files)).collect();
    let mut python = Command::new(installed("pulumi-python/bin/python"));
    python.arg(repository().join("tests/parity/mocks.py")).args(projects.iter().map(Project::path));
    let run = finish(python.env("PYTHONDONTWRITEBYTECODE", "1")).expect(0, "");
    let answers: Vec<Json> =
        run.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert_eq!(answers.len(), programs.len(), "{}", run.stderr);
    let compared = programs.iter().zip(&answers);
    let wrong: Vec<String> = compared
        .filter_map(|((name, files), real)| Some(format!("{name}: {}", disagreement(files, real)?)))
        .collect();
    println!("{} programs", programs.len());
    assert!(
        wrong.is_empty(),
        "{} of {} disagree:\n{}",
        wrong.len(),
        programs.len(),
        wrong.join("\n")
    );
}
