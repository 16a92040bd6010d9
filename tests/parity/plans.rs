//! Makes the files of `plans/` with real Terraform and the real providers, and no cloud.
//!
//! A provider takes seconds to start, so one plan holds every case as a module. Each module is
//! then lifted out of it, to stand as the root of a plan of its own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Map, Value, json};
use willjoin_tests::terraform::{INIT, Provider};
use willjoin_tests::{Project, installed, repository};

use crate::forms::Form;
use crate::{ParityCase, all_cases};

const UPDATE: &str = "WILLJOIN_UPDATE=1 cargo test -p willjoin-tests --test parity plans";

fn folder() -> PathBuf {
    repository().join("tests/parity/plans")
}

pub fn stored(name: &str) -> String {
    fs::read_to_string(folder().join(format!("{name}.json")))
        .unwrap_or_else(|_| panic!("{name} has no plan: run `{UPDATE}`"))
}

fn variables(case: &ParityCase) -> Map<String, Value> {
    serde_json::from_str(case.forms.variables.as_deref().unwrap_or("{}")).unwrap()
}

fn plan_of_all(cases: &[ParityCase]) -> Value {
    let provider = Provider::new();
    let host = provider.endpoint();
    let kubernetes = format!(
        r#"provider "kubernetes" {{ host = "{host}" }}
provider "kubectl" {{
  host             = "{host}"
  load_config_file = false
}}
"#
    );
    let mut files = vec![("providers.tf".to_owned(), provider.block() + &kubernetes)];
    let mut calls = Map::new();
    for case in cases {
        for (path, text) in &case.forms.terraform {
            files.push((format!("{}/{path}", case.name), text.clone()));
        }
        let mut arguments = variables(case);
        arguments.insert("source".to_owned(), format!("./{}", case.name).into());
        calls.insert(case.name.clone(), arguments.into());
    }
    files.push(("main.tf.json".to_owned(), json!({ "module": calls }).to_string()));

    let project = Project::of(&files);
    let plugins = installed("kubernetes-provider/plugins");
    project.shell(&format!("{INIT} -plugin-dir={plugins:?} -no-color")).expect(0, "");
    project.shell("terraform plan -no-color -out=plan >/dev/null").expect(0, "");
    project.shell("terraform show -json plan").expect(0, "").json()
}

/// An entry of `resource_changes` as it would be if `module` were the root. `None` if it is not in that module.
fn lifted(change: &Value, module: &str) -> Option<Value> {
    let inside = |key: &str| change[key].as_str()?.strip_prefix(&format!("module.{module}."));
    let mut lifted = change.as_object()?.clone();
    lifted.insert("address".to_owned(), inside("address")?.into());
    match inside("module_address") {
        Some(address) => lifted.insert("module_address".to_owned(), address.into()),
        None => lifted.remove("module_address"),
    };
    Some(lifted.into())
}

/// The parts of a plan that willjoin reads, with a line for each resource, so that a diff is short.
fn plan_of_one(all: &Value, case: &ParityCase) -> String {
    let changes = all["resource_changes"].as_array().unwrap().iter();
    let changes = changes.filter_map(|change| lifted(change, &case.name));
    let changes: Vec<String> = changes.map(|change| change.to_string()).collect();
    let variables =
        variables(case).into_iter().map(|(name, value)| (name, json!({ "value": value })));
    let module = &all["configuration"]["root_module"]["module_calls"][&case.name]["module"];
    format!(
        "{{\"format_version\":{},\"variables\":{},\"resource_changes\":[\n{}\n],\n\"configuration\":{}}}\n",
        all["format_version"],
        Value::from_iter(variables),
        changes.join(",\n"),
        json!({ "root_module": module }),
    )
}

#[test]
fn the_stored_plans_are_those_of_real_terraform() {
    let mut cases = all_cases();
    cases.retain(|case| case.has(Form::Plan));
    let all = plan_of_all(&cases);
    let made: BTreeMap<PathBuf, String> = cases
        .iter()
        .map(|case| (folder().join(format!("{}.json", case.name)), plan_of_one(&all, case)))
        .collect();
    if env::var_os("WILLJOIN_UPDATE").is_some() {
        fs::remove_dir_all(folder()).unwrap();
        fs::create_dir(folder()).unwrap();
        for (path, plan) in &made {
            fs::write(path, plan).unwrap();
        }
    }
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.extend(made.keys().filter(|path| !path.exists()).cloned());
    paths.retain(|path| fs::read_to_string(path).ok().as_ref() != made.get(path));
    assert!(paths.is_empty(), "run `{UPDATE}`, since these are stale: {paths:#?}");
}
