//! A shell's options and variables at one point of a script.

use std::collections::BTreeMap;
use std::rc::Rc;

use willjoin_model::{Hole, Text};

#[derive(Clone, Default)]
pub struct Variables(BTreeMap<String, Variable>);

#[derive(Clone)]
struct Variable {
    value: Text,
    exported: bool,
}

/// What a script works out only when it runs.
pub fn run_time_value(name: &str) -> Text {
    Text::hole(Hole::input(name, format!("`{name}` is worked out on the node")))
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Text> {
        self.0.get(name).map(|variable| &variable.value)
    }

    /// The value that a program would find in its environment.
    pub fn exported(&self, name: &str) -> Option<&Text> {
        self.0.get(name).filter(|variable| variable.exported).map(|variable| &variable.value)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn set(&mut self, name: &str, value: Text, export: bool) {
        let exported = export || self.exported(name).is_some();
        self.0.insert(name.to_owned(), Variable { value, exported });
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.set(name, run_time_value(&format!("${name}")), false);
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// What turned errexit on, while it is on.
    pub errexit: Option<Text>,
    pub pipefail: bool,
    pub export_all: bool,
    pub variables: Rc<Variables>,
    /// A function's arguments, inside that function.
    pub arguments: Option<Rc<[Text]>>,
}

impl State {
    pub fn variables_mut(&mut self) -> &mut Variables {
        Rc::make_mut(&mut self.variables)
    }

    /// Applies the arguments of `set`, or those on a `#!` line.
    pub fn set_options<'w>(&mut self, mut words: impl Iterator<Item = &'w str>, written: &Text) {
        while let Some(word) =
            words.next().filter(|word| word.starts_with(['-', '+']) && *word != "--")
        {
            let on = word.starts_with('-');
            let letters = if word.starts_with("--") { "" } else { &word[1..] };
            for letter in letters.chars() {
                match (letter, if letter == 'o' { words.next() } else { None }) {
                    // The first `set -e` is the one to blame, not a repeat of it.
                    ('e', _) | (_, Some("errexit")) => {
                        self.errexit =
                            on.then(|| self.errexit.take().unwrap_or_else(|| written.clone()))
                    }
                    ('a', _) | (_, Some("allexport")) => self.export_all = on,
                    (_, Some("pipefail")) => self.pipefail = on,
                    _ => {}
                }
            }
        }
    }

    /// Keeps only what also holds after `other`, another way to reach the same point.
    pub fn merge(&mut self, other: &State) {
        self.errexit = self.errexit.take().filter(|_| other.errexit.is_some());
        self.pipefail &= other.pipefail;
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        let own = self.variables.clone();
        for (name, variable) in own.0.iter().chain(&other.variables.0) {
            if own.get(name).map(Text::shape) != other.variables.get(name).map(Text::shape) {
                self.variables_mut().set(
                    name,
                    run_time_value(&format!("${name}")),
                    variable.exported,
                );
            }
        }
    }
}
