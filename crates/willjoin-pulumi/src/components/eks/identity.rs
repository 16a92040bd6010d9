//! Who makes an `eks.Cluster`, and who its kubeconfig then calls the cluster as.

use willjoin_model::FaultKind;
use willjoin_model::resource::{Kind, ResourceId, Value};

use super::Component;
use crate::kinds;

/// With any of these the kubeconfig has an identity of its own, or the cluster may admit another.
const OTHER_WAYS_IN: [&str; 3] =
    ["providerCredentialOpts", "creationRoleProvider", "accessEntries"];

impl Component<'_> {
    pub(super) fn check_kubeconfig(&mut self) {
        let Some((option, provider)) = self.aws_provider() else { return };
        // The input is a list from version 7 of the provider.
        let inputs = &self.stack[provider].inputs;
        let role = inputs.first_at("assumeRoles.roleArn").or(inputs.first_at("assumeRole.roleArn"));
        if role.is_on() && OTHER_WAYS_IN.iter().all(|name| self.args.get(name).is_off()) {
            let kind =
                FaultKind::KubeconfigWithoutRole { cluster: self.stack[self.id].to_string() };
            self.report(kind, &option, Some((&role, "the provider assumes this role")));
        }
    }

    /// The explicit provider that it or its nearest parent is given, with the option that gives it.
    fn aws_provider(&self) -> Option<(Value, ResourceId)> {
        let wanted = format!("{}aws", kinds::PROVIDERS);
        for id in self.stack.lineage(self.id) {
            for option in ["provider", "providers"].map(|name| self.stack[id].options.entry(name)) {
                if option.gap().is_some() {
                    return None;
                }
                let of_map = option.entries().iter().map(|(_, value)| value.clone());
                let found =
                    option.items().into_iter().chain(of_map).find_map(|value| match value.kind {
                        Kind::Resource(provider) if self.stack[provider].kind == wanted => {
                            Some(provider)
                        }
                        _ => None,
                    });
                if let Some(provider) = found {
                    return Some((option, provider));
                }
            }
        }
        None
    }
}
