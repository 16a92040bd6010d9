//! The parts of `terraform show -json` that matter here. Values stay unparsed until they are needed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct PlanJson<'a> {
    pub format_version: String,
    pub errored: bool,
    pub variables: BTreeMap<String, Variable<'a>>,
    pub resource_changes: Vec<ResourceChange<'a>>,
    pub prior_state: State<'a>,
    pub configuration: Configuration<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Variable<'a> {
    pub value: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct ResourceChange<'a> {
    pub address: &'a RawValue,
    #[serde(default)]
    pub module_address: String,
    pub mode: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub change: Change<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Change<'a> {
    pub actions: Vec<String>,
    pub after: Option<&'a RawValue>,
    pub after_unknown: Option<&'a RawValue>,
    pub after_sensitive: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct State<'a> {
    pub values: StateValues<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct StateValues<'a> {
    pub root_module: StateModule<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct StateModule<'a> {
    pub resources: Vec<StateResource<'a>>,
    pub child_modules: Vec<StateModule<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct StateResource<'a> {
    pub address: String,
    pub mode: String,
    pub values: Option<&'a RawValue>,
    pub sensitive_values: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Configuration<'a> {
    pub root_module: ConfigModule<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ConfigModule<'a> {
    pub resources: Vec<ConfigResource<'a>>,
    pub module_calls: BTreeMap<String, ConfigCall<'a>>,
    pub outputs: BTreeMap<String, ConfigOutput<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ConfigOutput<'a> {
    pub expression: Option<&'a RawValue>,
    pub depends_on: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ConfigResource<'a> {
    pub address: String,
    pub expressions: Option<&'a RawValue>,
    pub provisioners: Option<&'a RawValue>,
    pub count_expression: Option<&'a RawValue>,
    pub for_each_expression: Option<&'a RawValue>,
    pub depends_on: Vec<String>,
}

impl<'a> ConfigResource<'a> {
    pub fn expressions(&self) -> BTreeMap<String, &'a RawValue> {
        self.expressions.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ConfigCall<'a> {
    pub source: Option<&'a RawValue>,
    pub version_constraint: Option<&'a RawValue>,
    pub count_expression: Option<&'a RawValue>,
    pub for_each_expression: Option<&'a RawValue>,
    pub expressions: BTreeMap<String, Expression<'a>>,
    pub depends_on: Vec<String>,
    pub module: ConfigModule<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Expression<'a> {
    pub constant_value: Option<&'a RawValue>,
    pub references: Option<&'a RawValue>,
}
