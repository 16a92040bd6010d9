//! All that one call looks at, and what the readers of its projects share.

use std::collections::BTreeSet;
use std::sync::Arc;

use willjoin_model::{Files, Remark};
use willjoin_terraform::{Cache, Plan};

use crate::Options;
use crate::config::Config;
use crate::input::discovery::Input;
use crate::input::karpenter::{Home, Surroundings};
use crate::input::parallel;
use crate::input::reading::{Reader, Reading};
use crate::input::recording::{Commented, RecordingFiles};

pub struct Workspace<'a> {
    pub options: &'a Options,
    /// Programs come before files.
    pub inputs: Vec<(Input, Result<Arc<Config>, Remark>)>,
    pub cache: Cache,
    pub commented: Commented,
    pub plan: Option<Arc<Plan>>,
    pub(super) surroundings: Surroundings,
    /// What an incomplete set of files lacked.
    pub missing: BTreeSet<String>,
    pub errors: Vec<Remark>,
    pub unchecked: Vec<Remark>,
}

impl<'a> Workspace<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            inputs: Vec::new(),
            cache: Cache::new(!options.ignore_tofu_files),
            commented: Commented::default(),
            plan: None,
            surroundings: Surroundings::default(),
            missing: BTreeSet::new(),
            errors: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    /// One that reads these projects anew, with the same options and plan.
    pub fn with_only(&self, inputs: Vec<(Input, Result<Arc<Config>, Remark>)>) -> Self {
        Self { inputs, plan: self.plan.clone(), ..Self::new(self.options) }
    }

    /// Reads each project and gives it to `task`, side by side where the host has threads.
    pub fn each_project<T: Send>(
        &mut self,
        files: &dyn Files,
        task: impl Fn(&mut Reader<'_>, Reading) -> T + Sync,
    ) -> Vec<T> {
        let (programs, mut loose): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.inputs).into_iter().partition(|(input, _)| input.is_program());
        let has_loose = !loose.is_empty();
        let read = |this: &Self, files: &dyn Files, (input, config): &(Input, _)| {
            let files = RecordingFiles::new(files, &this.commented);
            let mut reader = Reader::new(&files, this);
            let reading = reader.read(input, config);
            let Reading { project, views, .. } = &reading;
            let home =
                (has_loose && input.is_program() && !views.aws.clusters.is_empty()).then(|| Home {
                    aws: views.aws.clone(),
                    secrets: [&project.secrets[..], &project.implied_secrets].concat(),
                });
            (task(&mut reader, reading), home, reader.applied, reader.loader.missing)
        };
        let mut done = parallel::map(files, &programs, |files, input| read(self, files, input));
        // A program fills in the manifests that it applies, and so shows them better than they stand.
        let applied: BTreeSet<&String> =
            done.iter().flat_map(|(_, _, applied, _)| applied).collect();
        loose.retain(|(input, _)| !matches!(input, Input::Found(path) if applied.contains(path)));
        self.surroundings.homes.extend(done.iter_mut().filter_map(|(_, home, ..)| home.take()));
        for (input, _) in &loose {
            if let Input::Found(path) | Input::Named(path) = input {
                self.surroundings.add_file(path);
            }
        }
        done.extend(parallel::map(files, &loose, |files, input| read(self, files, input)));
        let keep = |(result, _, _, missing): (T, _, _, BTreeSet<String>)| {
            self.missing.extend(missing);
            result
        };
        done.into_iter().map(keep).collect()
    }
}
