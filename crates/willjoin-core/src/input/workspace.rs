//! All that one call looks at, and what the readers of its projects share.

use std::collections::BTreeSet;
use std::sync::Arc;

use willjoin_model::{Files, Remark};
use willjoin_terraform::{Cache, Plan};

use crate::Options;
use crate::config::Config;
use crate::input::discovery::Input;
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
        let read = |files: &dyn Files, (input, config): &(Input, _)| {
            let files = RecordingFiles::new(files, &self.commented);
            let mut reader = Reader::new(&files, self);
            let reading = reader.read(input, config);
            (task(&mut reader, reading), reader.applied, reader.loader.missing)
        };
        let mut done = parallel::map(files, &programs, read);
        // A program fills in the manifests that it applies, and so shows them better than they stand.
        let applied: BTreeSet<&String> = done.iter().flat_map(|(_, applied, _)| applied).collect();
        loose.retain(|(input, _)| !matches!(input, Input::Found(path) if applied.contains(path)));
        done.extend(parallel::map(files, &loose, read));
        let keep = |(result, _, missing): (T, _, BTreeSet<String>)| {
            self.missing.extend(missing);
            result
        };
        done.into_iter().map(keep).collect()
    }
}
