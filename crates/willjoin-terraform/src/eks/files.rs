//! Manifests that resources apply, and files that resources write.

use willjoin_model::{Fault, FaultKind, Label, Manifest, path};

use super::Survey;
use willjoin_hcl::functions;
use willjoin_hcl::value::Value;

impl Survey<'_, '_> {
    pub(super) fn collect_manifests(&mut self) {
        for (id, resource) in self.own_resources(&["kubectl_manifest", "kubernetes_manifest"]) {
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
                Ok(body) => body.or_else(|| self.optional(&resource, "manifest").and_then(as_json)),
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
        for (id, resource) in self
            .own_resources(&["local_file", "local_sensitive_file"])
            .into_iter()
            .filter(|_| !reads.is_empty())
        {
            let Some(name) = self.optional(&resource, "filename") else { continue };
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
