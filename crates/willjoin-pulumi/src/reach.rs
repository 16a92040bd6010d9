//! The constructors of node groups that the source holds, and that the evaluation never came to.

use std::collections::BTreeSet;
use std::sync::Arc;

use willjoin_model::{Project, Remark, SourceFile, Span};

use crate::{javascript, python};

pub const CLASSES: [&str; 4] = ["NodeGroup", "NodeGroupV2", "ManagedNodeGroup", "Nodegroup"];

/// How far an evaluation came.
#[derive(Default)]
pub struct Reach {
    pub files: Vec<Arc<SourceFile>>,
    /// Each function that was entered, by the position of its file and the start of its parameters.
    pub functions: BTreeSet<(usize, u32)>,
    /// The path and the start of each call that may be one of a constructor.
    calls: BTreeSet<(String, usize)>,
}

pub fn may_name_constructor(text: &str) -> bool {
    ["NodeGroup", "Nodegroup", "eks.Cluster", "autoscaling.Group"]
        .iter()
        .any(|it| text.contains(it))
}

impl Reach {
    pub fn note_call(&mut self, site: &Span) {
        // A call at the end of a chain is known here by its first line alone.
        if may_name_constructor(site.source()) || !site.source().contains('(') {
            self.calls.insert((site.file().path.clone(), site.range().start));
        }
    }

    /// `others` are the files of the project, loaded or not. `guess` says what was assumed of the config.
    pub fn sort_constructors(
        &self,
        others: &[Arc<SourceFile>],
        guess: Option<&str>,
        project: &mut Project,
    ) {
        let loaded: BTreeSet<&String> = self.files.iter().map(|file| &file.path).collect();
        let unloaded = others.iter().filter(|file| !loaded.contains(&file.path));
        for (position, file) in self.files.iter().chain(unloaded).enumerate() {
            let is_python = Span::new(file, 0..0).is_in_python();
            let found = if is_python {
                python::constructors::of(file)
            } else {
                javascript::constructors::of(file)
            };
            for (place, function) in found {
                if self.calls.contains(&(file.path.clone(), place.range().start)) {
                    project.made.push(place);
                    continue;
                }
                let is_entered =
                    function.is_none_or(|start| self.functions.contains(&(position, start)));
                let remark = |why: &str| {
                    Remark::new(format!("these nodes were not checked: {why}"), place.clone())
                };
                project.unmade.push(if position >= self.files.len() {
                    remark("no import that willjoin follows leads to this file").hiding_groups()
                } else if !is_entered {
                    remark("no call that willjoin follows leads here").hiding_groups()
                } else if let Some(guess) = guess {
                    remark(&format!("they are not made if {guess}")).hiding_groups()
                } else {
                    remark("a condition or an empty list leaves them out")
                });
            }
        }
    }
}
