//! Stack configuration.

use std::cell::RefCell;

use willjoin_model::{Advice, Hole, Interface, Remark, Text, path};

use super::{Settings, Surroundings, string_at};
use willjoin_model::resource::{Kind, Value};

#[derive(Default)]
pub struct Config {
    pub project: String,
    pub stack: Option<String>,
    /// The file of each stack that could be meant.
    stacks: Vec<Value>,
    defaults: Value,
    withholds_defaults: bool,
    interface: Interface,
    /// The first key that was taken to be unset, although nothing shows that.
    guessed: RefCell<Option<String>>,
}

/// With a hole for each encrypted part.
fn decrypted(value: &Value, name: &str) -> Value {
    let kind = match &value.kind {
        Kind::Map(entries, _) if entries.len() == 1 && value.entry("secure").is_on() => {
            Kind::Unknown(
                Hole {
                    filled: true,
                    recipe: value.recipe(),
                    ..Hole::input(name, format!("`{name}` is an encrypted secret"))
                }
                .into(),
            )
        }
        Kind::Map(entries, gap) => Kind::Map(
            entries.iter().map(|(key, value)| (key.clone(), decrypted(value, name))).collect(),
            gap.clone(),
        ),
        Kind::List(items, gap) => {
            Kind::List(items.iter().map(|item| decrypted(item, name)).collect(), gap.clone())
        }
        other => other.clone(),
    };
    Value { kind, ..value.clone() }
}

pub fn stack_folder(around: &Surroundings<'_>, manifest: &Value) -> String {
    path::join(&around.folder, string_at(manifest, "stackConfigDir").as_deref().unwrap_or("."))
}

/// The name of each stack that has a file in the folder, with that of the file, in order.
pub fn stack_files(around: &Surroundings<'_>, folder: &str) -> Vec<(String, String)> {
    let entries = around.is_readable(folder).then(|| around.files.list(folder).ok()).flatten();
    let stack_of = |file: &str| {
        let rest = file.strip_prefix("Pulumi.")?;
        Some(rest.strip_suffix(".yaml").or_else(|| rest.strip_suffix(".yml"))?.to_owned())
            .filter(|stack| !stack.ends_with(".deploy"))
    };
    let named = entries.into_iter().flatten().filter_map(|it| Some((stack_of(&it.name)?, it.name)));
    let mut files: Vec<(String, String)> = named.collect();
    files.sort();
    files
}

impl Config {
    pub fn load(
        around: &Surroundings<'_>,
        manifest: &Value,
        settings: &Settings,
    ) -> Result<Self, Remark> {
        let folder = stack_folder(around, manifest);
        let mut files = stack_files(around, &folder);
        // A stack's full name has its organization and project before it.
        let wanted = settings.stack.as_deref().map(path::file_name);
        let names: Vec<String> = files.iter().map(|(stack, _)| stack.clone()).collect();
        files.retain(|(stack, _)| wanted.is_none_or(|wanted| wanted == stack));
        if let Some(wanted) = wanted.filter(|_| files.is_empty() && !names.is_empty()) {
            return Err(Remark::new(
                format!(
                    "{folder} has no Pulumi.{wanted}.yaml; its stacks are {}",
                    names.join(", ")
                ),
                None,
            ));
        }
        Ok(Self {
            project: string_at(manifest, "name").unwrap_or_default(),
            stack: wanted
                .map(str::to_owned)
                .or_else(|| <&[_; 1]>::try_from(&names[..]).ok().map(|[only]| only.clone())),
            stacks: files
                .iter()
                .map(|(_, name)| around.data(&path::join(&folder, name)))
                .collect::<Result<_, _>>()?,
            defaults: manifest.get("config"),
            withholds_defaults: settings.withholds_defaults,
            interface: settings.interface,
            guessed: RefCell::default(),
        })
    }

    /// Takes what was guessed to be unset for unknown from now on. Returns whether anything was.
    pub fn withhold_guesses(&mut self) -> bool {
        let has_guessed = self.guessed.take().is_some();
        self.withholds_defaults |= has_guessed;
        has_guessed
    }

    pub fn assumption(&self) -> Option<String> {
        let key = self.guessed.borrow().clone()?;
        Some(format!(
            "config such as `{key}` is left at its default, although no stack's file shows that"
        ))
    }

    /// A value is known if every stack that could be meant agrees on it.
    pub fn get(&self, namespace: &str, key: &str, is_required: bool) -> Value {
        let full = format!("{namespace}:{key}");
        let find = |config: &Value| {
            config.entry(&full).or(if namespace == self.project {
                config.entry(key)
            } else {
                Value::default()
            })
        };
        let unknown = |clause: &str| {
            Value::unknown(Hole::input(
                format!("config.{key}"),
                format!("the config value `{full}` {clause}"),
            ))
        };
        let default = match find(&self.defaults) {
            declared if !declared.entries().is_empty() => {
                declared.entry("value").or(declared.entry("default"))
            }
            plain => plain,
        };
        let values: Vec<Value> =
            self.stacks.iter().map(|stack| find(&stack.entry("config"))).collect();
        // An environment of Pulumi ESC can set what the file does not.
        let is_shown = |(stack, value): (&Value, &Value)| {
            !value.is_absent() || stack.entry("environment").is_absent()
        };
        let is_guess = self.stacks.is_empty() || !self.stacks.iter().zip(&values).all(is_shown);
        let values: Vec<Value> =
            values.into_iter().map(|value| value.or(default.clone())).collect();
        let written = |value: &Value| crate::emit::json(value, "");
        let value = values.first().unwrap_or(&default);
        match () {
            () if values
                .iter()
                .any(|other| !Text::is_same_as(&written(other), &written(value))) =>
            {
                let advice = self.interface.advise(Advice::ChooseStack);
                unknown(&format!("differs between stacks; {advice}"))
            }
            () if (value.is_absent() && is_required) || (is_guess && self.withholds_defaults) => {
                unknown("is in no stack's file")
            }
            () => {
                if is_guess {
                    self.guessed.borrow_mut().get_or_insert(full);
                }
                if value.is_absent() {
                    Value::default()
                } else {
                    decrypted(value, &format!("config.{key}"))
                }
            }
        }
    }
}
