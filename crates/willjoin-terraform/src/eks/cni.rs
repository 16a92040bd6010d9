//! Finds what installs a CNI without an EKS add-on: a Helm release, a manifest or a command.

use willjoin_model::wiring::{Cni, Placed};

use super::Survey;
use super::dependencies::START;
use willjoin_hcl::syntax::Block;
use willjoin_hcl::value::{BlockId, Handle, ModuleId, Value};

/// The kinds of resource that can put a DaemonSet into a cluster.
const INSTALLERS: [&str; 9] = [
    "helm_release",
    "kubectl_manifest",
    "kubernetes_manifest",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
    "kustomization_resource",
    "awscc_eks_addon",
    "null_resource",
    "terraform_data",
];

/// The attributes of those that say what is installed.
const SUBJECTS: [&str; 4] = ["chart", "yaml_body", "manifest", "addon_name"];

/// A block's labels and expressions as they are written.
fn wording(block: &Block) -> String {
    let expressions = block.body.expressions().into_iter().map(|expr| expr.span.source());
    block.labels.iter().map(String::as_str).chain(expressions).collect::<Vec<_>>().join(" ")
}

impl Survey<'_, '_> {
    pub(super) fn collect_cni_installers(&mut self) {
        let clusters = &self.project.wiring.clusters;
        if clusters.iter().all(|cluster| cluster.has_default_addons != Some(false)) {
            return;
        }
        for module in self.found.modules.clone() {
            let Ok(source) = self.evaluator.module(module).source.clone() else { continue };
            for (name, block) in &source.resources {
                if !block.labels.first().is_some_and(|kind| INSTALLERS.contains(&kind.as_str())) {
                    continue;
                }
                let Ok(resource) = self.evaluator.resource(module, name) else { continue };
                for instance in self.evaluator.instances(&resource) {
                    if let Handle::Block(id) = instance
                        && let Some(cni) = self.cni_installed_by(id)
                    {
                        let place = self.placed(id);
                        self.project.wiring.install(cni, place);
                    }
                }
            }
        }
    }

    fn cni_installed_by(&mut self, id: BlockId) -> Option<Cni> {
        let resource = self.evaluator.handle(Handle::Block(id));
        let subject = SUBJECTS.into_iter().find_map(|name| self.optional(&resource, name));
        // The rest of a release can name a CNI that it only waits for.
        if let Some(known) = subject.as_ref().and_then(Value::as_str)
            && self.evaluator.block(id).kind == "helm_release"
            && !known.contains('/')
        {
            return Cni::named_in(known);
        }
        let mut texts = subject.iter().flat_map(Value::texts);
        texts
            .find_map(|text| Cni::named_in(text.shape()))
            .or_else(|| Cni::named_in(&wording(&self.evaluator.block(id).block)))
    }

    /// A module that is not installed may wrap a chart, which its arguments then name.
    pub(super) fn note_cni_of_absent_module(&mut self, id: ModuleId, call: &Block) {
        let subjects = SUBJECTS.iter().filter_map(|name| call.body.attribute(name));
        let Some(cni) =
            subjects.into_iter().find_map(|subject| Cni::named_in(subject.value.span.source()))
        else {
            return;
        };
        let instance = self.evaluator.module(id);
        let place = Placed {
            span: self.editable_place(id, &call.header),
            node: self.found.dependencies.node(&instance.key, START),
            assumes: instance.assumes.clone(),
            depends_on: None,
        };
        self.project.wiring.install(cni, place);
    }
}
