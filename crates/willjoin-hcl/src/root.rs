//! A root module with its variables' values, ready to be evaluated.

use std::collections::BTreeMap;
use std::sync::Arc;

use willjoin_model::{Advice, Interface, Remark, Span, path};

use crate::config::secrets::written_secrets;
use crate::config::variables::{self, RootValues, VariableArgument};
use crate::config::{Loader, Manifest, Module};
use crate::eval::{Evaluator, Hooks, Inputs};

/// What Terraform would take from its command line and its environment.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub variables: Vec<VariableArgument>,
    pub environment: BTreeMap<String, String>,
    pub workspace: Option<String>,
    /// No other file will be given, so defaults are certain.
    pub variables_are_final: bool,
    /// Folders that `file()` and its kin may read in.
    pub readable: Vec<String>,
    /// Folders whose files are an excerpt, and may refer to what was left out.
    pub excerpts: Vec<String>,
    pub interface: Interface,
}

pub struct RootModule {
    module: Arc<Module>,
    values: RootValues,
    manifest: Manifest,
    secrets: Vec<Span>,
    workspace: String,
    readable: Vec<String>,
    excerpts: Vec<String>,
    interface: Interface,
}

impl RootModule {
    pub fn load(
        loader: &mut Loader<'_>,
        folder: &str,
        settings: &Settings,
    ) -> Result<Self, Vec<Remark>> {
        let from_environment =
            |name: &str| settings.environment.get(name).filter(|value| !value.is_empty()).cloned();
        let data_folder = path::join(
            folder,
            &from_environment("TF_DATA_DIR").unwrap_or_else(|| ".terraform".to_owned()),
        );
        loader.add_data_folder(path::join(&data_folder, "modules"));
        let module = loader.module(folder)?;
        let selected = || {
            Some(loader.read(&path::join(&data_folder, "environment")).ok()?.text.trim().to_owned())
        };
        let workspace = settings
            .workspace
            .clone()
            .or_else(|| from_environment("TF_WORKSPACE"))
            .or_else(selected);
        let values = variables::collect(loader, &module, settings).map_err(|error| vec![error])?;
        let manifest = Manifest::load(loader, &data_folder).map_err(|error| vec![error])?;
        Ok(Self {
            secrets: written_secrets(loader, &module, &values, &manifest),
            values,
            manifest,
            workspace: workspace
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| "default".to_owned()),
            readable: settings
                .readable
                .iter()
                .chain([&data_folder])
                .map(|folder| loader.files.real_path(folder))
                .collect(),
            excerpts: settings.excerpts.clone(),
            interface: settings.interface,
            module,
        })
    }

    /// For a module that is made in memory, and has no variables or installed modules.
    pub fn without_variables(module: Arc<Module>) -> Self {
        Self {
            module,
            values: RootValues::default(),
            manifest: Manifest::default(),
            secrets: Vec::new(),
            workspace: String::new(),
            readable: Vec::new(),
            excerpts: Vec::new(),
            interface: Interface::default(),
        }
    }

    pub fn folder(&self) -> &str {
        &self.module.folder
    }

    /// Variables that a nearby, unloaded tfvars file sets, or that an unread one may set, each with that file.
    pub fn set_elsewhere(&self) -> &BTreeMap<String, String> {
        &self.values.set_elsewhere
    }

    /// What a finding rests on, if it goes away when the variables that are set elsewhere are unknown.
    pub fn assumption(&self) -> Option<String> {
        let file = self.values.set_elsewhere.values().next()?;
        Some(if self.values.unread.iter().any(|(unread, _)| unread == file) {
            format!(
                "{file}, which could not be read, changes none of the variables that this rests on"
            )
        } else {
            let advice = self.interface.advise(Advice::LoadVarFile);
            format!("variables keep their defaults, although {file} may set them; {advice}")
        })
    }

    /// The paths of the var files that were loaded.
    pub fn var_files(&self) -> &[String] {
        &self.values.loaded
    }

    pub fn unread_files(&self) -> Vec<Remark> {
        let remark = |(file, why): &(String, &str)| {
            Remark::new(format!("{file} {why}, so its values were not used"), None)
        };
        self.values.unread.iter().map(remark).collect()
    }

    pub fn evaluator<'l, 'f>(
        &self,
        loader: &'l mut Loader<'f>,
        withheld: Vec<String>,
        hooks: Hooks,
    ) -> Evaluator<'l, 'f> {
        let mut variables = self.values.given.clone();
        // An unread file may override a value that is given, and not only a default.
        for name in withheld.iter().filter(|name| self.values.set_elsewhere.contains_key(*name)) {
            variables.remove(name);
        }
        let inputs = Inputs {
            root: self.module.clone(),
            variables,
            overridden: self.values.overridden(&self.module),
            withheld,
            manifest: self.manifest.clone(),
            workspace: self.workspace.clone(),
            readable: self.readable.clone(),
            excerpts: self.excerpts.clone(),
            interface: self.interface,
            hooks,
        };
        let mut evaluator = Evaluator::new(loader, inputs);
        evaluator.secrets.extend(self.secrets.iter().cloned());
        evaluator
    }
}
