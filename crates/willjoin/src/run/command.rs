//! What a command line of Terraform or OpenTofu is about to do, and with which variables.

use willjoin_core::Options;

use crate::arguments::portable;

/// The flags whose value may be the next argument.
const TAKE_A_VALUE: &str = "var var-file target target-file exclude exclude-file replace state \
                            state-out backup lock-timeout parallelism out generate-config-out \
                            json-into deprecation";

#[derive(Default)]
pub struct Command {
    /// From `-chdir`.
    pub folder: Option<String>,
    pub name: String,
    /// Each by its name, in the order in which Terraform reads them.
    flags: Vec<(String, Option<String>)>,
    pub operands: Vec<String>,
}

fn name_and_value(argument: &str) -> Option<(&str, Option<&str>)> {
    let flag = argument
        .strip_prefix('-')
        .map(|flag| flag.strip_prefix('-').unwrap_or(flag))
        .filter(|flag| !flag.is_empty())?;
    Some(flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))))
}

impl Command {
    /// `arguments` are those after the program's name.
    pub fn parse(arguments: &[String], environment: &[(String, String)]) -> Result<Self, String> {
        let start = arguments
            .iter()
            .position(|argument| !argument.starts_with('-'))
            .unwrap_or(arguments.len());
        let mut command =
            Self { name: arguments.get(start).cloned().unwrap_or_default(), ..Self::default() };
        command.add(&arguments[..start]);
        command.folder = command
            .flags
            .iter()
            .find(|(name, _)| name == "chdir")
            .and_then(|(_, folder)| folder.as_deref().map(portable));
        // Terraform puts each of these straight after the subcommand, and the second last of all.
        let mut words = Vec::new();
        for name in [format!("TF_CLI_ARGS_{}", command.name), "TF_CLI_ARGS".to_owned()] {
            let value =
                environment.iter().find(|(other, _)| *other == name).map_or("", |(_, value)| value);
            words.extend(
                shlex::split(value)
                    .ok_or_else(|| format!("{name} has a quote that is not closed"))?,
            );
        }
        words.extend(arguments.iter().skip(start + 1).cloned());
        command.add(&words);
        Ok(command)
    }

    fn add(&mut self, words: &[String]) {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match name_and_value(word) {
                Some((name, None)) if TAKE_A_VALUE.split(' ').any(|other| other == name) => {
                    self.flags.push((name.to_owned(), words.next().cloned()))
                }
                Some((name, value)) => self.flags.push((name.to_owned(), value.map(str::to_owned))),
                None if word == "--" => {}
                None => self.operands.push(word.clone()),
            }
        }
    }

    fn is_on(&self, flag: &str) -> bool {
        let last = self.flags.iter().rfind(|(name, _)| name == flag);
        last.is_some_and(|(_, value)| {
            value
                .as_deref()
                .is_none_or(|value| ["1", "t", "true"].contains(&&*value.to_lowercase()))
        })
    }

    /// Whether it plans or applies anything that could make a node.
    pub fn could_create(&self) -> bool {
        let others = ["destroy", "refresh-only", "help", "h", "version", "v"];
        ["plan", "apply"].contains(&&*self.name) && !others.iter().any(|flag| self.is_on(flag))
    }

    /// `folder` is where Terraform runs.
    pub fn add_variables(&self, options: &mut Options, folder: &str) {
        for (name, value) in
            self.flags.iter().filter_map(|(name, value)| Some((&**name, value.as_deref()?)))
        {
            match (name, value.split_once('=')) {
                ("var", Some((name, value))) => options.var(name.trim(), value),
                ("var-file", _) if std::path::Path::new(value).has_root() => {
                    options.var_file_of_terraform(portable(value))
                }
                ("var-file", _) => {
                    options.var_file_of_terraform(format!("{folder}/{}", portable(value)))
                }
                _ => continue,
            };
        }
    }
}
