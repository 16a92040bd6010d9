//! Manifests that resources apply, and files that resources write.

use willjoin_model::{Fault, FaultKind, Label, Manifest, path};

use super::Survey;
use willjoin_hcl::functions;
use willjoin_hcl::value::{BlockId, Handle, Value};

/// The types of resource that write a file.
pub const WRITERS: [&str; 2] = ["local_file", "local_sensitive_file"];

impl Survey<'_, '_> {
    fn instances_of(&mut self, kinds: &[&str]) -> Vec<(BlockId, Value)> {
        let ids = self.declared(kinds).into_iter().flatten();
        ids.map(|id| (id, self.evaluator.handle(Handle::Block(id)))).collect()
    }

    pub(super) fn collect_manifests(&mut self) {
        for (id, resource) in self.instances_of(&["kubectl_manifest", "kubernetes_manifest"]) {
            let block = self.evaluator.block(id);
            let (address, assumes, span) = (
                block.address.clone(),
                block.assumes.clone(),
                self.editable_place(block.module, &block.block.header),
            );
            let as_json = |manifest: Value| {
                functions::call("jsonencode", &[manifest])?.ok().map(|applied| applied.value)
            };
            let text = match self.evaluator.setting(&resource, "yaml_body") {
                Ok(body) => body.or_else(|| as_json(self.setting_of(id, "manifest").ok()??)),
                Err(error)
                    if error.texts().iter().any(|text| text.shape().contains("EC2NodeClass")) =>
                {
                    self.report_failure(&error, &address, &span);
                    None
                }
                Err(_) => None,
            };
            let text = text.and_then(|text| text.to_text().ok());
            self.project.manifests.extend(text.map(|text| Manifest {
                address,
                text,
                span,
                assumes,
            }));
        }
    }

    /// Functions run at plan time, whatever `depends_on` says.
    pub(super) fn report_generated_files(&mut self) {
        let reads = self.evaluator.files_read.clone();
        if reads.is_empty() {
            return;
        }
        for (id, _) in self.instances_of(&WRITERS) {
            let Ok(Some(name)) = self.setting_of(id, "filename") else { continue };
            let written = name.as_str().map(|name| path::join(&self.project.path, name));
            for (read, call) in reads
                .iter()
                .filter(|(read, call)| Some(read) == written.as_ref() && call.is_editable())
            {
                let (block, files) = (self.evaluator.block(id), self.evaluator.loader.files);
                let exists = files.kind(read).is_some() || !files.is_complete();
                let mut fault = Fault::new(
                    FaultKind::GeneratedFile { writer: block.address.clone(), exists },
                    call.first_line(),
                );
                fault
                    .related
                    .extend(name.span().map(|span| Label::new(span, "this writes it, at apply")));
                fault.assumes = block.assumes.clone();
                let is_same_cause = |other: &mut Fault| {
                    matches!(other.kind, FaultKind::MissingFile { .. }) && other.span.overlaps(call)
                };
                fault.groups = self
                    .project
                    .faults
                    .extract_if(.., is_same_cause)
                    .flat_map(|missing| missing.groups)
                    .collect();
                self.project.faults.push(fault);
            }
        }
    }
}
